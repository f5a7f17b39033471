/* SPDX-License-Identifier: Apache-2.0 */
/* The peak of device memory, what is live at it, and growth from step to step. */
#include "findings.h"
#include "rows.h"

#define N_LIVE 20
#define N_POINTS 500
#define MIN_GROWING_STEPS 6
#define MEBIBYTE (1 << 20)

typedef struct {
  gint64 time, allocated;
  gint64 reserved; /* -1 if unknown */
} Sample;

typedef struct {
  gint64 device;
  Sample *samples; /* by time */
  guint length;
  const Sample *peak;
} Memory;

static void
sort_samples (Memory *self)
{
  profpipe_autostorage Sample *unsorted = self->samples;
  profpipe_autostorage gint64 *times = profpipe_storage_new (gint64, self->length);
  profpipe_autostorage guint32 *order = profpipe_storage_new (guint32, self->length);

  for (guint32 i = 0; i < self->length; i++) {
    times[i] = unsorted[i].time;
    order[i] = i;
  }
  profpipe_sort_rows (order, self->length, times);
  self->samples = profpipe_storage_new (Sample, self->length);
  for (guint32 i = 0; i < self->length; i++)
    self->samples[i] = unsorted[order[i]];
}

static gint64
get_device (Rows *rows, guint column)
{
  gint64 device = 0;

  return rows_get_integer (rows, column, &device) ? device : 0;
}

/* Takes the samples of the device; if it is the busiest and has none, those of the first that has.
 */
static void
read_samples (const Analysis *analysis, Memory *self)
{
  enum {
    DEVICE,
    TIME,
    ALLOCATED,
    RESERVED
  };
  g_auto (Rows) rows = rows_open (
      analysis->context, "memory_samples",
      (const char *const[]){ "device", "time_ns", "allocated_bytes", "reserved_bytes", NULL });
  gint64 previous = G_MININT64;
  gboolean sorted = TRUE;

  while (rows_next (&rows)) {
    gint64 device = get_device (&rows, DEVICE);
    Sample sample = { 0 };

    if (!rows_get_integer (&rows, TIME, &sample.time) ||
        !rows_get_integer (&rows, ALLOCATED, &sample.allocated) || sample.allocated < 0 ||
        sample.time < -PROFPIPE_TIME_LIMIT || sample.time > PROFPIPE_TIME_LIMIT)
      continue;
    if (!analysis->is_busiest && device != analysis->device->id)
      continue;
    if (self->length > 0 && device != self->device) {
      if (analysis->device == NULL || device != analysis->device->id)
        continue;
      self->length = 0;
    }
    if (!rows_get_integer (&rows, RESERVED, &sample.reserved))
      sample.reserved = -1;
    self->device = device;
    sorted &= sample.time >= previous;
    previous = sample.time;
    profpipe_storage_append (self->samples, self->length, sample);
  }
  if (!sorted)
    sort_samples (self);
}

static const Sample *
find_greatest (const Sample *first, const Sample *end)
{
  const Sample *greatest = first;

  for (const Sample *sample = first; sample < end; sample++)
    if (sample->allocated > greatest->allocated)
      greatest = sample;
  return greatest;
}

/* Each point is the greatest of an equal number of samples, so that no peak is lost. */
static void
describe_curve (const Memory *self, JsonArray *curve)
{
  const Sample *samples = self->samples;
  guint64 length = self->length, n_points = MIN (length, N_POINTS);

  for (guint64 i = 0; i < n_points; i++) {
    const Sample *sample =
        find_greatest (samples + i * length / n_points, samples + (i + 1) * length / n_points);
    JsonObject *point = member_append_object (curve);

    json_object_set_int_member (point, "time_ns", sample->time);
    json_object_set_int_member (point, "allocated_bytes", sample->allocated);
    if (sample->reserved >= 0)
      json_object_set_int_member (point, "reserved_bytes", sample->reserved);
  }
}

