/* SPDX-License-Identifier: Apache-2.0 */
/* The neutral texts of events, and the facts of devices. */
#include "io/digests-private.h"
#include "model/segment-forms-private.h"

static const char *const fact_names[] = { "name", "units", "clock", "memory", "architecture" };

static gboolean
holds_text (ProfpipeField field)
{
  return field == PROFPIPE_FIELD_GROUP ||
         (field >= PROFPIPE_FIELD_TRANSPORT && field <= PROFPIPE_FIELD_PHASE) ||
         (field >= PROFPIPE_FIELD_ARGUMENTS && field <= PROFPIPE_FIELD_ATTENDED);
}

void
profpipe_segment_set_text (ProfpipeSegment *self, guint32 row, ProfpipeField field,
                           const char *text, gssize length)
{
  g_return_if_fail (holds_text (field));

  guint32 id = profpipe_segment_intern (self, text, length);
  if (id != 0)
    profpipe_segment_set_field (self, row, field, id);
}

void
profpipe_segment_set_texts (ProfpipeSegment *self, ProfpipeField field, const guint32 *rows,
                            const guint32 *ids, gsize n_rows)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen && holds_text (field));

  ProfpipeSparseColumn *column = &self->fields[field];
  gsize length = column->length;

  column->rows = profpipe_storage_reserve (column->rows, length + n_rows, sizeof *column->rows);
  column->values =
      profpipe_storage_reserve (column->values, length + n_rows, sizeof *column->values);
  for (gsize i = 0; i < n_rows; i++) {
    if (ids[i] == 0 || rows[i] >= self->n_events)
      continue;
    if (length > 0 && column->rows[length - 1] >= rows[i])
      column->unsorted = TRUE;
    column->rows[length] = rows[i];
    column->values[length++] = ids[i];
  }
  column->length = length;
}

void
profpipe_segment_set_text_reader (ProfpipeSegment *self, ProfpipeTextReader reader)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen);

  self->text_reader = reader;
}

void
profpipe_segment_tie_text (ProfpipeSegment *self, ProfpipeField field, const char *key)
{
  g_return_if_fail (PROFPIPE_IS_SEGMENT (self) && !self->frozen && holds_text (field));

  self->tied_keys[field] = key;
}

static gboolean
search_stacks (ProfpipeSegment *self)
{
  const char *key = self->tied_keys[PROFPIPE_FIELD_CALL_STACK];
  gsize length = 0;

  if (self->fields[PROFPIPE_FIELD_CALL_STACK].length > 0 || self->text_reader == NULL ||
      key == NULL)
    return self->fields[PROFPIPE_FIELD_CALL_STACK].length > 0 || self->text_reader != NULL;

  if (*key == '\0')
    return FALSE;

  gboolean skips_forms = self->parent == NULL && !profpipe_forms_may_have (&self->forms, key);
  for (guint32 row = 0; row < self->n_events; row++)
    if (self->kinds[row] == PROFPIPE_KIND_SLICE && profpipe_segment_device_of (self, row) < 0 &&
        !(skips_forms && profpipe_text_is_form (profpipe_segment_load_text (self, row))) &&
        profpipe_segment_find_rare_text (self, row, key, &length) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
profpipe_segment_may_have_stacks (ProfpipeSegment *self)
{
  g_return_val_if_fail (PROFPIPE_IS_SEGMENT (self), FALSE);

  if (!self->frozen)
    return search_stacks (self);
  if (g_once_init_enter (&self->stacks_answer))
    g_once_init_leave (&self->stacks_answer, 1 + search_stacks (self));
  return self->stacks_answer == 2;
}

static void
free_spare (gpointer data)
{
  if (*(GString **) data != NULL)
    g_string_free (*(GString **) data, TRUE);
  g_free (data);
}

static const char *
keep_text (ProfpipeSegment *self, const GString *text)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->read_lock);
  if (self->read_texts == NULL)
    self->read_texts = profpipe_strings_new ();
  return profpipe_strings_get (
      self->read_texts,
      profpipe_strings_intern_valid (self->read_texts, text->str, (gssize) text->len), NULL);
}

