/* SPDX-License-Identifier: Apache-2.0 */
/* Idle time in summary.json, and for the flame graph. */
#include "idle-sweep.h"

#define N_PLACES 20

static const char *const cause_names[] = { "host",       "input", "synchronisation",
                                           "kernel_gap", "other", "unknown" };

static void
describe_place (JsonObject *item, const Entry *entry)
{
  if (entry == NULL)
    return;
  member_set_text (item, "call", entry->place.call);
  member_set_text (item, "operator", entry->place.operator_name);
  member_set_text (item, "source", entry->place.line);
}

static void
describe_gap (const Sweep *self, const Verdict *verdict, JsonObject *item)
{
  const Gap *gap = verdict->gap;
  Cause most = 0;

  for (Cause cause = 0; cause < N_CAUSES; cause++)
    if (verdict->parts[cause] > verdict->parts[most])
      most = cause;
  json_object_set_int_member (item, "start_ns", gap->span.start);
  json_object_set_int_member (item, "end_ns", gap->span.end);
  json_object_set_int_member (item, "duration_ns", span_length (gap->span));
  json_object_set_string_member (item, "cause", cause_names[most]);
  member_set_text (item, "next_kernel",
                   profpipe_event_get_name (self->analysis->device->work[gap->next]));
  describe_place (item, most <= SYNCHRONISATION ? verdict->place : NULL);
}

void
sweep_describe (Sweep *self, JsonObject *object)
{
  gint64 total = 0;

  for (Cause cause = 0; cause < N_CAUSES; cause++)
    total += self->causes[cause];
  json_object_set_int_member (object, "total_ns", total);
  json_object_set_int_member (object, "gaps", (gint64) self->idle.gaps.length - 1);
  if (self->idle.gaps.skew != 0)
    json_object_set_int_member (object,
                                self->idle.gaps.skew > 0 ? "clock_early_ns" : "clock_late_ns",
                                ABS (self->idle.gaps.skew));

  JsonObject *part = member_add_object (object, "causes");
  for (Cause cause = 0; cause < N_CAUSES; cause++) {
    g_autofree char *key = g_strconcat (cause_names[cause], "_ns", NULL);
    json_object_set_int_member (part, key, self->causes[cause]);
  }
  gaps_describe_by_launch (self->analysis, member_add_object (object, "by_launch"));

  JsonArray *array = member_add_array (object, "top_gaps");
  for (guint i = 0; i < self->n_longest; i++)
    describe_gap (self, &self->longest[i], member_append_object (array));

  array = member_add_array (object, "top_places");
  ledger_sort (&self->places);
  for (guint i = 0; i < MIN (self->places.entries.length, N_PLACES); i++) {
    const Entry *entry = self->places.entries.items[i];
    JsonObject *item = member_append_object (array);

    describe_place (item, entry);
    json_object_set_int_member (item, "gaps", entry->gaps);
    json_object_set_int_member (item, "total_ns", entry->total);
  }
}

void
sweep_offer_stacks (const Sweep *self)
{
  g_autoptr (ProfpipeStacks) tree = profpipe_stacks_new ();

  for (guint i = 0; i < self->places.entries.length; i++) {
    const Entry *entry = self->places.entries.items[i];
    const char *names[] = { entry->place.line, entry->place.operator_name, entry->place.call };
    guint32 stack = PROFPIPE_EMPTY_STACK;

    for (gsize depth = 0; depth < G_N_ELEMENTS (names); depth++)
      if (names[depth] != NULL)
        stack = profpipe_stacks_push (tree, stack, names[depth], -1);
    profpipe_stacks_add (tree, stack, PROFPIPE_WEIGHT_IDLE, entry->total);
  }
  profpipe_context_add (self->analysis->context, PROFPIPE_PRODUCT_IDLE_STACKS, tree);
}
