/* SPDX-License-Identifier: Apache-2.0 */
/* COMMUNICATION_OP, and COMMUNICATION_TASK_INFO, which tells of their steps. */
#include "reader.h"

#include <string.h>

static const char *
get_data_type (const Reader *self, Cell cell)
{
  return database_get_word (self->database, "ENUM_HCCL_DATA_TYPE", cell.number);
}

/* A group whose name was not recorded goes by its hash. */
static gboolean
is_number (const char *group)
{
  const gsize least_digits = 10;

  return group != NULL && strlen (group) >= least_digits &&
         group[strspn (group, G_CSET_DIGITS)] == '\0';
}

static gboolean
take_collective (gpointer data, const Cell *cells)
{
  Reader *self = data;
  AscendCollective record = {
    cells[0].text,   cells[1].text,
    cells[2].text,   get_data_type (self, cells[3]),
    cells[4].text,   cells[5].number >= 0 ? cell_get_device_id (cells[5]) : -1,
    .model = NO_ID,  cells[6].number,
    cells[7].number, cells[8].number,
    cells[9].number, is_number (cells[2].text) ? cells[2].text : NULL,
    cells[10].number
  };

  if (record.start < 0 || record.end < record.start || record.end > PROFPIPE_TIME_LIMIT)
    return FALSE;
  id_map_set (&self->collective_of, cells[11].number, self->n_collectives);
  profpipe_storage_append (self->collectives, self->n_collectives,
                           (Collective){ .record = record });
  return TRUE;
}

static gboolean
take_move (gpointer data, const Cell *cells)
{
  Reader *self = data;
  Move move = { cells[0].text,
                cells[1].text,
                database_get_word (self->database, "ENUM_HCCL_RDMA_TYPE", cells[2].number),
                database_get_word (self->database, "ENUM_HCCL_TRANSPORT_TYPE", cells[3].number),
                get_data_type (self, cells[4]),
                database_get_word (self->database, "ENUM_HCCL_LINK_TYPE", cells[5].number),
                cells[6].number,
                cells[7].number,
                cells[8].number,
                cells[9].number,
                cells[10].number,
                id_map_get (&self->collective_of, cells[11].number),
                .plane = (gint32) CLAMP (cells[12].number, 0, G_MAXINT32),
                cells[13].number == 1 };

  profpipe_storage_append (self->moves, self->n_moves, move);
  return TRUE;
}

/* A graph that is replayed runs a task again under its id, each time for a later collective. */
static void
chain_moves (Reader *self)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_moves);
  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, self->n_moves);

  for (guint32 i = 0; i < self->n_moves; i++) {
    guint32 owner = self->moves[i].collective;

    order[i] = i;
    starts[i] = owner != PROFPIPE_NONE ? self->collectives[owner].record.start : 0;
  }
  profpipe_sort_rows (order, self->n_moves, starts);
  for (guint32 i = self->n_moves; i > 0; i--) {
    Move *move = &self->moves[order[i - 1]];

    move->next = id_map_get (&self->move_of, move->global_id);
    id_map_set (&self->move_of, move->global_id, order[i - 1]);
  }
}

/* The first schema names no device for a collective, and none names its graph. */
static void
place_collectives (Reader *self)
{
  g_auto (IdMap) tasks = { 0 };

  for (guint32 i = 0; self->n_collectives > 0 && i < self->n_tasks; i++)
    if (self->tasks[i].connection >= 0)
      id_map_set (&tasks, self->tasks[i].connection, i);
  for (guint32 i = 0; i < self->n_collectives; i++) {
    AscendCollective *record = &self->collectives[i].record;
    guint32 task = id_map_get (&tasks, record->connection);

    if (task != PROFPIPE_NONE)
      record->model = self->tasks[task].model;
    if (record->device < 0)
      record->device = self->n_tasks > 0 ? self->tasks[task != PROFPIPE_NONE ? task : 0].device
                                         : MAX (self->capture->device, 0);
  }
}

void
database_add_collectives (Reader *self)
{
  database_scan (self->database, "COMMUNICATION_OP",
                 "$opName $opType? $groupName? #dataType? $algType? #deviceId? #count? "
                 "#connectionId #startNs #endNs #rankSize? #opId",
                 take_collective, self);
  database_scan (self->database, "COMMUNICATION_TASK_INFO",
                 "$taskType $groupName? #rdmaType? #transportType #dataType? #linkType? "
                 "#globalTaskId #notifyId? #size #srcRank #dstRank #opId #planeId #isMaster?",
                 take_move, self);
  place_collectives (self);
  chain_moves (self);

  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_collectives);
  profpipe_autostorage gint64 *starts = profpipe_storage_new (gint64, self->n_collectives);
  for (guint32 i = 0; i < self->n_collectives; i++) {
    order[i] = i;
    starts[i] = self->collectives[i].record.start;
  }
  profpipe_sort_rows (order, self->n_collectives, starts);
  for (guint32 i = 0; i < self->n_collectives; i++) {
    Collective *collective = &self->collectives[order[i]];

    collective->row = ascend_builder_add_collective (self->builder, &collective->record);
    ascend_builder_add_launch (
        self->builder, id_map_get (&self->call_of, collective->record.connection), collective->row);
  }
}

gboolean
database_add_transfer (Reader *self, const Task *task)
{
  guint32 place = id_map_get (&self->move_of, task->global_id);

  if (place == PROFPIPE_NONE)
    return FALSE;

  const Move *move = &self->moves[place];
  const Collective *owner =
      move->collective != PROFPIPE_NONE ? &self->collectives[move->collective] : NULL;
  char notify[24];

  /* Level0 tells nothing of the steps. */
  if (move->type == NULL)
    return TRUE;

  /* SQLite's greatest number stands for the vendor's, which is "none". */
  g_snprintf (notify, sizeof notify, "%" G_GUINT64_FORMAT,
              move->notify == G_MAXINT64 ? G_MAXUINT64 : (guint64) move->notify);
  ascend_builder_add_transfer (self->builder,
                               &(AscendTransfer){ move->type,
                                                  owner != NULL ? owner->record.group : move->group,
                                                  move->transport,
                                                  move->link,
                                                  move->data_type,
                                                  task->device,
                                                  move->plane,
                                                  task->stream,
                                                  task->id,
                                                  move->source,
                                                  move->destination,
                                                  move->bytes,
                                                  task->start,
                                                  task->end,
                                                  owner != NULL ? owner->row : PROFPIPE_NONE,
                                                  move->is_master,
                                                  move->rdma,
                                                  notify,
                                                  task->context,
                                                  task->model });
  id_map_set (&self->move_of, task->global_id, move->next);
  return TRUE;
}
