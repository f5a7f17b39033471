/* SPDX-License-Identifier: Apache-2.0 */
#include "document.h"

#include <float.h>

typedef struct {
  GString *out;
  const char *at, *end;
} Salvage;

guint
span_hash (gconstpointer span)
{
  const Span *self = span;
  guint hash = 0;

  for (gsize i = 0; i < self->length; i++)
    hash = hash * 33 + (guchar) self->data[i];
  return hash;
}

gboolean
span_equal (gconstpointer a, gconstpointer b)
{
  const Span *first = a, *second = b;

  return first->length == second->length && memcmp (first->data, second->data, first->length) == 0;
}

double
span_get_number (Span span)
{
  if (span.data == NULL || (!g_ascii_isdigit (*span.data) && *span.data != '-'))
    return 0;

  /* Both parts of this quotient are exact, so it is the nearest double. */
  gint64 digits = 0;
  double scale = 1;
  gboolean in_fraction = FALSE;
  for (gsize i = 0; i < span.length; i++) {
    /* A bracket, a comma or a blank follows every number in a document. */
    if (i == DBL_DIG || (span.data[i] != '.' && !g_ascii_isdigit (span.data[i])))
      return g_ascii_strtod (span.data, NULL);
    if (span.data[i] == '.') {
      in_fraction = TRUE;
      continue;
    }
    digits = digits * 10 + (span.data[i] - '0');
    scale *= in_fraction ? 10 : 1;
  }
  return (double) digits / scale;
}

gint64
span_get_integer (Span span, gint64 fallback)
{
  gint64 number = 0;

  return profpipe_json_get_decimal (span.data, span.length, 0, &number) ? number : fallback;
}

void
begin_member (GString *out)
{
  if (out->str[out->len - 1] != '{' && out->str[out->len - 1] != '[')
    g_string_append (out, ", ");
}

void
append_key (GString *out, const char *key)
{
  begin_member (out);
  profpipe_append_json_string (out, key, -1);
  g_string_append (out, ": ");
}

void
append_span_key (GString *out, Span key)
{
  begin_member (out);
  span_append (out, key);
  g_string_append (out, ": ");
}

static void
append_clean_scalar (GString *out, Span value)
{
  if (*value.data == '"') {
    g_autofree char *text = profpipe_json_dup_text (value.data, value.length);
    profpipe_append_json_string (out, text, -1);
  } else if (g_ascii_isdigit (value.data[value.length - 1]) || strchr ("tf", *value.data) != NULL) {
    span_append (out, value);
  } else {
    g_string_append (out, "null"); /* also for NaN and Infinity, which JSON lacks */
  }
}

/* The check of the value has limited its nesting. */
static void
append_clean (GString *out, Span value) /* NOLINT(misc-no-recursion) */
{
  if (*value.data != '{' && *value.data != '[') {
    append_clean_scalar (out, value);
    return;
  }
  g_string_append_c (out, *value.data);
  for (Member member = members_of (value); member_next (&member);) {
    begin_member (out);
    if (member.key.data != NULL) {
      append_clean_scalar (out, member.key);
      g_string_append (out, ": ");
    }
    append_clean (out, member.value);
  }
  g_string_append_c (out, *value.data == '{' ? '}' : ']');
}

static char
peek (Salvage *self)
{
  while (self->at < self->end && g_ascii_isspace (*self->at))
    self->at++;
  return self->at < self->end ? *self->at : '\0';
}

static gboolean
accept (Salvage *self, char wanted)
{
  if (peek (self) != wanted)
    return FALSE;
  self->at++;
  return TRUE;
}

static gboolean
take_whole_value (Salvage *self)
{
  gsize used = 0;

  if (peek (self) == '\0' ||
      !profpipe_json_check (self->at, (gsize) (self->end - self->at), &used, NULL))
    return FALSE;
  /* A number at which the file ends may have lost digits. */
  if (self->at + used == self->end && g_ascii_isdigit (self->end[-1]))
    return FALSE;
  append_clean (self->out, (Span){ self->at, used });
  self->at += used;
  return TRUE;
}

