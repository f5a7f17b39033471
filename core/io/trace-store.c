/* SPDX-License-Identifier: Apache-2.0 */

/* Adds scanned pieces to a segment. Ids and numbers are given out in the order of the events, so
 * they depend neither on the pieces nor on the threads. */

#include "io/trace-private.h"
#include "model/segment-private.h"

#define N_CACHED_TRACKS 256

/* What the loads into one segment share. */
typedef struct {
  ProfpipeStrings *metadata, *flow_ids;
  ProfpipeMarkList marks;
  GHashTable *bad_names;
} History;

typedef struct {
  guint32 process, thread, track;
} CachedTrack;

typedef struct {
  ProfpipeSegment *segment;
  History *history;
  const ProfpipeStrings *pool;
  guint32 *string_ids; /* from the pool's to the segment's, plus 1 */
  const ProfpipePiece *piece;
  char *digests; /* the lasting copy of the piece's; NULL if it has none */
  CachedTrack tracks[N_CACHED_TRACKS];
} Store;

static void
free_history (gpointer data)
{
  History *history = data;

  profpipe_strings_unref (history->metadata);
  profpipe_strings_unref (history->flow_ids);
  profpipe_storage_free (history->marks.all);
  g_hash_table_unref (history->bad_names);
  g_free (history);
}

static History *
get_history (ProfpipeSegment *segment)
{
  static const char key[] = "profpipe-trace-history";
  History *history = g_object_get_data (G_OBJECT (segment), key);

  if (history == NULL) {
    history = g_new0 (History, 1);
    history->metadata = profpipe_strings_new ();
    history->flow_ids = profpipe_strings_new ();
    history->bad_names = profpipe_bad_names_new ();
    g_object_set_data_full (G_OBJECT (segment), key, history, free_history);
  }
  return history;
}

static char *
dup_value (const Store *self, guint32 id, const char *absent)
{
  gsize length = 0;
  const char *value = profpipe_strings_get (self->pool, id, &length);

  if (length == 0 || strcmp (value, "null") == 0)
    return g_strdup (absent);
  return profpipe_json_dup_text (value, length);
}

PROFPIPE_INLINE guint32
store_string (Store *self, guint32 id)
{
  if (G_UNLIKELY (self->string_ids[id] == 0)) {
    g_autofree char *text = dup_value (self, id, "");
    self->string_ids[id] = profpipe_segment_intern (self->segment, text, -1) + 1;
  }
  return self->string_ids[id] - 1;
}

PROFPIPE_INLINE guint32
store_track (Store *self, const ProfpipePieceRow *row)
{
  CachedTrack *cached = &self->tracks[(row->process * 97 + row->thread) % N_CACHED_TRACKS];

  if (G_UNLIKELY (cached->process != row->process || cached->thread != row->thread)) {
    g_autofree char *process = dup_value (self, row->process, "0");
    g_autofree char *thread = dup_value (self, row->thread, "0");
    guint32 number = profpipe_segment_add_process (self->segment, process, NULL);
    *cached = (CachedTrack){ row->process, row->thread,
                             profpipe_segment_add_track (self->segment, number, thread, NULL) };
  }
  return cached->track;
}

/* Ids that are no small integers are numbered downwards from -1. */
static gint64
store_flow_id (Store *self, gint64 id)
{
  if (id >= 0)
    return id;
  g_autofree char *text = dup_value (self, (guint32) -id, "null");
  return -1 - (gint64) profpipe_strings_intern (self->history->flow_ids, text, strlen (text));
}

static void
apply_metadata (ProfpipeSegment *segment, guint32 row)
{
  const char *what = profpipe_segment_get_string (segment, segment->names[row]);
  const char *key = strcmp (what, "process_labels") == 0       ? "labels"
                    : strcmp (what, "process_sort_index") == 0 ? "sort_index"
                                                               : "name";
  gsize length = 0;
  const char *value = profpipe_segment_find_argument (segment, row, key, &length);
  g_autofree char *text = profpipe_json_dup_text (value, length);
  const char *process_id = NULL;
  const char *thread_id = NULL;
  guint32 process = 0;
  gint64 order = -1;

  profpipe_segment_get_track (segment, segment->tracks[row], &thread_id, &process);
  profpipe_segment_get_process (segment, process, &process_id, NULL, NULL);
  if (strcmp (what, "process_name") == 0)
    profpipe_segment_add_process (segment, process_id, text);
  else if (strcmp (what, "thread_name") == 0)
    profpipe_segment_add_track (segment, process, thread_id, text);
  else if (strcmp (key, "labels") == 0)
    profpipe_segment_describe_process (segment, process, text, -1);
  else if (strcmp (key, "sort_index") == 0 && profpipe_json_get_decimal (value, length, 0, &order))
    profpipe_segment_describe_process (segment, process, NULL, order);
}

static gboolean
is_repeat (History *history, const ProfpipePieceRow *row)
{
  guint32 n_known = profpipe_strings_get_length (history->metadata);
  return profpipe_strings_intern (history->metadata, row->data, row->length) < n_known;
}

PROFPIPE_INLINE ProfpipeEventText
store_text (Store *self, const ProfpipePieceRow *row)
{
  ProfpipeEventText text = { .data = row->data,
                             .length = row->length,
                             .arguments = row->arguments };
  ProfpipeStrings *jsons = self->segment->jsons;

  if (G_UNLIKELY (row->repaired)) {
    text.data =
        profpipe_strings_get (jsons, profpipe_strings_intern (jsons, row->data, row->length), NULL);
  } else if (self->digests != NULL) {
    text.data = self->digests + row->digest;
    text.is_digest = TRUE;
    ((ProfpipeDigest *) text.data)->pattern =
        profpipe_patterns_store (self->piece->patterns, row->pattern, self->piece->digests);
  }
  return text;
}

