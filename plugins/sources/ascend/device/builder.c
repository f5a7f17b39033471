/* SPDX-License-Identifier: Apache-2.0 */
#include "builder.h"

#include "export/msprof.h"
#include "lanes.h"
#include "summary.h"

#include <string.h>

struct _AscendBuilder {
  guint32 process_id;
  ProfpipeSegment *segment;
  ProfpipeLinks *launches;
  AscendSummary *summary;
  GPtrArray *tables;
  GHashTable *tracks; /* by a Place */
  GHashTable *groups; /* the number of each group's name, from 1 */
  GArray *counts;     /* of the collectives on each track */
  GString *text;
};

/* The sort indexes of msprof's layers. */
typedef enum {
  ORDER_CANN = 7,
  ORDER_HARDWARE = 13,
  ORDER_COMMUNICATION = 15,
  ORDER_OVERLAP = 23
} Order;

typedef struct {
  Order order;
  int device; /* -1 for the host */
  gint64 id;
} Place;

#define MOST_PLANES 1000
#define STEP_TRACK 70000

static guint
hash_place (gconstpointer key)
{
  const Place *place = key;

  return ((guint) place->id * 31 + (guint) place->device) * 31 + place->order;
}

static gboolean
is_same_place (gconstpointer a, gconstpointer b)
{
  const Place *first = a, *second = b;

  return first->order == second->order && first->device == second->device &&
         first->id == second->id;
}

AscendBuilder *
ascend_builder_new (guint32 process_id, const char *const *counters)
{
  AscendBuilder *self = g_new0 (AscendBuilder, 1);

  self->process_id = process_id;
  self->segment = profpipe_segment_new (ASCEND_SEGMENT_DEVICE);
  self->launches = profpipe_links_new (PROFPIPE_LINK_LAUNCH, self->segment, self->segment);
  self->summary = ascend_summary_new (counters);
  self->tables = g_ptr_array_new_with_free_func (g_object_unref);
  self->tracks = g_hash_table_new_full (hash_place, is_same_place, g_free, NULL);
  self->groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->counts = g_array_new (FALSE, TRUE, sizeof (guint32));
  self->text = g_string_new (NULL);
  profpipe_links_set_flow (self->launches, "HostToDevice", "HostToDevice");
  return self;
}

void
ascend_builder_free (AscendBuilder *self)
{
  g_object_unref (self->segment);
  g_object_unref (self->launches);
  ascend_summary_free (self->summary);
  g_ptr_array_unref (self->tables);
  g_hash_table_unref (self->tracks);
  g_hash_table_unref (self->groups);
  g_array_unref (self->counts);
  g_string_free (self->text, TRUE);
  g_free (self);
}

/* A new track is named `word`, followed by `number` unless that is -1. */
static guint32
get_track (AscendBuilder *self, Place place, const char *word, gint64 number)
{
  static const AscendLayer layers[] = { [ORDER_CANN] = ASCEND_LAYER_CANN,
                                        [ORDER_HARDWARE] = ASCEND_LAYER_HARDWARE,
                                        [ORDER_COMMUNICATION] = ASCEND_LAYER_COMMUNICATION,
                                        [ORDER_OVERLAP] = ASCEND_LAYER_OVERLAP };
  gpointer known = NULL;

  if (g_hash_table_lookup_extended (self->tracks, &place, NULL, &known))
    return GPOINTER_TO_UINT (known);

  g_autofree char *process_id =
      g_strdup_printf ("%" G_GUINT64_FORMAT,
                       (guint64) self->process_id << 10 | place.order << 5 | (place.device & 31));
  g_autofree char *label =
      place.device < 0 ? g_strdup ("CPU") : g_strdup_printf ("NPU %d", place.device);
  g_autofree char *id = g_strdup_printf ("%" G_GINT64_FORMAT, place.id);
  g_autofree char *name =
      number < 0 ? g_strdup (word) : g_strdup_printf ("%s %" G_GINT64_FORMAT, word, number);
  guint32 process = profpipe_segment_add_process (self->segment, process_id,
                                                  ascend_layer_get_name (layers[place.order]));
  guint32 track = profpipe_segment_add_track (self->segment, process, id, name);

  profpipe_segment_describe_process (self->segment, process, label, place.order);
  profpipe_segment_set_track_device (self->segment, track, place.device);
  g_hash_table_insert (self->tracks, g_memdup2 (&place, sizeof place), GUINT_TO_POINTER (track));
  g_array_set_size (self->counts, profpipe_segment_get_n_tracks (self->segment));
  return track;
}

/* These two gather the arguments of the next event. */
static void
put_text (AscendBuilder *self, const char *key, const char *text)
{
  if (text == NULL)
    return;
  g_string_append (g_string_append (g_string_append (self->text, ",\""), key), "\":");
  profpipe_append_json_string (self->text, text, -1);
}

