/* SPDX-License-Identifier: Apache-2.0 */
#include "options-string.h"

#include <errno.h>
#include <profpipe/profpipe.h>
#include <stdlib.h>
#include <string.h>

/* The profiler itself refuses a longer string. */
#define MAX_CHARACTERS 2048

#define refuse(error, ...)                                                                         \
  (g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_USAGE, "--options: " __VA_ARGS__), NULL)

/* profpipe_json_dup_text() would replace the bytes of a path that is not UTF-8. */
static char *
read_path (const char *value, gsize length)
{
  return memchr (value, '\\', length) == NULL ? g_strndup (value + 1, length - 2)
                                              : profpipe_json_dup_text (value, length);
}

char *
cli_read_options_string (const char *text, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GError) cause = NULL;
  glong n_characters = g_utf8_strlen (valid, -1);
  gsize length = 0;

  if (n_characters > MAX_CHARACTERS)
    return refuse (error, "the text is too long: %ld characters, and the limit is %d", n_characters,
                   MAX_CHARACTERS);
  if (!profpipe_json_check (text, strlen (text), &length, &cause))
    return refuse (error, "not valid JSON at byte %zu: %s", length, cause->message);
  if (text[length + strspn (text + length, " \t\r\n")] != '\0')
    return refuse (error, "not valid JSON at byte %zu: text follows the value", length);

  const char *object = text + strspn (text, " \t\r\n");
  if (*object != '{')
    return refuse (error, "the JSON must be an object, such as {\"output\": \"/data/profiler\"}");

  const char *value = profpipe_json_find (object, text + length - object, "output", &length);
  if (value == NULL)
    return refuse (error, "the key \"output\", which names the capture, is missing");
  if (*value != '"')
    return refuse (error, "\"output\" must be a string, not %.*s", (int) length, value);

  g_autofree char *path = read_path (value, length);
  char *real = realpath (path, NULL);
  if (real == NULL && errno == ENOENT)
    return refuse (error, "the \"output\" path '%s' does not exist", path);
  if (real == NULL)
    return refuse (error, "the \"output\" path '%s' is unusable: %s", path, g_strerror (errno));
  return real;
}
