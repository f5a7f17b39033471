/* SPDX-License-Identifier: Apache-2.0 */
/* Says which operator a task carries out, with its type, blocks and tensors. */
#include "host.h"

#include "append.h"
#include "capture/hash.h"

#define CORE_COMMUNICATION 9
#define MOST_DIMENSIONS 8

void
raw_set_blocks (AscendOperatorInfo *info, guint32 coded)
{
  info->blocks = coded & 0xffff;
  info->mix_blocks = info->blocks * (coded >> 16);
}

/* `side` is 0 for the inputs, and 1 for the outputs. */
static AscendTensors
format_tensors (RawNames *names, const GString *bytes, guint32 side)
{
  g_autoptr (GString) shapes = g_string_new (NULL);
  g_autoptr (GString) types = g_string_new (NULL);
  g_autoptr (GString) formats = g_string_new (NULL);

  for (const char *tensor = bytes->str; tensor < bytes->str + bytes->len;
       tensor += RAW_TENSOR_SIZE) {
    if (U32 (tensor, 0) != side)
      continue;
    if (types->len > 0) {
      g_string_append_c (shapes, ';');
      g_string_append_c (types, ';');
      g_string_append_c (formats, ';');
    }
    for (gsize i = 0; i < MOST_DIMENSIONS && U32 (tensor, 12 + 4 * i) != 0; i++)
      profpipe_append_integer (i > 0 ? g_string_append_c (shapes, ',') : shapes,
                               U32 (tensor, 12 + 4 * i));
    g_string_append (types, raw_names_get_word (names, RAW_ENUM_DATA_TYPE, U32 (tensor, 8)));
    g_string_append (formats, raw_names_get_word (names, RAW_ENUM_FORMAT, U32 (tensor, 4)));
  }
  if (types->len == 0)
    return (AscendTensors){ 0 };
  return (AscendTensors){ g_string_chunk_insert_const (names->chunk, shapes->str),
                          g_string_chunk_insert_const (names->chunk, types->str),
                          g_string_chunk_insert_const (names->chunk, formats->str) };
}

static void
append_tensors (RawHost *self, const char *tensors, guint32 count)
{
  append_bytes (self->tensor_bytes, tensors, (gsize) count * RAW_TENSOR_SIZE);
}

/* Most operators have the tensors of a recent one. */
static void
name_tensors (RawHost *self, AscendOperatorInfo *info)
{
  const GString *bytes = self->tensor_bytes;
  RawTensors *recent =
      &self->recent[ascend_hash_bytes (bytes->str, bytes->len) % G_N_ELEMENTS (self->recent)];

  if (recent->bytes == NULL)
    recent->bytes = g_string_new (NULL);
  if (recent->bytes->len != bytes->len ||
      memcmp (recent->bytes->str, bytes->str, bytes->len) != 0) {
    append_bytes (start_anew (recent->bytes), bytes->str, bytes->len);
    recent->inputs = format_tensors (self->names, bytes, 0);
    recent->outputs = format_tensors (self->names, bytes, 1);
  }
  info->inputs = recent->inputs;
  info->outputs = recent->outputs;
}

static const char *
describe_basic (RawHost *self, guint32 node, guint32 basic, AscendOperatorInfo *info)
{
  const char *record = raw_records_get_next (&self->basics, basic, 48);

  info->type = raw_names_get_hash (self->names, BASIC_TYPE (record));
  info->core = raw_names_get_word (self->names, RAW_ENUM_CORE, BASIC_CORE (record));
  info->state = basic < self->basics.n_lasting ? "static" : "dynamic";
  info->hf32 = U32 (record, 48) != 0 ? "YES" : "NO";
  raw_set_blocks (info, U32 (record, 44));
  for (guint32 i = self->first_tensors[self->is_bundle[node] ? self->calls.length + basic : node];
       i > 0; i = self->next_tensors[i - 1]) {
    const char *tensors = raw_records_get_next (&self->tensors, i - 1, 192);

    append_tensors (self, tensors + 36, U32 (tensors, 32));
  }
  return raw_names_get_hash (self->names, BASIC_NAME (record));
}

/* The node's last record that lists a context, or any if that is PROFPIPE_NONE. */
static guint32
find_listing (const RawHost *self, guint32 node, guint32 context)
{
  guint32 last = self->contexts_of_call[node] - 1;

  if (last == PROFPIPE_NONE || context == PROFPIPE_NONE)
    return last;

  const char *record = raw_records_get_next (&self->contexts, last, 0);
  return CONTEXT_COUNT (record) > 0 && CONTEXT_ID (record, 0) == context
             ? last
             : raw_map_get (&self->context_records, raw_pair (context, node));
}

