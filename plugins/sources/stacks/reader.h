/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "stacks.h"

/* Reads a file of stacks line by line. */
typedef struct {
  ProfpipeContext *context;
  ProfpipeInput *input;
  ProfpipeStacks *tree;
  GString *line; /* without the blanks around it */
  gsize indent;  /* how many blanks went before it */
  gsize offset, next_offset;
  int shift; /* the power of ten by which the counts were multiplied */
} StacksReader;

/* Sets `line` to a text without the blanks around it, and returns how many went before it. */
gsize stacks_clean_line (GString *line, const char *text, gsize length);

gboolean stacks_reader_next (StacksReader *reader);

/* Whether the file ends inside the current line. */
gboolean stacks_reader_lacks_line_end (StacksReader *reader);

/* Adds to a stack's count; one that does not fit is reported at the current line. */
void stacks_reader_count (StacksReader *reader, guint32 stack, gint64 count);

/* Each form of text has a test for a line without the blanks around it, and a reader. */

gboolean stacks_is_java_frame (const char *line);
void stacks_read_java (StacksReader *reader);
void stacks_read_java_json (StacksReader *reader);

gboolean stacks_is_nd4j_frame (const char *line);
void stacks_read_nd4j_descriptors (StacksReader *reader);
gboolean stacks_is_nd4j_node (const char *line);
void stacks_read_nd4j_tree (StacksReader *reader);

gboolean stacks_is_folded_comment (const char *line);
gboolean stacks_is_folded_line (const char *line);
void stacks_read_folded (StacksReader *reader);
