/* SPDX-License-Identifier: Apache-2.0 */
/* torch_npu's tables: its operators, its launch queue, Python's calls and garbage collections. */
#include "capture/layers.h"
#include "file.h"
#include "framework/builder.h"

#include <string.h>

enum {
  TYPE_QUEUE = 50002,
  TYPE_TRACE = 50003
};

typedef struct {
  const char *text;
  gint64 depth;
  guint32 next;
} Frame;

typedef struct {
  gint64 correlation;
  guint32 row;
} Enqueue;

typedef struct {
  Builder *builder;
  Database *database;
  GString *text, *stack;
  GArray *chain; /* of Frame */

  Frame *frames;
  gint64 *connections;
  Enqueue *enqueues;
  guint32 n_frames, n_connections, n_enqueues;
  IdMap frame_of, connection_of, dequeue_of;
  TorchPairs *pairs;
  guint32 operators, calls, enqueued, dequeued; /* the categories */
} Torch;

static gboolean
take_frame (gpointer data, const Cell *cells)
{
  Torch *self = data;
  Frame frame = { cells[1].text, cells[2].number, id_map_get (&self->frame_of, cells[0].number) };

  if (frame.text == NULL || cells[0].number < 0)
    return TRUE;
  id_map_set (&self->frame_of, cells[0].number, self->n_frames);
  profpipe_storage_append (self->frames, self->n_frames, frame);
  return TRUE;
}

/* A span of the queue has one connection. Those of operators are found again by time. */
static gboolean
take_connection (gpointer data, const Cell *cells)
{
  Torch *self = data;

  id_map_set (&self->connection_of, cells[0].number, self->n_connections);
  profpipe_storage_append (self->connections, self->n_connections, cells[1].number);
  return TRUE;
}

static int
compare_depths (gconstpointer a, gconstpointer b)
{
  const Frame *first = a, *second = b;

  return (first->depth > second->depth) - (first->depth < second->depth);
}

static void
append_stack (Torch *self, gint64 id)
{
  g_array_set_size (self->chain, 0);
  for (guint32 place = id_map_get (&self->frame_of, id); place != PROFPIPE_NONE;
       place = self->frames[place].next)
    g_array_append_val (self->chain, self->frames[place]);
  g_array_sort (self->chain, compare_depths);
  g_string_truncate (self->stack, 0);
  for (guint i = 0; i < self->chain->len; i++)
    g_string_append (g_string_append (self->stack, i > 0 ? ";\r\n" : ""),
                     g_array_index (self->chain, Frame, i).text);
  append_text_argument (self->text, "Call stack", self->stack->str, self->stack->len, 0, NULL);
}

static gboolean
has_letters (const char *text)
{
  return text != NULL && strpbrk (text, G_CSET_a_2_z G_CSET_A_2_Z) != NULL;
}

enum {
  START,
  END,
  THREAD,
  CONNECTION,
  NAME,
  SEQUENCE,
  FORWARD_THREAD,
  TYPES,
  SHAPES,
  CHAIN,
  TYPE
};

static void
describe_operator (Torch *self, guint32 row, const Cell *cells)
{
  /* The releases of 2024 have the two columns the wrong way round. */
  gboolean is_swapped = has_letters (cells[SHAPES].text) && !has_letters (cells[TYPES].text);
  const char *shapes = cells[is_swapped ? TYPES : SHAPES].text;
  const char *types = cells[is_swapped ? SHAPES : TYPES].text;
  guint64 forward_thread = MAX (cells[FORWARD_THREAD].number, 0);

  begin_operator_arguments (self->text, cells[SEQUENCE].number, forward_thread);
  append_text_argument (self->text, "Input Dims", shapes, shapes != NULL ? strlen (shapes) : 0, 0,
                        NULL);
  append_text_argument (self->text, "Input type", types, types != NULL ? strlen (types) : 0, 0,
                        NULL);
  append_stack (self, cells[CHAIN].number);
  g_string_append_c (self->text, '}');
  profpipe_segment_set_category (self->builder->segment, row, self->operators);
  profpipe_segment_set_arguments (self->builder->segment, row, self->text->str,
                                  (gssize) self->text->len);
  torch_pairs_add (self->pairs, self->builder->segment, row, cells[SEQUENCE].number,
                   forward_thread != 0);
}

static void
describe_span (Torch *self, guint32 row, const Cell *cells)
{
  ProfpipeSegment *segment = self->builder->segment;
  gboolean is_dequeue = cells[NAME].text != NULL && g_str_has_prefix (cells[NAME].text, "Dequeue");
  guint32 place = id_map_get (&self->connection_of, cells[CONNECTION].number);

  profpipe_segment_set_category (segment, row, is_dequeue ? self->dequeued : self->enqueued);
  if (place == PROFPIPE_NONE)
    return;

  gint64 correlation = self->connections[place];
  profpipe_append_integer (g_string_assign (self->text, "{\"correlation_id\":"), correlation);
  g_string_append_c (self->text, '}');
  profpipe_segment_set_arguments (segment, row, self->text->str, (gssize) self->text->len);
  profpipe_segment_set_field (segment, row, PROFPIPE_FIELD_CORRELATION, correlation);
  if (is_dequeue)
    id_map_set (&self->dequeue_of, correlation, row);
  else
    profpipe_storage_append (self->enqueues, self->n_enqueues, (Enqueue){ correlation, row });
}

