/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>
#include <string.h>

/* Starts GTest with a fixed default seed, an empty home, and a scratch folder for each test. */
void test_init (int *argc, char ***argv);

/* The functions below that return a const string keep it until the program ends. */

const char *test_format (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* A path in this test's scratch folder, which is removed afterwards. Its parents are made. */
const char *test_path (const char *name);

/* Writes a file; a relative name starts at the scratch folder. Returns its path. */
const char *test_write (const char *name, const char *data, gssize length);

/* Reads a file that must exist. */
const char *test_read (const char *folder, const char *name);
JsonNode *test_read_json (const char *folder, const char *name);
gboolean test_exists (const char *folder, const char *name);

/* The one path that matches a shell pattern. */
const char *test_glob (const char *folder, const char *pattern);

/* A path below ../shared. Without that folder it skips the test and returns NULL. */
const char *test_shared (const char *name);

/* Makes a synthetic capture from options of tools/make_capture.py, and returns its path. */
const char *test_make_capture (const char *options);

typedef struct {
  int status; /* 128 plus the number of a signal that killed it */
  const char *out, *err;
} TestResult;

/* Runs a program in the scratch folder. */
TestResult test_spawn (const char *const *argv);

/* The same, calling `setup` in the child first. */
TestResult test_spawn_after (GSpawnChildSetupFunc setup, const char *const *argv);

/* Programs started from now on obey file modes, even as root. */
void test_obey_file_modes (void);

/* The path of the demo capture. */
const char *test_demo_capture (void);

/* Begins a shell command whose programs get little memory and time. AddressSanitizer reserves
 * terabytes of address space, so there it keeps the cap itself. */
#ifdef __SANITIZE_ADDRESS__
#define TEST_CAPS                                                                                  \
  "export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=400:quarantine_size_mb=16; ulimit -t 60; "
#else
#define TEST_CAPS "ulimit -d 400000; ulimit -t 30; "
#endif

const char *test_program (void);
#define test_profpipe(...) test_spawn ((const char *[]){ test_program (), __VA_ARGS__, NULL })

/* These evaluate each argument once, as it often runs a program. */
#define assert_status(result, expected)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    TestResult asserted_result = (result);                                                         \
    int asserted_status = (expected);                                                              \
    if (asserted_result.status != asserted_status)                                                 \
      g_printerr ("%s%s", asserted_result.out, asserted_result.err);                               \
    g_assert_cmpint (asserted_result.status, ==, asserted_status);                                 \
  }                                                                                                \
  G_STMT_END

#define assert_contains(text, part)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const char *asserted_text = (text), *asserted_part = (part);                                   \
    if (strstr (asserted_text, asserted_part) == NULL)                                             \
      g_assert_cmpstr (asserted_text, ==, asserted_part);                                          \
  }                                                                                                \
  G_STMT_END

#define assert_lacks(text, part) g_assert_cmpstr (strstr ((text), (part)), ==, NULL)

/* Counts the places at which `part` begins. */
guint test_count (const char *text, const char *part);
