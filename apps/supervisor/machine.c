/* SPDX-License-Identifier: Apache-2.0 */
#include "machine.h"

#include <sched.h>
#include <string.h>

#define CONTROL_GROUPS "/sys/fs/cgroup"

guint
app_machine_count_processors (void)
{
  cpu_set_t allowed;

  if (sched_getaffinity (0, sizeof allowed, &allowed) != 0)
    return g_get_num_processors ();
  return MAX (CPU_COUNT (&allowed), 1);
}

/* The number after `label` in a file; G_MAXUINT64 if there is none, as in a limit of "max". */
static guint64
read_number (const char *path, const char *label)
{
  g_autofree char *text = NULL;
  const char *place = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, label) : NULL;
  char *end = NULL;

  if (place == NULL)
    return G_MAXUINT64;

  guint64 number = g_ascii_strtoull (place + strlen (label), &end, 10);
  return end != place + strlen (label) ? number : G_MAXUINT64;
}

/* How a version of control groups names its files, and the private memory in memory.stat. */
typedef struct {
  const char *root, *limits[2], *used;
} Hierarchy;

static const Hierarchy version_1 = { CONTROL_GROUPS "/memory",
                                     { "memory.limit_in_bytes" },
                                     "total_rss " };
static const Hierarchy version_2 = { CONTROL_GROUPS, { "memory.max", "memory.high" }, "anon " };

/* A group is also bound by the limits of the groups above it, and shares each with others. */
static guint64
read_group_room (const Hierarchy *hierarchy, const char *group)
{
  g_autofree char *folder = g_strdup (group);
  guint64 room = G_MAXUINT64;

  for (char *end = folder + strlen (folder); end != NULL; end = strrchr (folder, '/')) {
    *end = '\0';

    g_autofree char *figures = g_build_filename (hierarchy->root, folder, "memory.stat", NULL);
    guint64 used = read_number (figures, hierarchy->used);
    for (gsize i = 0; i < G_N_ELEMENTS (hierarchy->limits) && hierarchy->limits[i] != NULL; i++) {
      g_autofree char *path =
          g_build_filename (hierarchy->root, folder, hierarchy->limits[i], NULL);
      guint64 limit = read_number (path, "");

      room = MIN (room, limit - (used != G_MAXUINT64 ? MIN (used, limit) : 0));
    }
  }
  return room;
}

guint64
app_machine_get_free_memory (void)
{
  guint64 kilobytes = read_number ("/proc/meminfo", "MemAvailable:");
  guint64 bytes = kilobytes < G_MAXUINT64 / 1024 ? kilobytes * 1024 : G_MAXUINT64;
  g_autofree char *text = NULL;

  if (!g_file_get_contents ("/proc/self/cgroup", &text, NULL, NULL))
    return bytes;

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    g_auto (GStrv) parts = g_strsplit (*line, ":", 3);
    guint64 limit = G_MAXUINT64;

    if (g_strv_length (parts) == 3 && *parts[1] == '\0')
      limit = read_group_room (&version_2, parts[2]);
    else if (g_strv_length (parts) == 3 && g_str_equal (parts[1], "memory"))
      limit = read_group_room (&version_1, parts[2]);
    bytes = MIN (bytes, limit);
  }
  return bytes;
}
