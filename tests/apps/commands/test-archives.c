/* SPDX-License-Identifier: Apache-2.0 */
#include "commands.h"

#define STEPS ((int[]){ 1000, 2000, 3000, 0 })

#ifdef HAVE_ARCHIVES
#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

typedef struct {
  const char *name;
  const char *text; /* a file's content, or a link's target */
  char type;        /* as `ls` shows it, and h for a hard link */
} Entry;

static void
add_entry (struct archive *writer, const Entry *entry)
{
  struct archive_entry *header = archive_entry_new ();

  archive_entry_set_pathname (header, entry->name);
  archive_entry_set_perm (header, 0444);
  archive_entry_set_filetype (header, entry->type == 'p' ? AE_IFIFO : AE_IFREG);
  if (entry->type == 'l') {
    archive_entry_set_filetype (header, AE_IFLNK);
    archive_entry_set_symlink (header, entry->text);
  } else if (entry->type == 'h') {
    archive_entry_set_hardlink (header, entry->text);
  }
  archive_entry_set_size (header, entry->type == '-' ? (gint64) strlen (entry->text) : 0);
  g_assert_cmpint (archive_write_header (writer, header), ==, ARCHIVE_OK);
  if (entry->type == '-')
    archive_write_data (writer, entry->text, strlen (entry->text));
  archive_entry_free (header);
}

/* `format` is "zip", "tar", or the filter of a packed tar. */
static struct archive *
begin_archive (const char *name, const char *format)
{
  struct archive *writer = archive_write_new ();
  gboolean is_zip = g_str_equal (format, "zip");

  archive_write_set_format_by_name (writer, is_zip ? "zip" : "paxr");
  if (!is_zip && !g_str_equal (format, "tar"))
    g_assert_cmpint (archive_write_add_filter_by_name (writer, format), ==, ARCHIVE_OK);
  g_assert_cmpint (archive_write_open_filename (writer, test_path (name)), ==, ARCHIVE_OK);
  return writer;
}

static void
pack (const char *name, const char *format, const Entry *entries)
{
  setlocale (LC_CTYPE, "C.UTF-8");

  struct archive *writer = begin_archive (name, format);
  for (const Entry *entry = entries; entry->name != NULL; entry++)
    add_entry (writer, entry);
  g_assert_cmpint (archive_write_free (writer), ==, ARCHIVE_OK);
  setlocale (LC_CTYPE, "C");
}

static void
test_formats (void)
{
  static const char *const formats[] = { "tar", "gzip", "zstd", "xz", "bzip2", "zip" };
  const char *trace = commands_format_trace ("k", STEPS);

  test_write ("运行 1/trace.json", trace, -1);
  assert_status (test_profpipe ("运行 1", "--hooks=kernel-stats", "-o", "expected"), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    pack (formats[i], formats[i],
          (Entry[]){ { "__MACOSX/运行 1/._trace.json", trace, '-' },
                     { "运行 1/._trace.json", trace, '-' },
                     { "./运行 1/trace.json", trace, '-' },
                     { 0 } });

    TestResult result = test_profpipe (formats[i], "--hooks=kernel-stats");
    assert_status (result, 0);
    assert_lacks (result.out, "profpipe-scratch");
    assert_status (
        commands_run_shell (test_format ("diff -x profpipe.log expected %s.profpipe", formats[i])),
        0);
  }
  assert_contains (test_profpipe ("diff", "zip", "gzip").out, "changed by 0.00%");
#ifdef HAVE_SQLITE
  g_assert_cmpstr (test_profpipe ("query", "xz", "SELECT count(*) n FROM steps").out, ==, "n\n3\n");
#endif
  assert_status (commands_run_shell ("tar cf kept.tar expected && $0 diff kept.tar zip"), 0);
}

/* A folder's results would go into the capture, which is thrown away here. */
static void
test_ascend (void)
{
  g_setenv ("DEMO", test_demo_capture (), TRUE);
  assert_status (commands_run_shell ("name=${DEMO##*/}; tar czf $name.tar.gz -C \"$DEMO\" . &&"
                                     "$0 $name.tar.gz && $0 \"$DEMO\" -o expected &&"
                                     "diff -x profpipe.log expected $name.profpipe"),
                 0);

  test_write ("bin/msprof", "#!/bin/sh\nexit 1\n", -1);
  TestResult raw = commands_run_shell (
      "chmod +x bin/msprof; tar cf raw.tar -C \"$DEMO\" --exclude=mindstudio_profiler_output . &&"
      "PATH=$PWD/bin:$PATH $0 raw.tar");
  assert_contains (raw.err, "this export will not be kept");
}