static void
put_number (AscendBuilder *self, const char *key, gint64 number)
{
  if (number < 0)
    return;
  g_string_append (g_string_append (g_string_append (self->text, ",\""), key), "\":");
  profpipe_append_integer (self->text, number);
}

static guint32
add_slice (AscendBuilder *self, ProfpipeRole role, guint32 track, const char *name, gint64 start,
           gint64 end)
{
  guint32 row = start < 0 || end < start
                    ? PROFPIPE_NONE
                    : profpipe_segment_add_event (
                          self->segment, PROFPIPE_KIND_SLICE, role, track,
                          profpipe_segment_intern (self->segment, name != NULL ? name : "N/A", -1),
                          start, end - start);

  if (self->text->len > 0) {
    g_string_append_c (self->text, '}')->str[0] = '{';
    profpipe_segment_set_arguments (self->segment, row, self->text->str, (gssize) self->text->len);
    g_string_truncate (self->text, 0);
  }
  return row;
}

guint32
ascend_builder_add_call (AscendBuilder *self, const AscendCall *call)
{
  guint32 track = get_track (self, (Place){ ORDER_CANN, -1, call->thread }, "Thread", call->thread);

  put_number (self, "Thread Id", call->thread);
  put_text (self, "level", call->level);
  put_text (self, "item_id", call->item);
  put_number (self, "connection_id", call->connection);
  return add_slice (self, ascend_role_of_call (call->name), track, call->name, call->start,
                    call->end);
}

static AscendTaskClass
classify (const AscendTask *task)
{
  if (task->type == NULL)
    return ASCEND_TASK_MARKER;
  if (task->info == NULL)
    return ascend_classify_task (task->type, task->name != NULL ? task->name : task->type);

  AscendTaskClass class =
      ascend_classify_task (task->info->core, task->name != NULL ? task->name : "");
  return class == ASCEND_TASK_COLLECTIVE || class == ASCEND_TASK_HELPER ? class
                                                                        : ASCEND_TASK_KERNEL;
}

guint32
ascend_builder_add_task (AscendBuilder *self, const AscendTask *task)
{
  guint32 track = get_track (self, (Place){ ORDER_HARDWARE, task->device, task->stream }, "Stream",
                             task->stream);
  const char *name = task->name != NULL ? task->name : task->type;
  AscendTaskClass class = classify (task);

  put_number (self, "Model Id", task->model);
  put_text (self, "Task Type",
            task->info != NULL && task->info->core != NULL ? task->info->core : task->type);
  put_number (self, "Physic Stream Id", task->stream);
  put_number (self, "Task Id", task->id);
  put_number (self, "Batch Id", task->batch);
  put_number (self, "Subtask Id", task->context);
  put_number (self, "connection_id", task->connection);

  guint32 row = add_slice (self, ascend_role_of_task (class), track, name, task->start, task->end);
  /* Of the tasks that serve a collective, op_summary lists only those on the vector cores. */
  if (row != PROFPIPE_NONE && task->info != NULL &&
      (class == ASCEND_TASK_KERNEL || (name != NULL && g_str_has_suffix (name, "AivKernel"))))
    ascend_summary_add (self->summary, task, row);
  return row;
}

/* A group has a row for its operators, and below it one for each plane. */
static guint32
get_group_track (AscendBuilder *self, int device, const char *group, gint64 plane)
{
  const char *name = group != NULL ? group : "N/A";
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->groups, name));

  if (number == 0) {
    number = g_hash_table_size (self->groups) + 1;
    g_hash_table_insert (self->groups, g_strdup (name), GUINT_TO_POINTER (number));
  }

  Place place = { ORDER_COMMUNICATION, device,
                  (gint64) (number - 1) * (MOST_PLANES + 1) + plane + 1 };
  if (plane >= 0)
    return get_track (self, place, "Plane", plane);

  g_autofree char *title = g_strconcat ("Group ", name, " Communication", NULL);
  return get_track (self, place, title, -1);
}

static guint32
add_communication (AscendBuilder *self, guint32 track, const char *name, gint64 start, gint64 end)
{
  guint32 row = add_slice (self, PROFPIPE_ROLE_OTHER, track, name, start, end);

  if (row != PROFPIPE_NONE)
    msprof_describe_communication (self->segment, row, &g_array_index (self->counts, guint32, 0));
  return row;
}

