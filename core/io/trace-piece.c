/* SPDX-License-Identifier: Apache-2.0 */

/* Scans a stretch of a trace's array into rows. It touches nothing but the piece. */

#include "io/json-private.h"
#include "io/trace-row-private.h"
#include "io/trace-stencils-private.h"

#define MAX_EVENT_SIZE ((gssize) PROFPIPE_MAX_EVENT_MIB << 20)
#define POOL_BYTES_PER_TEXT 32
#define MOST_POOLED ((gsize) 512 << 10)

/* Neighbouring events mostly share their process, thread and category. */
typedef struct {
  ProfpipeSpan text;
  guint32 id;
} Recent;

typedef struct {
  ProfpipePiece *piece;
  ProfpipeJsonScan scan;
  const char *event; /* where the current event begins in the input */
  Recent process, thread, category;
  gssize patience;
} Scanner;

static void
add_note (Scanner *self, ProfpipeNoteKind kind, const char *at, gsize lost)
{
  ProfpipeNote note = { .kind = kind, .at = at, .cause = self->scan.cause, .lost = lost };
  g_array_append_val (self->piece->notes, note);
}

PROFPIPE_INLINE guint32
intern (Scanner *self, ProfpipeSpan value)
{
  if (value.length == 0)
    return 0;

  guint32 n_known = profpipe_strings_get_length (self->piece->pool);
  guint32 id = profpipe_strings_intern (self->piece->pool, value.data, value.length);
  if (id == n_known)
    self->piece->pool_size += value.length + POOL_BYTES_PER_TEXT;
  return id;
}

PROFPIPE_INLINE guint32
intern_recent (Scanner *self, Recent *recent, ProfpipeSpan value)
{
  if (value.length == 0)
    return 0;
  if (value.length != recent->text.length ||
      !profpipe_bytes_equal (value.data, recent->text.data, value.length)) {
    recent->id = intern (self, value);
    recent->text.data = profpipe_strings_get (self->piece->pool, recent->id, &recent->text.length);
  }
  return recent->id;
}

/* Viewers drop a slice of negative length. The text keeps its length, and so its offsets. */
static void
zero_duration (Scanner *self, ProfpipeSpan value, ProfpipePieceRow *row)
{
  g_autofree char *text = g_memdup2 (row->data, row->length);
  char *digits = text + (value.data - row->data);

  memset (digits, ' ', value.length);
  *digits = '0';
  row->data = profpipe_strings_get (self->piece->pool,
                                    intern (self, (ProfpipeSpan){ text, row->length }), NULL);
  row->repaired = true;
  row->duration = 0;
}

PROFPIPE_INLINE gboolean
read_duration (Scanner *self, ProfpipeSpan value, ProfpipePieceRow *row)
{
  if (value.data == NULL) {
    add_note (self, PROFPIPE_NOTE_NO_DURATION, self->event, 0);
    return TRUE;
  }
  if (!read_nanoseconds (value, &row->duration))
    return FALSE;
  if (row->duration < 0) {
    add_note (self, PROFPIPE_NOTE_NEGATIVE_DURATION, self->event, 0);
    zero_duration (self, value, row);
  }
  return row->duration <= PROFPIPE_TIME_LIMIT - MAX (row->start, 0);
}

PROFPIPE_INLINE void
read_times (Scanner *self, ProfpipeSpan start, ProfpipeSpan duration, ProfpipePieceRow *row)
{
  if (G_LIKELY (read_time (start, &row->start) &&
                (row->phase != 'X' || read_duration (self, duration, row))))
    return;

  if (row->kind != PROFPIPE_KIND_OTHER || row->phase == 'E')
    add_note (self, PROFPIPE_NOTE_BAD_TIME, self->event, 0);
  row->kind = PROFPIPE_KIND_OTHER;
  row->phase = '\0';
  row->start = row->duration = 0;
}

