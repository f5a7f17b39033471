/* SPDX-License-Identifier: Apache-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "faulty-disk.h"
#include "io/checksum-private.h"
#include "io/output-private.h"
#include "reading.h"

#define MIB ((gsize) 1 << 20)

static char *
draw_bytes (gsize size)
{
  char *data = g_malloc (size + 1);

  for (gsize i = 0; i < size; i++)
    data[i] = (char) g_test_rand_int ();
  return data;
}

static const char *
sum_up (const char *data, gsize size)
{
  ProfpipeChecksum checksum = { 0 };

  profpipe_checksum_add (&checksum, data, size);

  g_autofree char *text = profpipe_checksum_dup_text (&checksum);
  return test_format ("%s", text);
}

static void
test_checksum_of_any_split (void)
{
  for (gsize size = 0; size < 600; size++) {
    g_autofree char *data = draw_bytes (size);
    ProfpipeChecksum checksum = { 0 };

    for (gsize at = 0, length; at < size; at += length) {
      length = (gsize) g_test_rand_int_range (0, 1 << g_test_rand_int_range (1, 10));
      length = MIN (length, size - at);
      profpipe_checksum_add (&checksum, data + at, length);
    }

    g_autofree char *text = profpipe_checksum_dup_text (&checksum);
    g_assert_cmpstr (text, ==, sum_up (data, size));
  }
}

static void
test_checksum_sees_every_byte (void)
{
  static const char zeros[400];
  g_autofree char *data = draw_bytes (sizeof zeros);
  const char *original = sum_up (data, sizeof zeros);

  for (gsize at = 0; at < sizeof zeros; at++) {
    int bit = 1 << g_test_rand_int_range (0, 8);

    data[at] = (char) (data[at] ^ bit);
    g_assert_cmpstr (sum_up (data, sizeof zeros), !=, original);
    data[at] = (char) (data[at] ^ bit);
    g_assert_cmpstr (sum_up (zeros, at), !=, sum_up (zeros, at + 1));
  }
}

/* As when two figures of a table are edited. */
static void
test_checksum_sees_two_bytes (void)
{
  char data[256] = { 0 };
  const char *original = sum_up (data, sizeof data);

  for (gsize other = 8; other < 16; other++) {
    for (guint value = 1; value <= G_MAXUINT8; value++) {
      data[7] = 1;
      data[other] = (char) value;
      g_assert_cmpstr (sum_up (data, sizeof data), !=, original);
    }
    data[other] = 0;
  }
}

static ProfpipeOutput *
begin_output (Listener *listener)
{
  g_autoptr (GError) error = NULL;
  ProfpipeOutput *output = profpipe_output_new (test_path ("."), "out", listener->reporter, &error);

  g_assert_no_error (error);
  return output;
}

static void
assert_holds (const char *path, const char *expected, gsize size)
{
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);

  g_assert_nonnull (file);
  g_assert_cmpmem (g_mapped_file_get_contents (file), g_mapped_file_get_length (file), expected,
                   size);
}

static void
assert_commits (ProfpipeOutput *output, const char *expected, gsize size)
{
  guint64 told = 0;

  g_assert_true (profpipe_output_finish (output, &told, NULL));
  g_assert_cmpuint (told, ==, size);

  g_autofree char *of_writes = profpipe_output_dup_checksum (output);
  g_assert_true (profpipe_output_commit (output, NULL));
  assert_holds (test_path ("out"), expected, size);

  g_autofree char *of_file = profpipe_checksum_file (test_path ("out"));
  g_assert_cmpstr (of_writes, ==, of_file);
}

/* The lengths lie around that of the buffer, which is 64 KiB. */
static void
test_any_writes (void)
{
  static const gsize lengths[] = { 0, 1, 127, 5000, 32768, 65535, 65536, 65537, 131072, 200001 };
  g_autoptr (Listener) listener = listener_new (1);
  g_autofree char *data = draw_bytes (MIB);

  for (guint round = 0; round < 30; round++) {
    g_autoptr (ProfpipeOutput) output = begin_output (listener);
    gsize size = round < 4 ? round * 65536 : (gsize) g_test_rand_int_range (0, MIB);

    for (gsize at = 0, length; at < size; at += length) {
      length = DRAW (lengths);
      length = MIN (length, size - at);
      profpipe_output_write (output, data + at, length);
    }
    assert_commits (output, data, size);
  }
}

static void
test_short_writes (void)
{
  g_atomic_int_set (&faulty_disk.most_written, g_test_rand_int_range (1000, 70000));
  test_any_writes ();
  g_atomic_int_set (&faulty_disk.most_written, 0);
}

/* The items below `*data` take a kilobyte each, and the others mostly nothing. */
static void
format_items (GString *out, gsize first, gsize end, gpointer data)
{
  char filler[1024];

  memset (filler, '.', sizeof filler);
  for (gsize i = first; i < end; i++) {
    if (i < *(const gsize *) data)
      g_string_append_len (out, filler, sizeof filler);
    if (i < *(const gsize *) data || i % 2500 == 0)
      profpipe_append_integer (out, (gint64) i);
  }
}

static void
write_list (ProfpipeOutput *output, GString *expected, gsize n_items, gsize n_long)
{
  profpipe_output_print (output, "[");
  profpipe_output_write_items (output, n_items, format_items, &n_long);
  profpipe_output_print (output, "]");
  format_items (g_string_append_c (expected, '['), 0, n_items, &n_long);
  g_string_append_c (expected, ']');
}

