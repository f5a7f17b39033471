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

/* A group is also bound by the limits of the groups above it. */
static guint64
read_group_limit (const char *root, const char *group, const char *file)
{
  g_autofree char *folder = g_strdup (group);
  guint64 limit = G_MAXUINT64;

  for (char *end = folder + strlen (folder); end != NULL; end = strrchr (folder, '/')) {
    *end = '\0';

    g_autofree char *path = g_build_filename (root, folder, file, NULL);
    guint64 own = read_number (path, "");
    limit = MIN (limit, own);
  }
  return limit;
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
      limit = read_group_limit (CONTROL_GROUPS, parts[2], "memory.max");
    else if (g_strv_length (parts) == 3 && g_str_equal (parts[1], "memory"))
      limit = read_group_limit (CONTROL_GROUPS "/memory", parts[2], "memory.limit_in_bytes");
    bytes = MIN (bytes, limit);
  }
  return bytes;
}
