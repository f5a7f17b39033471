/* SPDX-License-Identifier: Apache-2.0 */
/* Builds the segment of a framework's host threads from counter readings. */
#pragma once

#include "capture/capture.h"

typedef struct {
  guint64 id;
  guint32 track;
} Thread;

typedef struct {
  const AscendCapture *capture;
  ProfpipeContext *context;
  GCancellable *cancellable;
  ProfpipeClock *clock; /* NULL until a file of records is opened */
  ProfpipeSegment *segment;
  guint32 process;
  GPtrArray *links;
  gboolean expects_events; /* a file was opened that is neither empty nor cut in its first record */
  guint32 n_earlier_events; /* than those of the file that is being read */

  GHashTable *threads;
  Thread *recent[64];
  GByteArray *roles; /* for each name, its role plus 1 once it is known */
  const ProfpipeForm *plain_arguments;
} Builder;

Builder *builder_new (const AscendCapture *capture, ProfpipeContext *context,
                      GCancellable *cancellable, const char *name);
void builder_free (Builder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Builder, builder_free)

/* Makes the process that threads are added to. Only the first call counts. */
void builder_set_process (Builder *self, guint64 id, const char *name, gint64 order);
Thread *builder_get_thread (Builder *self, guint64 id);

/* Asks `classify` once for each name. */
ProfpipeRole builder_get_role (Builder *self, guint32 name,
                               ProfpipeRole (*classify) (const char *));

/* Where a record came from, for reports. */
typedef struct {
  ProfpipeInput *input;
  gsize offset;
} Place;

/* Adds an event between two readings of the counter. One with an impossible time is reported, and
 * PROFPIPE_NONE returned. */
guint32 builder_add_event (Builder *self, Place place, ProfpipeKind kind, ProfpipeRole role,
                           guint32 track, guint32 name, guint64 start, guint64 end);

/* Call for each record. Now and then it tells the progress; it returns FALSE once cancelled. */
gboolean builder_continue (Builder *self, Place place, gsize count);

/* Opens the FRAMEWORK/ file whose name matches, as ascend_capture_open() does. */
ProfpipeInput *builder_open (Builder *self, const char *pattern);

/* Counts the whole entries of a file of fixed-size ones, and reports a cut. */
gsize count_entries (ProfpipeInput *input, gsize entry_size, const char **data);

void append_id (GString *out, guint64 id);

/* Appends `,"key":"text"`, with each `separator` in the text replaced. Empty text adds nothing. */
void append_text_argument (GString *out, const char *key, const char *text, gsize length,
                           char separator, const char *replacement);

/* Begins an operator's arguments, and leaves the object open. */
void begin_operator_arguments (GString *out, gint64 sequence, guint64 forward_thread);

/* Quickly gives an operator those arguments and no others. Returns FALSE if it cannot. */
gboolean builder_set_plain_arguments (Builder *self, guint32 row, gint64 sequence,
                                      guint64 forward_thread);

/* The readers report what is damaged. The first fails if it lacks a step that was asked for. */
gboolean read_mindspore_ranges (Builder *builder, ProfpipeInput *input, GError **error);
void read_torch_operators (Builder *builder, ProfpipeInput *input);
void read_torch_queue (Builder *builder, ProfpipeInput *input);
void read_torch_collections (Builder *builder, ProfpipeInput *input);
void read_torch_python (Builder *builder);

/* Reads all of those from torch_npu's database. It fails if that cannot be opened. */
gboolean read_torch_database (Builder *builder, const char *path, GError **error);

guint32 torch_get_collection_track (Builder *builder, guint64 process_id);

/* Joins forward operators to backward ones by their sequence numbers. The last frees `self`. */
typedef struct _TorchPairs TorchPairs;
TorchPairs *torch_pairs_new (void);
void torch_pairs_add (TorchPairs *self, ProfpipeSegment *segment, guint32 row, gint64 sequence,
                      gboolean is_backward);
ProfpipeLinks *torch_pairs_finish (TorchPairs *self, ProfpipeSegment *segment);

/* Keeps the kernels that start from `first` to `last`. */
void read_cpu_kernels (Builder *builder, ProfpipeInput *input, gint64 first, gint64 last);
