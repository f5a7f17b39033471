/* SPDX-License-Identifier: Apache-2.0 */
/* The plain text of rocprof v1 and v2: dispatches written as `key(value)`, and rocminfo's report.
 */
#include "readers.h"

/* clang-format off */
enum { INDEX, NAME, START, END, COUNTER_NAME, COUNTER_VALUE, N_COLUMNS = 18 };

/* Each column's name in v1, and in v2. */
static const char *const v1_keys[N_COLUMNS + 1] = {
  "Index", "kernel-name", "BeginNs", "EndNs", "Counter_Name", "Counter_Value", "gpu-id", "queue-id",
  "pid", "tid", "grd", "wgr", "lds", "scr", "arch_vgpr", "accum_vgpr", "sgpr", "wave_size", NULL };
static const char *const v2_keys[N_COLUMNS] = {
  "Dispatch_ID", "Kernel_Name", "Begin_Timestamp", "End_Timestamp", "", "", "GPU_ID", "Queue_ID",
  "Process_ID", "Thread_ID", "Grid_Size", "Workgroup_Size", "LDS_Per_Workgroup",
  "Scratch_Per_Workitem", "vgpr", "", "", "" };
/* clang-format on */

typedef struct {
  ProfpipeTable *table;
  char *cells[N_COLUMNS];
  gboolean is_pending; /* the dispatch in the cells has no row yet */
} Reader;

static void
set_cell (Reader *reader, int column, const char *text, gssize length)
{
  g_free (reader->cells[column]);
  reader->cells[column] = text != NULL ? g_utf8_make_valid (text, length) : NULL;
}

static void
add_row (Reader *reader)
{
  const char *cells[N_COLUMNS + 1] = { NULL };

  for (int i = 0; i < N_COLUMNS; i++)
    cells[i] = reader->cells[i] != NULL ? reader->cells[i] : "";
  profpipe_table_add_row (reader->table, cells);
  reader->is_pending = FALSE;
}

static void
end_dispatch (Reader *reader)
{
  if (reader->is_pending)
    add_row (reader);
  for (int i = 0; i < N_COLUMNS; i++)
    set_cell (reader, i, NULL, 0);
}

static void
take_pair (Reader *reader, const char *key, const char *value, gboolean is_spaced)
{
  if (is_spaced) {
    set_cell (reader, COUNTER_NAME, key, -1);
    set_cell (reader, COUNTER_VALUE, value, -1);
    add_row (reader);
    return;
  }
  if (strcmp (key, "time") == 0) {
    g_auto (GStrv) times = g_strsplit (value, ",", 4); /* dispatch, begin, end, complete */
    for (guint i = 1; i <= 2 && i < g_strv_length (times); i++)
      set_cell (reader, i == 1 ? START : END, times[i], -1);
  }
  if (strcmp (key, "Start_Timestamp") == 0)
    set_cell (reader, START, value, -1);
  for (int i = 0; i < N_COLUMNS && *key != '\0'; i++)
    if (g_ascii_strcasecmp (key, v1_keys[i]) == 0 || g_ascii_strcasecmp (key, v2_keys[i]) == 0)
      set_cell (reader, i, value, -1);
}

/* A counter has a blank before its bracket; the name alone is quoted, and may hold anything. */
static gboolean
take_pairs (Reader *reader, char *text)
{
  while (*(text += strspn (text, ", \t")) != '\0') {
    char *open = strchr (text, '(');
    gboolean is_quoted = open != NULL && open[1] == '"';
    char *close = open == NULL ? NULL
                  : is_quoted  ? g_strrstr (open + 2, "\")")
                               : strchr (open, ')');

    if (close == NULL)
      return FALSE;
    gboolean is_spaced = open > text && open[-1] == ' ';
    *open = *close = '\0';
    take_pair (reader, g_strchomp (text), open + 1 + is_quoted, is_spaced);
    text = close + 1 + is_quoted;
  }
  return TRUE;
}

static gboolean
take_line (Reader *reader, char *text, gboolean lacks_line_end)
{
  gboolean is_v1 = g_str_has_prefix (text, "dispatch[");

  if (!is_v1 && !g_str_has_prefix (text, "Dispatch_ID(")) {
    /* Counters follow their dispatch, indented or after a comma. All else is the program's. */
    if (reader->cells[NAME] != NULL && (*text == ' ' || *text == ',') &&
        (lacks_line_end || strchr (text, '(') != NULL))
      return take_pairs (reader, text);
    if (text[strspn (text, ", ")] != '\0')
      end_dispatch (reader);
    return !lacks_line_end ||
           !(g_str_has_prefix ("dispatch", text) || g_str_has_prefix ("Dispatch_ID", text));
  }

  end_dispatch (reader);
  if (is_v1) {
    text += strlen ("dispatch[");
    set_cell (reader, INDEX, text, (gssize) strcspn (text, "]"));
    text += strcspn (text, ",");
  }
  reader->is_pending = TRUE;
  if (take_pairs (reader, text) && reader->cells[NAME] != NULL)
    return TRUE;
  reader->is_pending = FALSE;
  end_dispatch (reader);
  return FALSE;
}

gboolean
rocm_read_results_text (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  gsize size, offset = 0, length;
  const char *data = profpipe_input_get_data (input, &size);
  const char *columns[N_COLUMNS + 1];
  const char *line;

  /* A column that no record fills must not look like one whose cells were lost. */
  memcpy (columns, v1_keys, sizeof columns);
  if (memmem (data, size, " time(", 6) == NULL && memmem (data, size, "_Timestamp(", 11) == NULL)
    columns[START] = "DispatchNs";

  g_autoptr (ProfpipeTable) table = profpipe_table_new ("dispatches", columns);
  Reader reader = { .table = table };
  while ((line = profpipe_input_next_line (input, &offset, &length)) != NULL) {
    g_autofree char *text = g_strndup (line, length);

    if (!take_line (&reader, text, line + length == data + size))
      profpipe_input_report_damage (input, (gsize) (line - data), "the record is cut short");
  }
  end_dispatch (&reader);
  return rocm_read_table (recording, profpipe_input_get_path (input), table, rocm_read_result_rows,
                          error);
}

gboolean
rocm_read_rocminfo (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  RocmAgent *agent = NULL;
  gsize offset = 0, length;
  const char *line;

  while ((line = profpipe_input_next_line (input, &offset, &length)) != NULL) {
    g_autofree char *text = g_utf8_make_valid (line, (gssize) length);
    char *colon = strchr (text, ':');

    if (g_str_has_prefix (text, "Agent ")) {
      agent = rocm_agents_add (&recording->agents);
    } else if (agent != NULL && colon != NULL) {
      *colon = '\0';
      rocm_agent_learn (agent, text, g_strstrip (colon + 1));
    }
  }
  return TRUE;
}
