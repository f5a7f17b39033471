/* SPDX-License-Identifier: Apache-2.0 */
/* Kernels that are held back by the wrong unit, by none, by too few blocks or by the clock. */
#include "counters.h"

#define UNDERUSED "underused-hardware"

/* Work that is cut finer does not scale perfectly, and memory does not follow the clock. */
#define SCALING 0.5

#define LEAST_NARROW_KERNEL (100 * MICROSECOND)
#define MOST_NARROW_SHARE 0.25
#define LEAST_FALLBACK_PER_STEP (3 * MILLISECOND)
/* The matrix units are two to sixteen times as fast. */
#define SHORTER_TYPE_GAIN 0.5
#define THROTTLED 0.95

static const struct {
  const char *id, *unit;
  double share;
  const char *predicate, *advice;
} rules[N_FAULTS] = {
  [FAULT_FALLBACK] = { "cpu-fallback", NULL, 0.05, "runs on the device's general-purpose CPU",
                       "The fast units lack this operator for its types or shapes: cast 64-bit "
                       "inputs to a narrower type, or replace it with an equivalent that they "
                       "have." },
  [FAULT_SCALAR] = { UNDERUSED, "scalar", 0.05, "is held back by the scalar unit",
                     "The matrix and vector units wait while it works through elements or small "
                     "tiles. Use the library's operator, or move its loops to vector instructions "
                     "on larger tiles." },
  [FAULT_CONFLICT] = { UNDERUSED, "bank-conflict", 0.05, "stalls on conflicts between memory banks",
                       "Pad or stagger its buffers in local memory, so that accesses at one time "
                       "fall into different banks." },
  [FAULT_DIVERGENCE] = { UNDERUSED, "divergence", 0.05, "leaves most lanes of its vectors idle",
                         "Let neighbouring threads take the same branch, and make workgroups a "
                         "multiple of the wavefront." },
  [FAULT_IDLE_UNITS] = { UNDERUSED, "none", 0.15, "leaves the device's units unused",
                         "No unit is near its limit: pad shapes to the matrix unit's tiles, use a "
                         "larger batch, or fuse the kernel with its neighbours." },
};

/* Of a tally by kernel: the first, and the words that stand for it and the rest. */
static char *
name_kernels (ProfpipeTally *kernels, const char **worst)
{
  guint32 others = profpipe_tally_get_length (kernels) - 1;

  profpipe_tally_get (kernels, 0, worst, NULL, NULL);

  g_autofree char *name = format_name (*worst);
  return others == 0
             ? g_steal_pointer (&name)
             : g_strdup_printf ("%s, like %u other kernel%s,", name, others, others > 1 ? "s" : "");
}

/* Nearly every model has some small operator there, such as an index. */
static gboolean
fallback_matters (const Judge *self, double total)
{
  guint32 n_steps = profpipe_steps_get_length (profpipe_device_get_steps (self->device->object));

  return total / MAX (n_steps, 1) >= LEAST_FALLBACK_PER_STEP || total >= self->span / 2;
}

static void
judge_fault (const Judge *self, Fault fault)
{
  g_auto (Loss) loss = { 0 };
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  struct {
    const char *name;
    const Verdict *verdict;
  } recent[256] = { { 0 } };

  for (gsize i = 0; counters_show (self->counters, fault) && i < self->device->n_work; i++) {
    ProfpipeEvent kernel = self->device->events[i];
    const char *name = profpipe_event_get_name (kernel);
    guint slot = kernel.columns->names[kernel.row] % G_N_ELEMENTS (recent);

    if (recent[slot].name != name) {
      recent[slot].name = name;
      recent[slot].verdict = counters_find (self->counters, name);
    }

    const Verdict *verdict = is_open (self, i) ? recent[slot].verdict : NULL;
    if (verdict == NULL || verdict->gains[fault] <= 0)
      continue;

    double share = verdict->gains[fault] / verdict->total;
    loss_add (&loss, self, i, share);
    profpipe_tally_add_interned (kernels, name, NULL, (gint64) (share * (double) self->alone[i]));
  }

  /* A capture of one kernel is about that kernel, however short. */
  gboolean is_subject = fault == FAULT_SCALAR && loss.gain > 0 && loss.gain >= 0.7 * self->span;
  if (!(is_subject || gain_matters (self, loss.gain, rules[fault].share)) ||
      (fault == FAULT_FALLBACK && !fallback_matters (self, loss.total)))
    return;

  const char *worst = NULL;
  g_autofree char *names = name_kernels (kernels, &worst);
  g_autofree char *subject = g_strconcat (names, " ", rules[fault].predicate, NULL);
  const Verdict *verdict = counters_find (self->counters, worst);
  ProfpipeFinding *finding =
      loss_report (&loss, self, rules[fault].id, subject, rules[fault].advice);

  profpipe_finding_set_text (finding, "kernel", worst);
  profpipe_finding_set_text (finding, "shapes", verdict->worst[fault].shapes);
  profpipe_finding_set_text (finding, "unit", rules[fault].unit);
  profpipe_finding_set_real (finding, "ratio", verdict->worst[fault].ratio);
}

