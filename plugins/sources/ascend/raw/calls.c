/* SPDX-License-Identifier: Apache-2.0 */
#include "calls.h"

#define CALL_SIZE 40
#define MOST_DEPTH 32

/* A long call is two records without an end. They are equal but for their stamps. */
static gboolean
join_halves (RawMap *open, const RawRecords *records, guint32 place, RawCall *call)
{
  guint64 key = raw_mix (raw_mix (call->item, U64 (records->items[place], 8)),
                         raw_pair (call->type, call->level) * 31);
  guint32 *waiting = raw_map_at (open, key), first = *waiting;

  *waiting = first == PROFPIPE_NONE ? place : PROFPIPE_NONE;
  if (first == PROFPIPE_NONE)
    return FALSE;
  call->end = call->begin;
  call->begin = U64 (records->items[first], 16);
  return TRUE;
}

static void
sort_calls (RawCalls *self)
{
  profpipe_autostorage gint64 *keys = profpipe_storage_new (gint64, self->length);
  profpipe_autostorage guint32 *rows = profpipe_storage_new (guint32, self->length);

  for (guint32 i = 0; i < self->length; i++) {
    rows[i] = i;
    keys[i] = self->items[i].thread;
  }
  profpipe_sort_rows (rows, self->length, keys);
  for (guint32 i = 0; i < self->length; i++)
    keys[i] = (gint64) self->items[i].begin;
  for (guint32 first = 0, last = 0; first < self->length; first = last) {
    while (last < self->length && self->items[rows[last]].thread == self->items[rows[first]].thread)
      last++;
    profpipe_sort_rows (rows + first, last - first, keys);
  }

  raw_permute (self->items, self->length, sizeof (RawCall), rows);

  /* Of calls that begin together, the one of the higher level encloses the other. */
  for (guint32 i = 0; i < self->length; i++) {
    const RawCall call = self->items[i];
    RawCall *place = &self->items[i];

    for (guint moved = 0; moved < MIN (i, MOST_DEPTH) && place[-1].begin == call.begin &&
                          place[-1].thread == call.thread &&
                          (place[-1].level < call.level ||
                           (place[-1].level == call.level && place[-1].end < call.end));
         moved++, place--)
      *place = place[-1];
    *place = call;
  }
}

/* `ends` has the end of the last owner of each level. Only nodes nest within their own level. */
static gboolean
can_own (const RawCall *call, guint64 *ends)
{
  const guint16 levels[] = { RAW_LEVEL_ACL, RAW_LEVEL_MODEL, RAW_LEVEL_COMMUNICATION };

  for (gsize i = 0; i < G_N_ELEMENTS (levels); i++)
    if (call->level == levels[i] && call->begin != call->end && call->begin > ends[i]) {
      ends[i] = call->end;
      return TRUE;
    }
  return call->level == RAW_LEVEL_NODE && call->begin != call->end;
}

static void
nest_thread (RawCall *calls, guint32 first, guint32 last)
{
  guint64 ends[3] = { 0 };
  guint32 owner = PROFPIPE_NONE;

  for (guint32 i = first; i < last; i++) {
    RawCall *call = &calls[i];

    if (can_own (call, ends)) {
      guint32 parent = owner;
      while (parent != PROFPIPE_NONE &&
             (calls[parent].end < call->end || calls[parent].depth == MOST_DEPTH))
        parent = calls[parent].parent;
      call->parent = parent;
      call->depth = parent != PROFPIPE_NONE ? calls[parent].depth + 1 : 0;
      owner = i;
    }
    call->owner = owner;
  }
}

RawCalls
raw_calls_load (RawFolder *host)
{
  g_auto (RawRecords) records = raw_folder_load (host, "api_event.data", CALL_SIZE, RAW_MAGIC_HOST);
  g_auto (RawMap) open = { 0 };
  RawCalls self = { .items = profpipe_storage_new (RawCall, records.length) };
  gsize n_backward = 0;

  for (guint32 i = 0; i < records.length; i++) {
    const char *record = raw_records_get_next (&records, i, 0);
    RawCall call = { .begin = U64 (record, 16),
                     .end = U64 (record, 24),
                     .item = U64 (record, 32),
                     .thread = HEAD_THREAD (record),
                     .type = HEAD_TYPE (record),
                     .level = HEAD_LEVEL (record),
                     .parent = PROFPIPE_NONE,
                     .row = PROFPIPE_NONE };

    /* A call that was under way when the recording began has no begin. */
    if ((call.end == G_MAXUINT64 && !join_halves (&open, &records, i, &call)) || call.begin == 0)
      continue;
    if (call.end < call.begin || call.end > PROFPIPE_TIME_LIMIT)
      n_backward++;
    else
      self.items[self.length++] = call;
  }
  raw_folder_report_faults (host, "api_event", n_backward, "have an impossible end");

  sort_calls (&self);
  for (guint32 first = 0, last = 0; first < self.length; first = last) {
    while (last < self.length && self.items[last].thread == self.items[first].thread)
      last++;
    nest_thread (self.items, first, last);
  }
  return self;
}

