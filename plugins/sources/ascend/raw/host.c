/* SPDX-License-Identifier: Apache-2.0 */
/* Loads the records that describe operators, and gives each to its call. */
#include "host.h"

#define CORE_FFTS_PLUS 6
#define MOST_TENSORS 5
#define MOST_CONTEXTS 55
#define MOST_GROUP_STREAMS 8
#define MOST_PHYSICAL_STREAMS 56
#define PAST_LIMIT "hold a count that is past its limit"

static void
load_basics (RawHost *self)
{
  self->basics = raw_folder_load_compact (self->folder, "node_basic_info");
  self->basic_of_call = profpipe_storage_new (guint32, self->calls.length);
  self->is_bundle = profpipe_storage_new (guint8, self->calls.length);
  for (guint32 i = 0; i < self->basics.length; i++) {
    const char *record = raw_records_get_next (&self->basics, i, 0);
    guint32 node = raw_calls_find (&self->calls, record).node;

    /* A bundle of sub-tasks has a record of its own, which is no operator. */
    if (node == PROFPIPE_NONE || BASIC_CORE (record) == CORE_FFTS_PLUS)
      continue;

    guint32 earlier = self->basic_of_call[node];
    if (earlier > 0) {
      self->is_bundle[node] = TRUE;
      *raw_map_at (&self->basic_of_name,
                   raw_mix (BASIC_NAME (self->basics.items[earlier - 1]), node)) = earlier - 1;
      *raw_map_at (&self->basic_of_name, raw_mix (BASIC_NAME (record), node)) = i;
    }
    self->basic_of_call[node] = i + 1;
  }
}

/* Records of one name and stamp continue one list. Of several lists, the last counts. */
static void
load_tensors (RawHost *self)
{
  gsize n_faulty = 0;

  self->tensors = raw_folder_load_additional (self->folder, "tensor_info");
  self->first_tensors =
      profpipe_storage_new (guint32, (gsize) self->calls.length + self->basics.length);
  self->next_tensors = profpipe_storage_new (guint32, self->tensors.length);

  profpipe_autostorage guint32 *lasts =
      profpipe_storage_new (guint32, (gsize) self->calls.length + self->basics.length);
  for (guint32 i = 0; i < self->tensors.length; i++) {
    const char *record = raw_records_get_next (&self->tensors, i, 0);
    guint32 owner = raw_calls_find (&self->calls, record).outer_node;

    if (U32 (record, 32) > MOST_TENSORS) {
      n_faulty++;
      continue;
    }
    if (owner != PROFPIPE_NONE && self->is_bundle[owner]) {
      guint32 basic = raw_map_get (&self->basic_of_name, raw_mix (U64 (record, 24), owner));
      owner = basic != PROFPIPE_NONE ? self->calls.length + basic : PROFPIPE_NONE;
    }
    if (owner == PROFPIPE_NONE)
      continue;

    const char *last = lasts[owner] > 0 ? self->tensors.items[lasts[owner] - 1] : NULL;
    if (last != NULL && HEAD_STAMP (last) == HEAD_STAMP (record) &&
        U64 (last, 24) == U64 (record, 24))
      self->next_tensors[lasts[owner] - 1] = i + 1;
    else
      self->first_tensors[owner] = i + 1;
    lasts[owner] = i + 1;
  }
  raw_folder_report_faults (self->folder, "tensor_info", n_faulty, PAST_LIMIT);
}

/* A collective's contexts are a range, which says no more than the device's log does. */
static void
load_contexts (RawHost *self)
{
  gsize n_faulty = 0;

  self->contexts = raw_folder_load_additional (self->folder, "context_id_info");
  self->contexts_of_call = profpipe_storage_new (guint32, self->calls.length);
  for (guint32 i = 0; i < self->contexts.length; i++) {
    const char *record = raw_records_get_next (&self->contexts, i, 0);
    guint32 count = CONTEXT_COUNT (record), node = raw_calls_find (&self->calls, record).outer_node;

    n_faulty += count > MOST_CONTEXTS;
    if (count > MOST_CONTEXTS || HEAD_LEVEL (record) != RAW_LEVEL_NODE || node == PROFPIPE_NONE)
      continue;

    guint32 earlier = self->contexts_of_call[node] - 1;
    if (earlier != PROFPIPE_NONE && CONTEXT_COUNT (self->contexts.items[earlier]) > 0)
      *raw_map_at (&self->context_records,
                   raw_pair (CONTEXT_ID (self->contexts.items[earlier], 0), node)) = earlier;
    self->contexts_of_call[node] = i + 1;
    for (gsize k = 1; k < count; k++)
      *raw_map_at (&self->context_records, raw_pair (CONTEXT_ID (record, k), node)) = i;
  }
  raw_folder_report_faults (self->folder, "context_id_info", n_faulty, PAST_LIMIT);
}

