/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "kernel-classes.h"

typedef struct {
  guint32 *data;
  guint len;
} KinetoRows;

static inline void
kineto_rows_add (KinetoRows *rows, guint32 row)
{
  profpipe_storage_append (rows->data, rows->len, row);
}

static inline void
kineto_rows_free (KinetoRows *rows)
{
  profpipe_storage_free (rows->data);
  g_free (rows);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KinetoRows, kineto_rows_free)

/* A loaded trace while it is being given its meaning. */
typedef struct {
  ProfpipeContext *context;
  const char *path;
  const KernelClasses *classes;
  const char *correlation_key; /* the argument that work shares with its call */
  ProfpipeSegment *segment;
  const gint64 *starts, *durations;
  const guint32 *names, *tracks;
  const guint8 *roles;

  /* Rows, in the file's order. */
  KinetoRows *calls;  /* of the runtime */
  KinetoRows *work;   /* kernels, copies and fills */
  KinetoRows *memory; /* [memory] events */
  KinetoRows *parts;  /* where the second and later of some traces begin that were put in a row */

  ProfpipeIndex *operators;         /* made with the launches */
  ProfpipeLinks *launches, *causes; /* to the work, from calls and from operators */
  gint64 *launch_times;             /* for each row of `work`; KINETO_NO_LAUNCH without one */
} KinetoTrace;

#define KINETO_NO_LAUNCH G_MININT64

GType profpipe_kineto_get_type (void);

/* The stages of reading, in their order. */
void kineto_assign_roles (KinetoTrace *trace);
void kineto_find_origins (KinetoTrace *trace);
void kineto_fill_fields (KinetoTrace *trace);
void kineto_read_header (KinetoTrace *trace, const char *header);
void kineto_link_launches (KinetoTrace *trace, gboolean ignore_launchless);
void kineto_detect_thinning (const KinetoTrace *trace);
void kineto_describe_collectives (KinetoTrace *trace, const char *header);
void kineto_tabulate_memory (KinetoTrace *trace);

/* Returns NULL if the trace records no synchronisation. */
ProfpipeLinks *kineto_link_awaited (const KinetoTrace *trace);

/* The size of the group of a collective that names none: that of the job, unless the header tells
 * of groups of another size. Then, and without a header, it is 0. */
gint64 kineto_find_usual_group_size (const char *header);

/* Adds the group that the arguments of a row describe to a table PROFPIPE_TABLE_RANK_GROUPS. */
void kineto_declare_group (const KinetoTrace *trace, ProfpipeTable *groups, const char *name,
                           guint32 row, gint64 usual_size);

/* The number of the part that holds a row. Each part counts its ids anew. */
gint64 kineto_find_part (const KinetoTrace *trace, guint32 row);

/* Tells of those slices without a known category that may be a device's work. */
void kineto_report_unknown (const KinetoTrace *trace, const KinetoRows *rows);

static inline guint32
kineto_row (const KinetoRows *rows, gsize position)
{
  return rows->data[position];
}

static inline const char *
kineto_name (const KinetoTrace *trace, guint32 row)
{
  return profpipe_segment_get_string (trace->segment, trace->names[row]);
}

static inline guint32
kineto_process (const KinetoTrace *trace, guint32 track)
{
  guint32 process = 0;

  profpipe_segment_get_track (trace->segment, track, NULL, &process);
  return process;
}

static inline gboolean
kineto_has (const KinetoTrace *trace, guint32 row, const char *key)
{
  gsize length = 0;

  return profpipe_segment_find_argument (trace->segment, row, key, &length) != NULL;
}

static inline gboolean
kineto_get_number (const KinetoTrace *trace, guint32 row, const char *key, gint64 *number)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (trace->segment, row, key, &length);

  return profpipe_json_get_decimal (value, length, 0, number);
}

static inline char *
kineto_dup_text (const KinetoTrace *trace, guint32 row, const char *key)
{
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (trace->segment, row, key, &length);

  return profpipe_json_dup_text (value, length);
}

/* The innermost operator in which a host event begins, or PROFPIPE_NONE. */
static inline guint32
kineto_find_operator (const KinetoTrace *trace, guint32 row)
{
  /* With whole microseconds, an operator often ends just where the next call begins. */
  return profpipe_index_find_innermost (trace->operators, trace->tracks[row],
                                        trace->starts[row] + MIN (trace->durations[row], 1));
}
