/* SPDX-License-Identifier: Apache-2.0 */
/* A source's check that the disks have room for the run. */
#include "pipeline/context-private.h"

#include "io/content-private.h"

static ProfpipeDemand
get_demand (ProfpipeContext *self)
{
  ProfpipeDemand demand = self->demand;

  demand.folder = self->folder != NULL ? profpipe_folder_get_path (self->folder) : NULL;
  /* Nothing tells yet how large a part the chosen steps are. */
  if (self->folder == NULL || self->first_step > 0)
    demand.least_ratio = demand.likely_ratio = 0;
  return demand;
}

static void
tell_doubt (ProfpipeContext *self, const char *path, const ProfpipeLoad *load)
{
  ProfpipeDemand demand = get_demand (self);
  g_autofree char *doubt = profpipe_room_dup_doubt (load, &demand);

  if (doubt != NULL && g_atomic_int_compare_and_exchange (&self->has_doubted_room, FALSE, TRUE))
    profpipe_context_report (self, PROFPIPE_SEVERITY_NOTICE, path, "%s", doubt);
}

gboolean
profpipe_context_has_ample_room (ProfpipeContext *self, guint64 n_events)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self), FALSE);

  ProfpipeDemand demand = get_demand (self);
  ProfpipeLoad load = profpipe_load_of_events (n_events);
  g_autofree char *doubt = profpipe_room_dup_doubt (&load, &demand);

  return doubt == NULL;
}

gboolean
profpipe_context_check_room (ProfpipeContext *self, const char *path, guint64 n_events,
                             GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self) && path != NULL, FALSE);

  ProfpipeDemand demand = get_demand (self);
  ProfpipeLoad load = profpipe_load_of_events (n_events);

  if (!profpipe_room_check (&load, &demand, error)) {
    profpipe_prefix_path (error, path);
    return FALSE;
  }
  tell_doubt (self, path, &load);
  return TRUE;
}

gboolean
profpipe_context_check_room_for_stored (ProfpipeContext *self, const char *path,
                                        GBytes *const *traces, gsize n_traces, gboolean are_part,
                                        GError **error)
{
  ProfpipeDemand demand = get_demand (self);
  ProfpipeLoad load;

  if (!profpipe_room_check_files (traces, n_traces, TRUE, &demand, self->record->reporter, &load,
                                  error))
    return FALSE;
  load.is_part = are_part;
  tell_doubt (self, path, &load);
  return TRUE;
}

gboolean
profpipe_context_check_room_for_traces (ProfpipeContext *self, const char *const *paths,
                                        GError **error)
{
  g_return_val_if_fail (PROFPIPE_IS_CONTEXT (self) && paths != NULL, FALSE);

  g_autoptr (GPtrArray) traces = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  const char *place = paths[0] != NULL && paths[1] == NULL ? paths[0] : self->capture;

  for (; *paths != NULL; paths++) {
    g_autofree char *full = profpipe_context_resolve (self, *paths);
    GBytes *stored = profpipe_content_map_path (full, NULL);

    if (stored != NULL)
      g_ptr_array_add (traces, stored);
  }
  if (profpipe_context_check_room_for_stored (self, place, (GBytes *const *) traces->pdata,
                                              traces->len, TRUE, error))
    return TRUE;
  profpipe_prefix_path (error, place);
  return FALSE;
}
