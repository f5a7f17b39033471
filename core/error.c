/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

G_DEFINE_QUARK (profpipe - error - quark, profpipe_error)