static guint32
add_slice (const Torch *self, ProfpipeRole role, guint32 track, guint32 name, const Cell *cells)
{
  return cells[START].number < 0 || cells[END].number < cells[START].number
             ? PROFPIPE_NONE
             : profpipe_segment_add_event (self->builder->segment, PROFPIPE_KIND_SLICE, role, track,
                                           name, cells[START].number,
                                           cells[END].number - cells[START].number);
}

static gboolean
take_event (gpointer data, const Cell *cells)
{
  Torch *self = data;
  Builder *builder = self->builder;
  gint64 type = cells[TYPE].number;
  guint32 name = profpipe_segment_intern (builder->segment,
                                          cells[NAME].text != NULL ? cells[NAME].text : "N/A", -1);
  ProfpipeRole role = type == TYPE_QUEUE ? PROFPIPE_ROLE_OTHER
                      : type == TYPE_TRACE
                          ? PROFPIPE_ROLE_FRAME
                          : builder_get_role (builder, name, ascend_role_of_torch_operator);

  builder_set_process (builder, GLOBAL_PROCESS (cells[THREAD]),
                       ascend_layer_get_name (ASCEND_LAYER_TORCH), 0);

  guint32 row = add_slice (
      self, role, builder_get_thread (builder, GLOBAL_THREAD (cells[THREAD]))->track, name, cells);
  if (row == PROFPIPE_NONE)
    return FALSE;
  if (type == TYPE_QUEUE)
    describe_span (self, row, cells);
  else if (type == TYPE_TRACE)
    profpipe_segment_set_category (builder->segment, row, self->calls);
  else
    describe_operator (self, row, cells);
  return TRUE;
}

static gboolean
take_collection (gpointer data, const Cell *cells)
{
  Torch *self = data;
  guint32 name = profpipe_segment_intern (self->builder->segment, "GC", -1);
  guint32 row = add_slice (
      self, PROFPIPE_ROLE_ANNOTATION,
      torch_get_collection_track (self->builder, GLOBAL_PROCESS (cells[THREAD])), name, cells);

  profpipe_segment_set_category (self->builder->segment, row, name);
  return row != PROFPIPE_NONE;
}

static ProfpipeLinks *
link_queue (const Torch *self)
{
  ProfpipeSegment *segment = self->builder->segment;
  ProfpipeLinks *links = profpipe_links_new (PROFPIPE_LINK_HANDOVER, segment, segment);
  const gint64 *starts = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_START);

  profpipe_links_set_flow (links, "enqueue_to_dequeue", "async_task_queue");
  for (const Enqueue *span = self->enqueues; span < self->enqueues + self->n_enqueues; span++) {
    guint32 dequeue = id_map_get (&self->dequeue_of, span->correlation);
    if (dequeue != PROFPIPE_NONE)
      profpipe_links_add (links, span->row, dequeue, starts[span->row]);
  }
  return links;
}

gboolean
read_torch_database (Builder *builder, const char *path, GError **error)
{
  g_autoptr (Database) database =
      database_open (builder->context, path, builder->cancellable, error);

  if (database == NULL)
    return FALSE;

  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) stack = g_string_new (NULL);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (Frame));
  Torch self = { builder,
                 database,
                 text,
                 stack,
                 chain,
                 .pairs = torch_pairs_new (),
                 profpipe_segment_intern (builder->segment, "cpu_op", -1),
                 profpipe_segment_intern (builder->segment, "python_function", -1),
                 profpipe_segment_intern (builder->segment, "enqueue", -1),
                 profpipe_segment_intern (builder->segment, "dequeue", -1) };

  database_scan (database, "PYTORCH_CALLCHAINS", "#id $stack #stackDepth", take_frame, &self);
  database_scan (database, "CONNECTION_IDS", "#id #connectionId", take_connection, &self);
  database_scan (database, "PYTORCH_API",
                 "#startNs #endNs #globalTid #connectionId? $name #sequenceNumber? #fwdThreadId? "
                 "$inputDtypes? $inputShapes? #callchainId? #type?",
                 take_event, &self);
  database_scan (database, "GC_RECORD", "#startNs #endNs #globalTid", take_collection, &self);
  g_ptr_array_add (builder->links, torch_pairs_finish (self.pairs, builder->segment));
  g_ptr_array_add (builder->links, link_queue (&self));
  profpipe_storage_free (self.frames);
  profpipe_storage_free (self.connections);
  profpipe_storage_free (self.enqueues);
  id_map_clear (&self.frame_of);
  id_map_clear (&self.connection_of);
  id_map_clear (&self.dequeue_of);
  return TRUE;
}
