/* SPDX-License-Identifier: Apache-2.0 */

/* gzip, byte-order marks and UTF-16. */

#include "io/content-private.h"
#include "io/room-private.h"

#define CHUNK ((gsize) 1 << 16)
#define INFLATED_CHUNK ((gsize) 512 << 10)

/* A stage may open many small files, and those tell nothing of its progress. */
#define LONG_WORK ((gsize) 16 << 20)

static const ProfpipeDemand demand = { .source_keeps_text = TRUE };

static gboolean
starts_with (const char *data, gsize size, const char *mark)
{
  return size >= strlen (mark) && memcmp (data, mark, strlen (mark)) == 0;
}

static gboolean
is_cancelled (const ProfpipeDecoding *decoding, GError **error)
{
  return decoding->reporter != NULL && profpipe_reporter_is_cancelled (decoding->reporter, error);
}

GBytes *
profpipe_content_inflate (ProfpipeInflater *inflater, ProfpipeSpill *spill,
                          ProfpipeDecoding *decoding, GError **error)
{
  g_autoptr (GString) chunk = g_string_new (NULL);
  gsize wanted = decoding->wanted;

  /* UTF-16 takes two bytes for each that is wanted, and two for its mark. */
  if (decoding->mode == PROFPIPE_INPUT_TEXT && wanted < G_MAXSIZE / 4)
    wanted = 2 * wanted + 4;
  do {
    if (!profpipe_inflater_read (inflater, g_string_truncate (chunk, 0),
                                 MIN (INFLATED_CHUNK, wanted - spill->size), error) ||
        !profpipe_spill_write (spill, chunk->str, chunk->len, error) ||
        is_cancelled (decoding, error))
      return NULL;
    if (decoding->reporter != NULL && spill->size >= LONG_WORK)
      profpipe_reporter_set_bytes (decoding->reporter, profpipe_inflater_get_used (inflater),
                                   profpipe_inflater_get_stored_size (inflater));
  } while (spill->size < wanted && !profpipe_inflater_has_ended (inflater));
  decoding->loss = profpipe_inflater_dup_loss (inflater);
  return profpipe_spill_finish (spill, error);
}

static GBytes *
unpack (GBytes *stored, ProfpipeDecoding *decoding, GError **error)
{
  g_autoptr (ProfpipeInflater) inflater = profpipe_inflater_new (stored);
  g_auto (ProfpipeSpill) spill;
  ProfpipeLoad load;

  profpipe_spill_init (&spill);
  if (decoding->reporter != NULL &&
      !profpipe_room_check_files (&stored, 1, FALSE, &demand, decoding->reporter, &load, error))
    return NULL;
  return profpipe_content_inflate (inflater, &spill, decoding, error);
}

static GBytes *
convert_utf16 (const char *data, gsize size, ProfpipeDecoding *decoding, GError **error)
{
  g_autoptr (GCharsetConverter) converter = g_charset_converter_new ("UTF-8", "UTF-16", error);
  g_autofree char *chunk = g_malloc (CHUNK);
  double least = (double) MIN (size / 2, decoding->wanted);
  ProfpipeLoad load = { .text = least, .packed_text = least };
  g_auto (ProfpipeSpill) spill;
  profpipe_spill_init (&spill);

  if (converter == NULL || !profpipe_room_check (&load, &demand, error))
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
  g_autoptr (GBytes) plain =
      profpipe_is_gzip (stored) ? unpack (stored, decoding, error) : g_bytes_ref (stored);

  if (plain == NULL || decoding->mode != PROFPIPE_INPUT_TEXT)
    return g_steal_pointer (&plain);

  gsize size = 0;
  const char *data = g_bytes_get_data (plain, &size);
  if (starts_with (data, size, PROFPIPE_UTF8_MARK))
    return g_bytes_new_from_bytes (plain, 3, size - 3);
  if (starts_with (data, size, "\xff\xfe") || starts_with (data, size, "\xfe\xff"))
    return convert_utf16 (data, size, decoding, error);
  return g_steal_pointer (&plain);
}
