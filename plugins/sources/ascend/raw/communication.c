/* SPDX-License-Identifier: Apache-2.0 */
/* A collective is a node that holds communication calls. It lasts as long as its master tasks. */
#include "communication.h"

#include <string.h>

#define GROUP_DIGITS 3
#define MOST_BYTES ((guint64) 1 << 40) /* of one task */

static guint32
find_collective (RawCommunication *self, const RawTrack *track, guint32 repeat)
{
  RawHost *host = self->device->host;
  guint32 node = track->scope.node, basic = host->basic_of_call[node];
  guint32 *place = raw_map_at (&self->places, raw_pair (node, repeat));

  if (*place != PROFPIPE_NONE)
    return *place;

  guint32 described = raw_map_get (&host->collective_of_node, node);
  const char *arguments = described != PROFPIPE_NONE ? host->collectives.items[described] : NULL;
  RawCollective collective = {
    .start = G_MAXINT64,
    .end = -1,
    .launch = (gint64) host->calls.items[node].begin,
    .group = arguments != NULL ? ARGUMENTS_GROUP (arguments) : 0,
    .has_group = arguments != NULL,
    .name = raw_names_get_hash (host->names, host->calls.items[node].item),
    .type = basic > 0 ? raw_names_get_hash (host->names, BASIC_TYPE (host->basics.items[basic - 1]))
                      : NULL,
    .arguments = arguments,
    .node = node,
    .repeat = repeat,
    .model = track->model,
    .row = PROFPIPE_NONE,
  };
  profpipe_storage_append (self->collectives, self->n_collectives, collective);
  return *place = self->n_collectives - 1;
}

static void
add_host_task (RawCommunication *self, guint32 place, const RawTrack *track)
{
  RawHost *host = self->device->host;
  const RawRun *run = &self->device->runs[place];
  const RawCall *call = &host->calls.items[track->scope.communication];
  guint32 described =
      raw_map_get (&host->transfer_of_context, raw_pair (track->scope.communication, run->context));

  /* A mixed kernel runs as context 0, though the host describes it without one. */
  if (described == PROFPIPE_NONE && run->context == 0 && track->is_compute)
    described = raw_map_get (&host->transfer_of_context,
                             raw_pair (track->scope.communication, PROFPIPE_NONE));

  RawTransfer transfer = {
    .record = described != PROFPIPE_NONE ? host->transfers.items[described] + HEAD_SIZE : NULL,
    .run = place,
    .collective = find_collective (self, track, run->repeat),
    .is_master = g_str_equal (raw_names_get_type (host->names, call->level, call->type), "master"),
  };
  RawCollective *collective = &self->collectives[transfer.collective];

  if (transfer.is_master) {
    collective->start = MIN (collective->start, run->start);
    collective->end = MAX (collective->end, run->end);
  }
  if (transfer.record == NULL)
    return;
  transfer.plane = U32 (transfer.record, 40);
  collective->group = TRANSFER_GROUP (transfer.record);
  collective->has_group = TRUE;
  collective->n_ranks = TRANSFER_RANKS (transfer.record);
  profpipe_storage_append (self->transfers, self->n_transfers, transfer);
}

static void
add_host_tasks (RawCommunication *self)
{
  RawDevice *device = self->device;
  g_auto (RawMap) repeats = { 0 };

  for (guint32 i = 0; i < device->n_runs; i++) {
    RawRun *run = &device->runs[i];
    const RawTrack *track = run->track != PROFPIPE_NONE ? &device->tracks.items[run->track] : NULL;

    if (track == NULL || run->is_wrapper || track->scope.node == PROFPIPE_NONE ||
        track->scope.communication == PROFPIPE_NONE)
      continue;
    run->repeat = ++*raw_map_at (&repeats, raw_pair (run->track, run->context)) + 1;
    add_host_task (self, i, track);
  }
}

static const char *
name_group (const RawCommunication *self, const RawCollective *collective)
{
  const char *name = collective->has_group
                         ? raw_names_find_hash (self->device->host->names, collective->group)
                         : "N/A";

  if (!collective->is_fused)
    return name;
  return g_string_append (g_string_assign (self->group, name), " Aicpu")->str;
}

static void
add_collective (RawCommunication *self, RawCollective *collective, gint64 index)
{
  RawHost *host = self->device->host;
  const char *arguments = collective->arguments;
  g_autofree char *digits = collective->has_group
                                ? g_strdup_printf ("%" G_GUINT64_FORMAT, collective->group)
                                : g_strdup ("N/A");
  g_autofree char *name = g_strdup_printf (
      "%s_%s_%" G_GINT64_FORMAT "_%u", collective->name,
      digits + strlen (digits) - MIN (strlen (digits), GROUP_DIGITS), index, collective->repeat);
  AscendCollective event = {
    .name = name,
    .type = collective->type,
    .group = name_group (self, collective),
    .group_id = digits,
    .is_fused = collective->is_fused,
    .device = self->device->folder->device,
    .model = collective->model,
    .count = -1,
    .connection = collective->node != PROFPIPE_NONE ? (gint64) collective->node : -1,
    .start = collective->start,
    .end = collective->end,
    .n_ranks = collective->n_ranks != PROFPIPE_NONE ? collective->n_ranks : 0,
  };

  if (arguments != NULL) {
    event.data_type = raw_names_get_word (host->names, RAW_ENUM_HCCL_DATA_TYPE, U8 (arguments, 25));
    event.algorithm = raw_names_find_hash (host->names, U64 (arguments, 26));
    event.count = (gint64) U64 (arguments, 34);
  }
  collective->row = ascend_builder_add_collective (self->device->builder, &event);
  if (collective->node != PROFPIPE_NONE && collective->row != PROFPIPE_NONE)
    ascend_builder_add_launch (self->device->builder, host->calls.items[collective->node].row,
                               collective->row);
}

