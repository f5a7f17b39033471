/* SPDX-License-Identifier: Apache-2.0 */
#include "io/room-private.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "io/inflater-private.h"
#include "io/scratch-file-private.h"
#include "model/storage-private.h"

#define SAMPLE_SIZE ((gsize) 1 << 20)

/* A segment's columns take 46 bytes. Fields, links and indices come on top. */
#define BYTES_PER_EVENT 64

/* The text of an event with a short name, a track, its times and no arguments. */
#define TEXT_PER_EVENT 100

typedef struct {
  gboolean is_packed;
  double size, events_per_byte; /* of the text */
  guint64 n_events;             /* if there is no text, and its size is reckoned from them */
} Estimate;

typedef struct {
  const char *folder;
  dev_t device;
  double free; /* G_MAXDOUBLE if the file system does not tell */
} Disk;

static Disk
find_disk (const char *folder)
{
  struct stat status;
  struct statvfs system;

  if (folder == NULL || stat (folder, &status) != 0 || statvfs (folder, &system) != 0 ||
      system.f_blocks == 0)
    return (Disk){ folder, 0, G_MAXDOUBLE };
  return (Disk){ folder, status.st_dev, (double) system.f_bavail * (double) system.f_frsize };
}

static double
measure_density (const char *text, gsize size)
{
  const char *end = text + size;
  gsize count = 0;

  for (; (text = memmem (text, (gsize) (end - text), "\"ph\"", 4)) != NULL; text++)
    count++;
  return (double) count / (double) size;
}

static void
append_size (GString *out, const char *before, double bytes, const char *after)
{
  g_autofree char *size = g_format_size ((guint64) bytes);
  g_auto (GStrv) parts = g_strsplit (size, "\u00a0", -1);
  g_autofree char *plain = g_strjoinv (" ", parts);

  g_string_append_printf (out, "%s%s%s", before, plain, after);
}

/* Returns NULL if there is room. */
static char *
describe_lack (const Estimate *text, const ProfpipeDemand *demand)
{
  Disk scratch = find_disk (profpipe_scratch_file_get_folder ());
  Disk output = find_disk (demand->results.folder);
  double copy = text->is_packed && demand->keeps_text ? text->size : 0;
  double columns = MAX (0, text->size * text->events_per_byte * BYTES_PER_EVENT -
                               (double) profpipe_storage_get_allowance ());
  double results = text->size * demand->results.ratio;
  gboolean is_shared = scratch.device == output.device;
  gboolean lacks_scratch = copy + columns + (is_shared ? results : 0) > scratch.free;

  if (!lacks_scratch && results <= output.free)
    return NULL;

  GString *out = g_string_new ("there is no room to analyse");
  if (text->n_events > 0)
    g_string_append_printf (out, " its %" G_GUINT64_FORMAT " events or more: ", text->n_events);
  else
    append_size (out, " its ", text->size, " of text: ");
  if (results > 0) {
    append_size (out, "the results need at least ", results, " in ");
    g_string_append (out, output.folder);
    append_size (out, ", which has ", output.free, " free; ");
  }
  if (lacks_scratch && copy + columns > 0) {
    append_size (out, "scratch files need about ", copy + columns, " in ");
    g_string_append (out, scratch.folder);
    append_size (out, ", which has ", scratch.free,
                 is_shared ? " free on the same disk; " : " free; ");
  }
  if (demand->results.hooks != NULL)
    g_string_append_printf (out, "with --hooks, leave out %s, or ", demand->results.hooks);
  if (lacks_scratch && columns > 0)
    g_string_append (out, "allow more --memory, or ");
  if (results > 0)
    g_string_append (out, "keep a few --steps, or choose another folder with -o");
  if (lacks_scratch && copy + columns > 0)
    g_string_append_printf (out, "%s" PROFPIPE_SCRATCH_ADVICE, results > 0 ? ", or " : "");
  else if (results == 0)
    g_string_append (out, "make room");
  return g_string_free (out, FALSE);
}

/* A guess is no ground for a refusal, so the rest is inflated to nowhere. */
static gboolean
measure_rest (ProfpipeInflater *inflater, GString *buffer, ProfpipeReporter *reporter,
              GError **error)
{
  while (!profpipe_inflater_has_ended (inflater))
    if (!profpipe_inflater_read (inflater, g_string_truncate (buffer, 0), SAMPLE_SIZE, error) ||
        profpipe_reporter_is_cancelled (reporter, error))
      return FALSE;
  return TRUE;
}

gboolean
profpipe_room_check (GBytes *stored, const ProfpipeDemand *demand, ProfpipeReporter *reporter,
                     GError **error)
{
  gsize size = 0;
  const char *sample = g_bytes_get_data (stored, &size);
  Estimate text = { profpipe_is_gzip (stored), (double) size, 0, 0 };
  g_autoptr (ProfpipeInflater) inflater = text.is_packed ? profpipe_inflater_new (stored) : NULL;
  g_autoptr (GString) buffer = g_string_new (NULL);

  if (text.is_packed) {
    profpipe_inflater_read (inflater, buffer, SAMPLE_SIZE, NULL);
    sample = buffer->str;
    size = buffer->len;
    text.size *= (double) size / (double) MAX (profpipe_inflater_get_used (inflater), 1);
  }
  if (size < SAMPLE_SIZE)
    return TRUE;
  if (demand->is_trace)
    text.events_per_byte = measure_density (sample, SAMPLE_SIZE);

  g_autofree char *lack = describe_lack (&text, demand);
  if (lack != NULL && text.is_packed) {
    if (!measure_rest (inflater, buffer, reporter, error))
      return FALSE;
    text.size = (double) profpipe_inflater_get_made (inflater);
    g_free (lack);
    lack = describe_lack (&text, demand);
  }
  if (lack != NULL)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM, lack);
  return lack == NULL;
}

gboolean
profpipe_room_check_events (guint64 n_events, const ProfpipeResults *results, GError **error)
{
  Estimate text = { FALSE, (double) n_events * TEXT_PER_EVENT, 1.0 / TEXT_PER_EVENT, n_events };
  g_autofree char *lack = text.size >= SAMPLE_SIZE
                              ? describe_lack (&text, &(ProfpipeDemand){ .results = *results })
                              : NULL;

  if (lack != NULL)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM, lack);
  return lack == NULL;
}
