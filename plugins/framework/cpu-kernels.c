/* SPDX-License-Identifier: Apache-2.0 */
/* cpu_op_execute_timestamp: a line `name;type;start,duration,thread start,...` for each operator.
 */
#include "ascend-layers.h"
#include "builder.h"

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

void
read_cpu_kernels (Builder *builder, ProfpipeInput *input, gint64 first, gint64 last)
{
  g_autoptr (GString) arguments = g_string_new (NULL);
  gsize size = 0;
  const char *data = profpipe_input_get_data (input, &size);
  const char *line = NULL;
  gsize offset = 0;
  gsize length = 0;

  builder_set_process (builder, 2, ascend_layer_get_name (ASCEND_LAYER_CPU_KERNELS), 2);
  while ((line = profpipe_input_next_line (input, &offset, &length)) != NULL) {
    const char *end = line + length;
    const char *type = memchr (line, ';', length);
    const char *items = memrchr (line, ';', length);
    if (type == items) {
      if (strspn (line, " \t") < length)
        profpipe_input_report_damage (input, line - data,
                                      "the line is not `name;type;executions`; it was left out");
      continue;
    }

    guint32 name = profpipe_segment_intern (builder->segment, line, type - line);
    g_string_assign (arguments, "{\"type\":");
    profpipe_append_json_string (arguments, type + 1,
                                 (const char *) memchr (type + 1, ';', items - type) - type - 1);
    g_string_append_c (arguments, '}');
    for (const char *item = items + 1, *next = NULL; item < end; item = next + 1) {
      Execution execution;
      next = memchr (item, ' ', end - item);
      /* A blank follows every item, so at the end of the file one without it may lack digits. */
      gboolean is_cut = next == NULL && end == data + size &&
                        memchr (item, ',', end - item) == memrchr (item, ',', end - item);
      next = next != NULL ? next : end;
      if (next == item)
        continue;
      if (is_cut || !parse_execution (item, next, &execution) ||
          (execution.start >= first && execution.start <= last &&
           !add_execution (builder, &execution, name, arguments)))
        profpipe_input_report_damage (
            input, item - data, "the execution is not `start,duration,thread`; it was left out");
    }
  }
}
