/* SPDX-License-Identifier: Apache-2.0 */

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reading.h"

static void
assert_content (ProfpipeInput *input, const char *expected, gsize length)
{
  static const char zeros[PROFPIPE_INPUT_PADDING];
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);

  g_assert_cmpmem (data, size, expected, length);
  g_assert_cmpmem (data + size, sizeof zeros, zeros, sizeof zeros);
}

static void
test_padding (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  gsize page = (gsize) sysconf (_SC_PAGESIZE);
  const gsize sizes[] = { 0, 1, page - 1, page, 2 * page + 5 };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autofree char *text = g_strnfill (sizes[i], 'x');
    const char *path = test_write (test_format ("文件 %u", i), text, -1);
    g_autoptr (ProfpipeInput) input =
        profpipe_input_new (path, PROFPIPE_INPUT_TEXT, listener->reporter, NULL);

    FILE *file = fopen (path, "ae");
    g_assert_cmpint (fputs ("grown", file), >=, 0);
    g_assert_cmpint (fclose (file), ==, 0);
    assert_content (input, text, sizes[i]);
  }
}

static void
test_no_file (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  const char *const cases[][2] = { { test_path ("absent"), "cannot open" },
                                   { test_path ("."), "a folder" },
                                   { test_path ("pipe"), "a pipe" } };

  g_assert_no_errno (mkfifo (cases[2][0], 0600));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_assert_null (
        profpipe_input_new (cases[i][0], PROFPIPE_INPUT_TEXT, listener->reporter, &error));
    g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_IO);
    assert_contains (error->message, cases[i][0]);
    assert_contains (error->message, cases[i][1]);
    g_assert_null (profpipe_peek_file (cases[i][0], PROFPIPE_INPUT_TEXT, 10));
  }
}

static void
test_encodings (void)
{
  static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE" };
  const char *marked = "\xef\xbb\xbfName,算子\r\nadd😀,1\r\n";
  g_autoptr (Listener) listener = listener_new (1);

  for (guint i = 0; i < 4; i++) {
    gsize size = 0;
    g_autofree char *saved =
        g_convert (marked + (i < 3 ? 0 : 3), -1, encodings[i % 3], "UTF-8", NULL, &size, NULL);
    g_autoptr (ProfpipeInput) input = listener_open (listener, saved, (gssize) size);
    assert_content (input, marked + 3, strlen (marked + 3));

    g_autoptr (ProfpipeInput) binary = profpipe_input_new_from_data (
        "sample", saved, size, PROFPIPE_INPUT_BINARY, listener->reporter);
    assert_content (binary, saved, size);
  }
}

static void
test_long_and_bad_utf16 (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize size = 0;

  for (guint i = 0; i < 20000; i++)
    g_string_append (text, "😀算\n");
  g_autofree char *saved = g_convert (text->str, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  g_autoptr (ProfpipeInput) whole = listener_open (listener, saved, (gssize) size);
  assert_content (whole, text->str, text->len);
  g_assert_cmpstr (listener->damage->str, ==, "");

  g_autoptr (ProfpipeInput) cut = listener_open (listener, saved, (gssize) size - 1);
  assert_content (cut, text->str, text->len - 1);
  assert_contains (listener->damage->str, "line 20000 ");

  g_autoptr (ProfpipeInput) bad = listener_open (listener, "\xff\xfex\0\n\0\0\xdcy\0", 10);
  assert_content (bad, "x\n", 2);
  assert_contains (listener->damage->str,
                   "line 2 (byte 2): the text is cut short here, or is not UTF-16");
}

static void
test_bad_lines (void)
{
  static const char text[] = "算\nt\0\0o\n\xbe\xd8\n\xff\n\0\0\0";
  static const char *const lines[] = { "算", "", "\xbe\xd8", "\xff", "" };
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (ProfpipeInput) input = listener_open (listener, text, sizeof text - 1);
  gsize offset = 0, length = 0;

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    const char *line = profpipe_input_next_line (input, &offset, &length);
    g_assert_cmpmem (line, length, lines[i], strlen (lines[i]));
  }
  assert_contains (listener->damage->str, "line 2 (byte 5): 2 zero bytes");
  assert_contains (listener->damage->str, "line 5 (byte 14): 3 zero bytes");
  assert_contains (listener->gaps->str, "line 3 (byte 9): the text is not UTF-8");
  g_assert_cmpuint (test_count (listener->gaps->str, "\n"), ==, 1);
}

