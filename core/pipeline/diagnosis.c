/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/diagnosis-private.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "io/content-private.h"

/* This much of a gzip file takes it past the limit for unpacking, if its ratio is too high. */
#define LONGEST_LOOK ((gsize) 1 << 20)
#define SQLITE_MAGIC "SQLite format 3"

static const char *
name_packing (const char *data, gsize size)
{
  static const char *const packings[][2] = {
    { "\x04\x22\x4d\x18", "lz4" },
    { "7z\xbc\xaf\x27\x1c", "7-Zip" },
    { "Rar!\x1a\x07", "RAR" },
    { "LZIP\x01", "lzip" },
    { "\x89LZO", "lzop" },
    { "\x1f\x9d", "compress" },
    /* The command line undoes these, but only as the outermost layer. */
    { "\x28\xb5\x2f\xfd", "zstd" },
    { "\3757zXZ", "xz" },
    { "BZh91AY&SY", "bzip2" },
    { "PK\3\4", "zip" },
    { "\x1f\x8b\x08", "gzip twice" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (packings); i++)
    if (size >= strlen (packings[i][0]) &&
        memcmp (data, packings[i][0], strlen (packings[i][0])) == 0)
      return packings[i][1];
  return NULL;
}

static char *
diagnose_content (GBytes *content, const char *loss)
{
  g_autoptr (GError) error = NULL;
  gsize size = 0, used = 0;
  const char *data = g_bytes_get_data (content, &size);
  const char *packing = name_packing (data, size);

  if (size == 0)
    return g_strdup (loss != NULL ? loss : "the file is empty");
  if (packing != NULL)
    return g_strdup_printf ("it is packed with %s; unpack it first", packing);
  if (size >= sizeof SQLITE_MAGIC && memcmp (data, SQLITE_MAGIC, sizeof SQLITE_MAGIC) == 0)
    return g_strdup ("it is an SQLite database whose list of tables is damaged, or has none that a "
                     "source knows");
  if (!profpipe_json_check (data, size, &used, &error) && error->code == PROFPIPE_ERROR_LIMIT)
    return g_strdup_printf ("byte %zu: %s", used, error->message);
  if (size > 3 && (data[0] == 0 && data[2] == 0) != (data[1] == 0 && data[3] == 0))
    return g_strdup (
        "every other byte is zero; if it is UTF-16 without a byte-order mark, save it as UTF-8");
  return g_strdup (loss);
}

char *
profpipe_diagnose (const char *path)
{
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return access (path, R_OK | X_OK) == 0
               ? NULL
               : g_strconcat ("cannot open the folder: ", g_strerror (errno), NULL);

  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) stored = profpipe_content_map_path (path, &error);
  if (stored == NULL)
    return g_strdup (error->message);

  gsize size = 0;
  const char *data = g_bytes_get_data (stored, &size);
  g_autoptr (GBytes) start = profpipe_content_copy (data, MIN (size, LONGEST_LOOK));
  ProfpipeDecoding decoding = { .mode = PROFPIPE_INPUT_TEXT, .wanted = G_MAXSIZE };
  g_autoptr (GBytes) content = profpipe_content_decode (start, &decoding, &error);
  g_autofree char *loss = decoding.loss;
  if (content == NULL)
    return g_strdup (error->message);
  return diagnose_content (content, size <= LONGEST_LOOK ? loss : NULL);
}
