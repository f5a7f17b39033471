/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/stage-private.h"

enum {
  N_TRAITS = PROFPIPE_TRAIT_IGNORES + 1,
};

struct _ProfpipeDescription {
  GObject parent_instance;

  char *summary;
  double least_ratio, most_ratio;
  gboolean forgoes_text, forgoes_flows;
  GArray *lists[N_TRAITS]; /* of strings, ended by NULL */
};

G_DEFINE_FINAL_TYPE (ProfpipeDescription, profpipe_description, G_TYPE_OBJECT)

static void
profpipe_description_finalize (GObject *object)
{
  ProfpipeDescription *self = PROFPIPE_DESCRIPTION (object);

  g_free (self->summary);
  for (guint i = 0; i < N_TRAITS; i++)
    g_strfreev ((char **) g_array_free (self->lists[i], FALSE));
  G_OBJECT_CLASS (profpipe_description_parent_class)->finalize (object);
}

static void
profpipe_description_class_init (ProfpipeDescriptionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_description_finalize;
}

static void
profpipe_description_init (ProfpipeDescription *self)
{
  for (guint i = 0; i < N_TRAITS; i++)
    self->lists[i] = g_array_new (TRUE, TRUE, sizeof (char *));
}

ProfpipeDescription *
profpipe_description_new (void)
{
  return g_object_new (PROFPIPE_TYPE_DESCRIPTION, NULL);
}

void
profpipe_description_set_summary (ProfpipeDescription *self, const char *summary)
{
  g_return_if_fail (PROFPIPE_IS_DESCRIPTION (self));

  g_free (self->summary);
  self->summary = g_strdup (summary);
}

const char *
profpipe_description_get_summary (ProfpipeDescription *self)
{
  g_return_val_if_fail (PROFPIPE_IS_DESCRIPTION (self), "");

  return self->summary != NULL ? self->summary : "";
}

void
profpipe_description_set_size_ratio (ProfpipeDescription *self, double least, double most)
{
  g_return_if_fail (PROFPIPE_IS_DESCRIPTION (self) && least >= 0 && most >= least);

  self->least_ratio = least;
  self->most_ratio = most;
}

gboolean
profpipe_description_get_size_ratio (ProfpipeDescription *self, double *least, double *most)
{
  *least = self->least_ratio;
  *most = self->most_ratio;
  return self->most_ratio > 0;
}

void
profpipe_description_forgo_text (ProfpipeDescription *self)
{
  g_return_if_fail (PROFPIPE_IS_DESCRIPTION (self));

  self->forgoes_text = TRUE;
}

gboolean
profpipe_description_wants_text (ProfpipeDescription *self)
{
  return self->most_ratio > 0 && !self->forgoes_text;
}

void
profpipe_description_forgo_flows (ProfpipeDescription *self)
{
  g_return_if_fail (PROFPIPE_IS_DESCRIPTION (self));

  self->forgoes_flows = TRUE;
}

gboolean
profpipe_description_forgoes_flows (ProfpipeDescription *self)
{
  return self->forgoes_flows;
}

void
profpipe_description_add (ProfpipeDescription *self, ProfpipeTrait trait, const char *name)
{
  char *copy;

  g_return_if_fail (PROFPIPE_IS_DESCRIPTION (self));
  g_return_if_fail ((guint) trait < N_TRAITS);
  g_return_if_fail (name != NULL);

  if (profpipe_description_has (self, trait, name))
    return;
  copy = g_strdup (name);
  g_array_append_val (self->lists[trait], copy);
}

const char *const *
profpipe_description_list (ProfpipeDescription *self, ProfpipeTrait trait)
{
  g_return_val_if_fail (PROFPIPE_IS_DESCRIPTION (self), NULL);
  g_return_val_if_fail ((guint) trait < N_TRAITS, NULL);

  return (const char *const *) self->lists[trait]->data;
}

gboolean
profpipe_description_has (ProfpipeDescription *self, ProfpipeTrait trait, const char *name)
{
  return g_strv_contains (profpipe_description_list (self, trait), name);
}

gboolean
profpipe_description_reads (ProfpipeDescription *self, const char *product)
{
  return profpipe_description_has (self, PROFPIPE_TRAIT_NEEDS, product) ||
         profpipe_description_has (self, PROFPIPE_TRAIT_WANTS, product);
}

const char *
profpipe_description_find_feed (ProfpipeDescription *giver, ProfpipeDescription *reader,
                                gboolean exclusive)
{
  const char *const *product = profpipe_description_list (giver, PROFPIPE_TRAIT_GIVES);

  for (; *product != NULL; product++) {
    gboolean mutual = profpipe_description_reads (giver, *product) &&
                      profpipe_description_has (reader, PROFPIPE_TRAIT_GIVES, *product);

    if (profpipe_description_reads (reader, *product) && !(exclusive && mutual))
      return *product;
  }
  return NULL;
}
