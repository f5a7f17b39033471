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

const char *test_program (void);
#define test_profpipe(...) test_spawn ((const char *[]){ test_program (), __VA_ARGS__, NULL })

#define assert_status(result, expected)                                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if ((result).status != (expected))                                                             \
      g_printerr ("%s%s", (result).out, (result).err);                                             \
    g_assert_cmpint ((result).status, ==, (expected));                                             \
  }                                                                                                \
  G_STMT_END

#define assert_contains(text, part)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (strstr ((text), (part)) == NULL)                                                           \
      g_assert_cmpstr ((text), ==, (part));                                                        \
  }                                                                                                \
  G_STMT_END

#define assert_lacks(text, part) g_assert_cmpstr (strstr ((text), (part)), ==, NULL)

/* Counts the places at which `part` begins. */
guint test_count (const char *text, const char *part);
