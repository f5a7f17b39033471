/* SPDX-License-Identifier: Apache-2.0 */
#include "rounding.h"

#include <glib.h>
#include <math.h>

double
round_as_python (double value, int decimals)
{
  char format[8];
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  /* A larger double has no fraction, and its digits would not fit. */
  if (!(fabs (value) < 0x1p53))
    return value;

  /* Far from a tie, the product's own error cannot change the digit. */
  double scale = pow (10, decimals), scaled = value * scale;
  if (decimals >= 0 && decimals <= 15 && fabs (scaled) < 1e9 &&
      fabs (scaled - round (scaled)) < 0.499)
    return round (scaled) / scale;
  g_snprintf (format, sizeof format, "%%.%df", decimals);
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, value), NULL);
}
