/* SPDX-License-Identifier: Apache-2.0 */
#include "pipeline/ini-private.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "io/bytes-private.h"
#include "io/input-private.h"
#include "pipeline/values-private.h"

enum {
  LARGEST_FILE = 256 * 1024,
};

static void
entry_free (gpointer data)
{
  ProfpipeIniEntry *entry = data;

  g_free (entry->key);
  g_free (entry->raw);
  g_free (entry);
}

static void
section_free (gpointer data)
{
  ProfpipeIniSection *section = data;

  g_free (section->kind);
  g_free (section->name);
  g_ptr_array_unref (section->entries);
  g_free (section);
}

static gboolean
is_quote (char c)
{
  return c == '"' || c == '\'';
}

/* Returns the quote that closes the one at `open`, or NULL. A doubled quote stands for itself. */
static const char *
find_closing_quote (const char *open)
{
  const char *close = strchr (open + 1, *open);

  while (close != NULL && close[1] == *open)
    close = strchr (close + 2, *open);
  return close;
}

/* Returns the separator, the comment or the NUL after the item at `text`. A quote counts only at
 * the start of an item, so that an apostrophe in a path needs no care. */
static const char *
skip_item (const char *text)
{
  const char *next = text + strspn (text, " \t");

  if (is_quote (*next) && find_closing_quote (next) != NULL)
    next = find_closing_quote (next);
  for (; *next != '\0' && *next != ';' && *next != ','; next++)
    if (*next == '#' && next > text && g_ascii_isspace (next[-1]))
      break;
  return next;
}

static void
cut_comment (char *text)
{
  const char *end = skip_item (text);

  while (*end == ';' || *end == ',')
    end = skip_item (end + 1);
  text[end - text] = '\0';
}

char *
profpipe_ini_unquote (const char *raw)
{
  const char *close = is_quote (raw[0]) ? find_closing_quote (raw) : NULL;
  GString *text;

  if (close == NULL || close[1] != '\0')
    return g_strdup (raw);
  text = g_string_new (NULL);
  for (const char *next = raw + 1; next < close; next += *next == raw[0] ? 2 : 1)
    g_string_append_c (text, *next);
  return g_string_free (text, FALSE);
}

char **
profpipe_ini_split (const char *raw)
{
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();

  while (*raw != '\0') {
    const char *end = skip_item (raw);
    g_autofree char *item = g_strndup (raw, end - raw);
    g_autofree char *text = profpipe_ini_unquote (g_strstrip (item));

    if (text[0] != '\0')
      g_strv_builder_add (items, text);
    raw = *end != '\0' ? end + 1 : end;
  }
  return g_strv_builder_end (items);
}

char **
profpipe_ini_split_names (const char *raw)
{
  g_autofree char *list = profpipe_ini_unquote (raw);

  return profpipe_ini_split (list);
}

void
profpipe_ini_append_quoted (GString *out, const char *text)
{
  if (text[0] != '\0' && strpbrk (text, " \t\f\v#;,'\"") == NULL)
    g_string_append (out, text);
  else
    profpipe_append_in_quotes (out, text);
}

const ProfpipeIniEntry *
profpipe_ini_find (const ProfpipeIniSection *section, const char *key)
{
  for (guint i = 0; section != NULL && i < section->entries->len; i++) {
    const ProfpipeIniEntry *entry = section->entries->pdata[i];

    if (strcmp (entry->key, key) == 0)
      return entry;
  }
  return NULL;
}

/* As g_strstrip(), for text that is pasted from a page or typed with an input method too. */
static void
strip (char *text)
{
  const char *start = text;
  char *end = text + strlen (text), *last;

  while (g_unichar_isspace (g_utf8_get_char_validated (start, -1)))
    start = g_utf8_next_char (start);
  while ((last = g_utf8_find_prev_char (start, end)) != NULL && g_utf8_next_char (last) == end &&
         g_unichar_isspace (g_utf8_get_char_validated (last, -1)))
    end = last;
  *end = '\0';
  memmove (text, start, end - start + 1);
}

static gboolean
add_section (GPtrArray *sections, char *text, guint line, GError **error)
{
  ProfpipeIniSection *section;
  gsize length;

  cut_comment (text);
  length = strlen (g_strchomp (text));
  if (text[length - 1] != ']')
    return profpipe_refuse (error, "the section header '%s' does not end with ']'", text);
  text[length - 1] = '\0';
  text = g_strstrip (text + 1);
  length = strcspn (text, " \t");

  section = g_new0 (ProfpipeIniSection, 1);
  section->kind = g_strndup (text, length);
  section->name = profpipe_ini_unquote (g_strchug (text + length));
  section->line = line;
  section->entries = g_ptr_array_new_with_free_func (entry_free);
  g_ptr_array_add (sections, section);

  for (guint i = 0; i + 1 < sections->len; i++) {
    const ProfpipeIniSection *other = sections->pdata[i];

    if (strcmp (other->kind, section->kind) == 0 && strcmp (other->name, section->name) == 0)
      return profpipe_refuse (error, "the section [%s%s%s] is repeated; the first is on line %u",
                              section->kind, section->name[0] != '\0' ? " " : "", section->name,
                              other->line);
  }
  return TRUE;
}

