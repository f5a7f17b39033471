/* SPDX-License-Identifier: Apache-2.0 */
#include <profpipe/profpipe.h>

struct _ProfpipeFormula {
  GObject parent_instance;

  char *name, *category;
  ProfpipeFormulaFunc function;
  gpointer user_data;
  GDestroyNotify destroy;
};

G_DEFINE_FINAL_TYPE (ProfpipeFormula, profpipe_formula, G_TYPE_OBJECT)

static void
profpipe_formula_finalize (GObject *object)
{
  ProfpipeFormula *self = PROFPIPE_FORMULA (object);

  if (self->destroy != NULL)
    self->destroy (self->user_data);
  g_free (self->name);
  g_free (self->category);
  G_OBJECT_CLASS (profpipe_formula_parent_class)->finalize (object);
}

static void
profpipe_formula_class_init (ProfpipeFormulaClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_formula_finalize;
}

static void
profpipe_formula_init (ProfpipeFormula *self)
{
}

ProfpipeFormula *
profpipe_formula_new (const char *name, const char *category, ProfpipeFormulaFunc function,
                      gpointer user_data, GDestroyNotify destroy)
{
  g_return_val_if_fail (name != NULL && category != NULL && function != NULL, NULL);

  ProfpipeFormula *self = g_object_new (PROFPIPE_TYPE_FORMULA, NULL);
  self->name = g_strdup (name);
  self->category = g_strdup (category);
  self->function = function;
  self->user_data = user_data;
  self->destroy = destroy;
  return self;
}

const char *
profpipe_formula_get_name (ProfpipeFormula *self, const char **category)
{
  g_return_val_if_fail (PROFPIPE_IS_FORMULA (self), NULL);

  if (category != NULL)
    *category = self->category;
  return self->name;
}

void
profpipe_formula_apply (ProfpipeFormula *self, ProfpipeCall *call)
{
  g_return_if_fail (PROFPIPE_IS_FORMULA (self) && PROFPIPE_IS_CALL (call));

  self->function (call, self->user_data);
}
