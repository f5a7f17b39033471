/* SPDX-License-Identifier: Apache-2.0 */
#include "mindspore-layout.h"

#include "mindspore-names.h"

#include <string.h>

static const MindsporeLayout layouts[] = {
  { { 54, 13 }, .custom_info_tag = 17, .has_steps = TRUE, .is_numbered = TRUE }, /* from 2.6 */
  { { 74, 3 }, .custom_info_tag = 9, .has_steps = TRUE },                        /* 2.4 and 2.5 */
  { { 73, 3 }, .custom_info_tag = 9, .has_steps = TRUE },                        /* 2.3 */
  { { 57, 3 }, .custom_info_tag = 9 },                                           /* 2.3.0-rc2 */
};

/* Offsets and fields of the numbered layout. */
enum {
  MODULE = 44,
  EVENT = 46,
  STAGE = 48,
  IS_GRAPH_DATA = 51,
  IS_STAGE = 52,
  IS_STACK = 53
};
enum {
  SHORT_NAME = 13,
  FULL_NAME = 14,
  MODULE_TEXT = 15,
  EVENT_TEXT = 16
};

const MindsporeLayout *
mindspore_layout_detect (ProfpipeInput *input)
{
  return ASCEND_RECORDS_DETECT (input, layouts);
}

MindsporeRange
mindspore_layout_decode (const MindsporeLayout *self, const AscendRecords *records)
{
  MindsporeRange range = { .flow = MINDSPORE_NO_FLOW };

  if (self->is_numbered) {
    range.thread = ascend_records_get_u64 (records, 0);
    range.flow = ascend_records_get_u64 (records, 8);
    range.step = ascend_records_get_u64 (records, 16);
    range.start = ascend_records_get_u64 (records, 24);
    range.end = ascend_records_get_u64 (records, 32);
  } else {
    range.start = ascend_records_get_u64 (records, 0);
    range.end = ascend_records_get_u64 (records, 8);
    range.sequence = (gint64) ascend_records_get_u64 (records, 16);
    range.thread = ascend_records_get_u64 (records, 32);
    range.forward_thread = ascend_records_get_u64 (records, 48);
    if (self->has_steps) {
      range.flow = ascend_records_get_u64 (records, 56);
      range.step = ascend_records_get_u64 (records, 64);
    }
  }
  range.is_stack =
      (range.flow == 0 && range.step == 0) || (self->is_numbered && records->fixed[IS_STACK] != 0);
  if (range.flow == 0)
    range.flow = MINDSPORE_NO_FLOW;
  return range;
}

static void
append_field (GString *out, const AscendRecords *records, guint tag)
{
  gsize length = 0;
  const char *text = ascend_records_get_field (records, tag, &length);

  g_string_append_len (out, text, (gssize) length);
}

static guint
get_number (const AscendRecords *records, gsize offset)
{
  return profpipe_read_le (records->fixed + offset, 2);
}

const char *
mindspore_layout_get_name (const MindsporeLayout *self, const AscendRecords *records,
                           gboolean since_2_7, GString *scratch, gsize *length)
{
  const char *name = ascend_records_get_field (records, self->base.name_tag, length);

  if (!self->is_numbered || records->fixed[IS_STACK] != 0)
    return name;

  g_string_truncate (scratch, 0);
  if (records->fixed[IS_GRAPH_DATA] != 0) {
    append_field (scratch, records, MODULE_TEXT);
    g_string_append_len (scratch, "::", 2);
    append_field (scratch, records, EVENT_TEXT);
    g_string_append_len (scratch, "::", 2);
    append_field (scratch, records, SHORT_NAME);
  } else if (records->fixed[IS_STAGE] != 0) {
    g_string_append (scratch, mindspore_stage_word (get_number (records, STAGE)));
  } else if (*length == 4 && memcmp (name, "flow", 4) == 0) {
    return name;
  } else {
    g_string_append (scratch, mindspore_module_word (get_number (records, MODULE)));
    g_string_append_len (scratch, "::", 2);
    g_string_append (scratch, mindspore_event_word (get_number (records, EVENT), since_2_7));
    g_string_append_len (scratch, "::", 2);
    append_field (scratch, records, FULL_NAME);
  }
  *length = scratch->len;
  return scratch->str;
}

gboolean
mindspore_layout_guess_2_7 (const MindsporeLayout *self, ProfpipeInput *input, gboolean fallback)
{
  AscendRecords records = { .input = input, .fixed_size = self->base.fixed_size, .quiet = TRUE };

  while (self->is_numbered && ascend_records_next (&records)) {
    guint event = get_number (&records, EVENT);
    if (records.fixed[IS_GRAPH_DATA] != 0 || records.fixed[IS_STAGE] != 0 ||
        records.fixed[IS_STACK] != 0)
      continue;
    if (event == MINDSPORE_2_6_LAST_EVENT + 1)
      return TRUE;
    if (get_number (&records, MODULE) == MINDSPORE_MODULE_PYTHON &&
        (event == MINDSPORE_2_6_PYTHON_OBSERVED || event == MINDSPORE_2_6_PYTHON_OBSERVED + 1))
      return event != MINDSPORE_2_6_PYTHON_OBSERVED;
  }
  return fallback;
}
