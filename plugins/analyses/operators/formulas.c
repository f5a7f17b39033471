/* SPDX-License-Identifier: Apache-2.0 */
/* Finds an operator's formula by its name. */
#include "formulas.h"

#include <string.h>

struct Formulas {
  GHashTable *by_name;
  GPtrArray *added; /* the Formula around each of a plugin */
};

void
formulas_free (Formulas *self)
{
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->added);
  g_free (self);
}

static void
add_table (Formulas *self, const Formula *formula)
{
  for (; formula->names != NULL; formula++) {
    g_autofree char **names = g_strsplit (formula->names, " ", -1);

    for (char **name = names; *name != NULL; name++)
      g_hash_table_insert (self->by_name, *name, (gpointer) formula);
  }
}

static void
cost_by_plugin (ProfpipeCall *call, const Formula *formula)
{
  profpipe_formula_apply (formula->plugin, call);
}

static gboolean
add_plugin (Formulas *self, ProfpipeFormula *plugin, GError **error)
{
  Formula formula = { .cost = cost_by_plugin, .plugin = plugin };
  const char *category = NULL;
  formula.names = profpipe_formula_get_name (formula.plugin, &category);
  while (!g_str_equal (kernel_class_get_name (formula.category), category))
    if (formula.category++ == KERNEL_CLASS_FILL) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FAILED,
                   "the formula for %s has the category \"%s\", which is no class of kernels",
                   formula.names, category);
      return FALSE;
    }

  Formula *kept = g_memdup2 (&formula, sizeof formula);
  g_ptr_array_add (self->added, kept);
  g_hash_table_insert (self->by_name, g_strdup (kept->names), kept);
  return TRUE;
}

Formulas *
formulas_new (ProfpipeContext *context, GError **error)
{
  g_autoptr (GPtrArray) plugins = profpipe_context_list (context, PROFPIPE_PRODUCT_FORMULAS);
  g_autoptr (Formulas) self = g_new0 (Formulas, 1);

  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->added = g_ptr_array_new_with_free_func (g_free);
  add_table (self, matrix_formulas);
  add_table (self, attention_formulas);
  add_table (self, streaming_formulas);
  for (guint i = 0; i < plugins->len; i++)
    if (!add_plugin (self, plugins->pdata[i], error))
      return NULL;
  return g_steal_pointer (&self);
}

const Formula *
formulas_find (const Formulas *self, const char *name)
{
  const Formula *formula = g_hash_table_lookup (self->by_name, name);

  /* A compiled kernel has the names of what it fuses after its kind, as in triton_poi_fused_add. */
  if (formula == NULL && g_str_has_prefix (name, "triton_")) {
    g_autofree char *kind = g_strndup (name, strlen ("triton_poi_"));
    return g_hash_table_lookup (self->by_name, kind);
  }
  return formula;
}

double
count_all_bytes (ProfpipeCall *call)
{
  int n_results = 0, n_arguments = profpipe_call_count_arguments (call, &n_results);
  double bytes = 0;

  for (int position = -n_results; position < n_arguments; position++)
    bytes += profpipe_call_count_bytes (call, position);
  return bytes;
}
