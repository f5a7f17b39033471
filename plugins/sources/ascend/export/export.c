/* SPDX-License-Identifier: Apache-2.0 */
#include "export.h"

#include <string.h>

#define STAMP_DIGITS 14
#define COMPARED_SIZE (256 << 10)
#define LEAST_COMPARED_SIZE 64 /* two empty exports are alike without being copies */

/* A name is a kind and then numbers: a slice, an export time, and in 2023 a device, a model and an
 * iteration. Files that differ only in the first two are one series. */
typedef struct {
  char *path;
  char *series;
  gint64 stamp;
  gint64 slice; /* -1 if the file is whole */
} Piece;

static void
piece_free (gpointer data)
{
  Piece *piece = data;

  g_free (piece->path);
  g_free (piece->series);
  g_free (piece);
}

static Piece *
piece_new (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);
  GString *series = g_string_new (folder);
  Piece *piece = g_new (Piece, 1);

  *piece = (Piece){ .path = g_strdup (path), .slice = -1 };
  name[strcspn (name, ".")] = '\0';
  g_auto (GStrv) words = g_strsplit (name, "_", -1);
  for (gsize i = 0; words[i] != NULL; i++) {
    if (g_ascii_strcasecmp (words[i], "slice") == 0 && words[i + 1] != NULL)
      profpipe_parse_decimal (words[++i], -1, 0, &piece->slice);
    else if (strlen (words[i]) != STAMP_DIGITS ||
             !profpipe_parse_decimal (words[i], -1, 0, &piece->stamp))
      g_string_append_printf (series, "_%s", words[i]);
  }
  piece->series = g_string_free (series, FALSE);
  return piece;
}

gboolean
ascend_export_skips_slice (const char *path, const char *next)
{
  Piece *first = piece_new (path), *second = piece_new (next);
  gboolean skips = g_str_equal (first->series, second->series) && first->slice >= 0 &&
                   second->slice - 1 > first->slice;

  piece_free (first);
  piece_free (second);
  return skips;
}

static int
compare_slices (gconstpointer a, gconstpointer b)
{
  const Piece *first = *(Piece *const *) a;
  const Piece *second = *(Piece *const *) b;

  return (first->slice > second->slice) - (first->slice < second->slice);
}

/* The time at which the newest export began, or 0 if the series holds only one. The slices of one
 * export can differ in their times, but none is much older than the first. */
static gint64
find_newest_start (GPtrArray *pieces)
{
  gint64 newest = 0;
  guint n_beginnings = 0;

  for (guint i = 0; i < pieces->len; i++) {
    const Piece *piece = pieces->pdata[i];
    if (piece->slice <= 0) {
      newest = MAX (newest, piece->stamp);
      n_beginnings++;
    }
  }
  return n_beginnings > 1 ? newest : 0;
}

static void
take_series (ProfpipeContext *context, GPtrArray *pieces, GStrvBuilder *paths)
{
  gint64 start = find_newest_start (pieces);
  const Piece *previous = NULL;

  g_ptr_array_sort (pieces, compare_slices);
  for (guint i = 0; i < pieces->len; i++) {
    const Piece *piece = pieces->pdata[i];
    gboolean repeats = previous != NULL && (previous->slice == piece->slice || previous->slice < 0);
    if (piece->stamp < start || repeats) {
      profpipe_context_report_coded (
          context, PROFPIPE_SEVERITY_GAP, PROFPIPE_HEALTH_NOT_READ, piece->path,
          "not read, since the folder holds another export of it; only the newest is used");
      continue;
    }
    gint64 expected = previous != NULL ? previous->slice + 1 : 0;
    if (piece->slice > expected)
      profpipe_context_report (
          context, PROFPIPE_SEVERITY_DAMAGE, piece->path,
          "slice %" G_GINT64_FORMAT
          " should come before this one and is missing, so the results are partial",
          expected);
    g_strv_builder_add (paths, piece->path);
    previous = piece;
  }
}