void
judge_wrong_units (const Judge *self)
{
  for (Fault fault = 0; fault < FAULT_IDLE_UNITS; fault++)
    judge_fault (self, fault);
}

void
judge_idle_units (const Judge *self)
{
  judge_fault (self, FAULT_IDLE_UNITS);
}

/* A source gives a kernel the precision float32 if it passes the matrix units over. That needs no
 * shapes, so it also holds for the kernels of a graph. */
void
judge_precision (const Judge *self)
{
  g_auto (Loss) loss = { 0 };
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  g_autoptr (GHashTable) precisions = g_hash_table_new (NULL, NULL); /* by the kernel's name */

  for (gsize i = 0; i < self->device->n_work; i++) {
    ProfpipeEvent kernel = self->device->events[i];
    const char *name = profpipe_event_get_name (kernel);

    if (self->device->work[i].category != KERNEL_CLASS_PRODUCT || !is_open (self, i) ||
        get_duration (self, i) < 5 * SHORT_CALL)
      continue;

    const char *precision = g_hash_table_lookup (precisions, name);
    if (precision == NULL) {
      precision = profpipe_event_get_text (kernel, PROFPIPE_FIELD_PRECISION);
      g_hash_table_insert (precisions, (gpointer) name, (gpointer) precision);
    }
    if (!g_str_equal (precision, "float32"))
      continue;
    loss_add (&loss, self, i, SHORTER_TYPE_GAIN);
    profpipe_tally_add_interned (kernels, name, NULL, self->alone[i]);
  }
  if (!gain_matters (self, loss.gain, 0.15))
    return;

  const char *worst = NULL;
  g_autofree char *subject =
      g_strdup_printf ("Products in float32 take %.0f%% of the compute and use no tensor cores",
                       MIN (100 * loss.total / self->compute, 100));
  ProfpipeFinding *finding =
      loss_report (&loss, self, UNDERUSED, subject,
                   "If the model bears less precision, run it in bfloat16 (torch.autocast), or "
                   "allow TF32 with torch.set_float32_matmul_precision(\"high\").");
  profpipe_tally_get (kernels, 0, &worst, NULL, NULL);
  profpipe_finding_set_text (finding, "kernel", worst);
  profpipe_finding_set_text (finding, "unit", "precision");
  profpipe_finding_set_real (finding, "ratio", loss.total / self->compute);
}

static double
read_count (const char *text)
{
  return text != NULL ? g_ascii_strtod (text, NULL) : 0;
}

void
judge_blocks (const Judge *self)
{
  double units =
      read_count (profpipe_device_get_fact (self->device->object, PROFPIPE_DEVICE_FACT_UNITS));
  g_auto (Loss) loss = { 0 };
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();

  for (gsize i = 0; units > 0 && i < self->device->n_work; i++) {
    if (!is_open (self, i) || self->alone[i] < LEAST_NARROW_KERNEL)
      continue;

    ProfpipeEvent kernel = self->device->events[i];
    const char *text = profpipe_event_get_text (kernel, PROFPIPE_FIELD_BLOCKS);
    double blocks = read_count (text);
    if (blocks < 1 || blocks > MOST_NARROW_SHARE * units || shares_device (self, i))
      continue;
    loss_add (&loss, self, i, 1 - blocks / units / SCALING);
    profpipe_tally_add_interned (kernels, profpipe_event_get_name (kernel), text, self->alone[i]);
  }
  if (!gain_matters (self, loss.gain, 0.1))
    return;

  const char *worst = NULL, *blocks = NULL;
  g_autofree char *names = name_kernels (kernels, &worst);
  profpipe_tally_get (kernels, 0, NULL, &blocks, NULL);

  g_autofree char *subject =
      g_strdup_printf ("%s runs on %.0f of the %.0f cores", names, read_count (blocks), units);
  ProfpipeFinding *finding =
      loss_report (&loss, self, UNDERUSED, subject,
                   "Cut its work into at least as many blocks as the device has cores, use a "
                   "larger batch, or run other work beside it on a second stream.");
  profpipe_finding_set_text (finding, "kernel", worst);
  profpipe_finding_set_text (finding, "unit", "blocks");
  profpipe_finding_set_real (finding, "ratio", read_count (blocks) / units);
}

