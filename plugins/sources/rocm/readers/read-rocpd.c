/* SPDX-License-Identifier: Apache-2.0 */
/* The rocpd database of rocprofv3.
 *
 * The tables of schemas 3, 4.1 and 4.0 are asked first, with outer joins, because the ready-made
 * views drop a record whose queue, thread or region is not listed. The views serve other versions.
 * Work meets its call on stack_id; correlation_id is the user's own. */
#include "database.h"
#include "readers.h"

#define JOIN(table, alias, id)                                                                     \
  " LEFT JOIN rocpd_" table " " alias " ON " alias ".id = " id " AND " alias ".guid = R.guid"

#define TIMES "R.guid AS Guid, R.start AS Start_Timestamp, R.\"end\" AS End_Timestamp, "
#define TABLE_SPAN TIMES "E.stack_id AS Correlation_Id, P.pid AS pid, T.tid AS tid, "
#define VIEW_SPAN TIMES "stack_id AS Correlation_Id, pid, tid, "
#define SPAN_JOINS                                                                                 \
  JOIN ("event", "E", "R.event_id")                                                                \
  JOIN ("info_process", "P", "R.pid") JOIN ("info_thread", "T", "R.tid")

/* A marker's record is named for the roctx function, and has the user's text beside it. */
#define MESSAGE_OR(extdata, name)                                                                  \
  "coalesce(CASE WHEN " extdata " LIKE '%message%' AND json_valid(" extdata ") "                   \
  "THEN json_extract(" extdata ", '$.message') END, " name ") AS Function"

/* clang-format off */
#define DISPATCH_SIZES \
  "grid_size_x, grid_size_y, grid_size_z, workgroup_size_x, workgroup_size_y, workgroup_size_z, " \
  "R.group_segment_size, R.private_segment_size, S.arch_vgpr_count AS VGPR_Count, " \
  "S.accum_vgpr_count, S.sgpr_count "
#define KERNEL_NAME \
  "coalesce(S.display_name, S.kernel_name, 'kernel ' || R.kernel_id) AS Kernel_Name, "

/* In schema 4 a record's track has its process, thread, agent, queue and stream. In 4.0 its times
 * are rows of a table too. This gives a statement for each. */
#define TRACK_SPAN "E.stack_id AS Correlation_Id, T.pid AS pid, T.tid AS tid, "
#define TRACK_JOINS JOIN ("event", "E", "R.event_id") JOIN ("track", "T", "R.track_id")
#define SCHEMA_4(columns, tables) \
  "SELECT " TIMES TRACK_SPAN columns " FROM " tables, \
  "SELECT R.guid AS Guid, B.value AS Start_Timestamp, F.value AS End_Timestamp, " TRACK_SPAN \
  columns " FROM " tables JOIN ("timestamp", "B", "R.start_id") JOIN ("timestamp", "F", "R.end_id")

