/* SPDX-License-Identifier: Apache-2.0 */
/* Arguments that are kept as a shared form and an event's own numbers. They become text when they
 * are written, or when someone first asks for a text that lasts. */
#include "model/segment-forms-private.h"

#include "io/bytes-private.h"
#include "model/storage-private.h"

#define BLANK "null"
#define STRIDE 32

/* An event's text points at this. */
typedef struct __attribute__ ((packed)) {
  const ProfpipeForm *form;
  gint64 numbers[PROFPIPE_FORM_MOST_BLANKS];
} Filled;

static ProfpipeForm *
make_form (const char *json, gsize length)
{
  ProfpipeForm *form = profpipe_storage_allocate (1, sizeof *form + length + STRIDE);
  ProfpipeSpan key, value;
  gsize position = 0;

  form->length = (guint32) length;
  memcpy (form->text, json, length);
  while ((value.data = profpipe_json_next (json, length, &position, &key.data, &key.length,
                                           &value.length)) != NULL) {
    if (*value.data == *BLANK && form->n_blanks < PROFPIPE_FORM_MOST_BLANKS)
      form->blanks[form->n_blanks++] = (guint32) (value.data - json);
    form->key_marks |= memchr (key.data, '\\', key.length) != NULL
                           ? G_MAXUINT64
                           : profpipe_mark_key (key.data + 1, key.length - 2);
  }
  return form;
}

const ProfpipeForm *
profpipe_segment_add_form (ProfpipeSegment *self, const char *json, gsize length)
{
  g_return_val_if_fail (self != NULL && !self->frozen && json != NULL, NULL);
  g_return_val_if_fail (
      length >= 2 && length <= G_MAXINT32 / 2 && *json == '{' && json[length - 1] == '}', NULL);

  ProfpipeForms *forms = &self->forms;
  if (forms->texts == NULL) {
    forms->texts = profpipe_strings_new ();
    profpipe_storage_append (forms->all, forms->length, NULL);
  }

  guint32 id = profpipe_strings_intern (forms->texts, json, length);
  if (id == forms->length)
    profpipe_storage_append (forms->all, forms->length, make_form (json, length));
  return forms->all[id];
}

void
profpipe_segment_fill_form (ProfpipeSegment *self, guint32 row, const ProfpipeForm *form,
                            const gint64 *numbers, gsize n_numbers)
{
  g_return_if_fail (self != NULL && !self->frozen && form != NULL && n_numbers == form->n_blanks);

  if (row >= self->n_events)
    return;
  g_return_if_fail (profpipe_segment_load_text (self, row).arguments == 0);
  if (n_numbers == 0) {
    profpipe_segment_store_text (self, row,
                                 (ProfpipeEventText){ form->text, .length = form->length });
    return;
  }

  Filled *filled = (Filled *) profpipe_arena_take (
      &self->forms.filled, offsetof (Filled, numbers) + n_numbers * sizeof *numbers);
  filled->form = form;
  for (gsize i = 0; i < n_numbers; i++)
    filled->numbers[i] = numbers[i];
  profpipe_segment_store_text (
      self, row, (ProfpipeEventText){ .data = (const char *) filled, .is_digest = TRUE });
}

/* A form's text is padded, and its pieces are too short to be worth a call. */
static inline char *
put_piece (char *to, const char *from, const char *end)
{
  for (gssize at = 0; at < end - from; at += STRIDE)
    memcpy (to + at, from + at, STRIDE);
  return to + (end - from);
}

void
profpipe_form_append (const char *data, GString *out)
{
  const Filled *filled = (const Filled *) data;
  const ProfpipeForm *form = filled->form;
  const char *rest = form->text;
  char *to = profpipe_reserve (out, form->length + STRIDE +
                                        PROFPIPE_FORM_MOST_BLANKS * PROFPIPE_NUMBER_ROOM);

  for (guint32 i = 0; i < form->n_blanks; i++) {
    to = profpipe_put_integer (put_piece (to, rest, form->text + form->blanks[i]),
                               filled->numbers[i]);
    rest = form->text + form->blanks[i] + strlen (BLANK);
  }
  profpipe_commit (out, put_piece (to, rest, form->text + form->length));
}

gboolean
profpipe_forms_may_have (const ProfpipeForms *self, const char *key)
{
  guint64 mark = profpipe_mark_key (key, strlen (key));

  for (guint32 i = 1; i < self->length; i++)
    if ((self->all[i]->key_marks & mark) != 0)
      return TRUE;
  return FALSE;
}

static ProfpipeEventText
spell (ProfpipeSegment *self, guint32 row, GString *room)
{
  profpipe_form_append (profpipe_segment_load_text (self, row).data, g_string_truncate (room, 0));
  return (ProfpipeEventText){ profpipe_arena_copy (&self->forms.spelt, room->str, room->len),
                              .length = room->len };
}

static const char **
spell_all (ProfpipeSegment *self)
{
  const char **texts = profpipe_storage_new (const char *, self->n_events);
  g_autoptr (GString) room = g_string_new (NULL);

  for (guint32 row = 0; row < self->n_events; row++)
    if (profpipe_text_is_form (profpipe_segment_load_text (self, row)))
      texts[row] = spell (self, row, room).data;
  return texts;
}

ProfpipeEventText
profpipe_segment_spell_form (ProfpipeSegment *self, guint32 row)
{
  if (!self->frozen) {
    g_autoptr (GString) room = g_string_new (NULL);
    ProfpipeEventText text = spell (self, row, room);

    profpipe_segment_store_text (self, row, text);
    return text;
  }
  if (g_once_init_enter (&self->forms.of_rows))
    g_once_init_leave (&self->forms.of_rows, spell_all (self));
  return (ProfpipeEventText){ self->forms.of_rows[row],
                              .length = strlen (self->forms.of_rows[row]) };
}

const char *
profpipe_segment_find_in_form (ProfpipeSegment *self, guint32 row, const char *key, gsize *length)
{
  const ProfpipeForm *form = ((const Filled *) profpipe_segment_load_text (self, row).data)->form;
  gboolean may_have = (form->key_marks & profpipe_mark_key (key, strlen (key))) != 0;
  const char *value = profpipe_json_find (may_have ? form->text : NULL, form->length, key, length);

  if (value == NULL || *value != *BLANK)
    return value;

  ProfpipeEventText text = profpipe_segment_spell_form (self, row);
  return profpipe_json_find (text.data, text.length, key, length);
}

void
profpipe_forms_clear (ProfpipeForms *self)
{
  for (guint32 i = 0; i < self->length; i++)
    profpipe_storage_free (self->all[i]);
  profpipe_storage_free ((gpointer) self->all);
  profpipe_storage_free ((gpointer) self->of_rows);
  g_clear_pointer (&self->texts, profpipe_strings_unref);
  profpipe_arena_clear (&self->filled);
  profpipe_arena_clear (&self->spelt);
}