/* An id that is a plain integer stands for itself, in quotes or not. */
static gint64
read_id (Scanner *self, ProfpipeSpan value)
{
  gsize quote = *value.data == '"' ? 1 : 0;
  const char *digits = value.data + quote;
  const char *end = value.data + value.length - quote;
  gint64 id = 0;
  guint64 plain = 0;

  if (profpipe_read_digits (value.data, &plain) == value.length)
    return (gint64) plain;
  if (profpipe_skip_digits (digits, end) == end && (*digits != '0' || end - digits == 1) &&
      profpipe_parse_decimal (digits, end - digits, 0, &id))
    return id;
  return -(gint64) intern (self, value);
}

static ProfpipePieceRow *
add_row (Scanner *self, const char *data, const char *end, const ProfpipeRecord *record)
{
  ProfpipePieceRow *row = append_row (self->piece);

  *row = (ProfpipePieceRow){
    .data = data,
    .length = (guint32) (end - data),
    .arguments = PROFPIPE_NONE,
    .category = intern_recent (self, &self->category, record->category),
    .process = intern_recent (self, &self->process, record->process),
    .thread = intern_recent (self, &self->thread, record->thread),
  };
  if (record->arguments.data != NULL && *record->arguments.data == '{')
    row->arguments = (guint32) (record->arguments.data - data);
  if (record->phase.length == 3 && *record->phase.data == '"')
    row->phase = record->phase.data[1];
  row->kind = (guint8) get_kind (row->phase);

  gboolean is_flow = row->kind == PROFPIPE_KIND_FLOW_START || row->kind == PROFPIPE_KIND_FLOW_END;
  /* Some writers give every flow a name of its own. */
  row->name = is_flow ? row->category : intern (self, record->name);
  row->has_id = is_flow && record->id.data != NULL;
  if (row->has_id)
    row->id = read_id (self, record->id);
  if (row->kind != PROFPIPE_KIND_METADATA)
    read_times (self, record->start, record->duration, row);
  return row;
}

static void
add_whole_row (Scanner *self, const char *data, const char *end, const ProfpipeRecord *record)
{
  static const ProfpipeNumbers none;
  ProfpipePiece *piece = self->piece;
  ProfpipePieceRow *row = add_row (self, data, end, record);
  const ProfpipeNumbers *numbers = &none;

  if (piece->digests == NULL || row->repaired)
    return;
  if (row->arguments != PROFPIPE_NONE) {
    row->pattern = profpipe_patterns_take (piece->patterns, record->arguments);
    numbers = profpipe_patterns_get_numbers (piece->patterns);
  }

  char *to = begin_digest (piece, row);
  for (gsize i = 0; i < numbers->length; i++)
    to = put_number (to, numbers->all[i].data, numbers->all[i].length);
  profpipe_commit (&piece->digested, to);
  /* A row whose times are bad has lost its phase. */
  if (row->phase != '\0' && row->kind != PROFPIPE_KIND_METADATA)
    profpipe_stencils_learn (piece->stencils, row, record, numbers);
}

/* Returns the end of the event at `at`, or NULL if it fits no stencil. */
PROFPIPE_INLINE const char *
add_foretold_row (Scanner *self, const char *at)
{
  ProfpipePiece *piece = self->piece;
  const ProfpipeStencil *stencil = profpipe_stencils_match (piece->stencils, at);

  if (stencil == NULL)
    return NULL;

  ProfpipePieceRow *row = append_row (piece);
  *row = stencil->row;
  row->data = self->event = at;
  if (row->has_id)
    row->id = read_id (self, (ProfpipeSpan){ at + stencil->id.offset, stencil->id.length });
  read_times (self, profpipe_hole_read (stencil->start, at),
              profpipe_hole_read (stencil->duration, at), row);
  if (!row->repaired && !profpipe_piece_skips (piece, row)) {
    char *to = begin_digest (piece, row);

    for (guint32 i = 0; i < stencil->n_numbers; i++)
      to = put_number (to, at + stencil->numbers[i].offset, stencil->numbers[i].length);
    profpipe_commit (&piece->digested, to);
  }
  return at + row->length;
}

