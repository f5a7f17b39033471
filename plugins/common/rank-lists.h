/* SPDX-License-Identifier: Apache-2.0 */
/* Lists of ranks as short texts, such as `0-7,12` or, for every eighth, `0-1016:8`. */
#pragma once

#include <profpipe/profpipe.h>

#define MAX_RANK 9999999
#define MAX_LISTED_RANKS (1 << 17)

/* A table with a row for each rank of a merged capture: `rank`; `device`, its place in the list of
 * the product `breakdown`; and `offset_ns` and `aligned`, as in PROFPIPE_PRODUCT_JOB_RANKS. */
#define PRODUCT_MERGED_RANKS "merged-ranks"

/* `ranks` holds gint64. Their order is kept. */
char *rank_list_format (const GArray *ranks);

/* Returns an array of gint64, or NULL if the text is no such list or has too many ranks. */
GArray *rank_list_parse (const char *text);

/* Adds a row to a table PROFPIPE_TABLE_RANK_GROUPS. `size` is 0 and the others are NULL where they
 * are unknown. */
void rank_groups_add (ProfpipeTable *table, const char *group, gint64 size, const char *purpose,
                      const GArray *members);
