/* SPDX-License-Identifier: Apache-2.0 */
/* What a device can do at best, from the tables `*.peaks`. */
#pragma once

#include <profpipe/profpipe.h>

#define N_PRECISIONS 8

/* A figure that is not known is NaN. */
typedef struct {
  char *model, *source;
  double flops[N_PRECISIONS], reachable[N_PRECISIONS]; /* a nanosecond */
  double bytes;                                        /* a nanosecond */
  double link; /* the bytes a nanosecond to one other device of its machine */
} Peaks;

typedef struct {
  char *file, *model;
  double teraflops, terabytes; /* 0 unless the user gave them */
} PeakOptions;

typedef struct PeakTable PeakTable;

PeakTable *peak_table_load (ProfpipeContext *context, const PeakOptions *options, GError **error);
void peak_table_free (PeakTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PeakTable, peak_table_free)

/* Devices that are alike get the same peaks, which the table owns. NULL for an unknown device. */
const Peaks *peak_table_find (PeakTable *self, ProfpipeDevice *device);

/* The place of a data type among the peaks, or -1. */
int precision_find (const char *type);
const char *precision_get_name (int precision);
