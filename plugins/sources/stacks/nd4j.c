/* SPDX-License-Identifier: Apache-2.0 */
/* The text of ND4J's StackDescriptor and StackTree. Both list the outermost frame first. */
#include "reader.h"

#define TREE_INDENT 3

/* Reads the digits at `*text` and moves past them and past `then`. */
static gboolean
take_number (const char **text, const char *then, gint64 *number)
{
  gsize length = strspn (*text, G_CSET_DIGITS);

  if (length == 0 || !g_str_has_prefix (*text + length, then) ||
      !profpipe_parse_decimal (*text, (gssize) length, 0, number))
    return FALSE;
  *text += length + strlen (then);
  return TRUE;
}

/* Measures the `class.method:line` with which a text begins; 0 if it does not. */
static gsize
measure_frame (const char *text)
{
  gsize colon = strcspn (text, ": ;");

  if (text[colon] != ':' || memchr (text, '.', colon) == NULL || g_ascii_isdigit (text[0]))
    return 0;
  gsize line = colon + 1 + (text[colon + 1] == '-');
  gsize n_digits = strspn (text + line, G_CSET_DIGITS);
  return n_digits > 0 ? line + n_digits : 0;
}

/* Reads `INDEX: FRAME`. */
static const char *
split_descriptor_line (const char *line, gint64 *index)
{
  if (!take_number (&line, ": ", index))
    return NULL;
  gsize length = measure_frame (line);
  return length > 0 && line[length] == '\0' ? line : NULL;
}

gboolean
stacks_is_nd4j_frame (const char *line)
{
  gint64 index = 0;

  return split_descriptor_line (line, &index) != NULL;
}

void
stacks_read_nd4j_descriptors (StacksReader *reader)
{
  guint32 stack = PROFPIPE_EMPTY_STACK;
  gint64 expected = 0;

  for (gboolean more = TRUE; more;) {
    gint64 index = -1;
    more = stacks_reader_next (reader);
    const char *frame = more ? split_descriptor_line (reader->line->str, &index) : NULL;
    gboolean is_cut = frame == NULL && index == expected &&
                      (expected > 0 || stacks_reader_lacks_line_end (reader));

    if (is_cut || (frame != NULL && index != 0 && index != expected))
      profpipe_input_report_damage (reader->input, reader->offset,
                                    "frame %" G_GINT64_FORMAT " of a stack is missing or cut",
                                    expected);
    if ((frame == NULL || index == 0) && stack != PROFPIPE_EMPTY_STACK) {
      stacks_reader_count (reader, stack, 1);
      stack = PROFPIPE_EMPTY_STACK;
    }
    if (frame != NULL)
      stack = profpipe_stacks_push (reader->tree, stack, frame, -1);
    expected = frame != NULL && index < G_MAXINT64 ? index + 1 : 0;
  }
}

/* Reads `FRAME  N us`, and returns the length of the frame. */
static gsize
split_tree_line (const char *line, gint64 *amount)
{
  gsize length = measure_frame (line);
  const char *rest = line + length + strspn (line + length, " ");

  return take_number (&rest, " us", amount) && rest[0] == '\0' ? length : 0;
}

gboolean
stacks_is_nd4j_node (const char *line)
{
  gint64 amount = 0;

  return split_tree_line (line, &amount) > 0;
}

typedef struct {
  guint32 stack;
  gint64 own; /* the node's count less its children's so far */
} Node;

static void
close_nodes (StacksReader *reader, GArray *path, gsize depth)
{
  for (; path->len > depth; g_array_set_size (path, path->len - 1)) {
    const Node *node = &g_array_index (path, Node, path->len - 1);
    stacks_reader_count (reader, node->stack, node->own);
  }
}

/* Every line says `us`, but only a root holds a time. The deeper nodes hold numbers of events. */
void
stacks_read_nd4j_tree (StacksReader *reader)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (Node));

  while (stacks_reader_next (reader)) {
    gint64 amount = 0;
    gsize length = split_tree_line (reader->line->str, &amount);
    gsize depth = reader->indent / TREE_INDENT;

    if (depth > 0 && (length > 0 ? depth > path->len : path->len > 0 && reader->line->len > 0)) {
      profpipe_input_report_damage (reader->input, reader->offset,
                                    "the line is no node of the tree above and is left out");
      continue;
    }
    close_nodes (reader, path, length > 0 ? depth : 0);
    if (length == 0)
      continue;

    /* A root's count is unknown: it is at least 1, and at least that of its children. */
    Node node = { PROFPIPE_EMPTY_STACK, depth > 0 ? amount : 1 };
    if (depth > 0) {
      Node *parent = &g_array_index (path, Node, depth - 1);
      parent->own = MAX (parent->own - amount, 0);
      node.stack = parent->stack;
    }
    node.stack =
        profpipe_stacks_push (reader->tree, node.stack, reader->line->str, (gssize) length);
    g_array_append_val (path, node);
  }
  close_nodes (reader, path, 0);
  profpipe_context_report (reader->context, PROFPIPE_SEVERITY_GAP,
                           profpipe_input_get_path (reader->input),
                           "ND4J's tree has times for its roots alone, so it is read as counts");
}
