/* SPDX-License-Identifier: Apache-2.0 */
/* Rows of API calls, markers, copies, allocations and agents. */
#include "readers.h"

gboolean
rocm_read_call_rows (RocmRows *rows, GError **error)
{
  int domain = rocm_rows_find (rows, "Domain");
  int arguments = rocm_rows_find (rows, "Arguments");
  RocmSpanColumns span;
  int function;

  if (!rocm_rows_require (rows, "Function", &function, error) ||
      !rocm_rows_find_span (rows, &span, error))
    return FALSE;

  profpipe_segment_expect_events (rows->recording->segment, rows->n_rows);
  while (rocm_rows_next (rows)) {
    RocmCall call = {
      .name = rocm_rows_get_name (rows, function),
      .domain = rocm_rows_get_name (rows, domain),
      .arguments = rocm_rows_get_text (rows, arguments),
    };

    if (rocm_rows_get_span (rows, &span, &call.span) &&
        !rocm_recording_add_call (rows->recording, &call))
      rocm_rows_lose_span (rows, &call.span);
  }
  return TRUE;
}

gboolean
rocm_read_copy_rows (RocmRows *rows, GError **error)
{
  int source = rocm_rows_find (rows, "Source_Agent_Id");
  int destination = rocm_rows_find (rows, "Destination_Agent_Id");
  int stream = rocm_rows_find (rows, "Stream_Id");
  int bytes = rocm_rows_find (rows, "Bytes|Size");
  RocmSpanColumns span;
  int direction;

  if (!rocm_rows_require (rows, "Direction", &direction, error) ||
      !rocm_rows_find_span (rows, &span, error))
    return FALSE;

  while (rocm_rows_next (rows)) {
    RocmCopy copy = {
      .name = rocm_rows_get_name (rows, direction),
      .source = rocm_rows_get_device (rows, source),
      .destination = rocm_rows_get_device (rows, destination),
      .stream = rocm_rows_get_optional (rows, stream),
      .bytes = rocm_rows_get_optional (rows, bytes),
    };

    if (rocm_rows_get_span (rows, &span, &copy.span) &&
        !rocm_recording_add_copy (rows->recording, &copy))
      rocm_rows_lose_span (rows, &copy.span);
  }
  return TRUE;
}

gboolean
rocm_read_memory_rows (RocmRows *rows, GError **error)
{
  int kind = rocm_rows_find (rows, "Kind");
  int agent = rocm_rows_find (rows, "Agent_Id");
  int bytes = rocm_rows_find (rows, "Allocation_Size");
  int address = rocm_rows_find (rows, "Address");
  RocmSpanColumns span;
  int operation;

  if (!rocm_rows_require (rows, "Operation", &operation, error) ||
      !rocm_rows_find_span (rows, &span, error))
    return FALSE;

  while (rocm_rows_next (rows)) {
    RocmMemory memory = {
      .name = rocm_rows_get_name (rows, operation),
      .kind = rocm_rows_get_name (rows, kind),
      .agent = rocm_rows_get_device (rows, agent),
      .bytes = rocm_rows_get_optional (rows, bytes),
      .address = rocm_rows_get_text (rows, address),
    };

    if (rocm_rows_get_span (rows, &span, &memory.span) &&
        !rocm_recording_add_memory (rows->recording, &memory))
      rocm_rows_lose_span (rows, &memory.span);
  }
  return TRUE;
}

static void
learn_row (RocmRows *rows, RocmAgent *agent)
{
  for (int i = 0; rows->columns[i] != NULL; i++) {
    const char *text = rocm_rows_get_text (rows, i);
    gsize length;

    /* rocpd keeps most facts as JSON in one column. */
    if (*text == '{' && profpipe_json_check (text, strlen (text), &length, NULL))
      rocm_agent_learn_json (agent, text, length);
    else
      rocm_agent_learn (agent, rows->columns[i], text);
  }
}

gboolean
rocm_read_agent_rows (RocmRows *rows, GError **error)
{
  while (rocm_rows_next (rows)) {
    learn_row (rows, rocm_agents_add (&rows->recording->agents));
    rocm_agents_merge_last (&rows->recording->agents);
  }
  return TRUE;
}

/* The rows are a process's Guid and its node. */
gboolean
rocm_read_process_rows (RocmRows *rows, GError **error)
{
  while (rocm_rows_next (rows))
    rocm_tracks_set_node (rows->recording->tracks, g_str_hash (rocm_rows_get_text (rows, 0)),
                          rocm_rows_get_text (rows, 1));
  return TRUE;
}

/* rocprofiler-compute's sysinfo.csv describes the GPU without numbering it. */
gboolean
rocm_read_system_rows (RocmRows *rows, GError **error)
{
  if (rocm_rows_next (rows))
    learn_row (rows, rows->recording->agents.any);
  return TRUE;
}
