/* SPDX-License-Identifier: Apache-2.0 */
#include "model/links-private.h"
#include "model/segment-private.h"

struct _ProfpipeOverlay {
  GObject parent_instance;

  ProfpipeSegment *segment;
  char *key;
  ProfpipeStrings *texts;
  guint32 n_rows;
  guint32 *values; /* for each row, an id in `texts` plus 1 */
};

G_DEFINE_FINAL_TYPE (ProfpipeOverlay, profpipe_overlay, G_TYPE_OBJECT)

static void
profpipe_overlay_finalize (GObject *object)
{
  ProfpipeOverlay *self = PROFPIPE_OVERLAY (object);

  g_clear_object (&self->segment);
  g_free (self->key);
  profpipe_strings_unref (self->texts);
  profpipe_storage_free (self->values);
  G_OBJECT_CLASS (profpipe_overlay_parent_class)->finalize (object);
}

static void
profpipe_overlay_class_init (ProfpipeOverlayClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_overlay_finalize;
}

static void
profpipe_overlay_init (ProfpipeOverlay *self)
{
  self->texts = profpipe_strings_new ();
}

ProfpipeOverlay *
profpipe_overlay_new (ProfpipeSegment *segment, const char *key)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (segment) && key != NULL, NULL);

  ProfpipeOverlay *self = g_object_new (PROFPIPE_TYPE_OVERLAY, NULL);
  self->segment = g_object_ref (segment);
  self->key = g_strdup (key);
  self->n_rows = segment->n_events;
  self->values = profpipe_storage_new (guint32, self->n_rows);
  return self;
}

const char *
profpipe_overlay_get_key (ProfpipeOverlay *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->key;
}

ProfpipeSegment *
profpipe_overlay_get_segment (ProfpipeOverlay *self)
{
  return self->segment;
}

void
profpipe_overlay_set_text (ProfpipeOverlay *self, guint32 row, const char *text)
{
  g_return_if_fail (self != NULL && text != NULL);

  if (row < self->n_rows)
    self->values[row] = profpipe_strings_intern_valid (self->texts, text, -1) + 1;
}

const char *
profpipe_overlay_get_text (ProfpipeOverlay *self, guint32 row)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (row >= self->n_rows || self->values[row] == 0)
    return NULL;
  return profpipe_strings_get (self->texts, self->values[row] - 1, NULL);
}

ProfpipeOverlay *
profpipe_overlay_narrow (ProfpipeOverlay *self, ProfpipeSegment *subset)
{
  if (subset == self->segment)
    return g_object_ref (self);

  ProfpipeOverlay *narrow = profpipe_overlay_new (subset, self->key);
  profpipe_strings_unref (narrow->texts);
  narrow->texts = profpipe_strings_ref (self->texts);
  for (guint32 row = 0; row < self->n_rows; row++)
    if (subset->new_rows[row] != PROFPIPE_NONE)
      narrow->values[subset->new_rows[row]] = self->values[row];
  return narrow;
}
