/* SPDX-License-Identifier: Apache-2.0 */
/* Reads a job. Its cluster step has the steps' lengths, and its ranks' folders all else. */
#include "diff.h"

#include "job-folders.h"
#include "members.h"

typedef struct {
  DiffStep *step;
  double sums[DIFF_N_PARTS];
  guint counts[DIFF_N_PARTS];
} StepSums;

static void
add_steps (GHashTable *sums_by_id, JsonObject *summary)
{
  g_autoptr (GPtrArray) steps = member_list_objects (summary, "steps");

  for (guint i = 0; i < steps->len; i++) {
    DiffStep own = diff_read_step (steps->pdata[i]);
    StepSums *sums = g_hash_table_lookup (sums_by_id, &own.id);

    if (sums == NULL)
      continue;
    if (sums->step->phase == NULL) {
      sums->step->phase = own.phase;
      sums->step->requests = own.requests;
      sums->step->tokens = own.tokens;
    }
    for (int part = DIFF_WHOLE + 1; part < DIFF_N_PARTS; part++) {
      if (own.parts[part] < 0)
        continue;
      sums->sums[part] += (double) own.parts[part];
      sums->step->parts[part] = (gint64) (sums->sums[part] / ++sums->counts[part]);
    }
  }
}

/* A slow rank makes the others communicate longer, so only the rest of its time is its own. */
static void
add_own_time (DiffRun *self, JsonObject *rank, JsonObject *summary)
{
  JsonObject *device = profpipe_member_get_object (summary, "device");
  gint64 own =
      diff_get_amount (device, "span_ns") - diff_get_amount (device, "exposed_communication_ns");
  g_autofree char *name =
      g_strdup_printf ("rank %" G_GINT64_FORMAT, diff_get_amount (rank, "rank"));
  DiffTable *table = &self->tables[DIFF_RANKS];

  if (own <= 0)
    return;
  diff_table_add (table, (const char *[DIFF_N_LABELS]){ name }, 1, own);
  table->n_ranks = 1;
  table->n_steps = MAX (table->n_steps, member_length (summary, "steps"));
}

gboolean
diff_run_add_ranks (DiffRun *self, const DiffFolder *cluster, GError **error)
{
  g_autoptr (GPtrArray) ranks = member_list_objects (cluster->summary, "ranks");
  g_autoptr (GHashTable) folders = cli_job_map_folders (cluster->path);
  g_autoptr (GHashTable) sums = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  gint64 n_captures = diff_get_amount (cluster->summary, "captures");

  if (n_captures > 1 && (!json_object_has_member (cluster->summary, "world_size") ||
                         (ranks->len < 2 && !cluster->source->damaged))) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE,
                 "%s holds %" G_GINT64_FORMAT
                 " captures that are not the ranks of a job; name one of them",
                 self->name, n_captures);
    return FALSE;
  }
  self->n_ranks = ranks->len;
  self->n_left_out = CLAMP (n_captures - ranks->len, 0, G_MAXINT);
  for (DiffStep *step = self->steps; step != NULL && step < self->steps + self->n_steps; step++)
    g_hash_table_insert (sums, &step->id,
                         g_memdup2 (&(StepSums){ .step = step }, sizeof (StepSums)));
  for (guint i = 0; i < ranks->len; i++) {
    g_autofree char *path = cli_job_find_folder (
        cluster->path, folders, profpipe_member_get_text (ranks->pdata[i], "capture"));
    g_auto (DiffFolder) folder = { 0 };

    if (path == NULL)
      continue;
    if (!diff_folder_open (&folder, cluster->source, path, error) ||
        !diff_run_add_tables (self, &folder, error))
      return FALSE;
    add_steps (sums, folder.summary);
    add_own_time (self, ranks->pdata[i], folder.summary);
    self->n_ranks_read++;
  }
  return TRUE;
}
