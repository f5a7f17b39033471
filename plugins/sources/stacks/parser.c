/* SPDX-License-Identifier: Apache-2.0 */
/* The `stacks` parser: files that hold call stacks and nothing of a timeline. */
#include "reader.h"

/* A dump may follow other output in a log. */
#define PROBE_SIZE ((gsize) 1 << 20)

#define FORMS "Java traces, a thread dump, ND4J stack text or folded stacks"

typedef struct {
  GObject parent;
  char *trim;
} ProfpipeStacksParser;

typedef void (*ReadFunc) (StacksReader *reader);

/* How many lines of a file look like each form. */
typedef struct {
  gsize lines, java, descriptor, tree, folded, nested;
} Census;

static void
count_line (Census *census, const char *line)
{
  if (stacks_is_folded_comment (line))
    return;
  census->lines++;
  census->java += stacks_is_java_frame (line);
  census->descriptor += stacks_is_nd4j_frame (line);
  census->tree += stacks_is_nd4j_node (line);
  if (stacks_is_folded_line (line)) {
    census->folded++;
    census->nested += strchr (line, ';') != NULL;
  }
}

/* Many a file has lines that end with a number, so stacks of one frame need the user's word. */
static ReadFunc
choose_reader (const char *text, gsize size, gboolean expects_stacks)
{
  g_autoptr (GString) line = g_string_new (NULL);
  Census census = { 0 };

  if (text[strspn (text, " \t\r\n")] == '{' && strstr (text, "\"threadDump\"") != NULL)
    return stacks_read_java_json;
  for (gsize at = 0, length = 0; at < size; at += length + 1) {
    length = strcspn (text + at, "\r\n");
    stacks_clean_line (line, text + at, length);
    count_line (&census, line->str);
  }

  if (census.java > 0)
    return stacks_read_java;
  if (census.descriptor > 0)
    return stacks_read_nd4j_descriptors;
  if (census.tree > 0)
    return stacks_read_nd4j_tree;
  if (expects_stacks ? census.folded > 0 : census.nested > 0 && census.folded * 2 >= census.lines)
    return stacks_read_folded;
  return NULL;
}

static gboolean
holds_stacks (const char *path)
{
  g_autoptr (GBytes) start = profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, 256);
  gsize size = 0;
  const char *text = start != NULL ? g_bytes_get_data (start, &size) : NULL;

  if (size == 0 || memchr (text, '\0', size) != NULL)
    return FALSE;

  g_autoptr (GBytes) head = profpipe_peek_file (path, PROFPIPE_INPUT_TEXT, PROBE_SIZE);
  text = head != NULL ? g_bytes_get_data (head, &size) : NULL;
  gboolean is_named_so =
      g_regex_match_simple ("\\.(folded|collapsed)(\\.gz)?$", path, G_REGEX_RAW, 0);
  return text != NULL && choose_reader (text, size, is_named_so) != NULL;
}

/* Any log may hold a Java trace, so a parser that knows the whole file goes first. */
static ProfpipeConfidence
probe (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  return holds_stacks (profpipe_context_get_capture (context)) ? PROFPIPE_CONFIDENCE_FALLBACK
                                                               : PROFPIPE_CONFIDENCE_NONE;
}

static gboolean
read_file (ProfpipeContext *context, const char *path, ProfpipeStacks *tree, int *shift,
           GError **error)
{
  g_autoptr (ProfpipeInput) input =
      profpipe_context_open_input (context, path, PROFPIPE_INPUT_TEXT, error);
  if (input == NULL)
    return FALSE;
  profpipe_input_check_text (input, TRUE);

  gsize size = 0;
  const char *text = profpipe_input_get_data (input, &size);
  ReadFunc read_stacks = choose_reader (text, MIN (size, PROBE_SIZE), FALSE);
  g_autoptr (GString) line = g_string_new (NULL);
  StacksReader reader = { .context = context, .input = input, .tree = tree, .line = line };

  if (read_stacks == NULL)
    read_stacks = choose_reader (text, size, TRUE);
  if (read_stacks != NULL)
    read_stacks (&reader);
  if (*shift >= 0 && *shift != reader.shift) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
                 "%s: its counts have other decimals than those of the files before it; join the "
                 "files into one, or name each as a capture",
                 path);
    return FALSE;
  }
  *shift = reader.shift;
  /* Half a count, or half a line number, is a number too. */
  if (stacks_reader_lacks_line_end (&reader))
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, path,
                             "the last line has no line end, so the file may be cut");
  return TRUE;
}

/* A pipeline file may name a folder, all of whose stacks are then summed. */
static gboolean
read_capture (ProfpipeContext *context, ProfpipeStacks *tree, GError **error)
{
  const char *capture = profpipe_context_get_capture (context);
  int shift = -1;

  if (!g_file_test (capture, G_FILE_TEST_IS_DIR))
    return read_file (context, capture, tree, &shift, error);

  g_auto (GStrv) paths = profpipe_list_folder (capture, ".*");
  for (char **path = paths; *path != NULL; path++)
    if (holds_stacks (*path) && !read_file (context, *path, tree, &shift, error))
      return FALSE;
  return TRUE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  const char *capture = profpipe_context_get_capture (context);
  g_autoptr (ProfpipeStacks) tree = profpipe_stacks_new ();
  gint64 n_empty = 0;

  if (!read_capture (context, tree, error))
    return FALSE;
  if (profpipe_stacks_get_weight (tree, PROFPIPE_EMPTY_STACK, PROFPIPE_WEIGHT_COUNT, NULL) == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
                 "%s holds no stack; looked for " FORMS, capture);
    return FALSE;
  }

  g_autoptr (ProfpipeStacks) trimmed = stacks_trim (tree, ((ProfpipeStacksParser *) parser)->trim);
  profpipe_stacks_get_weight (trimmed, PROFPIPE_EMPTY_STACK, PROFPIPE_WEIGHT_COUNT, &n_empty);
  if (n_empty > 0)
    profpipe_context_report (context, PROFPIPE_SEVERITY_GAP, capture,
                             "%" G_GINT64_FORMAT " stacks have no frame outside the profiler",
                             n_empty);
  profpipe_context_add (context, PROFPIPE_PRODUCT_STACKS, trimmed);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Reads " FORMS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_STACKS);
}

static void
add_options (GObjectClass *klass)
{
  stacks_add_trim_option (klass, G_STRUCT_OFFSET (ProfpipeStacksParser, trim));
}

PROFPIPE_DEFINE_PARSER (ProfpipeStacksParser, profpipe_stacks_parser, add_options, describe, probe,
                        parse)
