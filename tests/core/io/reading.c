/* SPDX-License-Identifier: Apache-2.0 */

#include "reading.h"

static void
collect (ProfpipeSeverity severity, const char *code, const char *path, const char *text,
         gpointer data)
{
  Listener *self = data;
  g_string_append_printf (severity == PROFPIPE_SEVERITY_DAMAGE ? self->damage : self->gaps, "%s\n",
                          text);
}

static void
note_progress (double fraction, gsize done, gsize total, gpointer data)
{
  ((Listener *) data)->progress = fraction;
}

Listener *
listener_new (guint jobs)
{
  static const ProfpipeReporterSink sink = { collect, note_progress };
  Listener *self = g_new0 (Listener, 1);

  self->cancellable = g_cancellable_new ();
  self->reporter = profpipe_reporter_new (&sink, self, jobs, self->cancellable);
  self->damage = g_string_new (NULL);
  self->gaps = g_string_new (NULL);
  return self;
}

void
listener_free (Listener *self)
{
  g_object_unref (self->reporter);
  g_object_unref (self->cancellable);
  g_string_free (self->damage, TRUE);
  g_string_free (self->gaps, TRUE);
  g_free (self);
}

ProfpipeInput *
listener_open (Listener *self, const char *text, gssize length)
{
  profpipe_reporter_tell_totals (self->reporter);
  g_string_truncate (self->damage, 0);
  g_string_truncate (self->gaps, 0);
  return profpipe_input_new_from_data ("sample", text, length < 0 ? strlen (text) : (gsize) length,
                                       PROFPIPE_INPUT_TEXT, self->reporter);
}

char *
draw_text (void)
{
  static const char *const parts[] = {
    "a",    "matmul_kernel_", "\"", "\\", ",", ";", "\n", "\r", "\t",   " ", "\x01",
    "\xff", "\xe4\xb8",       "é",  "算", "😀", "=", "-",  "12", "}, {", "]"
  };
  GString *text = g_string_new (NULL);

  for (int count = g_test_rand_int_range (0, 9); count > 0; count--)
    g_string_append (text, DRAW (parts));
  return g_string_free (text, FALSE);
}

/* NOLINTBEGIN(misc-no-recursion): `depth` bounds it. */
void
draw_json (GString *out, guint depth)
{
  static const char *const scalars[] = { "0",
                                         "-12",
                                         "1234567890123",
                                         "0.25",
                                         "-1.5e+3",
                                         "2E-2",
                                         "true",
                                         "false",
                                         "null",
                                         "\"\\u00e9\\ud83d\\ude00\\/\"",
                                         "{\"ph\": \"X\", \"ts\": 1, \"dur\": 1}" };
  static const char *const spaces[] = { "", "", " ", " ", "\r\n\t " };
  int form = g_test_rand_int_range (0, depth > 0 ? 4 : 2);

  if (form == 0) {
    g_string_append (out, DRAW (scalars));
  } else if (form == 1) {
    g_autofree char *text = draw_text ();
    profpipe_append_json_string (out, text, -1);
  } else {
    g_string_append_c (out, form == 2 ? '{' : '[');
    for (int left = g_test_rand_int_range (0, 4); left > 0; left--) {
      if (form == 2)
        g_string_append_printf (out, "\"k%d\"%s:", left, DRAW (spaces));
      g_string_append (out, DRAW (spaces));
      draw_json (out, depth - 1);
      g_string_append_printf (out, "%s%s", DRAW (spaces), left > 1 ? "," : "");
    }
    g_string_append_c (out, form == 2 ? '}' : ']');
  }
}
/* NOLINTEND(misc-no-recursion) */

void
append_gzip (GString *out, const char *text, gsize length)
{
  g_autoptr (GZlibCompressor) packer = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autofree char *packed = g_malloc (length + 1024);
  gsize used = 0;
  gsize made = 0;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (packer), text, length, packed, length + 1024,
                                        G_CONVERTER_INPUT_AT_END, &used, &made, NULL),
                   ==, G_CONVERTER_FINISHED);
  g_string_append_len (out, packed, (gssize) made);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  add_text_tests ();
  add_json_tests ();
  add_input_tests ();
  add_output_tests ();
  add_room_tests ();
  add_trace_tests ();
  add_stream_tests ();
  add_table_tests ();
  add_typed_table_tests ();
  add_walk_tests ();
  return g_test_run ();
}
