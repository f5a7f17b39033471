/* SPDX-License-Identifier: Apache-2.0 */
/* Small Ascend captures, made by hand, for the tests of the vendors' reports. */
#pragma once

#include "stage.h"

#define CAPTURE "capture/"
#define FRAMEWORK CAPTURE "FRAMEWORK/"
#define EXPORT CAPTURE "PROF_1/mindstudio_profiler_output/"
#define RESULTS CAPTURE "ASCEND_PROFILER_OUTPUT/"

/* `parameters` are members of the recorded options, with ' for ". The rank is 9, on device 1. */
static inline void
reports_use_mindspore (const char *version, const char *parameters)
{
  stage_write_json (CAPTURE "profiler_info_9.json",
                    test_format ("{'ms_version': '%s', 'profiler_parameters': {%s}, "
                                 "'ms_profiler_info': {'rank_id': '9', 'device_id': '1'}}",
                                 version, parameters));
}

/* The records' times are then epoch nanoseconds. `_sys_io` among the options marks 7.1. */
static inline void
reports_use_torch (const char *options)
{
  stage_write_json (CAPTURE "profiler_info.json",
                    test_format ("{'config': {'experimental_config': {%s}}, "
                                 "'start_info': {'syscnt_enable': false}, "
                                 "'end_info': {'collectionTimeEnd': 1, 'MonotonicTimeEnd': 1}}",
                                 options));
}

static inline ProfpipeHarness *
reports_open (void)
{
  return profpipe_harness_new (NULL, test_path (CAPTURE "."));
}

/* Runs one hook on the capture and returns a file that it wrote. */
static inline const char *
reports_write (const char *hook, const char *file, gboolean damaged)
{
  g_autoptr (ProfpipeHarness) harness = reports_open ();

  stage_run (harness, hook, NULL);
  g_assert_cmpint (profpipe_harness_is_damaged (harness), ==, damaged);
  return stage_read (harness, file);
}

static inline void
reports_assert_skipped (const char *stage)
{
  g_autoptr (ProfpipeHarness) harness = reports_open ();

  stage_fails (harness, stage, NULL, PROFPIPE_ERROR_ABSENT, "");
}

/* The rows of a CSV file, after its header. */
static inline const char *
reports_get_rows (const char *text)
{
  return strchr (text, '\n') + 1;
}

/* A table's rows, with `|` between the cells. */
static inline const char *
reports_show_table (ProfpipeHarness *harness, const char *name)
{
  ProfpipeTable *table = profpipe_context_find_table (profpipe_harness_get_context (harness), name);
  g_autoptr (GString) text = g_string_new (NULL);

  g_assert_nonnull (table);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  const char *const *columns = profpipe_table_get_columns (table);
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++)
    for (int i = 0; columns[i] != NULL; i++)
      g_string_append_printf (text, "%s%c", profpipe_cursor_get_text (cursor, i),
                              columns[i + 1] != NULL ? '|' : '\n');
  return test_format ("%s", text->str);
}

static inline void
reports_put_number (GString *out, guint64 value, gsize size)
{
  value = GUINT64_TO_LE (value);
  g_string_append_len (out, (const char *) &value, (gssize) size);
}

static inline void
reports_put_tlv (GString *out, guint16 tag, const char *value, gsize length)
{
  reports_put_number (out, tag, 2);
  reports_put_number (out, length, 4);
  g_string_append_len (out, value, (gssize) length);
}

/* Adds a slice to a thread of the one process of a segment. */
static inline guint32
reports_add_slice (ProfpipeSegment *segment, const char *thread, const char *category,
                   const char *name, gint64 start, gint64 end)
{
  guint32 track = profpipe_segment_add_track (
      segment, profpipe_segment_add_process (segment, "1", ""), thread, "");
  guint32 row =
      profpipe_segment_add_event (segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_OTHER, track,
                                  profpipe_segment_intern (segment, name, -1), start, end - start);

  profpipe_segment_set_category (segment, row, profpipe_segment_intern (segment, category, -1));
  return row;
}

static inline void
reports_give (ProfpipeHarness *harness, const char *product, gpointer object)
{
  profpipe_context_add (profpipe_harness_get_context (harness), product, object);
}

/* The results of torch_npu for a real run, or NULL if the test is skipped. */
static inline const char *
reports_get_real_results (void)
{
  return test_shared ("samples/ascend/two-ranks/captures/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT");
}
