/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

/* Not G_DEFINE_QUARK(): the formatter puts blanks around the hyphens, and bindings see them. */
GQuark
profpipe_error_quark (void)
{
  return g_quark_from_static_string ("profpipe-error-quark");
}
