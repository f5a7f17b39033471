/* SPDX-License-Identifier: Apache-2.0 */
/* A small trace is one piece to the product. This divides it, which must change no result. */
#include "io/trace-private.h"
#include "model/segment-private.h"
#include "targets.h"

static void
note_report (ProfpipeSeverity severity, const char *code, const char *path, const char *text,
             gpointer reports)
{
  g_string_append_printf (reports, "%d %s\n", severity, text);
}

static void
note_progress (double fraction, gsize done, gsize total, gpointer data)
{
  g_assert_true (fraction >= 0 && fraction <= 1);
}

static void
append_row (GString *out, ProfpipeSegment *segment, guint32 row)
{
  gint64 numbers[] = { segment->starts[row], segment->durations[row], segment->kinds[row],
                       segment->tracks[row], 0 };

  profpipe_segment_get_field (segment, row, PROFPIPE_FIELD_CORRELATION, &numbers[4]);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    profpipe_append_integer (g_string_append_c (out, ' '), numbers[i]);
  g_string_append (out, profpipe_strings_get (segment->strings, segment->names[row], NULL));
  g_string_append (out, profpipe_strings_get (segment->strings, segment->categories[row], NULL));
  g_string_append_len (out, segment->texts[row].data, segment->texts[row].length);
  g_string_append_c (out, '\n');
}

/* Returns all that was loaded and reported, or NULL if it is no trace. */
static char *
load (const char *path, guint jobs, gsize piece_size)
{
  static const ProfpipeReporterSink sink = { note_report, note_progress };
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (ProfpipeReporter) reporter = profpipe_reporter_new (&sink, out, jobs, NULL);
  g_autoptr (ProfpipeInput) input = profpipe_input_new (path, PROFPIPE_INPUT_TEXT, reporter, NULL);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("trace");
  g_autofree char *header = NULL;

  if (input == NULL || !profpipe_trace_load (segment, input, piece_size, &header, NULL))
    return NULL;
  fuzz_assert_strict_json (header, strlen (header));
  for (guint32 row = 0; row < segment->n_events; row++)
    append_row (out, segment, row);
  return g_strconcat (header, out->str, NULL);
}

/* The input's size chooses the pieces' size. Threads are costly, so only some inputs get them. */
gboolean
fuzz_read_pieces (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  gsize size = g_mapped_file_get_length (file);
  g_autofree char *whole = load (path, 1, G_MAXINT32);
  g_autofree char *divided = load (path, size % 8 == 0 ? 3 : 1, 16 + size % 241);

  g_assert_cmpstr (divided, ==, whole);
  return whole != NULL;
}