/* Today's folder, an export folder itself, or the folders of 2023: the first that has the kind. */
static GStrv
list_kind (const char *profile, const char *kind, const char *extension)
{
  g_autofree char *pattern =
      g_strdup_printf ("%s(_\\d+)*(_slice_\\d+)?(_\\d+)*\\.%s(\\.gz)?", kind, extension);
  g_autofree char *export = g_build_filename (profile, ASCEND_EXPORT_FOLDER, NULL);
  g_auto (GStrv) paths =
      profpipe_list_folder (g_file_test (export, G_FILE_TEST_IS_DIR) ? export : profile, pattern);

  if (paths[0] != NULL)
    return g_steal_pointer (&paths);

  g_autoptr (GStrvBuilder) old = g_strv_builder_new ();
  g_auto (GStrv) devices = profpipe_list_folder (profile, "device_\\d+");
  for (gsize i = 0; devices[i] != NULL; i++) {
    g_autofree char *folder = g_build_filename (
        devices[i], g_str_equal (extension, "json") ? "timeline" : "summary", NULL);
    g_auto (GStrv) found = profpipe_list_folder (folder, pattern);
    g_strv_builder_addv (old, (const char **) found);
  }
  return g_strv_builder_end (old);
}

gboolean
ascend_export_exists (const char *profile)
{
  g_auto (GStrv) timelines = list_kind (profile, "msprof", "json");
  g_auto (GStrv) tables = list_kind (profile, "op_summary", "csv");

  return timelines[0] != NULL || tables[0] != NULL;
}

static gboolean
all_end_with (char **paths, char last)
{
  for (char **path = paths; *path != NULL; path++) {
    g_autoptr (GMappedFile) file = g_mapped_file_new (*path, FALSE, NULL);
    const char *data = file != NULL ? g_mapped_file_get_contents (file) : NULL;
    gsize size = file != NULL ? g_mapped_file_get_length (file) : 0;

    while (size > 0 && data[size - 1] != last && g_ascii_isspace (data[size - 1]))
      size--;
    if (size == 0 || (data[size - 1] != last && !g_str_has_suffix (*path, ".gz")))
      return FALSE;
  }
  return paths[0] != NULL;
}

gboolean
ascend_export_is_whole (const char *profile)
{
  g_auto (GStrv) timelines = list_kind (profile, "msprof", "json");
  g_auto (GStrv) tables = list_kind (profile, "op_summary", "csv");

  return all_end_with (timelines, ']') && all_end_with (tables, '\n');
}

/* The first timeline or table begins with times and process ids that no other recording has. */
static GBytes *
peek_export (const char *profile)
{
  g_auto (GStrv) timelines = list_kind (profile, "msprof", "json");
  g_auto (GStrv) tables = list_kind (profile, "op_summary", "csv");
  const char *path = timelines[0] != NULL ? timelines[0] : tables[0];

  return path != NULL ? profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, COMPARED_SIZE) : NULL;
}

gboolean
ascend_export_is_copy (const char *profile, const char *other)
{
  g_autoptr (GBytes) first = peek_export (profile);
  g_autoptr (GBytes) second = peek_export (other);

  return first != NULL && second != NULL && g_bytes_get_size (first) >= LEAST_COMPARED_SIZE &&
         g_bytes_equal (first, second);
}

static void
add_piece (GPtrArray *all_series, Piece *piece)
{
  for (guint i = all_series->len; i > 0; i--) {
    GPtrArray *series = all_series->pdata[i - 1];
    if (g_str_equal (((Piece *) series->pdata[0])->series, piece->series)) {
      g_ptr_array_add (series, piece);
      return;
    }
  }
  GPtrArray *series = g_ptr_array_new_with_free_func (piece_free);
  g_ptr_array_add (series, piece);
  g_ptr_array_add (all_series, series);
}

GStrv
ascend_export_list (const AscendCapture *capture, ProfpipeContext *context, const char *kind,
                    const char *extension)
{
  g_autoptr (GPtrArray) all_series =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (gsize i = 0; capture->profiles[i] != NULL; i++) {
    g_auto (GStrv) found = list_kind (capture->profiles[i], kind, extension);
    for (gsize j = 0; found[j] != NULL; j++)
      add_piece (all_series, piece_new (found[j]));
  }
  for (guint i = 0; i < all_series->len; i++)
    take_series (context, all_series->pdata[i], paths);
  return g_strv_builder_end (paths);
}