static const RocmQuery queries[] = {
  { "rocpd_info_process", rocm_read_process_rows, FALSE, {
    "SELECT guid, nid FROM rocpd_info_process", "SELECT '', '' WHERE 0" } },

  { "rocpd_info_agent", rocm_read_agent_rows, FALSE, {
    "SELECT type AS Agent_Type, logical_index AS Logical_Node_Id, absolute_index AS Node_Id, name, "
    "product_name, extdata FROM rocpd_info_agent GROUP BY logical_index ORDER BY logical_index" } },

  { "rocpd_region", rocm_read_call_rows, FALSE, {
    "SELECT " TABLE_SPAN "C.string AS Domain, " MESSAGE_OR ("E.extdata", "N.string")
    " FROM rocpd_region R" SPAN_JOINS
    JOIN ("string", "N", "R.name_id") JOIN ("string", "C", "E.category_id"),
    SCHEMA_4 ("C.name AS Domain, " MESSAGE_OR ("E.extdata", "N.string"),
              "rocpd_region R" TRACK_JOINS
              JOIN ("string", "N", "R.name_id") JOIN ("info_category", "C", "E.category_id")),
    "SELECT " VIEW_SPAN "category AS Domain, " MESSAGE_OR ("extdata", "name") " FROM regions R",
    "SELECT " VIEW_SPAN "category AS Domain, name AS Function FROM regions R" } },

  { "rocpd_sample", rocm_read_call_rows, FALSE, {
    "SELECT guid, timestamp AS Start_Timestamp, timestamp AS End_Timestamp, pid, tid, "
    "category AS Domain, " MESSAGE_OR ("extdata", "name")
    " FROM samples WHERE category LIKE '%MARKER%'" } },

  { "rocpd_kernel_dispatch", rocm_read_kernel_rows, FALSE, {
    "SELECT " TABLE_SPAN KERNEL_NAME "A.logical_index AS Agent_Id, R.dispatch_id, R.queue_id, R.stream_id, "
    DISPATCH_SIZES "FROM rocpd_kernel_dispatch R" SPAN_JOINS
    JOIN ("info_kernel_symbol", "S", "R.kernel_id") JOIN ("info_agent", "A", "R.agent_id"),
    SCHEMA_4 (KERNEL_NAME "A.logical_index AS Agent_Id, R.dispatch_id, T.queue_id, T.stream_id, "
              DISPATCH_SIZES,
              "rocpd_kernel_dispatch R" TRACK_JOINS
              JOIN ("info_kernel_symbol", "S", "R.kernel_id") JOIN ("info_agent", "A", "T.agent_id")),
    "SELECT *, " VIEW_SPAN "name AS Kernel_Name, agent_log_index AS Agent_Id, "
    "grid_x AS Grid_Size_X, grid_y AS Grid_Size_Y, grid_z AS Grid_Size_Z, "
    "workgroup_x AS Workgroup_Size_X, workgroup_y AS Workgroup_Size_Y, "
    "workgroup_z AS Workgroup_Size_Z, lds_size AS LDS_Block_Size FROM kernels R" } },

  { "rocpd_memory_copy", rocm_read_copy_rows, FALSE, {
    "SELECT " TABLE_SPAN "N.string AS Direction, S.logical_index AS Source_Agent_Id, "
    "D.logical_index AS Destination_Agent_Id, R.size, R.stream_id FROM rocpd_memory_copy R"
    SPAN_JOINS JOIN ("string", "N", "R.name_id")
    JOIN ("info_agent", "S", "R.src_agent_id") JOIN ("info_agent", "D", "R.dst_agent_id"),
    SCHEMA_4 ("N.string AS Direction, S.logical_index AS Source_Agent_Id, "
              "D.logical_index AS Destination_Agent_Id, R.size, T.stream_id",
              "rocpd_memory_copy R" TRACK_JOINS JOIN ("string", "N", "R.name_id")
              JOIN ("info_agent", "S", "R.src_agent_id") JOIN ("info_agent", "D", "R.dst_agent_id")),
    "SELECT " VIEW_SPAN "name AS Direction, src_agent_log_index AS Source_Agent_Id, "
    "dst_agent_log_index AS Destination_Agent_Id, size, stream_id FROM memory_copies R" } },

  { "rocpd_memory_allocate", rocm_read_memory_rows, FALSE, {
    "SELECT " VIEW_SPAN "category AS Kind, category || '_' || type AS Operation, "
    "agent_log_index AS Agent_Id, size AS Allocation_Size, printf('0x%016x', address) AS Address "
    "FROM memory_allocations R",
    "SELECT " VIEW_SPAN "category AS Kind, name AS Operation, agent_logical_index AS Agent_Id, "
    "size AS Allocation_Size, printf('0x%016x', address) AS Address FROM memory_allocations R" } },

  /* Each instance of a counter is a row. */
  { "rocpd_pmc_event", rocm_read_kernel_rows, TRUE, {
    "SELECT " TIMES "coalesce(S.display_name, S.kernel_name) AS Kernel_Name, "
    "A.logical_index AS Agent_Id, R.dispatch_id, R.queue_id, "
    DISPATCH_SIZES ", I.name AS Counter_Name, V.value AS Counter_Value "
    "FROM rocpd_pmc_event V "
    "JOIN rocpd_kernel_dispatch R ON R.event_id = V.event_id AND R.guid = V.guid"
    JOIN ("info_pmc", "I", "V.pmc_id")
    JOIN ("info_kernel_symbol", "S", "R.kernel_id") JOIN ("info_agent", "A", "R.agent_id"),
    SCHEMA_4 (KERNEL_NAME "A.logical_index AS Agent_Id, R.dispatch_id, T.queue_id, " DISPATCH_SIZES
              ", I.name AS Counter_Name, V.value AS Counter_Value",
              "rocpd_pmc_event V "
              "JOIN rocpd_kernel_dispatch R ON R.event_id = V.event_id AND R.guid = V.guid"
              TRACK_JOINS JOIN ("info_pmc", "I", "V.pmc_id")
              JOIN ("info_kernel_symbol", "S", "R.kernel_id") JOIN ("info_agent", "A", "T.agent_id")),
    "SELECT " TIMES "agent_log_index AS Agent_Id, value AS Counter_Value, * "
    "FROM counters_collection R" } },
};
/* clang-format on */

gboolean
rocm_read_rocpd (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  static const char *const tables[] = { "rocpd_region", "rocpd_kernel_dispatch",
                                        "rocpd_memory_copy", NULL };

  return rocm_read_database (recording, input, queries, G_N_ELEMENTS (queries), tables, error);
}