static void
add_repaired_row (Scanner *self, const char *data, gsize length)
{
  static const char padding[PROFPIPE_INPUT_PADDING];
  g_autoptr (GString) text = g_string_sized_new (length + sizeof padding);
  ProfpipeRecord record;

  profpipe_json_append_repaired (text, data, length);
  ProfpipeSpan repaired = { .length = text->len };
  repaired.data = g_string_append_len (text, padding, sizeof padding)->str;

  ProfpipeJsonScan scan = { .end = repaired.data + repaired.length };
  profpipe_record_scan (&scan, repaired.data, &record);
  add_note (self,
            g_utf8_validate_len (data, length, NULL) ? PROFPIPE_NOTE_REPAIRED
                                                     : PROFPIPE_NOTE_NOT_UTF8,
            self->event, 0);

  ProfpipePieceRow *row = add_row (self, repaired.data, scan.end, &record);
  if (!row->repaired)
    row->data = profpipe_strings_get (self->piece->pool, intern (self, repaired), NULL);
  row->repaired = true;
}

/* Some writers put a name between quotes without escaping those that it holds. */
static const char *
add_row_with_bare_quotes (Scanner *self, const char *limit)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *end = profpipe_record_escape_quotes (
      text, self->event, self->event + MIN (limit - self->event, MAX_EVENT_SIZE));
  gsize length = 0;

  if (end == NULL || !profpipe_json_check (text->str, text->len, &length, NULL) ||
      length != text->len || profpipe_json_find (text->str, text->len, "ph", &length) == NULL)
    return NULL;
  add_repaired_row (self, text->str, text->len);
  return end;
}

/* Returns where to go on after a fault. A broken event can have swallowed good ones, so the search
 * begins at its start. */
static const char *
recover (Scanner *self)
{
  const char *end = self->scan.end;
  const char *fault = self->scan.fault;

  const char *from = self->patience > 0 ? self->event + 1 : MAX (fault, self->event + 1);
  self->patience -= fault - self->event;
  self->piece->met_end |= fault == end;
  const char *next =
      profpipe_record_search (from, end, end, &self->patience, &self->piece->met_end);
  const char *mended = fault < end ? add_row_with_bare_quotes (self, next ? next : end) : NULL;
  if (mended != NULL)
    return mended;

  if (next == NULL)
    self->piece->state = PROFPIPE_ARRAY_BROKEN;
  if (next == NULL && fault == end)
    add_note (self, PROFPIPE_NOTE_CUT, self->event, (gsize) (end - self->event));
  else
    add_note (self, PROFPIPE_NOTE_GARBAGE, next != NULL && next < fault ? self->event : fault,
              (gsize) ((next != NULL ? next : end) - self->event));
  return next != NULL ? next : end;
}

static const char *
scan_event (Scanner *self, const char *at)
{
  ProfpipeRecord record;
  const char *end =
      self->piece->digests != NULL
          ? profpipe_record_scan_with_patterns (&self->scan, at, &record, self->piece->patterns)
          : profpipe_record_scan (&self->scan, at, &record);

  self->event = at;
  if (G_UNLIKELY (end == NULL))
    return recover (self);
  if (G_UNLIKELY (self->scan.lax) && record.name.data != NULL &&
      !g_utf8_validate_len (record.name.data, record.name.length, NULL))
    add_note (self, PROFPIPE_NOTE_BAD_NAME, record.name.data, record.name.length);
  if (G_UNLIKELY (end - at > MAX_EVENT_SIZE))
    add_note (self, PROFPIPE_NOTE_TOO_LARGE, at, (gsize) (end - at));
  else if (G_UNLIKELY (self->scan.lax))
    add_repaired_row (self, at, (gsize) (end - at));
  else if (*profpipe_json_skip_space (&self->scan, at + 1, TRUE) != '}')
    add_whole_row (self, at, end, &record);
  return end;
}

