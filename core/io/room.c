/* SPDX-License-Identifier: Apache-2.0 */
#include "io/room-private.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "io/content-private.h"
#include "io/inflater-private.h"
#include "io/scratch-file-private.h"
#include "model/storage-private.h"

#define SAMPLE_SIZE ((gsize) 1 << 20)
#define STRETCH_SIZE ((gsize) 64 << 10)

/* A segment's columns take 46 bytes. Fields, links and indices come on top. */
#define BYTES_PER_EVENT 64

/* The text of an event with a short name, a track, its times and no arguments. */
#define TEXT_PER_EVENT 100

/* How far captures exceed these least sizes. A counted event brings others with it, and long
 * names. */
#define LIKELY_EXCESS 4
#define LIKELY_COUNTED_EXCESS 16

typedef struct {
  const char *folder;
  dev_t device;
  double free; /* G_MAXDOUBLE if the file system does not tell */
} Disk;

typedef struct {
  double copy, columns, results;
  Disk scratch, output;
  gboolean lacks_scratch, lacks_output;
} Need;

static const char *
join_names (const char *names, const char *name)
{
  g_autoptr (GString) joined = g_string_new (names);

  g_string_replace (joined, " and ", ", ", 1);
  g_string_append_printf (joined, "%s%s", names != NULL ? " and " : "", name);
  return g_intern_string (joined->str);
}

void
profpipe_demand_add (ProfpipeDemand *self, const char *hook, double least, double most,
                     gboolean keeps_text)
{
  self->copiers = join_names (self->copiers, hook);
  if (keeps_text)
    self->keepers = join_names (self->keepers, hook);
  self->least_ratio += least;
  self->likely_ratio += most;
}

ProfpipeLoad
profpipe_load_of_events (guint64 n_events)
{
  return (ProfpipeLoad){ (double) n_events * TEXT_PER_EVENT, 0, (double) n_events,
                         .is_counted = TRUE };
}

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

static Need
find_need (const ProfpipeLoad *load, const ProfpipeDemand *demand, gboolean is_least)
{
  double excess = is_least ? 1 : LIKELY_EXCESS;
  double text_excess = load->is_counted ? LIKELY_COUNTED_EXCESS : load->is_part ? LIKELY_EXCESS : 1;
  double n_captures = is_least ? 1 : 1 + (double) demand->n_more_captures;
  Need need = {
    .copy = demand->source_keeps_text || demand->keepers != NULL ? load->packed_text : 0,
    .columns = MAX (0, load->events * BYTES_PER_EVENT * excess -
                           (double) profpipe_storage_get_allowance ()),
    .results = is_least ? (load->text - load->eventless) * demand->least_ratio
                        : load->text * text_excess * n_captures * demand->likely_ratio,
  };

  if (load->text * n_captures < SAMPLE_SIZE)
    return need;
  need.scratch = find_disk (profpipe_scratch_file_get_folder ());
  need.output = find_disk (demand->folder);

  gboolean is_shared = need.scratch.device == need.output.device;
  double scratch = need.copy + need.columns;
  need.lacks_scratch = scratch > 0 && scratch + (is_shared ? need.results : 0) > need.scratch.free;
  need.lacks_output =
      need.results > 0 && need.results + (is_shared ? scratch : 0) > need.output.free;
  return need;
}

static void
append_size (GString *out, const char *before, double bytes, const char *after)
{
  g_autofree char *size = g_format_size ((guint64) bytes);
  g_auto (GStrv) parts = g_strsplit (size, "\u00a0", -1);
  g_autofree char *plain = g_strjoinv (" ", parts);

  g_string_append_printf (out, "%s%s%s", before, plain, after);
}

static void
append_need (GString *out, const char *subject, double bytes, const Disk *disk, gboolean is_repeat)
{
  append_size (out, subject, bytes, is_repeat ? " on the same disk; " : " in ");
  if (is_repeat)
    return;
  g_string_append (out, disk->folder);
  append_size (out, ", which has ", disk->free, " free; ");
}

/* `query` and `diff` choose their hooks themselves, and have the results made in that folder. */
static gboolean
is_scratch_folder (const char *folder)
{
  const char *root = g_getenv ("PROFPIPE_SCRATCH");

  return root != NULL && folder != NULL && g_str_has_prefix (folder, root) &&
         folder[strlen (root)] == '/';
}

/* Names only what lessens a lack. */
static void
append_advice (GString *out, const Need *need, const ProfpipeDemand *demand)
{
  gboolean is_inner = is_scratch_folder (demand->folder);
  gboolean hooks_keep_copy = need->lacks_scratch && need->copy > 0 && !demand->source_keeps_text;
  const char *hooks = need->lacks_output ? demand->copiers
                      : hooks_keep_copy  ? demand->keepers
                                         : NULL;

  if (hooks != NULL && !is_inner)
    g_string_append_printf (out, "with --hooks, leave out %s, or ", hooks);
  if (need->lacks_output)
    g_string_append (out, "keep a few --steps, or ");
  if (need->lacks_scratch && need->columns > 0)
    g_string_append (out, "allow more --memory, or ");
  if (need->lacks_output && !is_inner)
    g_string_append_printf (out, "choose another folder with -o%s",
                            need->lacks_scratch ? ", or " : "");
  if (need->lacks_scratch || is_inner)
    g_string_append (out, PROFPIPE_SCRATCH_ADVICE);
}