static void
load_captured (RawHost *self, const char *kind, gsize size)
{
  g_auto (RawRecords) records = raw_folder_load (self->folder, kind, size, RAW_MAGIC_HOST);
  gsize n_faulty = 0;

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = records.items[i];
    gsize length = size > 0 ? size : (gsize) HEAD_SIZE + HEAD_LENGTH (record);

    if (length < RAW_CAPTURED_TENSORS ||
        U32 (record, 84) > (length - RAW_CAPTURED_TENSORS) / RAW_TENSOR_SIZE) {
      n_faulty++;
      continue;
    }
    *raw_map_at (&self->captured_of_task,
                 raw_captured_key (U32 (record, 28), U32 (record, 32), U32 (record, 36))) =
        self->captured.length;
    profpipe_storage_append (self->captured.items, self->captured.length, record);
  }
  raw_folder_report_faults (self->folder, kind, n_faulty, PAST_LIMIT);
}

static void
load_communication (RawHost *self)
{
  self->collectives = raw_folder_load_compact (self->folder, "hccl_op_info");
  for (guint32 i = 0; i < self->collectives.length; i++) {
    guint32 node = raw_calls_find (&self->calls, self->collectives.items[i]).outer_node;
    guint32 *first = raw_map_at (&self->collective_of_node, node);

    *first = MIN (*first, i);
  }

  self->transfers = raw_folder_load_additional (self->folder, "hccl_info");
  for (guint32 i = 0; i < self->transfers.length; i++) {
    const char *record = self->transfers.items[i];
    guint32 call = raw_calls_find (&self->calls, record).communication;

    *raw_map_at (&self->transfer_of_context, raw_pair (call, U32 (record, 68))) = i;
  }
}

static void
load_copies (RawHost *self)
{
  self->copies = raw_folder_load_compact (self->folder, "memcpy_info");
  for (guint32 i = 0; i < self->copies.length; i++) {
    const char *record = self->copies.items[i];

    *raw_map_at (&self->copy_of_stamp, raw_mix (HEAD_STAMP (record), HEAD_THREAD (record))) = i;
  }
}

static void
load_groups (RawHost *self)
{
  g_auto (RawRecords) records = raw_folder_load_additional (self->folder, "mc2_comm_info");

  for (guint32 i = 0; i < records.length; i++)
    if (GROUP_N_STREAMS (records.items[i]) <= MOST_GROUP_STREAMS)
      profpipe_storage_append (self->groups.items, self->groups.length, records.items[i]);
  raw_folder_report_faults (self->folder, "mc2_comm_info", records.length - self->groups.length,
                            PAST_LIMIT);
}

static void
load_streams (RawHost *self)
{
  g_auto (RawRecords) widths = raw_folder_load_compact (self->folder, "expand_stream_spec");
  g_auto (RawRecords) logical = raw_folder_load_additional (self->folder, "logic_stream_info");
  gsize n_faulty = 0;

  self->has_wide_ids = widths.length > 0 && U8 (widths.items[0], 24) == 1;
  for (guint32 i = 0; i < logical.length; i++) {
    const char *record = logical.items[i];
    guint32 count = U32 (record, 28);

    n_faulty += count > MOST_PHYSICAL_STREAMS;
    for (gsize k = 0; count <= MOST_PHYSICAL_STREAMS && k < count; k++)
      *raw_map_at (&self->logical_streams, U32 (record, 32 + 4 * k)) = U32 (record, 24);
  }
  raw_folder_report_faults (self->folder, "logic_stream_info", n_faulty, PAST_LIMIT);
}

RawHost *
raw_host_new (RawFolder *folder)
{
  RawHost *self = g_new0 (RawHost, 1);

  self->folder = folder;
  self->names = raw_names_new (folder);
  self->calls = raw_calls_load (folder);
  self->tensor_bytes = g_string_new (NULL);
  raw_host_load_tracks (self);
  load_streams (self);
  load_basics (self);
  load_tensors (self);
  load_contexts (self);
  load_captured (self, "additional.capture_op_info", 256);
  load_captured (self, "variable.capture_op_info", 0);
  load_communication (self);
  load_copies (self);
  load_groups (self);
  return self;
}

void
raw_host_free (RawHost *self)
{
  RawRecords *records[] = { &self->tracks,      &self->captured_streams, &self->basics,
                            &self->tensors,     &self->contexts,         &self->captured,
                            &self->collectives, &self->transfers,        &self->groups,
                            &self->copies };
  RawMap *maps[] = {
    &self->basic_of_name,      &self->context_records,     &self->captured_of_task,
    &self->collective_of_node, &self->transfer_of_context, &self->logical_streams,
    &self->copy_of_stamp,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (records); i++)
    raw_records_clear (records[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (maps); i++)
    raw_map_clear (maps[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (self->recent); i++)
    if (self->recent[i].bytes != NULL)
      g_string_free (self->recent[i].bytes, TRUE);
  g_string_free (self->tensor_bytes, TRUE);
  profpipe_storage_free (self->calls.items);
  profpipe_storage_free (self->basic_of_call);
  profpipe_storage_free (self->contexts_of_call);
  profpipe_storage_free (self->is_bundle);
  profpipe_storage_free (self->first_tensors);
  profpipe_storage_free (self->next_tensors);
  raw_names_free (self->names);
  g_free (self);
}
