/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "stage.h"

#define KERNEL_HEADER                                                                              \
  "\"Kind\",\"Agent_Id\",\"Queue_Id\",\"Dispatch_Id\",\"Kernel_Name\",\"Correlation_Id\","         \
  "\"Start_Timestamp\",\"End_Timestamp\",\"Grid_Size_X\"\n"
#define CALL_HEADER                                                                                \
  "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
#define AGENT_LIST                                                                                 \
  "Node_Id,Logical_Node_Id,Agent_Type,Simd_Count,Simd_Per_Cu,Wave_Front_Size,Num_Xcc,Name,"        \
  "Product_Name\n0,0,CPU,0,0,0,1,Host,Host\n8,1,GPU,1216,4,64,8,gfx942,Test GPU\n"

/* Runs the parser, which must succeed. */
ProfpipeHarness *rocm_parse (const char *path, const char *option);
ProfpipeSegment *rocm_segment (ProfpipeHarness *harness);

/* A line `ROLE NAME START+DURATION [@DEVICE] [<CALL] [BYTES B]` for each event, sorted. */
const char *rocm_events (ProfpipeHarness *harness);
const char *rocm_events_of (const char *path);

/* A cell of a table that the parser gave; NULL if there is no such column. */
const char *rocm_cell (ProfpipeHarness *harness, const char *table, guint32 row,
                       const char *column);
guint32 rocm_count_rows (ProfpipeHarness *harness, const char *table);

#define assert_cell(harness, table, row, column, expected)                                         \
  g_assert_cmpstr (rocm_cell (harness, table, row, column), ==, expected)

void rocm_add_trace_tests (void);
void rocm_add_layout_tests (void);
void rocm_add_run_tests (void);
void rocm_add_database_tests (void);
void rocm_add_counter_tests (void);
void rocm_add_packet_tests (void);
void rocm_add_sample_tests (void);