/* Most events have no text, and making a buffer for each would take longer than finding that out.
 * The thread's spare one is taken away meanwhile, since a reader may ask for another field. */
static const char *
read_text (ProfpipeSegment *self, guint32 row, ProfpipeField field)
{
  static GPrivate of_thread = G_PRIVATE_INIT (free_spare);
  GString **spare = g_private_get (&of_thread);

  if (spare == NULL)
    g_private_set (&of_thread, (gpointer) (spare = g_new0 (GString *, 1)));

  GString *text = g_steal_pointer (spare);
  text = text != NULL ? text : g_string_new (NULL);
  text->str[text->len = 0] = '\0';
  self->text_reader (self, row, field, text);

  const char *kept = text->len > 0 ? keep_text (self, text) : NULL;
  if (*spare != NULL)
    g_string_free (*spare, TRUE);
  *spare = text;
  return kept;
}

/* Thousands of operators in a gzipped trace share one pattern of arguments. */
static const char *
recall_text (ProfpipeSegment *self, guint32 row, ProfpipeField field)
{
  static const char none[] = "";
  ProfpipeEventText text = profpipe_segment_load_text (self, row);

  /* The pattern outlasts a subset, and with it the subset's texts. */
  if (!text.is_digest || profpipe_text_is_form (text) || self->tied_keys[field] == NULL ||
      self->roles[row] != PROFPIPE_ROLE_OPERATOR || self->parent != NULL || !self->frozen)
    return read_text (self, row, field);

  const ProfpipeDigest *digest = (const ProfpipeDigest *) text.data;
  const char **note = &profpipe_digest_obtain_notes (digest, PROFPIPE_N_FIELDS)[field];
  const char *known = g_atomic_pointer_get (note);
  if (known != NULL)
    return known != none ? known : NULL;
  known = read_text (self, row, field);
  if (!profpipe_digest_has_number (digest, self->tied_keys[field]))
    g_atomic_pointer_set (note, known != NULL ? known : none);
  return known;
}

static inline gboolean
may_read (const ProfpipeSegment *self, ProfpipeField field)
{
  const char *key = self->tied_keys[field];

  return self->text_reader != NULL && (key == NULL || *key != '\0');
}

const char *
profpipe_segment_get_text (ProfpipeSegment *self, guint32 row, ProfpipeField field)
{
  g_return_val_if_fail (self != NULL && row < self->n_events && holds_text (field), NULL);

  gint64 id = 0;
  if (!profpipe_segment_get_field (self, row, field, &id))
    return may_read (self, field) ? recall_text (self, row, field) : NULL;
  return id > 0 && id < profpipe_strings_get_length (self->strings)
             ? profpipe_strings_get (self->strings, (guint32) id, NULL)
             : NULL;
}

/* Facts are attributes, such as `device-name.0` and `device-units.2@node`. */
static char *
name_fact (const char *node, int device, ProfpipeDeviceFact fact)
{
  gboolean has_node = node != NULL && *node != '\0';

  return g_strdup_printf ("device-%s.%d%s%s", fact_names[fact], device, has_node ? "@" : "",
                          has_node ? node : "");
}

void
profpipe_segment_set_device_fact (ProfpipeSegment *self, const char *node, int device,
                                  ProfpipeDeviceFact fact, const char *value)
{
  g_return_if_fail (fact < G_N_ELEMENTS (fact_names));

  g_autofree char *key = name_fact (node, device, fact);
  profpipe_segment_set_attribute (self, key, value);
}

const char *
profpipe_segment_get_device_fact (ProfpipeSegment *self, const char *node, int device,
                                  ProfpipeDeviceFact fact)
{
  g_return_val_if_fail (fact < G_N_ELEMENTS (fact_names), NULL);

  g_autofree char *own = name_fact (node, device, fact);
  g_autofree char *general = name_fact (NULL, device, fact);
  const char *value = profpipe_segment_get_attribute (self, own);
  return value != NULL ? value : profpipe_segment_get_attribute (self, general);
}
