/* SPDX-License-Identifier: Apache-2.0 */

/* gzip, byte-order marks and UTF-16. */

#include "io/content-private.h"

#define CHUNK ((gsize) 1 << 16)
#define GZIP_TRAILER 8

/* Real traces shrink 10 to 50 times; gzip can reach 1,032. */
#define MAX_RATIO 500
#define RATIO_FREE_MIB 256
#define MAX_UNPACKED_GIB 256

static gboolean
starts_with (const char *data, gsize size, const char *mark)
{
  return size >= strlen (mark) && memcmp (data, mark, strlen (mark)) == 0;
}

static gboolean
is_gzip (const char *data, gsize size)
{
  return starts_with (data, size, "\x1f\x8b\x08");
}

static gboolean
is_cancelled (const ProfpipeDecoding *decoding, GError **error)
{
  return decoding->reporter != NULL && profpipe_reporter_is_cancelled (decoding->reporter, error);
}

static gboolean
check_growth (gsize packed, gsize unpacked, GError **error)
{
  if (unpacked >> 30 >= MAX_UNPACKED_GIB)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                 "it unpacks past the limit of %d GiB; if it is sound, gunzip it first",
                 MAX_UNPACKED_GIB);
  else if (unpacked >> 20 >= RATIO_FREE_MIB && unpacked / MAX_RATIO > packed)
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                 "it unpacks past the limit of %d times its size; if it is sound, gunzip it first",
                 MAX_RATIO);
  else
    return TRUE;
  return FALSE;
}

static char *
describe_loss (const GError *fault, gsize offset)
{
  if (g_error_matches (fault, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    return g_strdup_printf ("the gzip data is cut short at byte %zu", offset);
  return g_strdup_printf ("the gzip data is corrupt at or before byte %zu", offset);
}

static GBytes *
unpack (const char *data, gsize size, ProfpipeDecoding *decoding, GError **error)
{
  g_autoptr (GConverter) converter =
      G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  g_autofree char *chunk = g_malloc (CHUNK);
  g_auto (ProfpipeSpill) spill;
  profpipe_spill_init (&spill);

  /* UTF-16 takes two bytes for each that is wanted, and two for its mark. */
  for (gsize offset = 0; decoding->loss == NULL && spill.size / 2 <= decoding->wanted;) {
    g_autoptr (GError) fault = NULL;
    gsize used = 0;
    gsize made = 0;
    /* A call that fails keeps its output back, so the checksum gets a call of its own. */
    gsize left = size - offset;
    gsize step = left > GZIP_TRAILER ? MIN (left - GZIP_TRAILER, CHUNK) : left;
    GConverterResult result = g_converter_convert (converter, data + offset, step, chunk, CHUNK,
                                                   G_CONVERTER_NO_FLAGS, &used, &made, &fault);
    if (result == G_CONVERTER_ERROR) {
      decoding->loss = describe_loss (fault, offset + step);
      break;
    }

    offset += used;
    if (!profpipe_spill_write (&spill, chunk, made, error) ||
        !check_growth (offset, spill.size, error) || is_cancelled (decoding, error))
      return NULL;
    if (result != G_CONVERTER_FINISHED)
      continue;
    if (offset == size)
      break;
    /* Another member follows, as `cat` and parallel compressors make them. */
    g_converter_reset (converter);
  }
  return profpipe_spill_finish (&spill, error);
}

static GBytes *
convert_utf16 (const char *data, gsize size, ProfpipeDecoding *decoding, GError **error)
{
  g_autoptr (GCharsetConverter) converter = g_charset_converter_new ("UTF-8", "UTF-16", error);
  g_autofree char *chunk = g_malloc (CHUNK);
  g_auto (ProfpipeSpill) spill;
  profpipe_spill_init (&spill);

  if (converter == NULL)
    return NULL;
  for (gsize offset = 0, used = 0, made = 0; offset < size && spill.size <= decoding->wanted;
       offset += used) {
    if (g_converter_convert (G_CONVERTER (converter), data + offset, MIN (size - offset, CHUNK / 2),
                             chunk, CHUNK, G_CONVERTER_NO_FLAGS, &used, &made,
                             NULL) == G_CONVERTER_ERROR) {
      if (decoding->loss == NULL)
        decoding->loss =
            g_strdup ("the text is cut short here, or is not UTF-16 as its byte-order mark says");
      break;
    }
    if (!profpipe_spill_write (&spill, chunk, made, error) || is_cancelled (decoding, error))
      return NULL;
  }
  return profpipe_spill_finish (&spill, error);
}

GBytes *
profpipe_content_decode (GBytes *stored, ProfpipeDecoding *decoding, GError **error)
{
  gsize size = 0;
  const char *data = g_bytes_get_data (stored, &size);
  g_autoptr (GBytes) plain =
      is_gzip (data, size) ? unpack (data, size, decoding, error) : g_bytes_ref (stored);

  if (plain == NULL || decoding->mode != PROFPIPE_INPUT_TEXT)
    return g_steal_pointer (&plain);

  data = g_bytes_get_data (plain, &size);
  if (starts_with (data, size, "\xef\xbb\xbf"))
    return g_bytes_new_from_bytes (plain, 3, size - 3);
  if (starts_with (data, size, "\xff\xfe") || starts_with (data, size, "\xfe\xff"))
    return convert_utf16 (data, size, decoding, error);
  return g_steal_pointer (&plain);
}