/* A file's name may be any bytes. Other text that is not UTF-8 comes from an editor's code page. */
static gboolean
is_readable_value (const char *origin, const char *raw)
{
  g_autofree char *parent = g_path_get_dirname (origin);
  g_autofree char *folder = g_canonicalize_filename (parent, NULL);
  g_auto (GStrv) items = profpipe_ini_split (raw);

  for (char **item = items; *item != NULL; item++) {
    g_autofree char *path = g_canonicalize_filename (*item, folder);

    if (!g_utf8_validate (*item, -1, NULL) && !g_file_test (path, G_FILE_TEST_EXISTS))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_entry (GPtrArray *sections, const char *origin, char *text, guint line, GError **error)
{
  char *value = strchr (text, '=');
  const ProfpipeIniEntry *other;
  ProfpipeIniSection *section;
  ProfpipeIniEntry *entry;

  if (value == NULL || value == text)
    return profpipe_refuse (error, "expected 'key = value' or a [section], not '%.80s'", text);
  *value++ = '\0';
  strip (text);
  if (sections->len == 0)
    return profpipe_refuse (error, "the key '%s' stands before any section, such as [pipeline]",
                            text);

  section = sections->pdata[sections->len - 1];
  other = profpipe_ini_find (section, text);
  if (other != NULL)
    return profpipe_refuse (error, "the key '%s' is repeated; the first is on line %u", text,
                            other->line);
  cut_comment (value);
  strip (value);
  if (is_quote (value[0]) && find_closing_quote (value) == NULL)
    return profpipe_refuse (error, "the quote in the value of '%s' is never closed", text);
  if (!g_utf8_validate (value, -1, NULL) && !is_readable_value (origin, value))
    return profpipe_refuse (error,
                            "the value of '%s' is not UTF-8, perhaps in an encoding such as GBK, "
                            "and names no file; save the pipeline file as UTF-8",
                            text);

  entry = g_new0 (ProfpipeIniEntry, 1);
  entry->key = g_strdup (text);
  entry->raw = g_strdup (value);
  entry->line = line;
  g_ptr_array_add (section->entries, entry);
  return TRUE;
}

static gboolean
add_line (GPtrArray *sections, const char *origin, const char *data, gsize length, guint line,
          GError **error)
{
  g_autofree char *text = g_strndup (data, length);

  strip (text);
  if (text[0] == '\0' || text[0] == '#' || text[0] == ';')
    return TRUE;
  if (text[0] == '[')
    return add_section (sections, text, line, error);
  return add_entry (sections, origin, text, line, error);
}

gboolean
profpipe_ini_locate (GError **error, const char *origin, guint line)
{
  if (line > 0)
    g_prefix_error (error, "%s: line %u: ", origin, line);
  return FALSE;
}

GPtrArray *
profpipe_ini_parse (const char *origin, const char *data, gsize size, GError **error)
{
  g_autoptr (GPtrArray) sections = g_ptr_array_new_with_free_func (section_free);
  g_autoptr (ProfpipeReporter) reporter = profpipe_reporter_new (NULL, NULL, 1, NULL);
  g_autoptr (ProfpipeInput) input =
      profpipe_input_new_from_data (origin, data, size, PROFPIPE_INPUT_TEXT, reporter);
  gsize offset = 0, length;
  const char *text = profpipe_input_get_data (input, &size);
  gsize first_zero = strlen (text);

  for (guint line = 1; (text = profpipe_input_next_line (input, &offset, &length)) != NULL;
       line++) {
    gboolean has_zero = first_zero < offset;

    if (has_zero)
      profpipe_refuse (
          error,
          "a zero byte; this is not a pipeline file, or is UTF-16 without a byte-order mark");
    if (has_zero || !add_line (sections, origin, text, length, line, error)) {
      profpipe_ini_locate (error, origin, line);
      return NULL;
    }
  }
  return g_steal_pointer (&sections);
}

/* The file is read, not mapped, so that it may be a pipe. */
GPtrArray *
profpipe_ini_read (const char *path, GError **error)
{
  g_autofree char *data = g_malloc (LARGEST_FILE + 1);
  FILE *file = fopen (path, "rbe");
  gsize size = file != NULL ? fread (data, 1, LARGEST_FILE + 1, file) : 0;
  int code = file == NULL || ferror (file) ? errno : 0;

  if (file != NULL)
    (void) fclose (file);
  if (code != 0)
    profpipe_refuse (error, "%s: cannot read the pipeline file: %s", path, g_strerror (code));
  else if (size > LARGEST_FILE)
    profpipe_refuse (error, "%s: over %d KiB, so not a pipeline file", path, LARGEST_FILE / 1024);
  else
    return profpipe_ini_parse (path, data, size, error);
  return NULL;
}
