/* SPDX-License-Identifier: Apache-2.0 */
/* Java's exception traces and thread dumps. Both list the innermost frame first. */
#include "reader.h"

/* The line numbers that Java itself gives to frames without one. */
#define LINE_UNKNOWN "-1"
#define LINE_NATIVE "-2"

/* A finished trace, whose outer frames a cause or a suppressed exception may share. */
typedef struct {
  gsize indent;
  guint32 stack;
} Enclosing;

typedef struct {
  StacksReader *reader;
  GPtrArray *frames; /* of the trace that is being read */
  GArray *enclosing;
  gboolean is_nested; /* whether that trace began with `Caused by:` or `Suppressed:` */
  gsize indent;       /* of that heading */
} Java;

/* Turns `[loader/][module/]class.method([module/]WHERE)` into `class.method:line`. */
static char *
convert_frame (const char *text)
{
  const char *open = strchr (text, '(');
  const char *close = open != NULL ? strchr (open, ')') : NULL;
  const char *name = text;

  if (close == NULL || open == text || open[-1] == ' ')
    return NULL;
  /* In a hidden class such as `A$$Lambda$1/0x0008`, the slash is part of the name. */
  for (const char *at = text; at < open; at++)
    if (at[0] == '/' && !g_ascii_isdigit (at[1]))
      name = at + 1;
  const char *dot = memchr (name, '.', open - name);
  if (dot == NULL || dot == name || memchr (name, ' ', dot - name) != NULL)
    return NULL;

  g_autofree char *where = g_strndup (open + 1, close - open - 1);
  g_autofree char *method = g_strndup (name, open - name);
  const char *colon = strrchr (where, ':');
  const char *line = g_str_has_suffix (where, "Native Method") ? LINE_NATIVE : LINE_UNKNOWN;
  if (colon != NULL && colon[1] != '\0' && colon[1 + strspn (colon + 1, G_CSET_DIGITS)] == '\0')
    line = colon + 1;
  return g_strconcat (method, ":", line, NULL);
}

/* A logger may put its own prefix before the tab that indents a frame. */
static const char *
skip_word (const char *line, const char *tab_and_word)
{
  const char *found = strstr (line, tab_and_word);

  if (g_str_has_prefix (line, tab_and_word + 1))
    return line + strlen (tab_and_word + 1);
  return found != NULL ? found + strlen (tab_and_word) : NULL;
}

gboolean
stacks_is_java_frame (const char *line)
{
  const char *text = skip_word (line, "\tat ");
  g_autofree char *frame = text != NULL ? convert_frame (text) : NULL;

  return frame != NULL;
}

/* Counts the frames, which are innermost first, as one stack inside `stack`, and forgets them. */
static guint32
count_frames (StacksReader *reader, guint32 stack, GPtrArray *frames)
{
  for (guint i = frames->len; i-- > 0;)
    stack = profpipe_stacks_push (reader->tree, stack, frames->pdata[i], -1);
  g_ptr_array_set_size (frames, 0);
  if (stack != PROFPIPE_EMPTY_STACK)
    stacks_reader_count (reader, stack, 1);
  return stack;
}

static guint32
find_shared_frames (Java *java, gint64 n_shared)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 stack = PROFPIPE_EMPTY_STACK;

  if (java->is_nested && java->enclosing->len > 0)
    stack = g_array_index (java->enclosing, Enclosing, java->enclosing->len - 1).stack;
  for (; stack != PROFPIPE_NONE; profpipe_stacks_get_frame (java->reader->tree, stack, &stack))
    g_array_append_val (path, stack);

  gint64 depth = path->len - 1;
  if (n_shared > depth)
    profpipe_context_report (java->reader->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (java->reader->input),
                             "byte %" G_GSIZE_FORMAT ": a trace leaves out outer frames that no "
                             "earlier trace supplies",
                             java->reader->offset);
  return g_array_index (path, guint32, depth - MIN (n_shared, depth));
}

static void
finish_trace (Java *java, gint64 n_shared)
{
  GArray *enclosing = java->enclosing;

  if (java->frames->len == 0 && n_shared == 0)
    return;

  guint32 shared = n_shared > 0 ? find_shared_frames (java, n_shared) : PROFPIPE_EMPTY_STACK;
  Enclosing trace = { java->is_nested ? java->indent : 0,
                      count_frames (java->reader, shared, java->frames) };
  while (enclosing->len > 0 &&
         g_array_index (enclosing, Enclosing, enclosing->len - 1).indent >= trace.indent)
    g_array_set_size (enclosing, enclosing->len - 1);
  g_array_append_val (enclosing, trace);
  java->is_nested = FALSE;
}