static gboolean
is_before (const RawCall *call, guint32 thread, guint64 stamp)
{
  return call->thread != thread ? call->thread < thread : call->begin < stamp;
}

/* Records come nearly in order, so the search begins where the last one ended. */
static guint32
count_before (RawCalls *self, guint32 thread, guint64 stamp)
{
  const guint32 reach = 16;
  guint32 low = 0, high = self->length;

  __builtin_prefetch (self->items + MIN (self->hint + 2 * reach, high));
  if (self->hint > 0 && is_before (&self->items[self->hint - 1], thread, stamp)) {
    for (low = self->hint; low < MIN (self->hint + reach, high); low++)
      if (!is_before (&self->items[low], thread, stamp))
        return self->hint = low;
  }
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (is_before (&self->items[middle], thread, stamp))
      low = middle + 1;
    else
      high = middle;
  }
  return self->hint = low;
}

RawScope
raw_calls_find (RawCalls *self, const char *record)
{
  RawScope scope = { PROFPIPE_NONE, PROFPIPE_NONE, PROFPIPE_NONE, PROFPIPE_NONE, PROFPIPE_NONE };
  guint32 count = count_before (self, HEAD_THREAD (record), HEAD_STAMP (record));

  if (count == 0 || self->items[count - 1].thread != HEAD_THREAD (record))
    return scope;
  for (guint32 i = self->items[count - 1].owner; i != PROFPIPE_NONE; i = self->items[i].parent) {
    const RawCall *call = &self->items[i];

    if (call->end < HEAD_STAMP (record))
      continue;
    if (scope.parent == PROFPIPE_NONE)
      scope.parent = i;
    if (call->level == RAW_LEVEL_NODE)
      scope.outer_node = i;
    if (call->level == RAW_LEVEL_NODE && scope.node == PROFPIPE_NONE)
      scope.node = i;
    else if (call->level == RAW_LEVEL_MODEL)
      scope.model = i;
    else if (call->level == RAW_LEVEL_COMMUNICATION)
      scope.communication = i;
  }
  return scope;
}

static const char *
name_level (guint16 level, const char **prefix)
{
  static const struct {
    guint16 level;
    const char *word, *prefix;
  } levels[] = {
    { RAW_LEVEL_ACL, "acl", "AscendCL@" },
    { RAW_LEVEL_NODE, "node", "Node@" },
    { RAW_LEVEL_RUNTIME, "runtime", "Runtime@" },
    { RAW_LEVEL_COMMUNICATION, "communication", "Communication@" },
    { RAW_LEVEL_MODEL, "model", "Model@" },
    { 20500, "msproftx", "Api@" },
    { 25000, "pta", "Api@" },
    { 30000, "pytorch", "Api@" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (levels); i++)
    if (levels[i].level == level) {
      *prefix = levels[i].prefix;
      return levels[i].word;
    }
  *prefix = "Api@";
  return "other";
}

void
raw_calls_add_events (RawCalls *self, RawFolder *host, RawNames *names, AscendBuilder *builder)
{
  g_auto (AscendMemo) memo = { 0 };
  const RawCall *load = NULL;

  for (guint32 i = 0; i < self->length; i++) {
    RawCall *call = &self->items[i];
    const char *type = raw_names_get_type (names, call->level, call->type), *prefix = NULL;
    AscendCall event = { .level = name_level (call->level, &prefix),
                         .item = raw_names_find_hash (names, call->item),
                         .mode = type,
                         .id = "0",
                         .thread = call->thread,
                         .connection = i,
                         .memo = &memo };

    if (call->level == RAW_LEVEL_MODEL && g_str_equal (type, "ModelLoad"))
      load = call;
    if (!raw_folder_convert (host, call->begin, &event.start) ||
        !raw_folder_convert (host, call->end, &event.end))
      continue;
    /* What a graph runs later was launched when it was loaded, even during the warm-up. */
    if (event.end < host->begin &&
        (load == NULL || load->thread != call->thread || load->end < call->end))
      continue;
    if (call->level == RAW_LEVEL_ACL) {
      event.mode = raw_names_get_word (names, RAW_ENUM_CALL_CLASS, call->type >> 16);
      event.id = type;
    }
    event.prefix = prefix;
    event.name = call->level == RAW_LEVEL_COMMUNICATION ? event.item : type;
    call->row = ascend_builder_add_call (builder, &event);
  }
}