static void
test_lists_among_writes (void)
{
  static const gsize counts[] = { 0, 1, 1023, 1024, 1025, 2048, 2501, 40001 };

  for (guint jobs = 1; jobs <= 16; jobs *= 2) {
    g_autoptr (Listener) listener = listener_new (jobs);
    g_autoptr (ProfpipeOutput) output = begin_output (listener);
    g_autoptr (GString) expected = g_string_new (NULL);

    for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
      write_list (output, expected, counts[i], i % 2 == 0 ? 1030 : 3);
    assert_commits (output, expected->str, expected->len);
  }
}

static gboolean
can_write_behind (void)
{
  int fd = open (test_write ("probe", "text", -1), O_WRONLY | O_CLOEXEC);
  gboolean can = sync_file_range (fd, 0, 0, SYNC_FILE_RANGE_WRITE) == 0;

  close (fd);
  return can;
}

static gboolean
is_writing_behind (void)
{
  g_auto (GStrv) threads = profpipe_list_folder ("/proc/self/task", ".*");

  for (char **thread = threads; *thread != NULL; thread++) {
    g_autofree char *name = NULL;

    if (g_file_get_contents (test_format ("%s/comm", *thread), &name, NULL, NULL) &&
        g_str_equal (name, "write-behind\n"))
      return TRUE;
  }
  return FALSE;
}

/* By its first 16 MiB, this list will take a gigabyte. */
static void
write_large_list (ProfpipeOutput *output, GString *expected)
{
  write_list (output, expected, 1000000, 26000);
}

static void
test_large_list (void)
{
  g_autoptr (Listener) listener = listener_new (2);

  if (!can_write_behind ()) {
    g_test_skip ("the file system cannot write a range back");
    return;
  }
  for (int keeps = 1; keeps >= 0; keeps--) {
    g_autoptr (ProfpipeOutput) output = begin_output (listener);
    g_autoptr (GString) expected = g_string_new (NULL);

    if (keeps)
      profpipe_output_keep_in_memory (output);
    write_large_list (output, expected);
    /* A thread takes its name once it runs. */
    for (guint turn = 0; !keeps && !is_writing_behind () && turn < 30000; turn++)
      g_usleep (1000);
    g_assert_cmpint (is_writing_behind (), ==, !keeps);
    write_list (output, expected, 3000, 100);
    assert_commits (output, expected->str, expected->len);
  }
}

static void
test_large_list_is_cancelled (void)
{
  g_autoptr (Listener) listener = listener_new (2);
  g_autoptr (ProfpipeOutput) output = begin_output (listener);
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  write_large_list (output, expected);
  g_cancellable_cancel (listener->cancellable);
  write_list (output, expected, 3000, 100);
  g_assert_false (profpipe_output_commit (output, &error));
  g_assert_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED);
  g_clear_object (&output);

  g_auto (GStrv) left = profpipe_list_folder (test_path ("."), "out|\\.profpipe-tmp-.*");
  g_assert_null (left[0]);
}

static void
write_behind_in_vain (ProfpipeOutput *output, GString *expected, int code)
{
  g_atomic_int_set (&faulty_disk.n_write_backs_refused, 0);
  g_atomic_int_set (&faulty_disk.write_back_error, code);
  write_large_list (output, expected);
  while (g_atomic_int_get (&faulty_disk.n_write_backs_refused) == 0)
    g_usleep (1000);
  g_atomic_int_set (&faulty_disk.write_back_error, 0);
}

static void
test_lost_page_fails (void)
{
  g_autoptr (Listener) listener = listener_new (2);
  g_autoptr (ProfpipeOutput) output = begin_output (listener);
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  write_behind_in_vain (output, expected, EIO);
  g_assert_false (profpipe_output_commit (output, &error));
  g_assert_true (
      g_str_has_suffix (error->message, test_format ("/out: cannot write: %s", g_strerror (EIO))));
  g_assert_false (g_file_test (test_path ("out"), G_FILE_TEST_EXISTS));
}

static void
test_write_behind_is_optional (void)
{
  g_autoptr (Listener) listener = listener_new (2);
  g_autoptr (ProfpipeOutput) output = begin_output (listener);
  g_autoptr (GString) expected = g_string_new (NULL);

  write_behind_in_vain (output, expected, ENOSYS);
  assert_commits (output, expected->str, expected->len);
}

void
add_output_tests (void)
{
  g_test_add_func ("/checksum/any-split", test_checksum_of_any_split);
  g_test_add_func ("/checksum/sees-every-byte", test_checksum_sees_every_byte);
  g_test_add_func ("/output/checksum-sees-two-bytes", test_checksum_sees_two_bytes);
  g_test_add_func ("/output/any-writes", test_any_writes);
  g_test_add_func ("/output/short-writes", test_short_writes);
  g_test_add_func ("/output/lists-among-writes", test_lists_among_writes);
  g_test_add_func ("/output/large-list", test_large_list);
  g_test_add_func ("/output/large-list-is-cancelled", test_large_list_is_cancelled);
  g_test_add_func ("/output/lost-page-fails", test_lost_page_fails);
  g_test_add_func ("/output/write-behind-is-optional", test_write_behind_is_optional);
}
