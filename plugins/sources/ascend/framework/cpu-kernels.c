/* SPDX-License-Identifier: Apache-2.0 */
/* cpu_op_execute_timestamp: for each operator, a line `name;type;start,duration,thread ...`. */
#include "builder.h"
#include "capture/layers.h"

#include <string.h>

typedef struct {
  gint64 start, duration, thread;
} Execution;

/* The start is in nanoseconds and the duration in milliseconds. Up to 1.6 there is no thread. */
static gboolean
parse_execution (const char *item, const char *end, Execution *execution)
{
  const char *first = memchr (item, ',', end - item);
  const char *second = first != NULL ? memchr (first + 1, ',', end - first - 1) : NULL;

  *execution = (Execution){ 0 };
  if (first == NULL || !profpipe_parse_decimal (item, first - item, 0, &execution->start) ||
      !profpipe_parse_decimal (first + 1, (second != NULL ? second : end) - first - 1, 6,
                               &execution->duration))
    return FALSE;
  return second == NULL ||
         (profpipe_parse_decimal (second + 1, end - second - 1, 0, &execution->thread) &&
          execution->thread >= 0);
}

static gboolean
add_execution (Builder *builder, const Execution *execution, guint32 name, const GString *arguments)
{
  guint32 track = builder_get_thread (builder, execution->thread)->track;
  guint32 row =
      profpipe_segment_add_event (builder->segment, PROFPIPE_KIND_SLICE, PROFPIPE_ROLE_OPERATOR,
                                  track, name, execution->start, execution->duration);

  profpipe_segment_set_arguments (builder->segment, row, arguments->str, (gssize) arguments->len);
  return row != PROFPIPE_NONE;
}

/* The file, and the time in which the kernels that are wanted start. */
typedef struct {
  Builder *builder;
  ProfpipeInput *input;
  const char *data, *end;
  gint64 first, last;
  GString *arguments;
} Reader;

static void
read_executions (const Reader *reader, guint32 name, const char *item, const char *end)
{
  for (const char *next = NULL; item < end; item = next + 1) {
    Execution execution;

    next = memchr (item, ' ', end - item);
    if (next == item)
      continue;
    /* A blank follows every item. One that ends the file without it or a thread may lack digits. */
    gboolean is_cut = next == NULL && end == reader->end &&
                      memchr (item, ',', end - item) == memrchr (item, ',', end - item);
    next = next != NULL ? next : end;
    if (is_cut || !parse_execution (item, next, &execution) ||
        (execution.start >= reader->first && execution.start <= reader->last &&
         !add_execution (reader->builder, &execution, name, reader->arguments)))
      profpipe_input_report_damage (
          reader->input, item - reader->data,
          "the execution is not `start,duration,thread`; it was left out");
  }
}

static void
read_line (const Reader *reader, const char *line, gsize length)
{
  const char *type = memchr (line, ';', length);
  const char *items = memrchr (line, ';', length);

  if (type == items || items + 1 == reader->end) {
    if (strspn (line, " \t") < length)
      profpipe_input_report_damage (reader->input, line - reader->data,
                                    "the line is not `name;type;executions`; it was left out");
    return;
  }
  g_string_assign (reader->arguments, "{\"type\":");
  profpipe_append_json_string (reader->arguments, type + 1,
                               (const char *) memchr (type + 1, ';', items - type) - type - 1);
  g_string_append_c (reader->arguments, '}');
  read_executions (reader, profpipe_segment_intern (reader->builder->segment, line, type - line),
                   items + 1, line + length);
}

/* Where the other lines end in a blank, a last one without it is cut for certain. */
static void
check_ending (const Reader *reader)
{
  gsize size = reader->end - reader->data;

  if (size == 0 || reader->end[-1] == '\n' || reader->end[-1] == '\r')
    return;
  if (reader->end[-1] != ' ' &&
      (strstr (reader->data, " \n") != NULL || strstr (reader->data, " \r") != NULL))
    profpipe_input_report_damage (reader->input, size,
                                  "the file is cut short; any later executions are lost");
  else
    profpipe_context_report (reader->builder->context, PROFPIPE_SEVERITY_GAP,
                             profpipe_input_get_path (reader->input),
                             "the last line has no line end, so the file may be cut");
}

void
read_cpu_kernels (Builder *builder, ProfpipeInput *input, gint64 first, gint64 last)
{
  g_autoptr (GString) arguments = g_string_new (NULL);
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  Reader reader = { builder, input, data, data + size, first, last, arguments };
  const char *line = NULL;
  gsize offset = 0;
  gsize length = 0;

  builder_set_process (builder, 2, ascend_layer_get_name (ASCEND_LAYER_CPU_KERNELS), 2);
  while ((line = profpipe_input_next_line (input, &offset, &length)) != NULL)
    read_line (&reader, line, length);
  check_ending (&reader);
}