/* Copies the whole elements of an array whose bracket was just passed, and closes it. */
static gboolean
take_elements (Salvage *self)
{
  gboolean whole = TRUE;

  g_string_append_c (self->out, '[');
  while (whole && !accept (self, ']')) {
    gsize before = self->out->len;

    begin_member (self->out);
    whole = take_whole_value (self);
    if (!whole)
      g_string_truncate (self->out, before);
    whole = whole && (accept (self, ',') || peek (self) == ']');
  }
  g_string_append_c (self->out, ']');
  return whole;
}

/* Copies a value. At a fault it closes what is open and returns FALSE; an object that lies `depth`
 * deep is then left out whole. */
static gboolean
take_value (Salvage *self, guint depth) /* NOLINT(misc-no-recursion) */
{
  gboolean whole = TRUE;

  if (accept (self, '['))
    return take_elements (self);
  if (depth == 0 || !accept (self, '{'))
    return take_whole_value (self);

  g_string_append_c (self->out, '{');
  while (whole && !accept (self, '}')) {
    gsize before_key = self->out->len;

    begin_member (self->out);
    whole = peek (self) == '"' && take_whole_value (self) && accept (self, ':');
    g_string_append (self->out, ": ");
    gsize before_value = self->out->len;
    whole = whole && take_value (self, depth - 1) && (accept (self, ',') || peek (self) == '}');
    if (self->out->len == before_value)
      g_string_truncate (self->out, before_key);
  }
  g_string_append_c (self->out, '}');
  return whole;
}

typedef signed char Bytes __attribute__ ((vector_size (16)));

/* Marks control characters, bytes beyond ASCII, escapes, and parts of NaN, nan, Infinity and inf.
 */
static inline Bytes
mark_oddities (const char *at)
{
  Bytes first, second, third;

  memcpy (&first, at, sizeof first);
  memcpy (&second, at + 1, sizeof second);
  memcpy (&third, at + 2, sizeof third);
  return (first < ' ') | (first == '\\') |
         (((first | ' ') == 'n') & (second == 'a') & (third == first)) |
         ((first == 'n') & (second == 'f') & (third != 'o'));
}

/* Whether checked JSON can be copied as it is. */
static gboolean
is_plain (const char *data, gsize size)
{
  char tail[2 * sizeof (Bytes) + 2];
  Bytes marks = { 0 };
  guint64 halves[2];
  gsize at = 0;

  for (; at + sizeof marks + 2 <= size; at += sizeof marks)
    marks |= mark_oddities (data + at);
  memset (tail, ' ', sizeof tail);
  memcpy (tail, data + at, size - at);
  marks |= mark_oddities (tail) | mark_oddities (tail + sizeof marks);
  memcpy (halves, &marks, sizeof halves);
  return (halves[0] | halves[1]) == 0;
}

GBytes *
document_salvage (ProfpipeContext *context, const char *path, guint depth, const char *contents,
                  gboolean *whole)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, &error);
  gsize size = 0, used = 0;
  gboolean ignored = FALSE;

  whole = whole != NULL ? whole : &ignored;
  *whole = FALSE;
  if (input == NULL) {
    profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, path, "its %s are lost: %s",
                             contents, error->message);
    return NULL;
  }

  const char *data = profpipe_input_get_data (input, &size);
  Salvage salvage = { .at = data, .end = data + size };
  if (peek (&salvage) != '{') {
    profpipe_input_report_damage (input, 0, "the file %s; its %s are lost",
                                  salvage.at == salvage.end ? "is empty" : "holds no JSON object",
                                  contents);
    return NULL;
  }

  if (!profpipe_json_check (data, size, &used, &error))
    profpipe_input_report_damage (input, used, "%s; the %s from there on are lost", error->message,
                                  contents);
  else if (used + strspn (data + used, " \t\r\n") < size)
    profpipe_input_report_damage (input, used, "more text follows the JSON object and is not read");
  else
    *whole = TRUE;
  if (*whole && salvage.at == data && is_plain (data, used))
    return g_bytes_new_with_free_func (data, used, g_object_unref, g_steal_pointer (&input));

  salvage.out = g_string_sized_new (used);
  take_value (&salvage, depth);
  return g_string_free_to_bytes (salvage.out);
}