static void
test_gzip (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) packed = g_string_new (NULL);

  /* It is large enough to go through a scratch file. */
  for (guint i = 0; i < 60000; i++)
    g_string_append_printf (text, "line %u of the text that is packed\n", i);
  append_gzip (packed, text->str, 1000);
  gsize first_member = packed->len;
  append_gzip (packed, text->str + 1000, text->len - 1000);

  g_autoptr (ProfpipeInput) whole = listener_open (listener, packed->str, (gssize) packed->len);
  assert_content (whole, text->str, text->len);
  g_assert_cmpstr (listener->damage->str, ==, "");
  g_autoptr (GBytes) head = profpipe_peek_file (
      test_write ("packed", packed->str, (gssize) packed->len), PROFPIPE_INPUT_TEXT, 6);
  g_assert_cmpstr (g_bytes_get_data (head, NULL), ==, "line 0");

  gsize kept = 0;
  for (gsize cut = 3; cut < first_member; cut++) {
    g_autoptr (ProfpipeInput) input = listener_open (listener, packed->str, (gssize) cut);
    profpipe_input_get_data (input, &kept);
    assert_content (input, text->str, kept);
    assert_contains (listener->damage->str, "cut short");
  }
  g_assert_cmpuint (kept, ==, 1000);

  memset (packed->str + first_member, 0, packed->len - first_member);
  g_autoptr (ProfpipeInput) zeroed = listener_open (listener, packed->str, (gssize) packed->len);
  assert_content (zeroed, text->str, 1000);
  assert_contains (listener->damage->str, "corrupt");

  packed->str[first_member - 6] ^= 1;
  g_autoptr (ProfpipeInput) corrupt = listener_open (listener, packed->str, (gssize) first_member);
  assert_content (corrupt, text->str, 1000);
  assert_contains (listener->damage->str, "corrupt");
}

static void
test_gzip_limit (void)
{
  g_autoptr (Listener) listener = listener_new (1);
  g_autofree char *blanks = g_strnfill (1 << 20, ' ');
  g_autoptr (GString) member = g_string_new (NULL);
  g_autoptr (GString) packed = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  append_gzip (member, blanks, 1 << 20);
  for (guint i = 0; i < 300; i++)
    g_string_append_len (packed, member->str, (gssize) member->len);
  g_assert_null (profpipe_input_new (test_write ("bomb.gz", packed->str, (gssize) packed->len),
                                     PROFPIPE_INPUT_TEXT, listener->reporter, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT);
}

static void
test_lines (void)
{
  static const char *const ends[] = { "\n", "\r\n", "\r" };
  g_autoptr (Listener) listener = listener_new (1);
  g_autoptr (GString) text = g_string_new (NULL);
  gsize offset = 0;
  gsize length = 0;

  for (guint i = 1; i <= 3000; i++)
    g_string_append_printf (text, "\"é\t%u%s", i, i < 3000 ? DRAW (ends) : "");
  g_autoptr (ProfpipeInput) input = listener_open (listener, text->str, -1);
  for (guint i = 1; i <= 3000; i++) {
    g_autofree char *place = profpipe_input_locate (input, offset);
    g_assert_cmpstr (place, ==, test_format ("line %u (byte %zu)", i, offset));
    const char *line = profpipe_input_next_line (input, &offset, &length);
    g_assert_cmpstr (test_format ("%.*s", (int) length, line), ==, test_format ("\"é\t%u", i));
  }
  g_assert_null (profpipe_input_next_line (input, &offset, &length));
  profpipe_input_report_damage (input, 2, "lost %d", 5);
  g_assert_cmpstr (listener->damage->str, ==, "line 1 (byte 2): lost 5\n");
}

static void
test_folder (void)
{
  const char *const names[] = { "list/s_10.json", "list/s_2.JSON", "list/s_01.json",
                                "list/.s_1.json", "list/s_1.json~" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    test_write (names[i], "", 0);
  g_auto (GStrv) paths = profpipe_list_folder (test_path ("list"), "x|.*\\.json");
  const char *const expected[] = { test_path (names[2]), test_path (names[1]), test_path (names[0]),
                                   NULL };
  g_assert_cmpstrv (paths, expected);
  g_auto (GStrv) none = profpipe_list_folder (test_path ("absent"), ".*");
  g_assert_null (none[0]);
}

static void
test_tlv (void)
{
  static const char data[] = "\x02\x01\x03\0\0\0xyz"
                             "\x07\0\0\0\0\0"
                             "\x01\0\xff\xff\xff\xff!";

  for (gsize size = 0; size < sizeof data; size++) {
    gsize offset = 0;
    gsize length = 0;
    guint16 tag = 0;
    while (profpipe_tlv_next (data, size, &offset, &tag, &length) != NULL) {
      g_assert_cmpuint (tag, ==, offset == 9 ? 0x102 : 7);
      g_assert_cmpuint (length, ==, offset == 9 ? 3 : 0);
    }
    g_assert_cmpuint (offset, ==, size < 9 ? 0 : size < 15 ? 9 : 15);
  }
}

void
add_input_tests (void)
{
  g_test_add_func ("/input/padding", test_padding);
  g_test_add_func ("/input/no-file", test_no_file);
  g_test_add_func ("/input/encodings", test_encodings);
  g_test_add_func ("/input/long-and-bad-utf16", test_long_and_bad_utf16);
  g_test_add_func ("/input/bad-lines", test_bad_lines);
  g_test_add_func ("/input/gzip", test_gzip);
  g_test_add_func ("/input/gzip-limit", test_gzip_limit);
  g_test_add_func ("/input/lines", test_lines);
  g_test_add_func ("/input/folder", test_folder);
  g_test_add_func ("/input/tlv", test_tlv);
}
