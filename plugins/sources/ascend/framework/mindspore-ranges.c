/* SPDX-License-Identifier: Apache-2.0 */
/* Turns MindSpore's op_range records into events. */
#include "builder.h"
#include "capture/layers.h"
#include "mindspore-layout.h"

#include <string.h>

/* The records that --steps keeps: by step counter, or for those that have none, by start. */
typedef struct {
  guint64 first_step, last_step;
  guint64 start, end;
} Filter;

typedef struct {
  Builder *builder;
  const MindsporeLayout *layout;
  AscendRecords records;
  gboolean since_2_7;
  guint32 flow_name, operator_category, stack_category;
  GString *scratch;
} Reader;

static const struct {
  guint tag;
  const char *key;
  const char *separator;
} text_fields[] = {
  { 4, "Input type", "\r\n" },     { 5, "Input Dims", "\r\n" }, { 6, "Call stack", "\r\n" },
  { 7, "Module Hierarchy", NULL }, { 8, "flops", NULL },
};

/* Nothing in `key:value;key:value` is escaped, so a piece without a colon continues a value. */
static void
append_custom_info (GString *out, const char *text, gsize length)
{
  const char *end = text + length;

  g_string_append (out, ",\"custom_info\":");
  for (const char *key = text, *next = NULL; key < end; key = next + 1) {
    const char *colon = memchr (key, ':', end - key);
    const char *value = colon != NULL ? colon + 1 : end;
    const char *next_colon = NULL;

    next = memchr (value, ';', end - value);
    if (next != NULL)
      next_colon = memchr (next, ':', end - next);
    next = next_colon != NULL ? memrchr (next, ';', next_colon - next) : end;
    g_string_append_c (out, key == text ? '{' : ',');
    profpipe_append_json_string (out, key, (colon != NULL ? colon : end) - key);
    g_string_append_c (out, ':');
    profpipe_append_json_string (out, value, next - value);
  }
  g_string_append_c (out, '}');
}

static void
set_arguments (Reader *reader, const MindsporeRange *range, guint32 row)
{
  const MindsporeLayout *layout = reader->layout;
  guint32 extras = reader->records.present & (layout->is_numbered ? 1U << layout->custom_info_tag
                                                                  : ~(1U << layout->base.name_tag));
  GString *out = reader->scratch;
  gsize length = 0;

  if (extras == 0 &&
      (layout->is_numbered ||
       builder_set_plain_arguments (reader->builder, row, range->sequence, range->forward_thread)))
    return;
  if (layout->is_numbered)
    g_string_truncate (out, 0);
  else
    begin_operator_arguments (out, range->sequence, range->forward_thread);
  for (gsize i = 0; !layout->is_numbered && i < G_N_ELEMENTS (text_fields); i++) {
    const char *text = ascend_records_get_field (&reader->records, text_fields[i].tag, &length);
    append_text_argument (out, text_fields[i].key, text, length, '|', text_fields[i].separator);
  }
  const char *info = ascend_records_get_field (&reader->records, layout->custom_info_tag, &length);
  if (length > 0)
    append_custom_info (out, info, length);
  if (out->len == 0)
    return;
  out->str[0] = '{';
  g_string_append_c (out, '}');
  profpipe_segment_set_arguments (reader->builder->segment, row, out->str, (gssize) out->len);
}

static void
add_range (Reader *reader, const MindsporeRange *range)
{
  Builder *builder = reader->builder;
  Place place = { reader->records.input, reader->records.offset };
  gsize length = 0;
  const char *text = mindspore_layout_get_name (reader->layout, &reader->records, reader->since_2_7,
                                                reader->scratch, &length);
  guint32 name = profpipe_segment_intern (builder->segment, text, (gssize) length);
  Thread *thread = builder_get_thread (builder, range->thread);
  ProfpipeKind kind = range->start == range->end ? PROFPIPE_KIND_INSTANT : PROFPIPE_KIND_SLICE;
  ProfpipeRole role = PROFPIPE_ROLE_OTHER;

  /* The two readings of a `flow` record may be equal, so its name counts before its length. */
  if (name == reader->flow_name)
    kind = PROFPIPE_KIND_ANCHOR;
  if (kind == PROFPIPE_KIND_SLICE)
    role = builder_get_role (builder, name, ascend_role_of_mindspore_range);
  if (role == PROFPIPE_ROLE_OPERATOR && range->is_stack)
    role = PROFPIPE_ROLE_FRAME;

  guint32 row =
      builder_add_event (builder, place, kind, role, thread->track, name, range->start, range->end);
  if (range->flow != MINDSPORE_NO_FLOW)
    profpipe_segment_set_field (builder->segment, row, PROFPIPE_FIELD_CORRELATION,
                                (gint64) range->flow);
  if (kind == PROFPIPE_KIND_ANCHOR)
    return;
  if (kind == PROFPIPE_KIND_SLICE)
    profpipe_segment_set_category (builder->segment, row,
                                   role == PROFPIPE_ROLE_FRAME && range->is_stack
                                       ? reader->stack_category
                                       : reader->operator_category);
  set_arguments (reader, range, row);
}