static void
describe_live (const Analysis *analysis, const Memory *self, JsonObject *object)
{
  enum {
    NAME,
    DEVICE,
    BYTES,
    START,
    END
  };
  g_auto (Rows) rows =
      rows_open (analysis->context, "allocations",
                 (const char *const[]){ "name", "device", "bytes", "start_ns", "end_ns", NULL });
  g_autoptr (ProfpipeTally) tally = profpipe_tally_new ();
  JsonArray *live = member_add_array (object, "live");
  gint64 total = 0, time = 0, bytes = 0;

  while (rows_next (&rows)) {
    if (!rows_get_integer (&rows, START, &time) || time > self->peak->time ||
        (rows_get_integer (&rows, END, &time) && time <= self->peak->time) ||
        get_device (&rows, DEVICE) != self->device || !rows_get_integer (&rows, BYTES, &bytes) ||
        bytes < 0)
      continue;
    profpipe_tally_add (tally, rows_get_text (&rows, NAME), NULL, bytes);
    total = add_capped (total, bytes);
  }

  for (guint32 i = 0; i < MIN (profpipe_tally_get_length (tally), N_LIVE); i++) {
    const char *name = NULL;
    gint64 count = 0, size = profpipe_tally_get (tally, i, &name, NULL, &count);
    JsonObject *item = member_append_object (live);

    json_object_set_string_member (item, "name", name);
    json_object_set_int_member (item, "allocations", count);
    json_object_set_int_member (item, "bytes", size);
  }
  if (rows.cursor != NULL)
    json_object_set_int_member (object, "untracked_bytes", MAX (self->peak->allocated - total, 0));
}

/* The last sample of each step that has any. Memory is allocated in the step's range on the host.
 */
static GArray *
collect_step_ends (const Memory *self, ProfpipeSteps *steps)
{
  GArray *ends = g_array_new (FALSE, FALSE, sizeof (Sample));
  const Sample *samples = self->samples;
  guint next = 0;

  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    gint64 start = 0, end = 0;

    profpipe_steps_get (steps, i, &start, &end, NULL, NULL);
    while (next < self->length && samples[next].time <= end)
      next++;
    if (next > 0 && samples[next - 1].time >= start)
      g_array_append_val (ends, samples[next - 1]);
  }
  return ends;
}

static void
judge_growth (Analysis *analysis, const Memory *self, JsonObject *object)
{
  g_autoptr (GArray) array = collect_step_ends (self, analysis->steps);
  const Sample *ends = (Sample *) array->data;
  guint length = array->len;

  if (length < 2)
    return;

  gint64 growth = (ends[length - 1].allocated - ends[0].allocated) / (length - 1);
  json_object_set_int_member (object, "growth_bytes_per_step", growth);
  /* Pools and caches fill during the first few steps of any run. */
  if (length < MIN_GROWING_STEPS)
    return;
  for (guint i = 1; i < length; i++)
    if (ends[i].allocated - ends[i - 1].allocated < MEBIBYTE)
      return;

  g_autofree char *title = g_strdup_printf (
      "Device memory grows by %" G_GINT64_FORMAT " MiB in every step", growth / MEBIBYTE);
  ProfpipeFinding *finding = finding_add (
      analysis, "memory-growth", &(Loss){ .place = { ends[0].time, ends[length - 1].time } }, title,
      "Something keeps tensors from earlier steps, and the run will exhaust memory. "
      "Look for lists of losses or outputs that are neither detached nor copied to "
      "the host, and for caches without a limit.");
  profpipe_finding_set_integer (finding, "bytes_per_step", growth);
}

void
analyse_memory (Analysis *self)
{
  Memory memory = { 0 };

  read_samples (self, &memory);

  profpipe_autostorage Sample *samples = memory.samples;
  if (memory.length == 0) {
    analysis_skip (self, "memory", "the capture records no device memory");
    return;
  }
  memory.peak = find_greatest (samples, samples + memory.length);

  JsonObject *object = member_add_object (self->members, "memory");
  json_object_set_int_member (object, "device", memory.device);
  json_object_set_int_member (object, "peak_bytes", memory.peak->allocated);
  json_object_set_int_member (object, "peak_time_ns", memory.peak->time);
  if (memory.peak->reserved >= 0)
    json_object_set_int_member (object, "reserved_bytes", memory.peak->reserved);
  judge_growth (self, &memory, object);
  describe_live (self, &memory, object);
  describe_curve (&memory, member_add_array (object, "curve"));
}
