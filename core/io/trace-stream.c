/* SPDX-License-Identifier: Apache-2.0 */

/* Loads the events of a gzipped trace while it is being inflated.
 *
 * One thread at a time inflates a window of text, which it ends after a whole event, and scans it
 * while the next thread inflates. A window whose scan depends on what lies beyond it, as at the end
 * of the array or in a cut event, ends the stream. From there on the text is unpacked, and is left
 * to the ordinary loader, which can see all of it. */

#include <errno.h>
#include <unistd.h>

#include "io/content-private.h"
#include "io/relay-private.h"
#include "io/scratch-file-private.h"
#include "io/trace-private.h"
#include "model/segment-private.h"

/* Inflating is serial, and more would only wait for it. */
#define MOST_THREADS 6

#define N_GROWING 7

typedef struct {
  /* It begins with the last byte of the one before, since a scan looks back over blanks. */
  GString *text;
  gsize offset, n_line_ends;
  gsize used; /* of the gzip data, up to its end */
  ProfpipePiece piece;
  int failure;   /* of writing it to the scratch file */
  GThread *user; /* the last */
  int is_taken;
} Window;

typedef struct {
  const ProfpipeStream *source;
  ProfpipeSegment *segment;
  ProfpipeDigests *digests;
  int descriptor; /* of the file that keeps the text, or -1 */
  Window windows[MOST_THREADS + 1];
  Window *slots[MOST_THREADS + 1]; /* those of the pieces that are under way */
  gsize n_windows;

  /* For the thread that is inflating. */
  GString *rest; /* begins as a window does */
  gsize rest_offset, n_taken;

  /* For the thread that is storing. */
  gsize n_stored, offset, line;
  GError *error;
  gpointer foreseen[N_GROWING];

  gpointer wanted[N_GROWING]; /* those of `foreseen` that no thread has seen to yet */
} Load;

static void
pad (GString *text)
{
  memset (profpipe_reserve (text, PROFPIPE_INPUT_PADDING), 0, PROFPIPE_INPUT_PADDING);
}

/* Returns the length of `text` up to the end of one of its last events, or 0. */
static gsize
find_cut (GString *text)
{
  pad (text);

  ProfpipeJsonScan scan = { .end = text->str + text->len };
  for (gsize back = 1024;; back *= 8) {
    const char *from = scan.end - MIN (back, text->len - 1);
    gssize patience = scan.end - from;
    const char *event = profpipe_record_find (from, scan.end, scan.end, &patience);
    ProfpipeRecord record;

    if (event != NULL)
      return (gsize) (profpipe_record_scan (&scan, event, &record) - text->str);
    if (from == text->str + 1)
      return 0;
  }
}

/* A thread keeps to one window if it can, whose stencils know most and lie in its core's cache. */
static Window *
take_window (Load *self)
{
  Window *window = self->windows;

  /* There are as many as slots, so one is free. */
  while (g_atomic_int_get (&window->is_taken))
    window++;
  for (Window *other = window; other < self->windows + self->n_windows; other++)
    if (other->user == g_thread_self () && !g_atomic_int_get (&other->is_taken)) {
      window = other;
      break;
    }
  window->user = g_thread_self ();
  g_atomic_int_set (&window->is_taken, TRUE);
  return window;
}

static gboolean
inflate_window (gpointer data, gsize number)
{
  Load *self = data;
  ProfpipeInflater *inflater = self->source->inflater;
  GString *text = self->rest;
  gsize cut = 0;

  /* An error comes again when the rest is unpacked. */
  for (gsize size = self->source->window_size; cut == 0; size = text->len) {
    if (text->len >> 20 >= PROFPIPE_MAX_WINDOW_MIB ||
        !profpipe_inflater_read (inflater, text, size, NULL) ||
        profpipe_inflater_has_ended (inflater))
      return FALSE;
    cut = find_cut (text);
  }

  Window *window = self->slots[number % self->n_windows] = take_window (self);
  self->rest = window->text != NULL ? g_string_truncate (window->text, 0) : g_string_new (NULL);
  g_string_append_len (self->rest, text->str + cut - 1, (gssize) (text->len - cut + 1));
  window->text = g_string_truncate (text, cut);
  window->offset = self->rest_offset;
  window->used = profpipe_inflater_get_used (inflater);
  self->rest_offset += cut - 1;
  self->n_taken++;
  return TRUE;
}

static void
scan_window (gpointer data, gsize number)
{
  Load *self = data;
  Window *window = self->slots[number % self->n_windows];
  ProfpipePiece *piece = &window->piece;
  GString *text = window->text;

  pad (text);
  piece->begin = text->str + 1;
  piece->limit = piece->end = text->str + text->len;
  piece->wrapped = self->source->wrapped;
  piece->digests = self->digests;
  piece->skips_flows = self->source->skips_flows;
  piece->offset = window->offset + 1;
  profpipe_piece_scan (piece);
  window->n_line_ends = profpipe_count_line_ends (text->str, text->len);
  if (self->descriptor >= 0 &&
      !profpipe_scratch_file_write (self->descriptor, text->str, text->len, window->offset))
    window->failure = errno;
}

static ProfpipeInput *
make_input (const Load *self, GBytes *content, const char *loss)
{
  return profpipe_input_new_part (self->source->path, content, self->offset - self->source->skipped,
                                  self->line, loss, self->source->reporter);
}

static gboolean
fail_to_keep (Load *self, int code)
{
  g_set_error (&self->error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM,
               "cannot write its unpacked copy (" PROFPIPE_SCRATCH_ADVICE "): %s",
               g_strerror (code));
  profpipe_prefix_path (&self->error, self->source->path);
  return FALSE;
}