/* Finds the range of the step counter, and the time of the records that `filter` keeps. */
static Filter
survey (const Reader *reader, const Filter *filter)
{
  AscendRecords records = { .input = reader->records.input,
                            .fixed_size = reader->layout->base.fixed_size,
                            .quiet = TRUE };
  Filter found = { G_MAXUINT64, 0, G_MAXUINT64, 0 };

  while (ascend_records_next (&records)) {
    MindsporeRange range = mindspore_layout_decode (reader->layout, &records);
    if (range.is_stack)
      continue;
    found.first_step = MIN (found.first_step, range.step);
    found.last_step = MAX (found.last_step, range.step);
    if (range.start != 0 && range.step >= filter->first_step && range.step <= filter->last_step) {
      found.start = MIN (found.start, range.start);
      found.end = MAX (found.end, range.end);
    }
  }
  return found;
}

static void
mark_selection (Builder *builder, const Filter *filter)
{
  gint64 start = 0;
  gint64 end = 0;

  if (filter->start > filter->end ||
      !profpipe_clock_convert (builder->clock, filter->start, &start) ||
      !profpipe_clock_convert (builder->clock, filter->end, &end)) {
    profpipe_context_report (
        builder->context, PROFPIPE_SEVERITY_GAP, NULL,
        "the steps that were asked for hold no framework records, so nothing is selected");
    start = 1;
    end = 0;
  }

  g_autofree char *start_text = g_strdup_printf ("%" G_GINT64_FORMAT, start);
  g_autofree char *end_text = g_strdup_printf ("%" G_GINT64_FORMAT, end);
  profpipe_segment_set_attribute (builder->segment, "selected-start", start_text);
  profpipe_segment_set_attribute (builder->segment, "selected-end", end_text);
}

static gboolean
make_filter (const Reader *reader, Filter *filter, GError **error)
{
  guint first = 0;
  guint last = 0;

  *filter = (Filter){ 0, G_MAXUINT64, 0, G_MAXUINT64 };
  if (!reader->layout->has_steps ||
      profpipe_context_get_step_marker (reader->builder->context) != NULL ||
      !profpipe_context_get_step_range (reader->builder->context, &first, &last))
    return TRUE;

  Filter all = survey (reader, filter);
  if (all.first_step <= all.last_step && last - 1 > all.last_step - all.first_step) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                 "%s: step %u was asked for, but the file holds %" G_GUINT64_FORMAT
                 " steps (they count from 1)",
                 profpipe_input_get_path (reader->records.input), last,
                 all.last_step - all.first_step + 1);
    return FALSE;
  }
  filter->first_step = all.first_step + first - 1;
  filter->last_step = all.first_step + last - 1;

  Filter kept = survey (reader, filter);
  filter->start = kept.start;
  filter->end = kept.end;
  mark_selection (reader->builder, filter);
  return TRUE;
}

static gboolean
is_kept (const Filter *filter, const MindsporeRange *range)
{
  /* A range that opened before profiling did has no start. */
  if (range->start == 0)
    return FALSE;
  if (range->is_stack)
    return range->start >= filter->start && range->start <= filter->end;
  return range->step >= filter->first_step && range->step <= filter->last_step;
}

gboolean
read_mindspore_ranges (Builder *builder, ProfpipeInput *input, GError **error)
{
  const AscendCapture *capture = builder->capture;
  const MindsporeLayout *layout = mindspore_layout_detect (input);
  Filter filter = { .start = 1 };

  if (layout == NULL) {
    if (profpipe_context_get_step_range (builder->context, NULL, NULL) &&
        profpipe_context_get_step_marker (builder->context) == NULL)
      mark_selection (builder, &filter);
    return TRUE;
  }

  g_autoptr (GString) scratch = g_string_new (NULL);
  Reader reader = {
    builder, layout, { .input = input, .fixed_size = layout->base.fixed_size }, .scratch = scratch
  };
  reader.since_2_7 = capture->version >= MINDSPORE_2_7;
  if (!capture->version_is_stated || capture->version < MINDSPORE_2_6)
    reader.since_2_7 = mindspore_layout_guess_2_7 (layout, input, reader.since_2_7);
  reader.flow_name = profpipe_segment_intern (builder->segment, "flow", -1);
  reader.operator_category = profpipe_segment_intern (
      builder->segment, capture->version < MINDSPORE_2_5 ? "cpu_op" : "", -1);
  reader.stack_category = layout->is_numbered
                              ? profpipe_segment_intern (builder->segment, "python_function", -1)
                              : reader.operator_category;
  builder_set_process (builder, 1, ascend_layer_get_name (ASCEND_LAYER_MINDSPORE), 1);
  if (!make_filter (&reader, &filter, error))
    return FALSE;

  for (gsize count = 0; ascend_records_next (&reader.records) &&
                        builder_continue (builder, (Place){ input, reader.records.offset }, count);
       count++) {
    MindsporeRange range = mindspore_layout_decode (layout, &reader.records);
    if (is_kept (&filter, &range))
      add_range (&reader, &range);
  }
  return TRUE;
}