/* Whether only members and the object's brace follow, or as much of them as a cut has left. */
static gboolean
ends_object (Scanner *self, const char *begin)
{
  ProfpipeJsonScan scan = { .end = self->scan.end };
  const char *at = begin;
  const char *key_end = NULL;

  while (at != NULL && *(at = profpipe_json_skip_space (&scan, at, TRUE)) == ',') {
    at = profpipe_json_scan_key (&scan, profpipe_json_skip_space (&scan, at + 1, TRUE), &key_end,
                                 TRUE);
    if (at != NULL)
      at = profpipe_json_scan_bounded (&scan, at);
  }
  if (at == NULL)
    at = scan.fault;
  else if (*at == '}')
    at = profpipe_json_skip_space (&scan, at + 1, TRUE);
  self->patience -= at - begin;
  return at == scan.end;
}

/* A bracket can also be garbage, with more events behind it. */
static gboolean
closes_array (Scanner *self, const char *bracket)
{
  const char *end = self->scan.end;

  if (!self->piece->wrapped)
    return profpipe_json_skip_space (&self->scan, bracket + 1, TRUE) == end;
  return (self->patience > 0 && ends_object (self, bracket + 1)) ||
         profpipe_record_find (bracket + 1, end, end, &self->patience) == NULL;
}

static void
forget (ProfpipePiece *self)
{
  g_clear_pointer (&self->pool, profpipe_strings_unref);
  g_clear_pointer (&self->string_ids, g_array_unref);
  g_clear_pointer (&self->patterns, profpipe_patterns_free);
  g_clear_pointer (&self->stencils, profpipe_stencils_free);
  self->pool_size = 0;
}

static void
prepare_memory (ProfpipePiece *self)
{
  if (self->pool_size > MOST_POOLED ||
      (self->patterns != NULL && (profpipe_patterns_are_full (self->patterns) ||
                                  profpipe_stencils_are_full (self->stencils))))
    forget (self);
  if (self->pool != NULL)
    return;
  self->pool = profpipe_strings_new ();
  self->string_ids = g_array_new (FALSE, TRUE, sizeof (guint32));
  if (self->digests != NULL) {
    self->patterns = profpipe_patterns_new ();
    self->stencils = profpipe_stencils_new ();
  }
}

void
profpipe_piece_scan (ProfpipePiece *self)
{
  Scanner scanner = {
    .piece = self,
    .scan = { .end = self->end },
    .patience = 4 * (self->limit - self->begin) + (1 << 20),
  };
  const char *at = self->begin;

  prepare_memory (self);
  g_clear_pointer (&self->notes, g_array_unref);
  self->notes = g_array_new (FALSE, FALSE, sizeof (ProfpipeNote));
  self->n_rows = 0;
  self->state = PROFPIPE_ARRAY_OPEN;
  self->met_end = FALSE;
  if (self->digests != NULL)
    g_string_set_size (&self->digested, 0);

  for (;;) {
    /* A comma too many or too few loses nothing. */
    while (*at == ',' || profpipe_json_is_space (*at))
      at++;
    if (at >= self->limit)
      break;
    if (*at == ']' && closes_array (&scanner, at)) {
      self->state = PROFPIPE_ARRAY_CLOSED;
      at++;
      break;
    }

    const char *after = self->stencils != NULL ? add_foretold_row (&scanner, at) : NULL;
    at = after != NULL ? after : scan_event (&scanner, at);
  }
  self->next = at;
}

void
profpipe_piece_clear (ProfpipePiece *self)
{
  g_free (self->digested.str);
  self->digested = (GString){ 0 };
  forget (self);
  g_clear_pointer (&self->rows, g_free);
  g_clear_pointer (&self->notes, g_array_unref);
}