static void
test_several (void)
{
  const char *trace = commands_format_trace ("k", STEPS);

  pack ("job.tgz", "gzip",
        (Entry[]){ { "job/a.json", trace, '-' },
                   { "job/b.json", "job/a.json", 'h' },
                   { "job/loop", ".", 'l' },
                   { 0 } });
  assert_status (test_profpipe ("job.tgz", "--hooks=kernel-stats"), 0);
  g_assert_true (test_exists (test_path ("job.profpipe"), "b.json/kernel_stats.csv"));
  assert_status (test_profpipe ("diff", "job.tgz", "job.tgz"), 2);

  pack ("ranks/0.zip", "zip", (Entry[]){ { "a.json", trace, '-' }, { 0 } });
  pack ("ranks/1.tar", "tar",
        (Entry[]){ { "b.json", ".data/x", 'l' }, { ".data/x", trace, '-' }, { 0 } });
  assert_status (test_profpipe ("ranks", "--hooks=kernel-stats"), 0);
  g_assert_cmpstr (commands_run_shell ("ls ranks.profpipe/*/kernel_stats.csv | wc -l").out, ==,
                   "2\n");
}

/* Every target lies in this test's own folder. */
static void
test_confinement (void)
{
  const char *kept = test_write ("outside/kept", "mine", -1);
  const char *outside = test_path ("outside");

  pack ("odd.tar", "tar",
        (Entry[]){ { "../../../../outside/climbed", "x", '-' },
                   { test_path ("outside/absolute"), "x", '-' },
                   { "door", outside, 'l' },
                   { "door/through", "x", '-' },
                   { "up", "../../../../outside", 'l' },
                   { "up/through", "x", '-' },
                   { "twin", kept, 'h' },
                   { "twin", "changed", '-' },
                   { "other", "../../../../outside/kept", 'h' },
                   { "other", "changed", '-' },
                   { "pipe.json", "", 'p' },
                   { "trace.json", commands_format_trace ("k", STEPS), '-' },
                   { 0 } });

  TestResult result = test_profpipe ("odd.tar", "--hooks=kernel-stats");
  assert_status (result, 3);
  assert_contains (result.err, "outside/climbed: left out");
  assert_contains (result.err, "door: left out");
  g_assert_cmpstr (commands_run_shell ("ls outside; cat outside/kept").out, ==, "kept\nmine");
  g_assert_true (test_exists (test_path ("odd.profpipe"), "kernel_stats.csv"));
}

static const char *
make_noise (gsize length)
{
  g_autofree char *text = g_malloc0 (length + 1);

  for (gsize i = 0; i < length; i++)
    text[i] = (char) g_test_rand_int_range ('a', 'z');
  return test_format ("%s", text);
}

static void
assert_salvaged (const char *data, gsize size)
{
  test_write ("cut", data, (gssize) size);

  TestResult result = test_profpipe ("cut", "--hooks=kernel-stats");
  assert_status (result, 3);
  assert_contains (result.err, "damaged input: ");
  assert_contains (test_read (test_path ("cut.profpipe"), "summary.json"), "\"file\": \"cut\"");
  assert_contains (test_read (test_path ("cut.profpipe"), "kernel_stats.csv"), "k,3,3000000");
}

static void
test_cuts (void)
{
  static const char *const formats[] = { "xz", "zstd", "zip", "tar", "gzip" };
  const char *trace = commands_format_trace ("k", STEPS);
  const Entry entries[] = { { "trace.json", trace, '-' },
                            { "noise", make_noise (400000), '-' },
                            { 0 } };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *data = NULL;
    gsize size = 0;

    pack ("whole", formats[i], entries);
    g_assert_true (g_file_get_contents (test_path ("whole"), &data, &size, NULL));
    assert_salvaged (data, size * g_test_rand_int_range (70, 95) / 100);
    if (g_str_equal (formats[i], "tar")) {
      /* Exactly between two entries. */
      assert_salvaged (data, 512 + (strlen (trace) + 511) / 512 * 512);
    } else if (g_str_equal (formats[i], "gzip")) {
      assert_salvaged (data, size - 1);
      data[size - 8] ^= 1;
      assert_salvaged (data, size);
    }
  }
  assert_status (test_profpipe ("diff", "whole", "cut"), 3);
