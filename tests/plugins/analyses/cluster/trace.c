/* SPDX-License-Identifier: Apache-2.0 */
#include "trace.h"

#define EPOCH 1700000000000000

const Collective gradients = { "allreduce", "0", "default_pg", "[0, 1, 2, 3]", 4, 20 * MEGABYTE };

void
traces_add (Traces *self, guint rank, const char *category, const char *name, gint64 start,
            gint64 end, const char *arguments)
{
  gboolean on_device = g_str_equal (category, "kernel");

  if (self->events[rank] == NULL)
    self->events[rank] = g_string_new (NULL);
  g_string_append_printf (
      self->events[rank],
      ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%u,\"tid\":%d,"
      "\"ts\":%" G_GINT64_FORMAT ",\"dur\":%" G_GINT64_FORMAT ",\"args\":{\"rank\":%u%s%s%s}}",
      category, name, on_device ? rank : 4000 + rank, g_str_has_prefix (name, "ncclDev") ? 9 : 7,
      EPOCH + self->clocks[rank] + start, end - start, rank,
      on_device ? test_format (",\"device\":%u", rank) : "", *arguments != '\0' ? "," : "",
      arguments);
}

void
traces_step (Traces *self, guint rank, int id, gint64 start, gint64 end)
{
  traces_add (self, rank, "user_annotation", test_format ("ProfilerStep#%d", id), start, end, "");
}

void
traces_compute (Traces *self, guint rank, gint64 start, gint64 end)
{
  traces_add (self, rank, "kernel", "gemm", start, end, "");
}

void
traces_communicate (Traces *self, guint rank, const Collective *collective, gint64 start,
                    gint64 end)
{
  traces_add (
      self, rank, "kernel", "ncclDevKernel_Generic", start, end,
      test_format ("\"Collective name\":\"%s\",\"Process Group Name\":\"%s\","
                   "\"Process Group Description\":\"%s\",\"Process Group Ranks\":\"%s\","
                   "\"Group size\":%d,\"dtype\":\"Byte\",\"In msg nelems\":%" G_GINT64_FORMAT,
                   collective->kind, collective->group, collective->purpose, collective->members,
                   collective->size, collective->bytes));
}

static void
forget (Traces *self)
{
  for (guint rank = 0; rank < MAX_TRACES; rank++)
    if (self->events[rank] != NULL)
      g_string_free (g_steal_pointer (&self->events[rank]), TRUE);
}

void
traces_write (Traces *self, const char *folder)
{
  for (guint rank = 0; rank < MAX_TRACES; rank++)
    if (self->events[rank] != NULL)
      test_write (
          test_format ("%s/rank%u.json", folder, rank),
          test_format ("{\"schemaVersion\":1,\"distributedInfo\":{\"rank\":%u,\"world_size\":"
                       "%u},\"traceEvents\":[%s]}",
                       rank, self->n_ranks, self->events[rank]->str + 1),
          -1);
  forget (self);
}

void
traces_write_merged (Traces *self, const char *path)
{
  g_autoptr (GString) all = g_string_new (NULL);

  for (guint rank = 0; rank < self->n_ranks; rank++)
    g_string_append (all, self->events[rank]->str);
  test_write (path, test_format ("{\"traceEvents\":[%s]}", all->str + 1), -1);
  forget (self);
}

void
job_analyse (const char *capture)
{
  assert_status (test_profpipe (capture, "-o", "out"), 0);
}