/* A fault on a huge page outlasts several windows, and all threads would wait for that store. */
static void
foresee_pages (Load *self)
{
  const ProfpipeSegment *segment = self->segment;
  gsize length = segment->n_events;
  gpointer pages[N_GROWING] = {
    profpipe_digests_find_next_page (self->digests),
    profpipe_storage_find_next_page (segment->texts, length * sizeof *segment->texts),
    profpipe_storage_find_next_page (segment->starts, length * sizeof (gint64)),
    profpipe_storage_find_next_page (segment->durations, length * sizeof (gint64)),
    profpipe_storage_find_next_page (segment->names, length * sizeof (guint32)),
    profpipe_storage_find_next_page (segment->categories, length * sizeof (guint32)),
    profpipe_storage_find_next_page (segment->tracks, length * sizeof (guint32)),
  };

  for (gsize i = 0; i < N_GROWING; i++)
    if (pages[i] != NULL && pages[i] != self->foreseen[i])
      __atomic_store_n (&self->wanted[i], self->foreseen[i] = pages[i], __ATOMIC_RELAXED);
}

static void
provide_pages (gpointer data)
{
  Load *self = data;

  for (gsize i = 0; i < N_GROWING; i++) {
    gpointer page = __atomic_exchange_n (&self->wanted[i], NULL, __ATOMIC_RELAXED);

    if (page != NULL)
      profpipe_storage_provide_page (page);
  }
}

static gboolean
store_window (gpointer data, gsize number)
{
  Load *self = data;
  Window *window = self->slots[number % self->n_windows];
  ProfpipeReporter *reporter = self->source->reporter;

  if (window->failure != 0)
    return fail_to_keep (self, window->failure);
  if (profpipe_reporter_is_cancelled (reporter, &self->error) ||
      window->piece.state != PROFPIPE_ARRAY_OPEN || window->piece.met_end)
    return FALSE;

  g_autoptr (GBytes) content = g_bytes_new_static (window->text->str, window->text->len);
  g_autoptr (ProfpipeInput) input = make_input (self, content, NULL);
  if (!profpipe_trace_store_piece (self->segment, input, &window->piece, &self->error))
    return FALSE;
  foresee_pages (self);
  self->n_stored++;
  self->offset += window->text->len - 1;
  self->line += window->n_line_ends;
  profpipe_reporter_set_bytes (reporter, window->used,
                               profpipe_inflater_get_stored_size (self->source->inflater));
  g_atomic_int_set (&window->is_taken, FALSE);
  return TRUE;
}

static gboolean
settle_text (Load *self)
{
  GBytes *text = NULL;
  gsize size = self->offset + 1;

  if (self->descriptor >= 0 && self->n_stored > 0 &&
      (text = profpipe_content_map_descriptor (self->descriptor, size, &self->error)) == NULL)
    return FALSE;
  profpipe_digests_set_text (self->digests, text, size);
  return TRUE;
}

static ProfpipeInput *
unpack_rest (Load *self)
{
  ProfpipeDecoding decoding = { .wanted = G_MAXSIZE, .reporter = self->source->reporter };
  g_auto (ProfpipeSpill) spill;
  g_autoptr (GBytes) content = NULL;
  gboolean is_written = settle_text (self);

  profpipe_spill_init (&spill);
  for (gsize i = self->n_stored; is_written && i < self->n_taken; i++) {
    const GString *text = self->slots[i % self->n_windows]->text;

    is_written = profpipe_spill_write (&spill, text->str, text->len - 1, &self->error);
  }
  if (is_written && profpipe_spill_write (&spill, self->rest->str, self->rest->len, &self->error))
    content = profpipe_content_inflate (self->source->inflater, &spill, &decoding, &self->error);

  g_autofree char *loss = decoding.loss;
  if (content != NULL)
    return make_input (self, content, loss);
  profpipe_prefix_path (&self->error, self->source->path);
  return NULL;
}

ProfpipeInput *
profpipe_trace_load_stream (ProfpipeSegment *segment, const ProfpipeStream *source,
                            const GString *head, gsize bracket, GError **error)
{
  static const ProfpipeRelay relay = { inflate_window, store_window, scan_window, provide_pages };
  gsize n_threads = CLAMP (profpipe_reporter_get_jobs (source->reporter), 1, MOST_THREADS);
  Load load = {
    .source = source,
    .segment = segment,
    .digests = profpipe_digests_new (source->stored),
    .descriptor = source->keeps_text ? profpipe_scratch_file_open () : -1,
    .rest_offset = bracket,
    .offset = bracket,
  };

  if (source->keeps_text && load.descriptor < 0)
    fail_to_keep (&load, errno);
  /* Each window learns its stencils for itself, so there is just one to spare. */
  load.n_windows = n_threads + 1;
  load.rest = g_string_new_len (head->str + bracket, (gssize) (head->len - bracket));
  load.line = 1 + profpipe_count_line_ends (head->str, bracket);
  g_ptr_array_add (segment->owners, load.digests);
  segment->has_digests = TRUE;
  if (load.error == NULL)
    profpipe_relay_run_on (&relay, &load, load.n_windows, n_threads);

  ProfpipeInput *rest = load.error == NULL ? unpack_rest (&load) : NULL;
  for (gsize i = 0; i < load.n_windows && load.windows[i].text != NULL; i++) {
    profpipe_piece_clear (&load.windows[i].piece);
    g_string_free (load.windows[i].text, TRUE);
  }
  g_string_free (load.rest, TRUE);
  if (load.descriptor >= 0)
    close (load.descriptor);
  if (load.error != NULL)
    g_propagate_error (error, load.error);
  return rest;
}
