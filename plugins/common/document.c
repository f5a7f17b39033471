/* SPDX-License-Identifier: Apache-2.0 */
#include "document.h"

#include "append.h"

#include <float.h>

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
    APPEND_LITERAL (out, ", ");
}

void
append_key (GString *out, const char *key)
{
  begin_member (out);
  profpipe_append_json_string (out, key, -1);
  APPEND_LITERAL (out, ": ");
}

void
append_span_key (GString *out, Span key)
{
  begin_member (out);
  span_append (out, key);
  g_string_append (out, ": ");
}

GBytes *
document_salvage (ProfpipeContext *context, const char *path, guint depth, const char *contents,
                  gboolean *whole)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, &error);

  if (input != NULL)
    return profpipe_json_salvage (input, depth, contents, whole);
  if (whole != NULL)
    *whole = FALSE;
  profpipe_context_report (context, PROFPIPE_SEVERITY_DAMAGE, path, "its %s are lost: %s", contents,
                           error->message);
  return NULL;
}
