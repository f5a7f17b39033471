/* SPDX-License-Identifier: Apache-2.0 */
/* What the ranks' own findings add up to. */
#include "cluster.h"

#include <math.h>

#define MAX_KINDS 64

gint64
finding_get_loss (JsonNode *finding)
{
  gint64 loss = node_get_integer (finding, "recoverable_ns", 0);

  return CLAMP (loss, 0, MAX_AMOUNT);
}

JsonNode *
rank_find_finding (const Rank *self, const char *id)
{
  JsonNode *finding = NULL;

  for (guint i = 0; (finding = node_get_element (self->findings, i)) != NULL; i++)
    if (g_str_equal (node_get_text (finding, "id"), id))
      break;
  return finding;
}

void
sufferers_add (Sufferers *self, Suffering suffering)
{
  if (self->count++ == 0 || suffering.loss > self->most.loss)
    self->most = suffering;
  if (suffering.rank->whole && (self->n_whole++ == 0 || suffering.loss < self->least.loss))
    self->least = suffering;
}

static guint
count_judged (const ProfpipeCluster *cluster, gboolean with_summarised)
{
  guint count = 0;

  for (guint i = 0; i < cluster->ranks->len; i++) {
    const Rank *rank = cluster->ranks->pdata[i];

    count += rank->whole && (with_summarised || !rank->summarised);
  }
  return count;
}

gboolean
sufferers_are_all (const Sufferers *self, const ProfpipeCluster *cluster, gboolean with_summarised)
{
  return cluster->numbered && self->n_whole > 1 &&
         self->n_whole >= count_judged (cluster, with_summarised);
}

/* If all ranks suffer, the job gains only what its least affected rank does. */
const Suffering *
sufferers_choose (const Sufferers *self, const ProfpipeCluster *cluster, gboolean with_summarised,
                  char **place)
{
  const Rank *most = self->most.rank;

  if (sufferers_are_all (self, cluster, with_summarised)) {
    *place = g_strdup (self->n_whole >= count_judged (cluster, TRUE)
                           ? "On every rank"
                           : "On every rank that has a timeline");
    return &self->least;
  }
  if (!cluster->numbered && self->count == 1)
    *place = g_strdup_printf ("In %s", most->name);
  else if (!cluster->numbered)
    *place = g_strdup_printf ("In %u captures, most in %s", self->count, most->name);
  else if (self->count == 1)
    *place = g_strdup_printf ("On rank %" G_GINT64_FORMAT, most->number);
  else
    *place = g_strdup_printf ("On %u of %u ranks, most on rank %" G_GINT64_FORMAT, self->count,
                              cluster->ranks->len, most->number);
  return &self->most;
}

void
sufferers_describe (const Sufferers *self, const Suffering *chosen, ProfpipeFinding *finding)
{
  profpipe_finding_set_integer (finding, "ranks", self->count);
  profpipe_finding_set_integer (finding, "device_rank", chosen->rank->number);
  profpipe_finding_set_text (finding, chosen == &self->least ? "least_affected" : "most_affected",
                             chosen->rank->name);
}

/* The place of a finding is on its rank's own clock and timeline, as `device_rank` says. */
static void
copy_evidence (JsonObject *evidence, const char *key, JsonNode *value, gpointer finding)
{
  GType type = *key != '\0' ? json_node_get_value_type (value) : G_TYPE_INVALID;

  if (type == G_TYPE_INT64)
    profpipe_finding_set_integer (finding, key, json_node_get_int (value));
  else if (type == G_TYPE_DOUBLE && isfinite (json_node_get_double (value)))
    profpipe_finding_set_real (finding, key, json_node_get_double (value));
  else if (type == G_TYPE_STRING)
    profpipe_finding_set_text (finding, key, json_node_get_string (value));
}

static void
add_common (const ProfpipeCluster *self, const char *id, const Sufferers *sufferers,
            ProfpipeFindings *findings)
{
  g_autofree char *place = NULL;
  const Suffering *chosen =
      sufferers_choose (sufferers, self, sufferers->most.rank->summarised, &place);
  JsonNode *own = chosen->finding;
  g_autofree char *title = g_strconcat (
      place, ": ", node_get_text (own, "title"),
      chosen->loss < finding_get_loss (own) ? ", of which {time} is not its delay" : NULL, NULL);
  /* A rank's own advice on communication points to the job's. */
  const char *advice =
      finding_is_of_communication (id)
          ? "The captures record no ranks, so the cause was not sought among them. "
            "If they are one job, name them rank0, rank1 and so on."
          : node_get_text (own, "advice");
  g_autoptr (ProfpipeFinding) finding = profpipe_finding_new (id, chosen->loss, title, advice);
  JsonObject *evidence = node_as_object (node_get_member (own, "evidence"));
  double whole = (double) finding_get_loss (own) / node_get_real (own, "share", 0);

  if (whole > 0 && whole < (double) PROFPIPE_TIME_LIMIT)
    profpipe_finding_set_whole (finding, (gint64) whole);
  if (evidence != NULL)
    json_object_foreach_member (evidence, copy_evidence, finding);
  sufferers_describe (sufferers, chosen, finding);
  profpipe_findings_add (findings, finding);
}

static gboolean
is_of_idle_time (const char *id)
{
  static const char *const ids[] = { "host-bound",  "input-bound",   "warm-up",
                                     "device-idle", "device-stalls", NULL };

  return g_strv_contains (ids, id);
}

/* A rank's findings come with the greatest first, and those hold the delay that it is blamed for.
 * What is mostly that delay, or only on ranks that are blamed for it, is told by `slow-rank`. */
static void
collect (const ProfpipeCluster *self, const Rank *rank, GPtrArray *ids, Sufferers *sufferers)
{
  gboolean seen[MAX_KINDS] = { FALSE };
  gint64 blamed = rank->blamed;
  JsonNode *finding = NULL;

  for (guint i = 0; (finding = node_get_element (rank->findings, i)) != NULL; i++) {
    const char *id = node_get_text (finding, "id");
    gint64 loss = finding_get_loss (finding), told = is_of_idle_time (id) ? MIN (blamed, loss) : 0;
    guint kind = 0;

    blamed -= told;
    if (*id == '\0' || strpbrk (id, " \t\r\n") != NULL || (told > 0 && loss - told < loss / 5) ||
        (self->numbered && finding_is_of_communication (id)) ||
        (self->has_slow_link && g_str_equal (id, "slow-link")))
      continue;
    if (!g_ptr_array_find_with_equal_func (ids, id, g_str_equal, &kind)) {
      if (ids->len == MAX_KINDS)
        continue;
      kind = ids->len;
      g_ptr_array_add (ids, (gpointer) id);
    }
    sufferers[kind].n_blamed += !seen[kind] && told > loss / 4;
    if (!seen[kind])
      sufferers_add (&sufferers[kind], (Suffering){ rank, loss - told, finding });
    seen[kind] = TRUE;
  }
}

void
cluster_find_common (const ProfpipeCluster *self, ProfpipeFindings *findings)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  Sufferers sufferers[MAX_KINDS] = { 0 };

  for (guint i = 0; i < self->ranks->len; i++)
    collect (self, self->ranks->pdata[i], ids, sufferers);
  for (guint i = 0; i < ids->len; i++)
    if (sufferers[i].most.rank != NULL && sufferers[i].count > sufferers[i].n_blamed)
      add_common (self, ids->pdata[i], &sufferers[i], findings);
}
