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
  static const double scales[] = { 1, 10, 100, 1e3, 1e4, 1e5, 1e6 };
  double scaled = (guint) decimals < G_N_ELEMENTS (scales) ? value * scales[decimals] : NAN;
  if (fabs (scaled) < 1e9 && fabs (scaled - round (scaled)) < 0.49999)
    return round (scaled) / scales[decimals];
  g_snprintf (format, sizeof format, "%%.%df", decimals);
  return g_ascii_strtod (g_ascii_formatd (text, sizeof text, format, value), NULL);
}