#ifdef HAVE_SQLITE
  TestResult result =
      test_profpipe ("query", "cut", "SELECT file FROM health WHERE severity = 'damage'");
  assert_status (result, 3);
  g_assert_cmpstr (result.out, ==, "file\ncut\n");
#endif
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "truncate -s 300M big && tar cSf a big", "past the limit" },
    { "tar cf a -T /dev/null; printf 'PK\\5\\6' | dd of=a conv=notrunc", "a: " },
    { "printf '\\50\\265\\57\\375 not zstd' > a", "cannot be unpacked" },
    { "echo words > readme && tar cf a readme && printf x | dd of=a conv=notrunc",
      "its first header is corrupt" },
    { "echo words > readme && tar cf a readme", "no capture found" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    TestResult result = commands_run_shell (test_format (TEST_CAPS "%s && $0 a", cases[i][0]));

    assert_status (result, 1);
    assert_contains (result.err, cases[i][1]);
    g_assert_false (test_exists (test_path ("."), "a.profpipe"));
  }
}

/* Packs `count` times the same bytes, with no archive around them. */
static void
pack_alone (const char *name, const char *filter, const char *data, gsize size, guint count)
{
  struct archive *writer = archive_write_new ();
  struct archive_entry *header = archive_entry_new ();

  archive_write_set_format_raw (writer);
  g_assert_cmpint (archive_write_add_filter_by_name (writer, filter), ==, ARCHIVE_OK);
  g_assert_cmpint (archive_write_open_filename (writer, test_path (name)), ==, ARCHIVE_OK);
  archive_entry_set_filetype (header, AE_IFREG);
  g_assert_cmpint (archive_write_header (writer, header), ==, ARCHIVE_OK);
  for (guint i = 0; i < count; i++)
    archive_write_data (writer, data, size);
  archive_entry_free (header);
  g_assert_cmpint (archive_write_free (writer), ==, ARCHIVE_OK);
}

static void
test_lone_trace (void)
{
  static const char *const filters[][2] = { { "zstd", "t.json.zst" },
                                            { "xz", "t.json.xz" },
                                            { "bzip2", "t.json.bz2" } };
  const char *trace = commands_format_trace ("k", STEPS);

  test_write ("t.json", trace, -1);
  assert_status (test_profpipe ("t.json", "-o", "expected"), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (filters); i++) {
    pack_alone (filters[i][1], filters[i][0], trace, strlen (trace), 1);
    assert_status (test_profpipe (filters[i][1]), 0);
    assert_status (commands_run_shell (
                       "diff -x profpipe.log expected t.json.profpipe && rm -r t.json.profpipe"),
                   0);
  }

  /* Beside a plain trace they are not read, and not passed over in silence. */
  TestResult result = test_profpipe (".", "-o", "out", "-q");
  assert_status (result, 0);
  assert_contains (result.err, "t.json.xz: passed over: it is packed");
}

static void
test_resume (void)
{
  const char *trace = commands_format_trace ("k", STEPS);

  for (int round = 0; round < 2; round++) {
    pack ("job", "zip", (Entry[]){ { "a.json", trace, '-' }, { "b.json", trace, '-' }, { 0 } });
    assert_lacks (test_profpipe ("job", "--hooks=kernel-stats").out, "unchanged");
    assert_contains (test_read (test_path ("job.profpipe"), "b.json/kernel_stats.csv"),
                     round == 0 ? "\nk," : "\nq,");
    assert_contains (test_profpipe ("job", "--hooks=kernel-stats").out, "Skipped 2 unchanged");
    /* The entries keep their names, sizes and times. */
    trace = commands_format_trace ("q", STEPS);
  }
}

static TestResult
run_capped (void)
{
  return commands_run_shell (TEST_CAPS "$0 a --hooks=kernel-stats");
}

