/* SPDX-License-Identifier: Apache-2.0 */

/* Whole small documents, through json-glib. */

#include "io/input-private.h"
#include "io/json-private.h"
#include "io/json-scan-private.h"

/* json-glib's tree takes more than ten times the size of the text. */
#define MAX_DOCUMENT_MIB 512

/* json-glib wraps an integer past 64 bits round, and ends a string at an escaped NUL. */
static void
append_digestible (GString *out, const char *at, const char *end)
{
  ProfpipeJsonScan scan = { .end = end };
  g_autoptr (GString) content = g_string_new (NULL);

  while (at < end) {
    if (*at != '"' && *at != '-' && !profpipe_is_digit (*at)) {
      g_string_append_c (out, *at++);
      continue;
    }

    const char *next = profpipe_json_scan_scalar (&scan, at, FALSE);
    gsize length = (gsize) (next - at);
    gint64 number = 0;
    if (*at == '"' && memmem (at, length, "\\u", 2) != NULL) {
      profpipe_json_append_unescaped (g_string_truncate (content, 0), at + 1, length - 2);
      profpipe_append_json_string (out, content->str, (gssize) content->len);
    } else {
      profpipe_append_range (out, at, next);
      if (*at != '"' && profpipe_skip_digits (at + 1, next) == next &&
          !profpipe_parse_decimal (at, (gssize) length, 0, &number))
        g_string_append (out, ".0");
    }
    at = next;
  }
}

static gboolean
check_document (ProfpipeInput *input, ProfpipeJsonScan *scan, const char *data, GError **error)
{
  const char *at = profpipe_json_skip_space (scan, data, FALSE);

  if (at == scan->end)
    return profpipe_input_fail (input, PROFPIPE_ERROR_FORMAT, NULL, error, "the file is empty");
  if (scan->end - data > (gssize) MAX_DOCUMENT_MIB << 20)
    return profpipe_input_fail (input, PROFPIPE_ERROR_LIMIT, NULL, error,
                                "the JSON document is past the limit of %d MiB", MAX_DOCUMENT_MIB);

  at = profpipe_json_scan_bounded (scan, at);
  if (at != NULL && (at = profpipe_json_skip_space (scan, at, FALSE)) < scan->end)
    at = profpipe_json_refuse (scan, at, "text follows the end of the document");
  return at != NULL || profpipe_input_fail (input, profpipe_json_scan_get_code (scan), scan->fault,
                                            error, "not valid JSON: %s", scan->cause);
}

JsonNode *
profpipe_json_parse_input (ProfpipeInput *input, GError **error)
{
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  ProfpipeJsonScan scan = { .end = data + size };

  if (!check_document (input, &scan, data, error))
    return NULL;

  g_autoptr (GString) repaired = g_string_new (NULL);
  if (scan.lax) {
    profpipe_input_check_json (input);
    profpipe_json_append_repaired (repaired, data, size);
    data = repaired->str;
    size = repaired->len;
  }
  g_autoptr (GString) text = g_string_sized_new (size);
  append_digestible (text, data, data + size);

  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) refusal = NULL;
  if (!json_parser_load_from_data (parser, text->str, (gssize) text->len, &refusal)) {
    profpipe_input_fail (input, PROFPIPE_ERROR_FORMAT, NULL, error, "%s", refusal->message);
    return NULL;
  }
  return json_parser_steal_root (parser);
}
