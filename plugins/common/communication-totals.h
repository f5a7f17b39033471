/* SPDX-License-Identifier: Apache-2.0 */
/* The totals of operators in communication.json and its kin. */
#pragma once

#include "document.h"

#define TOTAL_INFO "Total Op Info"
#define TIME_INFO "Communication Time Info"
#define BANDWIDTH_INFO "Communication Bandwidth Info"
#define START_TIME "Start Timestamp(us)"
#define TRANSIT_TIME "Transit Time(ms)"
#define TRANSIT_SIZE "Transit Size(MB)"
#define BANDWIDTH "Bandwidth(GB/s)"

/* A sum that prints as Python's would: as an integer while all its terms are. */
typedef struct {
  double value;
  gboolean is_float;
} Sum;

void sum_add (Sum *self, Span number);
void sum_append (GString *out, const char *key, Sum sum);

/* Appends a member with the quotient at four decimals, or 0 if the divisor is next to nothing. */
void append_ratio (GString *out, const char *key, double dividend, double divisor);

/* Appends the member `key`, the total of the operators' objects. */
void append_operator_total (GString *out, const char *key, const Span *infos, gsize n_infos);

/* The number by which the reports name a group, from its id in profiler_metadata.json. */
guint64 hash_group_id (const char *id);
