/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/pipeline-private.h"

#include <string.h>

#include "pipeline/ini-private.h"
#include "pipeline/plan-private.h"

/* Appends `text` to the list that follows `key`, beginning the line if it is the first. */
static void
append_item (GString *out, const char *key, const char *text, gboolean *begun)
{
  if (*begun)
    out->str[out->len - 1] = ';';
  else
    g_string_append_printf (out, "%s = ", key);
  profpipe_ini_append_quoted (out, text);
  g_string_append_c (out, '\n');
  *begun = TRUE;
}

static gboolean
append_pair (gpointer key, gpointer text, gpointer out)
{
  gboolean begun = FALSE;

  append_item (out, key, text, &begun);
  return FALSE;
}

static void
append_hooks (GString *out, GPtrArray *plan, const ProfpipeNode *carrier)
{
  gboolean begun = FALSE;

  for (guint i = 0; i < plan->len; i++) {
    const ProfpipeNode *node = plan->pdata[i];

    if (node->entry->is_hook && node->carrier == carrier)
      append_item (out, "hooks", node->entry->name, &begun);
  }
}

static const ProfpipeEntry *
entry_at (GPtrArray *plan, guint position)
{
  return ((ProfpipeNode *) plan->pdata[position])->entry;
}

static gboolean
begins_flow (GPtrArray *plan, guint position)
{
  const char *flow = entry_at (plan, position)->flow;

  return flow != NULL && (position == 0 || strcmp (flow, entry_at (plan, position - 1)->flow) != 0);
}

/* A pipeline file has no way to write a line end. */
static void
append_path (GString *out, const char *key, const char *path, gboolean *begun)
{
  if (strpbrk (path, "\r\n") == NULL)
    append_item (out, key, path, begun);
  else
    g_string_prepend (out, "# A path with a line end is left out; give it on the command line.\n");
}

static void
append_top (GString *out, ProfpipePipeline *self, GPtrArray *plan)
{
  gboolean has_input = FALSE, has_output = FALSE, has_flow = FALSE;

  g_string_append (out, "[pipeline]\n");
  for (gsize i = 0; self->inputs[i] != NULL; i++)
    append_path (out, "input", self->inputs[i], &has_input);
  if (self->output != NULL)
    append_path (out, "output", self->output, &has_output);
  if (self->first_step < self->last_step)
    g_string_append_printf (out, "steps = %u-%u\n", self->first_step, self->last_step);
  else if (self->first_step > 0)
    g_string_append_printf (out, "steps = %u\n", self->first_step);
  if (self->step_marker != NULL)
    append_pair ("step-marker", (gpointer) self->step_marker, out);
  for (guint i = 0; i < plan->len; i++)
    if (begins_flow (plan, i))
      append_item (out, "flows", entry_at (plan, i)->flow, &has_flow);
  append_hooks (out, plan, NULL);
}

static void
append_flows (GString *out, GPtrArray *plan)
{
  gboolean begun = FALSE;

  for (guint i = 0; i < plan->len && !entry_at (plan, i)->is_hook; i++) {
    if (begins_flow (plan, i)) {
      g_string_append_printf (out, "\n[flow %s]\n", entry_at (plan, i)->flow);
      begun = FALSE;
    }
    append_item (out, "parsers", entry_at (plan, i)->name, &begun);
  }
}

static void
append_stage (GString *out, GPtrArray *plan, const ProfpipeNode *node)
{
  const ProfpipeEntry *entry = node->entry;
  g_autoptr (GString) keys = g_string_new (NULL);
  char seconds[G_ASCII_DTOSTR_BUF_SIZE];

  if (strcmp (entry->name, entry->kind->name) != 0)
    append_pair ("type", entry->kind->name, keys);
  append_hooks (keys, plan, node);
  g_tree_foreach (entry->options, append_pair, keys);
  if (entry->timeout > 0)
    append_pair ("timeout", g_ascii_formatd (seconds, sizeof seconds, "%.15g", entry->timeout),
                 keys);
  if (keys->len > 0)
    g_string_append_printf (out, "\n[%s %s]\n%s", entry->is_hook ? "hook" : "parser", entry->name,
                            keys->str);
}

char *
profpipe_pipeline_to_text (ProfpipePipeline *self)
{
  g_autoptr (GPtrArray) plan = NULL;
  GString *out;

  g_return_val_if_fail (PROFPIPE_IS_PIPELINE (self), NULL);

  plan = profpipe_plan_new (self);
  out = g_string_new (NULL);
  append_top (out, self, plan);
  append_flows (out, plan);
  for (guint i = 0; i < plan->len; i++)
    append_stage (out, plan, plan->pdata[i]);
  return g_string_free (out, FALSE);
}
