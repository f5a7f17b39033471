/* SPDX-License-Identifier: Apache-2.0 */
/* A PyTorch trace that is written call by call, and what the parser `operators` makes of it. */
#pragma once

#include "stage.h"

#define MI300X "'name':'AMD Instinct MI300X','numSms':304"
#define BF16 "c10::BFloat16"

/* Times are microseconds. The host is far ahead, so the device runs its kernels back to back. */
typedef struct {
  GString *events;
  GArray *open; /* ranges that have not ended */
  const char *device;
  int thread, stream, n_launches;
  gint64 host_time, device_time;
  ProfpipeHarness *harness;
} Workload;

/* `device` has the members of the device's properties. JSON is written with ' for ". */
Workload *workload_new (const char *device);
void workload_free (Workload *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Workload, workload_free)

void workload_enter (Workload *self, const char *category, const char *name, const char *arguments);
void workload_leave (Workload *self);
void workload_launch (Workload *self, const char *kernel, gint64 duration, const char *arguments);

/* Opens an operator. `types` and `values` are parted by `;`, and one type holds for all tensors. */
void workload_enter_call (Workload *self, const char *name, const char *shapes, const char *types,
                          const char *values);

/* An operator with one kernel. */
void workload_call (Workload *self, const char *name, const char *shapes, const char *types,
                    const char *values, gint64 duration);

/* Runs all before `operators`. The workload owns the harness. */
ProfpipeHarness *workload_read (Workload *self);
ProfpipeHarness *workload_analyse (Workload *self, const char *option);

/* Runs a Kineto trace, or an Ascend capture with `msprof` as the source. */
ProfpipeHarness *analyse_capture (const char *source, const char *path);

/* Writes an op_summary of kernels that run back to back. Each line of `rows` has a name, a type, a
 * core and a duration in microseconds, and then the cells of `columns`. */
const char *write_op_summary (const char *columns, const char *rows);

/* Some columns, parted by blanks, of a table's rows: a line for each, with `|` between cells. */
const char *show_table (ProfpipeHarness *harness, const char *name, const char *columns);

/* The findings' ids, with blanks between them. */
const char *show_findings (ProfpipeHarness *harness);

/* A member of the summary as JSON, by names and positions with dots between them; or "". */
const char *show_member (ProfpipeHarness *harness, const char *path);

#define member_number(harness, path) g_ascii_strtod (show_member (harness, path), NULL)
#define assert_table(harness, table, columns, expected)                                            \
  g_assert_cmpstr (show_table (harness, table, columns), ==, expected)
#define assert_member(harness, path, expected)                                                     \
  g_assert_cmpstr (show_member (harness, path), ==, expected)

void add_formula_tests (void);
void add_peak_tests (void);
void add_module_tests (void);
void add_finding_tests (void);
void add_hardware_tests (void);
void add_sample_tests (void);
