/* SPDX-License-Identifier: Apache-2.0 */
#include "diff.h"

#include "terminal.h"

#include <math.h>
#include <string.h>

static gboolean
has_part (const Diff *diff, int part)
{
  return diff->parts[0][part] >= 0 && diff->parts[1][part] >= 0;
}

static void
append_times (GString *out, gint64 old, gint64 new)
{
  g_string_append_printf (out,
                          "\"old_ns\":%" G_GINT64_FORMAT ",\"new_ns\":%" G_GINT64_FORMAT
                          ",\"change_ns\":%" G_GINT64_FORMAT ",\"change_percent\":",
                          old, new, new - old);
  if (old == 0 && new != 0)
    g_string_append (out, "null");
  else
    profpipe_append_double (out, nearbyint (diff_get_percentage (old, new) * 1e4) / 1e4);
}

static void
append_buckets (GString *out, const Diff *diff)
{
  const char *separator = "";

  g_string_append (out, ",\"buckets\":{");
  for (int i = DIFF_WHOLE + 1; i < DIFF_N_PARTS; i++) {
    if (!has_part (diff, i))
      continue;
    g_string_append_printf (out, "%s\"%.*s\":{", separator,
                            (int) (strlen (diff_parts[i].key) - strlen ("_ns")), diff_parts[i].key);
    append_times (out, diff->parts[0][i], diff->parts[1][i]);
    g_string_append_c (out, '}');
    separator = ",";
  }
  g_string_append_c (out, '}');
}

static void
append_phases (GString *out, const Diff *diff)
{
  g_string_append_printf (out, ",\"phase\":\"%s\",\"phases\":[", diff->phase);
  for (guint i = 0; i < diff->n_phases; i++) {
    const DiffPhase *phase = &diff->phases[i];

    g_string_append_printf (out, "%s{\"phase\":\"%s\",\"old_steps\":%u,\"new_steps\":%u,",
                            i > 0 ? "," : "", phase->name, phase->n_steps[0], phase->n_steps[1]);
    append_times (out, phase->medians[0][DIFF_WHOLE], phase->medians[1][DIFF_WHOLE]);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

static void
append_change (GString *out, const DiffChange *change, DiffKind kind)
{
  g_string_append_printf (out, "{\"status\":\"%s\",", diff_change_get_status (change));
  for (int i = 0; i < DIFF_N_LABELS && diff_kinds[kind].members[i] != NULL; i++) {
    g_string_append_printf (out, "\"%s\":", diff_kinds[kind].members[i]);
    profpipe_append_json_string (out, change->labels[i], -1);
    g_string_append_c (out, ',');
  }
  for (int side = 0; side < 2 && kind != DIFF_RANKS; side++) {
    const char *name = side == 0 ? "old" : "new";

    g_string_append_printf (out, "\"%s_calls\":%" G_GINT64_FORMAT ",", name, change->calls[side]);
    if (change->calls[side] > 0)
      g_string_append_printf (out, "\"%s_per_call_ns\":%" G_GINT64_FORMAT ",", name,
                              change->per_call[side]);
  }
  append_times (out, change->time[0], change->time[1]);
  g_string_append_c (out, '}');
}

static void
append_table (GString *out, const GArray *changes, DiffKind kind)
{
  g_string_append_printf (out, ",\"%s\":[", diff_kinds[kind].key);
  for (guint i = 0; changes != NULL && i < changes->len; i++)
    append_change (g_string_append (out, i > 0 ? "," : ""), &g_array_index (changes, DiffChange, i),
                   kind);
  g_string_append_c (out, ']');
}

static void
append_verdict (GString *out, const Diff *diff)
{
  g_string_append_printf (
      out, ",\"regression\":%s,\"judged\":%s",
      diff->verdict == DIFF_WHOLE_REGRESSES || diff->verdict == DIFF_CALLS_REGRESS ? "true"
                                                                                   : "false",
      diff->limit.percentage >= 0 && diff->verdict != DIFF_UNJUDGED ? "true" : "false");
  if (diff->has_repriced) {
    append_times (g_string_append (out, ",\"at_old_counts\":{"), diff->repriced[0],
                  diff->repriced[1]);
    g_string_append_c (out, '}');
  }
}

static void
append_memory (GString *out, gint64 old, gint64 new)
{
  if (old >= 0 && new >= 0)
    g_string_append_printf (out,
                            ",\"memory_peak\":{\"old_bytes\":%" G_GINT64_FORMAT
                            ",\"new_bytes\":%" G_GINT64_FORMAT ",\"change_bytes\":%" G_GINT64_FORMAT
                            "}",
                            old, new, new - old);
}

void
diff_print_json (const Diff *diff)
{
  g_autoptr (GString) out = g_string_new ("{\"format\":1");

  for (int side = 0; side < 2; side++) {
    g_string_append_printf (out, ",\"%s\":{\"steps\":%u,\"path\":", side == 0 ? "old" : "new",
                            diff->runs[side]->n_steps);
    profpipe_append_json_string (out, diff->runs[side]->name, -1);
    if (diff->runs[side]->n_ranks > 0)
      g_string_append_printf (out, ",\"ranks\":%u", diff->runs[side]->n_ranks);
    g_string_append_c (out, '}');
  }
  g_string_append_printf (out, ",\"basis\":\"%s\",", diff->by_step ? "step" : "span");
  append_times (out, diff->parts[0][DIFF_WHOLE], diff->parts[1][DIFF_WHOLE]);
  append_verdict (out, diff);
  if (diff->limit.percentage >= 0) {
    g_string_append_printf (
        out, ",\"limit\":{\"time_ns\":%" G_GINT64_FORMAT ",\"percent\":", diff->limit.time);
    profpipe_append_double (out, (double) diff->limit.percentage / DIFF_PERCENT);
    g_string_append_c (out, '}');
  }
  append_buckets (out, diff);
  if (diff->phase != NULL)
    append_phases (out, diff);
  append_memory (out, diff->runs[0]->memory_peak, diff->runs[1]->memory_peak);
  for (DiffKind kind = 0; kind < DIFF_N_KINDS; kind++)
    append_table (out, diff->changes[kind], kind);
  g_string_append (out, ",\"notes\":[");
  for (guint i = 0; i < diff->notes->len; i++)
    profpipe_append_json_string (g_string_append (out, i > 0 ? "," : ""), diff->notes->pdata[i],
                                 -1);
  app_print ("%s]}", out->str);
}