typedef struct {
  gint64 time, hertz;
} Sample;

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return COMPARE (((const Sample *) a)->time, ((const Sample *) b)->time);
}

/* Samples of device -1 are for a capture's only device. */
static GArray *
read_samples (const Judge *self, gint64 *highest)
{
  ProfpipeTable *table =
      profpipe_context_find_table (self->study->context, PROFPIPE_TABLE_CLOCK_SAMPLES);
  GArray *samples = g_array_new (FALSE, FALSE, sizeof (Sample));

  if (table == NULL)
    return samples;

  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int device = profpipe_table_find_column (table, "device");
  int time = profpipe_table_find_column (table, "time_ns");
  int hertz = profpipe_table_find_column (table, "hertz");
  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    Sample sample = { 0 };
    gint64 number = -1;

    profpipe_cursor_get_integer (cursor, device, &number);
    if ((number < 0 ? self->study->n_devices == 1
                    : number == profpipe_device_get_number (self->device->object)) &&
        profpipe_cursor_get_integer (cursor, time, &sample.time) &&
        profpipe_cursor_get_integer (cursor, hertz, &sample.hertz) && sample.hertz > 0) {
      g_array_append_val (samples, sample);
      *highest = MAX (*highest, sample.hertz);
    }
  }
  g_array_sort (samples, compare_samples);
  return samples;
}

void
judge_clock (const Judge *self)
{
  gint64 highest = 0, lowest = G_MAXINT64;
  g_autoptr (GArray) samples = read_samples (self, &highest);
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  g_auto (Loss) loss = { 0 };
  guint passed = 0, n_slowed = 0;

  for (gsize i = 0; samples->len > 1 && i < self->device->n_work; i++) {
    ProfpipeEvent kernel = self->device->events[i];
    gint64 middle = profpipe_event_get_start (kernel) + profpipe_event_get_duration (kernel) / 2;

    if (!is_open (self, i))
      continue;
    while (passed < samples->len && g_array_index (samples, Sample, passed).time <= middle)
      passed++;

    gint64 hertz = passed > 0 ? g_array_index (samples, Sample, passed - 1).hertz : highest;
    if ((double) hertz > THROTTLED * (double) highest)
      continue;
    lowest = MIN (lowest, hertz);
    n_slowed++;
    loss_add (&loss, self, i,
              (is_matrix_work (self->device->work[i].category) ? 1 : SCALING) *
                  (1 - (double) hertz / (double) highest));
    profpipe_tally_add_interned (kernels, profpipe_event_get_name (kernel), NULL, self->alone[i]);
  }
  /* The cores also slow down to rest, as beside one task that runs elsewhere on the device. */
  if (n_slowed < 2 || !gain_matters (self, loss.gain, 0.025))
    return;

  const char *worst = NULL;
  g_autofree char *subject = g_strdup_printf ("The cores' clock drops from %.0f to %.0f MHz",
                                              (double) highest / 1e6, (double) lowest / 1e6);
  ProfpipeFinding *finding =
      loss_report (&loss, self, UNDERUSED, subject,
                   "The device throttles itself: check its cooling and its power limit, and "
                   "compare it with the other devices of its machine.");
  profpipe_tally_get (kernels, 0, &worst, NULL, NULL);
  profpipe_finding_set_text (finding, "kernel", worst);
  profpipe_finding_set_text (finding, "unit", "clock");
  profpipe_finding_set_real (finding, "ratio", (double) lowest / (double) highest);
}