/* Each group numbers its launches from 0, and those of the AI CPU apart. A replay keeps its
 * number, and the warm-up has -1. */
static void
add_collectives (RawCommunication *self)
{
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->n_collectives);
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->n_collectives);
  g_auto (RawMap) indices = { 0 };
  g_auto (RawMap) lasts = { 0 };
  const RawFolder *folder = self->device->folder;
  gsize n_masterless = 0;

  for (guint32 i = 0; i < self->n_collectives; i++) {
    order[i] = i;
    keys[i] = self->collectives[i].launch;
  }
  profpipe_sort_rows (order, self->n_collectives, keys);
  for (guint32 i = 0; i < self->n_collectives; i++) {
    RawCollective *collective = &self->collectives[order[i]];
    guint64 key = raw_mix (collective->group, strstr (collective->name, "AicpuKernel") != NULL);
    guint32 *index = raw_map_at (&indices, key);

    if (collective->end >= 0 && collective->end < folder->begin)
      continue;

    guint32 last = raw_map_swap (&lasts, key, order[i]);
    *index += last == PROFPIPE_NONE || keys[last] < collective->launch;
    if (collective->end >= 0)
      add_collective (self, collective, *index);
    else
      n_masterless++;
  }
  if (n_masterless > 0)
    profpipe_context_report (folder->context, PROFPIPE_SEVERITY_GAP, folder->path,
                             "%" G_GSIZE_FORMAT " collectives have no task of their main stream in "
                             "the device's log; no total has them",
                             n_masterless);
}

static void
describe_transfer (RawNames *names, const RawTransfer *transfer, AscendTransfer *event)
{
  const char *record = transfer->record;
  guint64 bytes = U64 (record, transfer->is_of_ai_cpu ? 80 : 88);
  guint32 words[4];

  /* The AI CPU has a byte for each of these, and the host four. */
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    words[i] = transfer->is_of_ai_cpu ? U8 (record, 101 + i) : U32 (record, 100 + 4 * i);
  event->type = raw_names_get_hash (names, U64 (record, 0));
  event->source_rank = U32 (record, 24);
  event->destination_rank = U32 (record, 28);
  event->bytes = bytes <= MOST_BYTES ? (gint64) bytes : -1;
  event->data_type = raw_names_get_word (names, RAW_ENUM_HCCL_DATA_TYPE, words[0]);
  event->link = raw_names_get_word (names, RAW_ENUM_LINK, words[1]);
  event->transport = raw_names_get_word (names, RAW_ENUM_TRANSPORT, words[2]);
  event->rdma = raw_names_get_word (names, RAW_ENUM_RDMA, words[3]);
}

static void
add_transfers (RawCommunication *self)
{
  g_autoptr (GString) notify = g_string_new (NULL);

  for (guint32 i = 0; i < self->n_transfers; i++) {
    const RawTransfer *transfer = &self->transfers[i];
    const RawCollective *collective = &self->collectives[transfer->collective];
    const RawRun *run = &self->device->runs[transfer->run];
    guint64 id = U64 (transfer->record, transfer->is_of_ai_cpu ? 40 : 48);
    AscendTransfer event = { .group = name_group (self, collective),
                             .device = self->device->folder->device,
                             .plane = transfer->plane,
                             .stream = run->place.stream,
                             .id = run->place.task,
                             .start = run->start,
                             .end = run->end,
                             .collective = collective->row,
                             .is_master = transfer->is_master,
                             .context = run->context,
                             .model = collective->model };

    if (run->end < self->device->folder->begin)
      continue;
    g_string_truncate (notify, 0);
    if (id >= 10)
      profpipe_append_integer (notify, (gint64) (id / 10));
    event.notify = g_string_append_c (notify, (char) ('0' + id % 10))->str;
    describe_transfer (self->device->host->names, transfer, &event);
    ascend_builder_add_transfer (self->device->builder, &event);
  }
}

void
raw_device_add_communication (RawDevice *device)
{
  RawCommunication self = { .device = device, .group = g_string_new (NULL) };

  add_host_tasks (&self);
  raw_communication_add_expanded (&self);
  add_collectives (&self);
  add_transfers (&self);
  profpipe_storage_free (self.collectives);
  profpipe_storage_free (self.transfers);
  raw_map_clear (&self.places);
  g_string_free (self.group, TRUE);
}
