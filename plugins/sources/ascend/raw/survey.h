/* SPDX-License-Identifier: Apache-2.0 */
/* Looks at the names of a folder's slices, to tell what decoding would leave out. */
#pragma once

#include "folder.h"

/* Returns NULL if the folder can be decoded with its totals whole, and else what stands against
 * that, as a clause. */
char *raw_survey_find_obstacle (const RawFolder *folder);

/* Reports the kinds of record that are not decoded and change no total. */
void raw_survey_report_skipped (const RawFolder *folder);

gboolean raw_survey_has_slices (const char *folder);

/* The least number of events that the sizes of the slices promise. */
guint64 raw_survey_count_events (const RawFolder *folder);
