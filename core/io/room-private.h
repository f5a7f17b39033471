/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Whether the disks have room for what reading some input will put on them. */

#include "io/reporter-private.h"

/* What a run will make of its events. The texts are interned. */
typedef struct {
  const char *folder;  /* of the results */
  const char *copiers; /* the hooks that write every event, or NULL */
  const char *keepers; /* those of them that need the text of a gzipped trace, or NULL */
  double least_ratio, likely_ratio; /* of their files' size to that of the text */
  gboolean source_keeps_text;
  guint n_more_captures; /* whose results go to the same disk */
} ProfpipeDemand;

/* The size of some input. */
typedef struct {
  double text, packed_text, events;
  double eventless;    /* of the text: long stretches that hold no event, and reach no result */
  gboolean is_guessed; /* from the files' beginnings */
  gboolean is_counted; /* it has no text, whose size is reckoned from the events */
  gboolean is_part;    /* of a capture whose other files add to the results */
} ProfpipeLoad;

/* Adds a hook whose files take from `least` to `most` times the text. */
void profpipe_demand_add (ProfpipeDemand *self, const char *hook, double least, double most,
                          gboolean keeps_text);

ProfpipeLoad profpipe_load_of_events (guint64 n_events);

/* Fails if even the least that the input can take does not fit. The error leaves the file's name to
 * the caller. */
gboolean profpipe_room_check (const ProfpipeLoad *load, const ProfpipeDemand *demand,
                              GError **error);

/* The same for files as they are on the disk, whose size goes to `load`. */
gboolean profpipe_room_check_files (GBytes *const *files, gsize n_files, gboolean are_traces,
                                    const ProfpipeDemand *demand, ProfpipeReporter *reporter,
                                    ProfpipeLoad *load, GError **error);

/* Returns a warning unless there is room for what such input takes at worst. */
char *profpipe_room_dup_doubt (const ProfpipeLoad *load, const ProfpipeDemand *demand);
