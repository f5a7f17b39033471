/* SPDX-License-Identifier: Apache-2.0 */
/* The layouts of MindSpore's op_range records. */
#pragma once

#include "records.h"

#define MINDSPORE_NO_FLOW G_MAXUINT64

typedef struct {
  AscendLayout base;
  guint16 custom_info_tag;
  gboolean has_steps;
  gboolean is_numbered; /* names are composed from numbers, as from 2.6 on */
} MindsporeLayout;

typedef struct {
  guint64 start, end, thread, flow, step;
  gint64 sequence;
  guint64 forward_thread;
  gboolean is_stack; /* a Python call or the writer's own flush, which have no step or flow */
} MindsporeRange;

/* As ascend_records_detect(). */
const MindsporeLayout *mindspore_layout_detect (ProfpipeInput *input);

MindsporeRange mindspore_layout_decode (const MindsporeLayout *self, const AscendRecords *records);

/* The current record's whole name. It may be put together in `scratch`. */
const char *mindspore_layout_get_name (const MindsporeLayout *self, const AscendRecords *records,
                                       gboolean since_2_7, GString *scratch, gsize *length);

/* Tells 2.7's event numbers from 2.6's, where the records allow it. */
gboolean mindspore_layout_guess_2_7 (const MindsporeLayout *self, ProfpipeInput *input,
                                     gboolean fallback);
