/* SPDX-License-Identifier: Apache-2.0 */
/* The timeline and the operator table list the same work. Where they differ, one has lost a slice
 * or was cut between two rows, which neither shows by itself. */
#include "msprof.h"
#include "tasks.h"

static guint32
count_role (ProfpipeSegment *segment, ProfpipeRole role)
{
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  guint32 n_events = profpipe_segment_get_n_events (segment);
  guint32 count = 0;

  for (guint32 row = 0; row < n_events; row++)
    count += roles[row] == role;
  return count;
}

void
msprof_check_agreement (ProfpipeContext *context, ProfpipeSegment *segment, ProfpipeTable *table,
                        ProfpipeSeverity severity)
{
  guint32 n_kernels = count_role (segment, PROFPIPE_ROLE_COMPUTE);
  guint32 n_rows = profpipe_table_get_n_rows (table);

  if (n_kernels + count_role (segment, PROFPIPE_ROLE_COMMUNICATION) == n_rows)
    return;

  g_autoptr (AscendTasks) tasks = ascend_tasks_new (segment);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  AscendOperatorColumns columns = ascend_find_operator_columns (table);
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  guint32 n_unshown = 0, n_listed = 0;

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    gint64 start = 0;

    /* The hook that copies the row reports its time. */
    if (!profpipe_cursor_get_decimal (cursor, columns.start, 3, &start, NULL)) {
      n_listed++;
      continue;
    }
    guint32 task = ascend_tasks_find (tasks, cursor, &columns, start);
    n_unshown += task == PROFPIPE_NONE;
    n_listed += task != PROFPIPE_NONE && roles[task] == PROFPIPE_ROLE_COMPUTE;
  }
  if (n_unshown > 0)
    profpipe_context_report (context, severity, NULL,
                             "%u of the operator table's %u rows have no task in the timeline; it "
                             "may lack a slice, and the device's times leave them out",
                             n_unshown, n_rows);
  if (n_listed < n_kernels)
    profpipe_context_report (context, severity, NULL,
                             "%u of the timeline's %u kernels have no row in the operator table; "
                             "it may lack its end, and kernel_details.csv leaves them out",
                             n_kernels - n_listed, n_kernels);
}
