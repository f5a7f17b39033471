/* SPDX-License-Identifier: Apache-2.0 */
#include "survey.h"

#include <link.h>
#include <profpipe/profpipe.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Two changes within one tick of the kernel's clock, or of a coarse file system's, get one time. */
#define FINE_TICK (20 * G_TIME_SPAN_MILLISECOND)
#define COARSE_TICK (2 * G_TIME_SPAN_SECOND)

#define PLUGIN_DEPTH 4
#define ALL_BUT_BYTECODE "(?s)(?!__pycache__$).*"

typedef struct {
  GChecksum *sum;
  GHashTable *visited; /* the real paths of folders */
  gint64 settled;      /* from then on, any change gets a new time */
} Survey;

void
cli_checksum_add_text (GChecksum *sum, const char *text)
{
  g_checksum_update (sum, (const guchar *) (text != NULL ? "+" : "-"), 1);
  if (text != NULL)
    g_checksum_update (sum, (const guchar *) text, (gssize) strlen (text) + 1);
}

static void
add_file (Survey *self, const char *path, const struct stat *status)
{
  gint64 facts[] = { (gint64) status->st_ino, status->st_size,        status->st_mtim.tv_sec,
                     status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec };
  gint64 settled = status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000 +
                   (status->st_ctim.tv_nsec != 0 ? FINE_TICK : COARSE_TICK);

  cli_checksum_add_text (self->sum, path);
  g_checksum_update (self->sum, (const guchar *) facts, sizeof facts);
  /* A pipe or a device is never the same twice. */
  self->settled = S_ISREG (status->st_mode) ? MAX (self->settled, settled) : G_MAXINT64;
}

static void
add_tree (Survey *self, const char *path, const char *pattern, // NOLINT(misc-no-recursion)
          guint depth)
{
  struct stat status;

  if (stat (path, &status) < 0)
    return;
  if (S_ISREG (status.st_mode))
    add_file (self, path, &status);

  char *real = S_ISDIR (status.st_mode) && depth > 0 ? realpath (path, NULL) : NULL;
  if (real == NULL)
    return;
  cli_checksum_add_text (self->sum, real);
  if (!g_hash_table_add (self->visited, real))
    return;
  cli_checksum_add_text (self->sum, access (path, R_OK | X_OK) == 0 ? path : NULL);

  g_auto (GStrv) children = profpipe_list_folder (path, pattern);
  for (char **child = children; *child != NULL; child++)
    add_tree (self, *child, pattern, depth - 1);
}

static char *
make_digest (const char *path, const char *pattern, gint64 *settled)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  Survey survey = { sum, visited, 0 };
  struct stat status;

  if (stat (path, &status) == 0 && !S_ISDIR (status.st_mode))
    add_file (&survey, path, &status);
  else if (*pattern != '\0')
    add_tree (&survey, path, pattern, 1);
  else
    add_tree (&survey, path, "(?s).*", G_MAXUINT);
  *settled = survey.settled;
  return g_strdup (g_checksum_get_string (sum));
}

GVariant *
cli_place_survey (const char *path, const char *pattern)
{
  gint64 settled = 0;
  g_autofree char *digest = make_digest (path, pattern, &settled);
  gint64 wait = settled - g_get_real_time ();

  if (wait > 0 && wait <= FINE_TICK)
    g_usleep (wait);
  return g_variant_new ("(^ayss)", path, pattern, wait <= FINE_TICK ? digest : "");
}

gboolean
cli_place_is_unchanged (GVariant *place)
{
  const char *path = NULL, *pattern = NULL, *digest = NULL;
  gint64 settled = 0;

  g_variant_get (place, "(^&ay&s&s)", &path, &pattern, &digest);

  g_autofree char *present = make_digest (path, pattern, &settled);
  return g_str_equal (present, digest);
}

static int
add_library (struct dl_phdr_info *library, size_t size, void *survey)
{
  add_tree (survey, *library->dlpi_name != '\0' ? library->dlpi_name : "/proc/self/exe", NULL, 0);
  return 0;
}

static void
add_program (GChecksum *sum)
{
  static const char *const variables[] = { "PATH", "PYTHONPATH", "ASCEND_TOOLKIT_HOME",
                                           "PROFPIPE_CRASHED_PLUGINS" };
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  g_auto (GStrv) folders = profpipe_list_plugin_folders ();
  Survey survey = { sum, visited, 0 };

  dl_iterate_phdr (add_library, &survey);
  for (char **folder = folders; *folder != NULL; folder++)
    add_tree (&survey, *folder, ALL_BUT_BYTECODE, PLUGIN_DEPTH);
  for (gsize i = 0; i < G_N_ELEMENTS (variables); i++)
    cli_checksum_add_text (sum, g_getenv (variables[i]));
}

/* It is made once, since work on a capture may load further libraries. */
const char *
cli_survey_program (void)
{
  static const char *digest;

  if (digest == NULL) {
    g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);

    add_program (sum);
    digest = g_intern_string (g_checksum_get_string (sum));
  }
  return digest;
}