/* Nothing tells the size beforehand: 1 GiB comes out of some 30 kB. */
static void
test_ratio_limit (void)
{
  g_autofree char *blanks = g_strnfill (1 << 20, ' ');

  pack_alone ("part", "zstd", blanks, 1 << 20, 8);
  assert_status (commands_run_shell ("cat $(yes part | head -128) >a"), 0);

  TestResult result = run_capped ();
  assert_status (result, 1);
  assert_contains (result.err, "past the limit for unpacking, which is 500 times");
}

/* A tar of pipes, which are counted and not made. Its members of zstd add up. */
static void
test_entry_limit (void)
{
  pack ("one.tar", "tar", (Entry[]){ { "p", "", 'p' }, { 0 } });
  pack_alone ("part", "zstd", test_read (test_path ("."), "one.tar"), 512, 10001);
  assert_status (commands_run_shell ("cat $(yes part | head -100) >a"), 0);

  TestResult result = run_capped ();
  assert_status (result, 1);
  assert_contains (result.err, "past the limit of 1000000 entries");
}

static void
test_depth_limit (void)
{
  const char *trace = commands_format_trace ("k", STEPS), *deepest = "x";

  for (int parts = 1; parts < 64; parts++)
    deepest = test_format ("d/%s", deepest);
  pack ("a", "tar", (Entry[]){ { "t.json", trace, '-' }, { deepest, "x", '-' }, { 0 } });
  assert_status (run_capped (), 0);

  pack ("a", "tar",
        (Entry[]){ { "t.json", trace, '-' }, { test_format ("d/%s", deepest), "x", '-' }, { 0 } });
  TestResult result = run_capped ();
  assert_status (result, 3);
  assert_contains (result.err, "left out, as its path has more than 64 parts");
}

static void
test_encrypted (void)
{
  struct archive *writer = archive_write_new ();

  archive_write_set_format_zip (writer);
  g_assert_cmpint (archive_write_set_options (writer, "zip:encryption=zipcrypt"), ==, ARCHIVE_OK);
  archive_write_set_passphrase (writer, "word");
  g_assert_cmpint (archive_write_open_filename (writer, test_path ("a")), ==, ARCHIVE_OK);
  add_entry (writer, &(Entry){ "t.json", commands_format_trace ("k", STEPS), '-' });
  g_assert_cmpint (archive_write_free (writer), ==, ARCHIVE_OK);

  TestResult result = run_capped ();
  assert_status (result, 1);
  assert_contains (result.err, "t.json: left out, as it is encrypted");
}
#else
static void
test_built_out (void)
{
  test_write ("trace.json", commands_format_trace ("k", STEPS), -1);

  TestResult result = commands_run_shell ("tar czf a trace.json && $0 a");
  assert_status (result, 1);
  assert_contains (result.err, "built without libarchive");
}
#endif

static void
test_gzipped_trace (void)
{
  test_write ("t", commands_format_trace ("k", STEPS), -1);
  assert_status (commands_run_shell ("gzip < t > t.tar.gz && $0 t.tar.gz --hooks=kernel-stats"), 0);
  g_assert_true (test_exists (test_path ("t.tar.gz.profpipe"), "kernel_stats.csv"));
}

void
commands_add_archive_tests (void)
{
#ifdef HAVE_ARCHIVES
  commands_add_test ("/archives/formats", test_formats);
  commands_add_test ("/archives/ascend", test_ascend);
  commands_add_test ("/archives/several", test_several);
  commands_add_test ("/archives/confinement", test_confinement);
  commands_add_test ("/archives/cuts", test_cuts);
  commands_add_test ("/archives/refusals", test_refusals);
  commands_add_test ("/archives/lone-trace", test_lone_trace);
  commands_add_test ("/archives/resume", test_resume);
  commands_add_test ("/archives/ratio-limit", test_ratio_limit);
  commands_add_test ("/archives/entry-limit", test_entry_limit);
  commands_add_test ("/archives/depth-limit", test_depth_limit);
  commands_add_test ("/archives/encrypted", test_encrypted);
#else
  commands_add_test ("/archives/built-out", test_built_out);
#endif
  commands_add_test ("/archives/gzipped-trace", test_gzipped_trace);
}
