/* SPDX-License-Identifier: Apache-2.0 */
/* The results.db of rocprof v1. Work has the Index of its call, within one process. */
#include "database.h"
#include "readers.h"

#define SPAN "BeginNs, EndNs, pid, tid, pid AS Guid, [Index] AS Correlation_Id, "

/* clang-format off */
static const RocmQuery queries[] = {
  { "HIP", rocm_read_call_rows, FALSE, {
    "SELECT " SPAN "'HIP_API' AS Domain, Name AS Function, args AS Arguments FROM HIP",
    "SELECT " SPAN "'HIP_API' AS Domain, Name AS Function FROM HIP" } },

  /* The Index of an HSA call only counts the rows. */
  { "HSA", rocm_read_call_rows, FALSE, {
    "SELECT BeginNs, EndNs, pid, tid, 'HSA_API' AS Domain, Name AS Function FROM HSA" } },

  { "rocTX", rocm_read_call_rows, FALSE, {
    "SELECT BeginNs, EndNs, pid, tid, 'ROCTX' AS Domain, Name AS Function FROM rocTX" } },

  /* As in rocprof's own statistics, OPS counts only if KERN has no kernels. */
  { "KERN", rocm_read_result_rows, TRUE, { "SELECT * FROM KERN" } },

  { "OPS", rocm_read_kernel_rows, FALSE, {
    "SELECT " SPAN "Name AS Kernel_Name, [dev-id] AS Agent_Id, [queue-id] FROM OPS",
    "SELECT " SPAN "Name AS Kernel_Name FROM OPS" } },

  { "COPY", rocm_read_copy_rows, FALSE, {
    "SELECT " SPAN "Name AS Direction, [dev-id] AS Destination_Agent_Id FROM COPY",
    "SELECT BeginNs, EndNs, Name AS Direction FROM COPY" } },
};
/* clang-format on */

gboolean
rocm_read_v1_database (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  static const char *const tables[] = { "HIP", "HSA", "OPS", "COPY", NULL };

  return rocm_read_database (recording, input, queries, G_N_ELEMENTS (queries), tables, error);
}