static const char *
describe_node (RawHost *self, const RawTrack *track, guint32 context, gboolean is_detailed,
               AscendOperatorInfo *info)
{
  guint32 node = track->scope.node, basic = self->basic_of_call[node] - 1;
  guint32 listed = find_listing (self, node, context);
  guint64 name = self->calls.items[node].item;

  /* A mixed kernel is context 0. Other sub-tasks that the node does not list only serve it. */
  if (listed == PROFPIPE_NONE && context != PROFPIPE_NONE &&
      (context != 0 || track->type == RAW_TYPE_FFTS))
    return NULL;
  if (listed != PROFPIPE_NONE && context != PROFPIPE_NONE) {
    if (U64 (self->contexts.items[listed], 24) != 0)
      name = U64 (self->contexts.items[listed], 24);
    if (self->is_bundle[node])
      basic = raw_map_get (&self->basic_of_name, raw_mix (name, node));
  }
  if (basic == PROFPIPE_NONE)
    return raw_names_get_hash (self->names, name);
  if (!is_detailed)
    return raw_names_get_hash (self->names, BASIC_NAME (self->basics.items[basic]));

  const char *described = describe_basic (self, node, basic, info);
  if (track->type == RAW_TYPE_AICPU && BASIC_CORE (self->basics.items[basic]) == CORE_COMMUNICATION)
    info->core = "AI_CPU";
  return described;
}

static const char *
describe_captured (RawHost *self, const char *record, gboolean is_detailed,
                   AscendOperatorInfo *info)
{
  if (is_detailed) {
    info->type = raw_names_get_hash (self->names, U64 (record, 56));
    info->core = raw_names_get_word (self->names, RAW_ENUM_CORE, U32 (record, 40));
    info->state = "static";
    info->hf32 = U32 (record, 80) != 0 ? "YES" : "NO";
    raw_set_blocks (info, U32 (record, 44));
    append_tensors (self, record + RAW_CAPTURED_TENSORS, U32 (record, 84));
  }
  return raw_names_get_hash (self->names, U64 (record, 48));
}

/* A kernel that was launched outside any node, as Ascend C's are. */
static const char *
describe_direct (RawHost *self, const RawTrack *track, gboolean is_detailed,
                 AscendOperatorInfo *info)
{
  static const char *const cores[] = {
    [RAW_TYPE_AICORE] = "AI_CORE",       [RAW_TYPE_AICPU] = "AI_CPU",
    [RAW_TYPE_AIVEC] = "AI_VECTOR_CORE", [RAW_TYPE_MIX_AIC] = "MIX_AIC",
    [RAW_TYPE_MIX_AIV] = "MIX_AIV",      [RAW_TYPE_SIMT] = "AI_VECTOR_CORE",
  };
  const char *captured = raw_host_find_captured (self, track);

  if (captured != NULL)
    return describe_captured (self, captured, is_detailed, info);
  if (track->type > RAW_TYPE_SIMT || TRACK_KERNEL (track->record) == 0)
    return NULL;

  const char *name = raw_names_get_hash (self->names, TRACK_KERNEL (track->record));
  if (is_detailed) {
    info->type = name;
    info->core = cores[track->type];
  }
  return name;
}

/* Newer runtimes note the blocks in the track, at every level. */
static void
take_blocks_of_track (const RawTrack *track, AscendOperatorInfo *info)
{
  const char *record = track->record;

  if (HEAD_LENGTH (record) != 40 || track->type > RAW_TYPE_SIMT)
    return;
  if (track->type == RAW_TYPE_SIMT)
    info->blocks = (gint64) U16 (record, 48) * U16 (record, 50) * U16 (record, 52);
  else
    raw_set_blocks (info, U16 (record, 48) | (guint32) (U8 (record, 52) & 7) << 16);
}

const char *
raw_host_describe (RawHost *self, const RawTrack *track, guint32 context, gboolean is_detailed,
                   AscendOperatorInfo *info)
{
  const char *name = NULL;

  *info = (AscendOperatorInfo){ 0 };
  start_anew (self->tensor_bytes);
  if (track->is_compute)
    name = describe_node (self, track, context, is_detailed, info);
  else if (context == PROFPIPE_NONE || context == 0)
    name = describe_direct (self, track, is_detailed, info);
  if (name == NULL)
    return NULL;

  take_blocks_of_track (track, info);
  name_tensors (self, info);
  if (!track->is_compute || track->scope.communication == PROFPIPE_NONE)
    return name;

  if (track->type == RAW_TYPE_AICPU)
    info->core = "HCCL_AI_CPU";
  else if (track->type == RAW_TYPE_AICORE || info->core == NULL)
    info->core = "COMMUNICATION";
  return raw_names_get_hash (self->names, self->calls.items[track->scope.communication].item);
}