guint32
ascend_builder_add_collective (AscendBuilder *self, const AscendCollective *collective)
{
  const AscendOperatorInfo info = { .type = collective->type,
                                    .core = "COMMUNICATION",
                                    .mix_blocks = -1 };
  const AscendTask task = { .name = collective->name,
                            .device = collective->device,
                            .model = collective->model,
                            .stream = -1,
                            .id = -1,
                            .context = -1,
                            .start = collective->start,
                            .end = collective->end,
                            .info = &info };
  guint32 track = get_group_track (self, collective->device, collective->group, -1);

  put_number (self, "connection_id", collective->connection);
  put_number (self, "model id", collective->model);
  put_text (self, "data_type", collective->data_type);
  put_text (self, "alg_type", collective->algorithm);
  put_number (self, "count", collective->count);

  guint32 row =
      add_communication (self, track, collective->name, collective->start, collective->end);
  if (row != PROFPIPE_NONE)
    ascend_summary_add (self->summary, &task, row);
  return row;
}

guint32
ascend_builder_add_transfer (AscendBuilder *self, const AscendTransfer *transfer)
{
  guint32 track = get_group_track (self, transfer->device, transfer->group,
                                   CLAMP (transfer->plane, 0, MOST_PLANES - 1));

  put_number (self, "stream id", transfer->stream);
  put_number (self, "task id", transfer->id);
  put_text (self, "task type", transfer->type);
  put_number (self, "src rank", transfer->source_rank);
  put_number (self, "dst rank", transfer->destination_rank);
  put_text (self, "transport type", transfer->transport);
  put_number (self, "size(Byte)", transfer->bytes);
  put_text (self, "data type", transfer->data_type);
  put_text (self, "link type", transfer->link);
  return add_communication (self, track, transfer->type, transfer->start, transfer->end);
}

guint32
ascend_builder_add_step (AscendBuilder *self, int device, gint64 number, gint64 start, gint64 end)
{
  g_autofree char *name = g_strdup_printf ("Iteration %" G_GINT64_FORMAT, number);
  guint32 track = get_track (self, (Place){ ORDER_HARDWARE, device, STEP_TRACK }, "Step Trace", -1);
  guint32 row = add_slice (self, PROFPIPE_ROLE_STEP, track, name, start, end);

  profpipe_segment_set_category (self->segment, row,
                                 profpipe_segment_intern (self->segment, "Iteration Time", -1));
  return row;
}

void
ascend_builder_add_launch (AscendBuilder *self, guint32 call, guint32 work)
{
  if (call != PROFPIPE_NONE)
    profpipe_links_add (self->launches, call, work,
                        ascend_peek_events (self->segment).starts[call]);
}

void
ascend_builder_add_table (AscendBuilder *self, ProfpipeTable *table)
{
  g_ptr_array_add (self->tables, g_object_ref (table));
}

ProfpipeSegment *
ascend_builder_get_segment (AscendBuilder *self)
{
  return self->segment;
}

/* With `gaps`, adds what lies between the intervals. */
static void
add_lane (AscendBuilder *self, int device, AscendLane lane, ProfpipeIntervals *set, gboolean gaps)
{
  const char *name = ascend_overlap_rows[lane];
  guint32 track = get_track (self, (Place){ ORDER_OVERLAP, device, lane }, name, -1);
  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (set, &n_bounds);

  for (gsize i = gaps ? 1 : 0; i + 1 < n_bounds; i += 2)
    add_slice (self, PROFPIPE_ROLE_DERIVED, track, name, bounds[i], bounds[i + 1]);
}

static void
add_overlap (AscendBuilder *self, const AscendDeviceLanes *device)
{
  ProfpipeIntervals *compute = device->lanes[ASCEND_LANE_KERNELS];
  ProfpipeIntervals *communication = device->lanes[ASCEND_LANE_COLLECTIVES];
  g_autoptr (ProfpipeIntervals) exposed =
      profpipe_intervals_combine (communication, PROFPIPE_SET_DIFFERENCE, compute);
  g_autoptr (ProfpipeIntervals) busy =
      profpipe_intervals_combine (communication, PROFPIPE_SET_UNION, compute);

  add_lane (self, device->device, ASCEND_LANE_COMPUTING, compute, FALSE);
  add_lane (self, device->device, ASCEND_LANE_COMMUNICATION, communication, FALSE);
  add_lane (self, device->device, ASCEND_LANE_NOT_OVERLAPPED, exposed, FALSE);
  add_lane (self, device->device, ASCEND_LANE_FREE, busy, TRUE);
}

void
ascend_builder_finish (AscendBuilder *self, AscendReading *reading)
{
  g_autoptr (AscendLanes) lanes = ascend_lanes_new (self->segment);
  ProfpipeTable *statistic = ascend_summary_make_statistic (self->summary);

  ascend_lanes_drop_doubles (lanes);
  for (guint i = 0; i < lanes->devices->len; i++)
    add_overlap (self, lanes->devices->pdata[i]);
  if (statistic != NULL)
    g_ptr_array_add (self->tables, statistic);
  reading->tasks = ascend_summary_make_tasks (self->summary, self->segment);
  reading->launches = g_object_ref (self->launches);
  reading->tables = g_ptr_array_ref (self->tables);
}
