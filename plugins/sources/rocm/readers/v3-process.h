/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "json-layout.h"
#include "recording/recording.h"

/* One profiled process in rocprofv3's JSON, with the tables that give names to the numbers in its
 * records. */
typedef struct {
  RocmRecording *recording;
  gint64 scope, pid;
  KeyedList symbols;       /* by kernel id */
  KeyedList operations;    /* names by kind and operation; the kind's own has operation -1 */
  KeyedList marker_texts;  /* names by correlation id */
  KeyedList counter_names; /* names by counter id */
  RocmJsonLayout *layout;  /* of the last record that fitted none */
  gsize n_nameless;        /* records whose name no table has */
} RocmProcess;

void rocm_process_init (RocmProcess *self, RocmRecording *recording, gint64 scope);
void rocm_process_clear (RocmProcess *self);

/* Takes a member of the process, if it is one of the small tables. */
void rocm_process_learn (RocmProcess *self, RocmJson key, RocmJson value);

/* Takes an element of `kernel_symbols`, which stays a span of the file. */
void rocm_process_add_symbol (RocmProcess *self, gint64 place, RocmJson symbol);

/* These make up a name from the number if the table lacks it. */
void rocm_process_apply_symbol (RocmProcess *self, gint64 id, RocmKernel *kernel);
guint32 rocm_process_name_counter (RocmProcess *self, gint64 id);
guint32 rocm_process_name_operation (RocmProcess *self, gint64 kind, gint64 operation);

/* These return 0, the empty name, if the table lacks it. */
guint32 rocm_process_name_kind (RocmProcess *self, gint64 kind);
guint32 rocm_process_name_marker (RocmProcess *self, gint64 correlation);

/* Adds one record. It sets @span, and returns whether its times are possible. */
typedef gboolean (*RocmRecordReader) (RocmProcess *process, RocmJson record, RocmSpan *span);

/* The reader of a list, by its key in `buffer_records` or `callback_records`; or NULL. */
RocmRecordReader rocm_find_buffer_reader (RocmJson key);
RocmRecordReader rocm_find_callback_reader (RocmJson key);