/* Returns NULL if there is room. */
static char *
describe_lack (const ProfpipeLoad *load, const ProfpipeDemand *demand, gboolean is_least)
{
  Need need = find_need (load, demand, is_least);

  if (!need.lacks_scratch && !need.lacks_output)
    return NULL;

  GString *out = g_string_new (is_least ? "there is no room" : "there may be no room");
  if (load->is_counted)
    g_string_append_printf (out, " to analyse its %.0f events or more", load->events);
  else
    append_size (out, load->is_guessed ? " to analyse its roughly " : " to analyse its ",
                 load->text, " of text");
  if (!is_least && need.lacks_output && demand->n_more_captures > 0)
    g_string_append_printf (out, " in each of %u captures", demand->n_more_captures + 1);
  g_string_append (out, ": ");
  if (need.lacks_output)
    append_need (out, is_least ? "the results need at least " : "the results may need ",
                 need.results, &need.output, FALSE);
  if (need.lacks_scratch)
    append_need (out, is_least ? "scratch files need about " : "scratch files may need ",
                 need.copy + need.columns, &need.scratch,
                 need.lacks_output && need.scratch.device == need.output.device);
  append_advice (out, &need, demand);
  return g_string_free (out, FALSE);
}

gboolean
profpipe_room_check (const ProfpipeLoad *load, const ProfpipeDemand *demand, GError **error)
{
  g_autofree char *lack = describe_lack (load, demand, TRUE);

  if (lack != NULL)
    g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_NO_ROOM, lack);
  return lack == NULL;
}

char *
profpipe_room_dup_doubt (const ProfpipeLoad *load, const ProfpipeDemand *demand)
{
  return describe_lack (load, demand, FALSE);
}

static double
count_events (const char *text, gsize size)
{
  const char *end = text + size;
  gsize count = 0;

  for (; size > 0 && (text = memmem (text, (gsize) (end - text), "\"ph\"", 4)) != NULL; text++)
    count++;
  return (double) count;
}

static void
add_text (ProfpipeLoad *load, double size, gboolean is_packed)
{
  load->text += size;
  if (is_packed && size >= PROFPIPE_SPILL_BUFFER)
    load->packed_text += size;
}

/* Judges a file by its beginning. */
static void
guess_file (ProfpipeLoad *load, GBytes *stored, gboolean is_trace)
{
  gsize size = 0;
  const char *sample = g_bytes_get_data (stored, &size);
  g_autoptr (GString) buffer = g_string_new (NULL);
  double text = (double) size;

  if (profpipe_is_gzip (stored)) {
    g_autoptr (ProfpipeInflater) inflater = profpipe_inflater_new (stored);

    profpipe_inflater_read (inflater, buffer, SAMPLE_SIZE, NULL);
    sample = buffer->str;
    size = buffer->len;
    text *= (double) size / (double) MAX (profpipe_inflater_get_used (inflater), 1);
    if (profpipe_inflater_has_ended (inflater))
      text = (double) size;
    else
      load->is_guessed = TRUE;
  }
  size = MIN (size, SAMPLE_SIZE);
  add_text (load, text, profpipe_is_gzip (stored));
  if (is_trace && size > 0)
    load->events += count_events (sample, size) * text / (double) size;
}

static void
measure_stretch (ProfpipeLoad *load, const char *text, gsize size)
{
  double count = count_events (text, size);

  load->events += count;
  load->eventless += count == 0 ? (double) size : 0;
}

static void
measure_file (ProfpipeLoad *load, GBytes *stored, gboolean is_trace, ProfpipeReporter *reporter)
{
  if (!profpipe_is_gzip (stored)) {
    gsize size = 0;
    const char *text = g_bytes_get_data (stored, &size);

    for (gsize at = 0; is_trace && at < size && !profpipe_reporter_is_cancelled (reporter, NULL);
         at += STRETCH_SIZE)
      measure_stretch (load, text + at, MIN (size - at, STRETCH_SIZE));
    add_text (load, (double) size, FALSE);
    return;
  }

  g_autoptr (ProfpipeInflater) inflater = profpipe_inflater_new (stored);
  g_autoptr (GString) buffer = g_string_new (NULL);
  while (!profpipe_inflater_has_ended (inflater) &&
         !profpipe_reporter_is_cancelled (reporter, NULL) &&
         profpipe_inflater_read (inflater, g_string_truncate (buffer, 0), STRETCH_SIZE, NULL))
    if (is_trace)
      measure_stretch (load, buffer->str, buffer->len);
  add_text (load, (double) profpipe_inflater_get_made (inflater), TRUE);
}

gboolean
profpipe_room_check_files (GBytes *const *files, gsize n_files, gboolean are_traces,
                           const ProfpipeDemand *demand, ProfpipeReporter *reporter,
                           ProfpipeLoad *load, GError **error)
{
  *load = (ProfpipeLoad){ 0 };
  for (gsize i = 0; i < n_files; i++)
    guess_file (load, files[i], are_traces);
  if (profpipe_room_check (load, demand, NULL))
    return TRUE;

  /* A guess is no ground for a refusal. */
  *load = (ProfpipeLoad){ 0 };
  for (gsize i = 0; i < n_files; i++)
    measure_file (load, files[i], are_traces, reporter);
  return !profpipe_reporter_is_cancelled (reporter, error) &&
         profpipe_room_check (load, demand, error);
}
