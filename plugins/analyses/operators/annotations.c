/* SPDX-License-Identifier: Apache-2.0 */
/* Device time by the user's range in which it was launched. */
#include "study.h"

#define MOST_LISTED 50

static const char *
get_name (const Scope *scope)
{
  return profpipe_event_get_name (scope->event);
}

/* A range within one of its own name would count twice. */
static gboolean
is_repeated (const Scope *all, guint32 number)
{
  guint32 outer = all[all[number].parent].annotation;

  for (guint i = 0; outer != 0 && i < DEEPEST; i++, outer = all[all[outer].parent].annotation)
    if (get_name (&all[outer]) == get_name (&all[number]))
      return TRUE;
  return FALSE;
}

void
tabulate_annotations (Study *self)
{
  const Scope *all = self->scopes.all;
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_ANNOTATION_STATS);
  g_autoptr (ProfpipeTally) tally = profpipe_tally_new ();
  g_autoptr (GHashTable) own_by_name =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  profpipe_autostorage gint64 *own = profpipe_storage_new (gint64, self->scopes.length);
  profpipe_autostorage gint64 *inner = profpipe_storage_new (gint64, self->scopes.length);

  for (const Device *device = self->devices; device < self->devices + self->n_devices; device++)
    for (gsize i = 0; i < device->n_work; i++) {
      gint64 *sum = &own[all[device->work[i].scope].annotation];
      *sum = add_capped (*sum, profpipe_event_get_duration (device->events[i]));
    }
  for (guint32 i = (guint32) self->scopes.length; i-- > 1;) {
    if (all[i].annotation != i)
      continue;

    gint64 total = add_capped (own[i], inner[i]), *outer = &inner[all[all[i].parent].annotation];
    gint64 *sum = g_hash_table_lookup (own_by_name, get_name (&all[i]));
    if (sum == NULL) {
      sum = g_new0 (gint64, 1);
      g_hash_table_insert (own_by_name, (gpointer) get_name (&all[i]), sum);
    }
    *sum = add_capped (*sum, own[i]);
    *outer = add_capped (*outer, total);
    profpipe_tally_add_interned (tally, get_name (&all[i]), NULL, is_repeated (all, i) ? 0 : total);
  }
  for (guint32 i = 0; i < profpipe_tally_get_length (tally); i++) {
    const char *name = NULL;
    gint64 calls = 0, total = profpipe_tally_get (tally, i, &name, NULL, &calls);

    if (total == 0)
      break;

    Row row = row_begin (table);
    row_put_text (&row, name);
    row_put_integer (&row, calls);
    row_put_integer (&row, *(gint64 *) g_hash_table_lookup (own_by_name, name));
    row_put_integer (&row, total);
  }
  study_publish (self, table, "Device time by annotation", "annotations", MOST_LISTED);
}
