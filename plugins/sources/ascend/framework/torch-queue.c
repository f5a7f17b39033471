/* SPDX-License-Identifier: Apache-2.0 */
/* torch.op_mark: the moments at which a task enters and leaves torch_npu's launch queue. */
#include "builder.h"
#include "capture/layers.h"
#include "records.h"

#define FIXED_SIZE 40

enum {
  ENQUEUE_START,
  ENQUEUE_END,
  DEQUEUE_START,
  DEQUEUE_END
};

typedef struct {
  gint64 time;
  guint64 correlation;
  gsize offset;
  guint32 track, name;
  guint category;
} Mark;

typedef struct {
  guint64 start;
  const Mark *end;
  guint32 row;
} Span;

static GArray *
read_marks (Builder *builder, ProfpipeInput *input, guint16 name_tag)
{
  GArray *marks = g_array_new (FALSE, FALSE, sizeof (Mark));
  AscendRecords records = { .input = input, .fixed_size = FIXED_SIZE };
  gsize n_unknown = 0;

  while (ascend_records_next (&records)) {
    guint64 category = ascend_records_get_u64 (&records, 8);
    gsize length = 0;
    const char *name = ascend_records_get_field (&records, name_tag, &length);
    if (category > DEQUEUE_END) {
      n_unknown++;
      continue;
    }
    builder_set_process (builder, ascend_records_get_u64 (&records, 32),
                         ascend_layer_get_name (ASCEND_LAYER_TORCH), 0);
    Mark mark = {
      .time = (gint64) ascend_records_get_u64 (&records, 0),
      .correlation = ascend_records_get_u64 (&records, 16),
      .offset = records.offset,
      .track = builder_get_thread (builder, ascend_records_get_u64 (&records, 24))->track,
      .name = profpipe_segment_intern (builder->segment, name, (gssize) length),
      .category = category,
    };
    g_array_append_val (marks, mark);
  }
  if (n_unknown > 0)
    profpipe_context_report (
        builder->context, PROFPIPE_SEVERITY_GAP, profpipe_input_get_path (input),
        "%" G_GSIZE_FORMAT " marks have an unknown category and were skipped", n_unknown);
  return marks;
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  const Mark *first = a;
  const Mark *second = b;

  return (first->time > second->time) - (first->time < second->time);
}

static guint
hash_mark (gconstpointer key)
{
  const Mark *mark = key;

  return (mark->name * 31 + mark->track) * 2 + mark->category / 2;
}

static gboolean
marks_belong_together (gconstpointer a, gconstpointer b)
{
  const Mark *first = a;
  const Mark *second = b;

  return first->name == second->name && first->track == second->track &&
         first->category / 2 == second->category / 2;
}

/* An end takes the latest start of its kind, thread and name. Older open starts are void. */
static GArray *
pair_marks (GArray *marks)
{
  g_autoptr (GHashTable) open = g_hash_table_new (hash_mark, marks_belong_together);
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (Span));

  g_array_sort (marks, compare_times);
  for (guint i = 0; i < marks->len; i++) {
    Mark *mark = &g_array_index (marks, Mark, i);
    gpointer start = NULL;
    if (mark->category == ENQUEUE_START || mark->category == DEQUEUE_START) {
      g_hash_table_add (open, mark);
    } else if (g_hash_table_steal_extended (open, mark, &start, NULL)) {
      Span span = { ((const Mark *) start)->time, mark, PROFPIPE_NONE };
      g_array_append_val (spans, span);
    }
  }
  return spans;
}

static void
add_span (Builder *builder, ProfpipeInput *input, Span *span, const Span *dequeue, GString *text)
{
  ProfpipeSegment *segment = builder->segment;
  gboolean is_dequeue = span == dequeue;

  g_string_assign (text, is_dequeue ? "Dequeue" : "Enqueue");
  if (is_dequeue || (dequeue != NULL && builder->capture->version >= TORCH_NPU_7_1)) {
    g_string_append_c (text, '@');
    g_string_append (text, profpipe_segment_get_string (segment, dequeue->end->name));
  }
  span->row = builder_add_event (builder, (Place){ input, span->end->offset }, PROFPIPE_KIND_SLICE,
                                 PROFPIPE_ROLE_OTHER, span->end->track,
                                 profpipe_segment_intern (segment, text->str, (gssize) text->len),
                                 span->start, span->end->time);
  profpipe_segment_set_category (
      segment, span->row,
      profpipe_segment_intern (segment, is_dequeue ? "dequeue" : "enqueue", -1));
  profpipe_segment_set_field (segment, span->row, PROFPIPE_FIELD_CORRELATION,
                              (gint64) span->end->correlation);
  g_string_assign (text, "{\"correlation_id\":");
  append_id (text, span->end->correlation);
  g_string_append_c (text, '}');
  profpipe_segment_set_arguments (segment, span->row, text->str, (gssize) text->len);
}

static gint64
find_last_order (ProfpipeSegment *segment)
{
  gint64 last = 0;

  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++)
    last = MAX (last, profpipe_segment_get_track_order (segment, track));
  return last;
}

static void
add_spans (Builder *builder, ProfpipeInput *input, GArray *spans)
{
  g_autoptr (GHashTable) dequeues = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GString) text = g_string_new (NULL);
  ProfpipeLinks *links =
      profpipe_links_new (PROFPIPE_LINK_HANDOVER, builder->segment, builder->segment);
  gint64 last_order = find_last_order (builder->segment);

  profpipe_links_set_flow (links, "enqueue_to_dequeue", "async_task_queue");
  g_ptr_array_add (builder->links, links);
  for (guint i = 0; i < spans->len; i++) {
    Span *span = &g_array_index (spans, Span, i);
    if (span->end->category != DEQUEUE_END)
      continue;
    add_span (builder, input, span, span, text);
    g_hash_table_insert (dequeues, (gpointer) &span->end->correlation, span);
    profpipe_segment_set_track_order (builder->segment, span->end->track, last_order + 1);
  }
  for (guint i = 0; i < spans->len; i++) {
    Span *span = &g_array_index (spans, Span, i);
    if (span->end->category != ENQUEUE_END)
      continue;
    const Span *dequeue = g_hash_table_lookup (dequeues, &span->end->correlation);
    add_span (builder, input, span, dequeue, text);
    const gint64 *starts = profpipe_segment_peek_column (builder->segment, PROFPIPE_COLUMN_START);
    if (dequeue != NULL && span->row != PROFPIPE_NONE)
      profpipe_links_add (links, span->row, dequeue->row, starts[span->row]);
  }
}

void
read_torch_queue (Builder *builder, ProfpipeInput *input)
{
  /* The name is field 1 from 6.0.0 on, and field 2 before. */
  static const AscendLayout layouts[] = { { FIXED_SIZE, 1 }, { FIXED_SIZE, 2 } };
  const AscendLayout *layout = ASCEND_RECORDS_DETECT (input, layouts);

  if (layout == NULL)
    return;

  g_autoptr (GArray) marks = read_marks (builder, input, layout->name_tag);
  g_autoptr (GArray) spans = pair_marks (marks);
  add_spans (builder, input, spans);
}
