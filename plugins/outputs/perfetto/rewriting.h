/* SPDX-License-Identifier: Apache-2.0 */
/* Makes a rank's trace, as the hook `perfetto` wrote it, a part of its job's. */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  gint64 rank;
  gint64 shift;    /* is added to its times */
  guint32 number;  /* of the part, from 1 */
  guint32 last_id; /* of the processes and threads so far, in all parts */
} JobPart;

/* Returns FALSE, after what came before, if the data is no such trace or is cut. */
gboolean job_part_append (JobPart *self, const char *data, gsize size, ProfpipeOutput *output);

GType job_perfetto_hook_get_type (void);
