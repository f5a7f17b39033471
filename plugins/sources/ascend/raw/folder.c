/* SPDX-License-Identifier: Apache-2.0 */
#include "folder.h"

#include <string.h>

static JsonObject *
read_member (const RawFolder *self, const char *pattern)
{
  g_auto (GStrv) paths = profpipe_list_folder (self->path, pattern);

  return paths[0] != NULL ? ascend_json_read (self->context, paths[0], NULL, TRUE) : NULL;
}

RawFolder *
raw_folder_new (ProfpipeContext *context, const char *path, const RawFolder *host)
{
  RawFolder *self = g_new0 (RawFolder, 1);

  self->context = context;
  self->path = g_strdup (path);
  self->device = host != NULL ? (int) g_ascii_strtoll (strrchr (path, '_') + 1, NULL, 10) : -1;
  self->info = read_member (self, "info\\.json(\\.\\d+)?");
  self->sample = read_member (self, "sample\\.json");
  self->inputs = g_ptr_array_new_with_free_func (g_object_unref);
  self->copies = g_ptr_array_new_with_free_func (g_free);
  raw_folder_set_clock (self, host);
  return self;
}

void
raw_folder_free (RawFolder *self)
{
  g_free (self->path);
  g_clear_pointer (&self->info, json_object_unref);
  g_clear_pointer (&self->sample, json_object_unref);
  g_clear_object (&self->clock);
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->copies);
  g_free (self);
}

gint64
raw_folder_get_fact (const RawFolder *self, const char *member, int shift)
{
  gint64 value = 0;

  return ascend_json_get_decimal (self->info, member, shift, &value) && value > 0 &&
                 value <= PROFPIPE_TIME_LIMIT
             ? value
             : 0;
}

void
raw_folder_report_faults (const RawFolder *self, const char *kind, gsize count, const char *fault)
{
  if (count > 0)
    profpipe_context_report (self->context, PROFPIPE_SEVERITY_DAMAGE, self->path,
                             "%" G_GSIZE_FORMAT " of the %s records %s; they are left out", count,
                             kind, fault);
}

void
raw_records_clear (RawRecords *self)
{
  profpipe_storage_free ((gpointer) self->items);
  *self = (RawRecords){ 0 };
}

void
raw_permute (gpointer items, gsize length, gsize size, guint32 *rows)
{
  g_autofree char *first = g_malloc (size);
  char *bytes = items;

  for (guint32 start = 0; start < length; start++) {
    guint32 to = start;

    if (rows[start] == start)
      continue;
    memcpy (first, bytes + start * size, size);
    for (guint32 from; (from = rows[to]) != start; rows[to] = to, to = from)
      memcpy (bytes + to * size, bytes + from * size, size);
    memcpy (bytes + to * size, first, size);
    rows[to] = to;
  }
}

void
raw_sort_items (gpointer items, gsize length, gsize size, const gint64 *keys)
{
  gsize n_ordered = 1;

  while (n_ordered < length && keys[n_ordered - 1] <= keys[n_ordered])
    n_ordered++;
  if (n_ordered >= length)
    return;

  profpipe_autostorage guint32 *rows = profpipe_storage_new (guint32, length);
  for (guint32 i = 0; i < length; i++)
    rows[i] = i;
  profpipe_sort_rows (rows, length, keys);
  raw_permute (items, length, size, rows);
}

void
raw_records_sort (RawRecords *self, gsize offset)
{
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->length);

  for (guint32 i = 0; i < self->length; i++)
    keys[i] = (gint64) U64 (self->items[i], offset);
  raw_sort_items ((gpointer) self->items, self->length, sizeof *self->items, keys);
}
