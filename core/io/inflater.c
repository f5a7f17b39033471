/* SPDX-License-Identifier: Apache-2.0 */
#include "io/inflater-private.h"

#include "io/bytes-private.h"

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>
#endif

#define GZIP_MARK "\x1f\x8b\x08"

/* Real traces shrink 10 to 50 times; gzip can reach 1,032. */
#define MAX_RATIO 500
#define RATIO_FREE_MIB 256
#define MAX_UNPACKED_GIB 256

typedef enum {
  STATE_INSIDE,
  STATE_BETWEEN, /* a member has ended */
  STATE_ENDED,
  STATE_CUT,
  STATE_CORRUPT,
} State;

struct ProfpipeInflater {
  GBytes *stored;
  const char *data;
  gsize size, used, made;
  State state;
#ifdef HAVE_ISAL
  struct inflate_state isal;
#else
  GConverter *zlib;
#endif
};

/* Each library has a function that begins a member, and one that goes on in it. */

#ifdef HAVE_ISAL

static void
begin_member (ProfpipeInflater *self)
{
  isal_inflate_init (&self->isal);
  self->isal.crc_flag = ISAL_GZIP;
}

static State
inflate_some (ProfpipeInflater *self, char *out, gsize room, gsize *made)
{
  struct inflate_state *isal = &self->isal;

  isal->next_in = (guint8 *) self->data + self->used;
  isal->avail_in = (guint32) MIN (self->size - self->used, G_MAXINT32);
  isal->next_out = (guint8 *) out;
  isal->avail_out = (guint32) MIN (room, G_MAXINT32);

  int result = isal_inflate (isal);
  self->used = (gsize) ((const char *) isal->next_in - self->data);
  *made = (gsize) ((char *) isal->next_out - out);
  if (result != ISAL_DECOMP_OK)
    return STATE_CORRUPT;
  if (isal->block_state == ISAL_BLOCK_FINISH)
    return STATE_BETWEEN;
  return *made == 0 && self->used == self->size ? STATE_CUT : STATE_INSIDE;
}

#else

#define GZIP_TRAILER 8
#define ZLIB_STEP ((gsize) 1 << 16)

static void
begin_member (ProfpipeInflater *self)
{
  if (self->zlib == NULL)
    self->zlib = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  g_converter_reset (self->zlib);
}

static State
inflate_some (ProfpipeInflater *self, char *out, gsize room, gsize *made)
{
  g_autoptr (GError) fault = NULL;
  gsize used = 0;
  /* A call that fails keeps its output back, so each is short, and the checksum has its own. */
  gsize left = self->size - self->used;
  gsize step = left > GZIP_TRAILER ? MIN (left - GZIP_TRAILER, ZLIB_STEP) : left;
  GConverterResult result =
      g_converter_convert (self->zlib, self->data + self->used, step, out, MIN (room, ZLIB_STEP),
                           G_CONVERTER_NO_FLAGS, &used, made, &fault);

  if (result != G_CONVERTER_ERROR) {
    self->used += used;
    return result == G_CONVERTER_FINISHED ? STATE_BETWEEN : STATE_INSIDE;
  }
  *made = 0;
  self->used += step;
  return g_error_matches (fault, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT) ? STATE_CUT : STATE_CORRUPT;
}

#endif

gboolean
profpipe_is_gzip (GBytes *stored)
{
  return g_bytes_get_size (stored) >= strlen (GZIP_MARK) &&
         memcmp (g_bytes_get_data (stored, NULL), GZIP_MARK, strlen (GZIP_MARK)) == 0;
}

ProfpipeInflater *
profpipe_inflater_new (GBytes *stored)
{
  ProfpipeInflater *self = g_new0 (ProfpipeInflater, 1);

  self->stored = g_bytes_ref (stored);
  self->data = g_bytes_get_data (stored, &self->size);
  self->state = STATE_BETWEEN;
  return self;
}

void
profpipe_inflater_free (ProfpipeInflater *self)
{
#ifndef HAVE_ISAL
  g_clear_object (&self->zlib);
#endif
  g_bytes_unref (self->stored);
  g_free (self);
}

/* `cat` and parallel compressors put members in a row. */
static State
find_member (ProfpipeInflater *self)
{
  gsize length = MIN (self->size - self->used, strlen (GZIP_MARK));

  if (length == 0)
    return STATE_ENDED;
  if (memcmp (self->data + self->used, GZIP_MARK, length) != 0)
    return STATE_CORRUPT;
  begin_member (self);
  return STATE_INSIDE;
}

static gboolean
check_growth (const ProfpipeInflater *self, GError **error)
{
  if (self->made >> 30 >= MAX_UNPACKED_GIB)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                 "it unpacks past the limit of %d GiB; if it is sound, gunzip it first",
                 MAX_UNPACKED_GIB);
  else if (self->made >> 20 >= RATIO_FREE_MIB && self->made / MAX_RATIO > self->used)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                 "it unpacks past the limit of %d times its size; if it is sound, gunzip it first",
                 MAX_RATIO);
  else
    return TRUE;
  return FALSE;
}

gboolean
profpipe_inflater_read (ProfpipeInflater *self, GString *out, gsize size, GError **error)
{
  char *at = profpipe_reserve (out, size);

  for (const char *end = at + size; at < end && !profpipe_inflater_has_ended (self);) {
    gsize made = 0;

    self->state = self->state == STATE_BETWEEN ? find_member (self)
                                               : inflate_some (self, at, (gsize) (end - at), &made);
    self->made += made;
    at += made;
  }
  profpipe_commit (out, at);
  return check_growth (self, error);
}

gboolean
profpipe_inflater_has_ended (const ProfpipeInflater *self)
{
  return self->state >= STATE_ENDED;
}

gsize
profpipe_inflater_get_used (const ProfpipeInflater *self)
{
  return self->used;
}

gsize
profpipe_inflater_get_made (const ProfpipeInflater *self)
{
  return self->made;
}

gsize
profpipe_inflater_get_stored_size (const ProfpipeInflater *self)
{
  return self->size;
}

char *
profpipe_inflater_dup_loss (const ProfpipeInflater *self)
{
  if (self->state == STATE_CUT)
    return g_strdup_printf ("the gzip data is cut short at byte %zu", self->used);
  if (self->state == STATE_CORRUPT)
    return g_strdup_printf ("the gzip data is corrupt at or before byte %zu", self->used);
  return NULL;
}
