/* SPDX-License-Identifier: Apache-2.0 */
/* A small trace is one piece to the product. This divides it, which must change no result. */
#include "io/content-private.h"
#include "io/trace-file-private.h"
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

  gsize length = 0;
  const char *text = profpipe_segment_get_record (segment, row, &length);
  g_string_append_len (out, text, (gssize) length);
  text = profpipe_segment_find_argument (segment, row, "correlation", &length);
  g_string_append_len (out, text, (gssize) length);
  g_string_append_c (out, '\n');
}

/* Returns all that was loaded and reported, or NULL if it is no trace. */
static char *
load (GBytes *stored, guint jobs, gsize piece_size)
{
  static const ProfpipeReporterSink sink = { note_report, note_progress };
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (ProfpipeReporter) reporter = profpipe_reporter_new (&sink, out, jobs, NULL);
  g_autoptr (ProfpipeSegment) segment = profpipe_segment_new ("trace");
  g_autofree char *header = NULL;

  if (!profpipe_trace_load_stored (segment, "trace", stored, PROFPIPE_KEEP_EVENTS, reporter,
                                   piece_size, &header, NULL))
    return NULL;
  fuzz_assert_strict_json (header, strlen (header));
  for (guint32 row = 0; row < segment->n_events; row++)
    append_row (out, segment, row);
  return g_strconcat (header, out->str, NULL);
}

static GBytes *
pack (GBytes *plain)
{
  g_autoptr (GZlibCompressor) packer = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 0);
  gsize size = g_bytes_get_size (plain), room = 2 * size + 1024, used = 0, made = 0;
  char *packed = g_malloc (room);

  g_assert_cmpint (g_converter_convert (G_CONVERTER (packer), g_bytes_get_data (plain, NULL), size,
                                        packed, room, G_CONVERTER_INPUT_AT_END, &used, &made, NULL),
                   ==, G_CONVERTER_FINISHED);
  return g_bytes_new_take (packed, made);
}

/* The input's size chooses the pieces' size. Threads are costly, so only some inputs get them. */
gboolean
fuzz_read_pieces (ProfpipeRegistry *registry, ProfpipeContext *context, const char *path)
{
  g_autoptr (GBytes) stored = profpipe_content_map_path (path, NULL);
  gsize size = g_bytes_get_size (stored);
  /* Damaged gzip data is told first in one piece, and last in several. */
  gboolean is_plain = !profpipe_is_gzip (stored);
  g_autofree char *whole = load (stored, 1, is_plain ? G_MAXINT32 : 1 << 16);
  g_autofree char *divided = load (stored, size % 8 == 0 ? 3 : 1, 16 + size % 241);

  if (is_plain) {
    g_autoptr (GBytes) packed = pack (stored);
    g_autofree char *streamed = load (packed, size % 8 == 1 ? 3 : 1, 16 + size % 61);

    g_assert_cmpstr (divided, ==, whole);
    g_assert_cmpstr (streamed, ==, whole);
  }
  return whole != NULL;
}
