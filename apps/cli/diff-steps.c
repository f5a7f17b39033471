/* SPDX-License-Identifier: Apache-2.0 */
/* Compares the steps of two runs, like with like: within a phase, and at the same sizes of batch.
 */
#include "diff.h"

static int
compare_amounts (gconstpointer a, gconstpointer b)
{
  gint64 first = *(const gint64 *) a, second = *(const gint64 *) b;

  return (first > second) - (first < second);
}

static gint64
find_median (const GPtrArray *steps, int part)
{
  guint count = steps->len;
  g_autofree gint64 *values = g_new (gint64, count);

  for (guint i = 0; i < count; i++)
    values[i] = ((const DiffStep *) steps->pdata[i])->parts[part];
  qsort (values, count, sizeof *values, compare_amounts);

  gint64 low = values[(count - 1) / 2], high = values[count / 2];
  return values[0] < 0 ? -1 : low + (high - low) / 2;
}

/* Those of a phase, or all. */
static GPtrArray *
list_steps (const DiffRun *run, const char *phase)
{
  GPtrArray *steps = g_ptr_array_new ();

  for (guint i = 0; i < run->n_steps; i++)
    if (phase == NULL || run->steps[i].phase == phase)
      g_ptr_array_add (steps, &run->steps[i]);
  return steps;
}

static guint
hash_batch (gconstpointer step)
{
  return g_int64_hash (&((const DiffStep *) step)->tokens) * 31 +
         g_int64_hash (&((const DiffStep *) step)->requests);
}

static gboolean
have_equal_batches (gconstpointer a, gconstpointer b)
{
  const DiffStep *first = a, *second = b;

  return first->requests == second->requests && first->tokens == second->tokens;
}

/* The steps whose size of batch the other side has too. */
static GPtrArray *
list_matched (const GPtrArray *steps, const GPtrArray *others)
{
  g_autoptr (GHashTable) batches = g_hash_table_new (hash_batch, have_equal_batches);
  GPtrArray *matched = g_ptr_array_new ();

  for (guint i = 0; i < others->len; i++)
    g_hash_table_add (batches, others->pdata[i]);
  for (guint i = 0; i < steps->len; i++)
    if (g_hash_table_contains (batches, steps->pdata[i]))
      g_ptr_array_add (matched, steps->pdata[i]);
  return matched;
}

static void
add_phase (Diff *self, const char *name)
{
  g_autoptr (GPtrArray) old = list_steps (self->runs[0], name);
  g_autoptr (GPtrArray) new = list_steps (self->runs[1], name);
  g_autoptr (GPtrArray) old_matched = list_matched (old, new);
  g_autoptr (GPtrArray) new_matched = list_matched (new, old);
  gboolean by_batch = name != NULL && old_matched->len > 0;
  const GPtrArray *sides[] = { by_batch ? old_matched : old, by_batch ? new_matched : new };
  DiffPhase phase = { .name = name };

  if (old->len + new->len > 0 && (old->len == 0 || new->len == 0))
    diff_note (self, "only %s has %s steps", self->runs[old->len == 0]->name, name);
  if (old->len == 0 || new->len == 0)
    return;
  if (name != NULL && !by_batch)
    diff_note (self, "no %s step has the same requests and tokens on both sides", name);
  else if (sides[0]->len < old->len || sides[1]->len < new->len)
    diff_note (self, "of the %s steps, only those of a size that both sides have are compared",
               name);
  for (int side = 0; side < 2; side++) {
    phase.n_steps[side] = sides[side]->len;
    for (int part = 0; part < DIFF_N_PARTS; part++)
      phase.medians[side][part] = find_median (sides[side], part);
  }
  self->phases[self->n_phases++] = phase;
}

static guint
count_phase (const DiffRun *run, const char *phase)
{
  guint count = 0;

  for (guint i = 0; i < run->n_steps; i++)
    count += run->steps[i].phase == phase;
  return count;
}

static void
add_serving_phases (Diff *self)
{
  static const char *const names[DIFF_N_PHASES] = { "prefill", "decode", "mixed" };
  const DiffRun *old = self->runs[0], *new = self->runs[1];
  gboolean same_shares = TRUE;

  for (int i = 0; i < DIFF_N_PHASES; i++) {
    const char *name = g_intern_static_string (names[i]);

    add_phase (self, name);
    same_shares &= (guint64) count_phase (old, name) * new->n_steps ==
                   (guint64) count_phase (new, name) * old->n_steps;
  }
  if (!same_shares)
    diff_note (self, "the kernels' times are means over steps of all phases, whose shares differ");
}

/* A phase that regresses goes before one that takes more time. */
static gboolean
matters_more (const Diff *self, const DiffPhase *phase, const DiffPhase *other)
{
  gboolean regresses =
      diff_regresses (self, phase->medians[0][DIFF_WHOLE], phase->medians[1][DIFF_WHOLE]);

  if (regresses !=
      diff_regresses (self, other->medians[0][DIFF_WHOLE], other->medians[1][DIFF_WHOLE]))
    return regresses;
  return (double) phase->medians[1][DIFF_WHOLE] * phase->n_steps[1] >
         (double) other->medians[1][DIFF_WHOLE] * other->n_steps[1];
}

const DiffPhase *
diff_compare_steps (Diff *self, GError **error)
{
  gboolean serves[2];

  for (int side = 0; side < 2; side++) {
    const DiffRun *run = self->runs[side];

    serves[side] = count_phase (run, NULL) < run->n_steps;
    if (run->has_inferred_steps)
      diff_note (self, "the steps of %s are inferred, and its kernels' times include any set-up",
                 run->name);
  }
  if (serves[0] != serves[1])
    diff_note (self, "only %s tells the phases of its steps, so all steps are compared",
               self->runs[serves[1]]->name);
  if (serves[0] && serves[1])
    add_serving_phases (self);
  else
    add_phase (self, NULL);
  if (self->n_phases == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s and %s have no phase in common, so no steps can be compared",
                 self->runs[0]->name, self->runs[1]->name);
    return NULL;
  }

  const DiffPhase *chosen = &self->phases[0];
  for (guint i = 1; i < self->n_phases; i++)
    if (matters_more (self, &self->phases[i], chosen))
      chosen = &self->phases[i];
  return chosen;
}
