/* SPDX-License-Identifier: Apache-2.0 */
/* Readers of the vendors' tables match headers exactly, so a change of letter case is undone. */
#pragma once

#include <glib.h>

/* Whether a header line has only capitals or only small letters, as few of the vendors' have. */
gboolean ascend_header_is_one_case (const char *line, gsize length);

/* The vendor's spelling of a column's name. One that is not known is taken for a metric. */
char *ascend_header_dup_spelling (const char *header);