PROFPIPE_INLINE void
store_row (Store *self, const ProfpipePieceRow *row)
{
  ProfpipeSegment *segment = self->segment;
  guint32 number = segment->n_events++;

  segment->starts[number] = row->start;
  segment->durations[number] = row->duration;
  segment->names[number] = store_string (self, row->name);
  segment->categories[number] = store_string (self, row->category);
  segment->tracks[number] = store_track (self, row);
  segment->kinds[number] = row->kind;
  segment->roles[number] =
      row->kind == PROFPIPE_KIND_COUNTER ? PROFPIPE_ROLE_COUNTER : PROFPIPE_ROLE_OTHER;
  profpipe_segment_store_text (segment, number, store_text (self, row));

  if (row->has_id)
    profpipe_segment_set_field (segment, number, PROFPIPE_FIELD_CORRELATION,
                                store_flow_id (self, row->id));
  if (row->kind == PROFPIPE_KIND_METADATA)
    apply_metadata (segment, number);
  if (row->phase == 'B' || row->phase == 'E') {
    ProfpipeMark mark = { row->start, number, segment->tracks[number],
                          .is_end = row->phase == 'E' };
    profpipe_storage_append (self->history->marks.all, self->history->marks.length, mark);
  }
}

static void
tell_note (History *history, ProfpipeInput *input, const ProfpipeNote *note)
{
  switch (note->kind) {
  case PROFPIPE_NOTE_GARBAGE:
    profpipe_input_report (input, PROFPIPE_SEVERITY_DAMAGE, note->at,
                           "%s; %zu bytes that are no whole event are left out", note->cause,
                           note->lost);
    break;
  case PROFPIPE_NOTE_CUT:
    profpipe_input_report (input, PROFPIPE_SEVERITY_DAMAGE, note->at,
                           "the file is cut short %zu bytes into an event; that event and all "
                           "later ones are lost",
                           note->lost);
    break;
  case PROFPIPE_NOTE_TOO_LARGE:
    profpipe_input_report (input, PROFPIPE_SEVERITY_DAMAGE, note->at,
                           "an event of %zu bytes is past the limit of %d MiB and is left out",
                           note->lost, PROFPIPE_MAX_EVENT_MIB);
    break;
  case PROFPIPE_NOTE_BAD_TIME:
    profpipe_input_report (input, PROFPIPE_SEVERITY_DAMAGE, note->at,
                           "an event's ts or dur is missing, no number or out of range; no "
                           "analysis counts it");
    break;
  case PROFPIPE_NOTE_NO_DURATION:
    profpipe_input_report (input, PROFPIPE_SEVERITY_GAP, note->at,
                           "a complete event has no dur; it counts as 0");
    break;
  case PROFPIPE_NOTE_NEGATIVE_DURATION:
    profpipe_input_report (input, PROFPIPE_SEVERITY_GAP, note->at,
                           "an event has a negative dur; it counts as 0");
    break;
  case PROFPIPE_NOTE_NOT_UTF8:
    profpipe_input_report (input, PROFPIPE_SEVERITY_GAP, note->at, PROFPIPE_NOT_UTF8);
    break;
  case PROFPIPE_NOTE_BAD_NAME:
    profpipe_input_note_bad_name (input, history->bad_names, note->at, note->lost);
    break;
  case PROFPIPE_NOTE_REPAIRED:
    profpipe_input_report (input, PROFPIPE_SEVERITY_GAP, note->at,
                           "an event holds bytes that JSON does not allow; they are escaped or "
                           "replaced");
    break;
  }
}

gboolean
profpipe_trace_store_piece (ProfpipeSegment *segment, ProfpipeInput *input,
                            const ProfpipePiece *piece, GError **error)
{
  if (piece->n_rows >= PROFPIPE_NONE - segment->n_events)
    return profpipe_input_fail (input, PROFPIPE_ERROR_LIMIT, piece->begin, error,
                                "the trace is past the limit of %u events", PROFPIPE_NONE - 1);

  g_array_set_size (piece->string_ids, profpipe_strings_get_length (piece->pool));
  Store store = { segment, get_history (segment), piece->pool,
                  .string_ids = &g_array_index (piece->string_ids, guint32, 0), .piece = piece };
  if (piece->digests != NULL)
    store.digests =
        profpipe_digests_keep (piece->digests, piece->digested.str, piece->digested.len);
  for (guint i = 0; i < N_CACHED_TRACKS; i++)
    store.tracks[i].process = PROFPIPE_NONE;

  segment->jobs = profpipe_reporter_get_jobs (profpipe_input_get_reporter (input));
  profpipe_segment_reserve (segment, piece->n_rows);
  for (gsize i = 0; i < piece->n_rows; i++) {
    const ProfpipePieceRow *row = &piece->rows[i];

    if (profpipe_piece_skips (piece, row))
      store_track (&store, row);
    else if (row->kind != PROFPIPE_KIND_METADATA || !is_repeat (store.history, row))
      store_row (&store, row);
  }
  for (guint i = 0; i < piece->notes->len; i++)
    tell_note (store.history, input, &g_array_index (piece->notes, ProfpipeNote, i));
  return TRUE;
}

void
profpipe_trace_pair_marks (ProfpipeSegment *segment, ProfpipeInput *input)
{
  profpipe_marks_pair (&get_history (segment)->marks, segment, input);
}