/* A cause stands level with the trace that it explains; a suppressed exception is indented. */
static void
begin_nested_trace (Java *java, gboolean is_cause)
{
  GArray *enclosing = java->enclosing;

  java->is_nested = TRUE;
  java->indent = java->reader->indent + (!is_cause && java->reader->indent == 0);
  while (enclosing->len > 1 &&
         g_array_index (enclosing, Enclosing, enclosing->len - 1).indent >= java->indent + is_cause)
    g_array_set_size (enclosing, enclosing->len - 1);
}

/* Reads `... 3 more` or `... 3 common frames omitted`. */
static gint64
count_shared_frames (const char *line)
{
  const char *text = skip_word (line, "\t... ");
  gsize length = text != NULL ? strspn (text, G_CSET_DIGITS) : 0;
  gint64 count = 0;

  if (length == 0 ||
      !(g_str_has_prefix (text + length, " more") || g_str_has_prefix (text + length, " common")))
    return 0;
  return profpipe_parse_decimal (text, (gssize) length, 0, &count) ? count : 0;
}

/* Whether the file ends in what is left of `at FRAME` or `... N more`. */
static gboolean
is_cut_short (StacksReader *reader, const char *line)
{
  return stacks_reader_lacks_line_end (reader) && reader->indent > 0 &&
         (g_str_has_prefix ("at", line) || g_str_has_prefix (line, "at ") ||
          (line[0] == '.' && count_shared_frames (line) == 0));
}

static void
read_line (Java *java, const char *line)
{
  const char *text = skip_word (line, "\tat ");
  char *frame = text != NULL ? convert_frame (text) : NULL;

  if (frame != NULL) {
    g_ptr_array_add (java->frames, frame);
  } else if (line[0] != '\0' && is_cut_short (java->reader, line)) {
    profpipe_input_report_damage (java->reader->input, java->reader->offset,
                                  "the file is cut short, so its last stack is incomplete");
  } else if (java->frames->len > 0 && (text != NULL || g_str_equal (line, "at"))) {
    profpipe_input_report_damage (java->reader->input, java->reader->offset,
                                  "the frame is not of the form class.method(file), so its stack "
                                  "is incomplete");
  } else if (skip_word (line, "\t- ") == NULL) { /* a lock, between a thread's frames */
    finish_trace (java, count_shared_frames (line));
    if (strstr (line, "Caused by: ") != NULL)
      begin_nested_trace (java, TRUE);
    else if (skip_word (line, "\tSuppressed: ") != NULL)
      begin_nested_trace (java, FALSE);
  }
}

void
stacks_read_java (StacksReader *reader)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) enclosing = g_array_new (FALSE, FALSE, sizeof (Enclosing));
  Java java = { .reader = reader, .frames = frames, .enclosing = enclosing };

  while (stacks_reader_next (reader))
    read_line (&java, reader->line->str);
  finish_trace (&java, 0);
}

static void
read_json_stack (StacksReader *reader, const char *list, gsize length)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func (g_free);
  gsize position = 0, size = 0;
  const char *value = NULL;

  while ((value = profpipe_json_next (list, length, &position, NULL, NULL, &size)) != NULL) {
    g_autofree char *text = profpipe_json_dup_text (value, size);
    char *frame = convert_frame (text);
    g_ptr_array_add (frames, frame != NULL ? frame : g_steal_pointer (&text));
  }
  count_frames (reader, PROFPIPE_EMPTY_STACK, frames);
}

/* JDK 21's dump. Each thread's `stack` is read by itself, so that a cut file keeps the rest. */
void
stacks_read_java_json (StacksReader *reader)
{
  static const char key[] = "\"stack\"";
  gsize size = 0, used = 0;
  const char *data = profpipe_input_get_data (reader->input, &size);
  const char *end = data + size;
  g_autoptr (GError) fault = NULL;

  if (!profpipe_json_check (data, size, &used, &fault))
    profpipe_input_report_damage (reader->input, used, "%s; only whole stacks are kept",
                                  fault->message);
  for (const char *at = data; (at = memmem (at, end - at, key, strlen (key))) != NULL;) {
    at += strlen (key);
    at += strspn (at, " \t\r\n:");
    if (at[0] != '[')
      continue;
    if (profpipe_json_check (at, end - at, &used, NULL))
      read_json_stack (reader, at, used);
    at += used;
  }
}
