/* SPDX-License-Identifier: Apache-2.0 */
#include "counters.h"

#include <string.h>

#define MOST_LISTED 50

/* In a shorter kernel, setting up is most of the work. */
#define LEAST_CALL (2 * SHORT_CALL)

typedef enum {
  UNIT_MATRIX,
  UNIT_VECTOR,
  UNIT_SCALAR,
  UNIT_LOAD,
  UNIT_STORE,
  UNIT_CACHE,
  UNIT_FALLBACK,
  UNIT_CONFLICT,
  UNIT_DIVERGENCE,
  UNIT_CACHE_MISS,
  N_UNITS
} Unit;

static const char *const unit_names[N_UNITS] = {
  "matrix", "vector",   "scalar",        "load",       "store",
  "cache",  "fallback", "bank-conflict", "divergence", "cache-miss",
};

typedef struct {
  const char *name, *shapes;
  gint64 calls, total, headroom;
  const char *unit; /* the busiest */
  double ratio, ratios[N_UNITS];
  char texts[]; /* the name and the shapes */
} Kernel;

struct Counters {
  GStringChunk *units;
  KeyedList kernels, verdicts;
  gboolean shown[N_FAULTS];
};

static void
add_unit (Kernel *kernel, const char *name, double ratio)
{
  Unit unit = 0;

  while (unit < N_UNITS && !g_str_equal (name, unit_names[unit]))
    unit++;
  if (unit < N_UNITS)
    kernel->ratios[unit] = MAX (kernel->ratios[unit], ratio);
  if (kernel->unit == NULL ||
      (ratio > kernel->ratio && (unit < UNIT_CONFLICT || unit == N_UNITS))) {
    kernel->unit = name;
    kernel->ratio = ratio;
  }
}

/* How near a kernel comes to the limit that good kernels reach on one of its units: 1 is there. */
static double
find_use (const Kernel *kernel)
{
  const double *ratios = kernel->ratios;
  double load = MAX (ratios[UNIT_LOAD], ratios[UNIT_CACHE]);
  double busiest = MAX (ratios[UNIT_VECTOR], MAX (load, ratios[UNIT_STORE]));

  if (ratios[UNIT_MATRIX] > 0)
    return MAX (ratios[UNIT_MATRIX] / 0.8, busiest / 0.95);
  return MAX ((ratios[UNIT_VECTOR] + load + ratios[UNIT_STORE]) / 0.9, busiest / 0.7);
}

/* The scalar unit issues the others' instructions. If it is busier than all of them together, they
 * wait for it, however well they are used. */
static double
weigh_scalar (const Kernel *kernel, double use)
{
  const double *ratios = kernel->ratios;
  double scalar = ratios[UNIT_SCALAR];
  double excess = scalar - ratios[UNIT_MATRIX] - ratios[UNIT_VECTOR] -
                  MAX (ratios[UNIT_LOAD], ratios[UNIT_CACHE]) - ratios[UNIT_STORE];

  if (scalar >= 0.7 && use < 0.5)
    return scalar * (1 - MAX (use, 0.05));
  return scalar >= 0.85 && excess >= 0.1 ? excess : 0;
}

/* The share of a kernel's time that curing a fault would gain, and the ratio that shows it. */
static double
weigh (const Kernel *kernel, Fault fault, double *ratio)
{
  const double *ratios = kernel->ratios;
  double use = find_use (kernel);

  if (kernel->total / kernel->calls < LEAST_CALL || (ratios[UNIT_FALLBACK] > 0) != (fault == 0))
    return 0;
  switch (fault) {
  case FAULT_FALLBACK:
    *ratio = ratios[UNIT_FALLBACK];
    return 0.9 * *ratio;
  case FAULT_SCALAR:
    *ratio = ratios[UNIT_SCALAR];
    return weigh_scalar (kernel, use);
  case FAULT_CONFLICT:
    *ratio = ratios[UNIT_CONFLICT];
    return *ratio >= 0.3 ? *ratio / 2 : 0;
  case FAULT_DIVERGENCE:
    *ratio = ratios[UNIT_DIVERGENCE];
    return *ratio >= 0.5 && ratios[UNIT_VECTOR] >= 0.5 ? *ratio * ratios[UNIT_VECTOR] / 2 : 0;
  default:
    /* Where the traffic was not measured, it may well be the limit. */
    *ratio = kernel->ratio;
    return use < 0.5 && (ratios[UNIT_LOAD] > 0 || ratios[UNIT_CACHE] > 0) ? (1 - use) / 2 : 0;
  }
}

static gint64
find_headroom (const Kernel *kernel)
{
  double use = find_use (kernel), ratio = 0;

  if (kernel->ratios[UNIT_FALLBACK] > 0)
    return kernel->total / kernel->calls >= LEAST_CALL ? kernel->total : 0;
  return (use > 0 || weigh (kernel, FAULT_SCALAR, &ratio) > 0) && use < 1
             ? (gint64) ((double) kernel->total * (1 - use))
             : 0;
}

static Kernel *
obtain_kernel (Counters *self, const Kernel *row)
{
  Kernel *kernel = keyed_list_find (&self->kernels, row);

  if (kernel != NULL)
    return kernel;

  gsize named = strlen (row->name) + 1, shaped = strlen (row->shapes) + 1;
  kernel = profpipe_storage_allocate (1, sizeof *kernel + named + shaped);
  *kernel = *row;
  kernel->name = memcpy (kernel->texts, row->name, named);
  kernel->shapes = memcpy (kernel->texts + named, row->shapes, shaped);
  return keyed_list_take (&self->kernels, kernel);
}

static void
read_kernels (Counters *self, ProfpipeTable *table)
{
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  g_autoptr (GString) copy = g_string_new (NULL);
  int name = profpipe_table_find_column (table, "name");
  int shapes = profpipe_table_find_column (table, "shapes");
  int calls = profpipe_table_find_column (table, "calls");
  int duration = profpipe_table_find_column (table, "duration_ns");
  int unit = profpipe_table_find_column (table, "unit");
  int share = profpipe_table_find_column (table, "ratio");

  for (guint32 i = 0; profpipe_cursor_seek (cursor, i); i++) {
    Kernel row = { 0 };
    double ratio = 0;

    if (!profpipe_cursor_get_integer (cursor, calls, &row.calls) || row.calls <= 0 ||
        !profpipe_cursor_get_integer (cursor, duration, &row.total) || row.total < 0 ||
        row.total > PROFPIPE_TIME_LIMIT || !profpipe_cursor_get_real (cursor, share, &ratio))
      continue;
    row.name = g_string_assign (copy, profpipe_cursor_get_text (cursor, name))->str;
    row.shapes = profpipe_cursor_get_text (cursor, shapes);

    Kernel *kernel = obtain_kernel (self, &row);
    add_unit (kernel,
              g_string_chunk_insert_const (self->units, profpipe_cursor_get_text (cursor, unit)),
              CLAMP (ratio, 0, 1));
    kernel->headroom = find_headroom (kernel);
  }
  keyed_list_sort (&self->kernels, offsetof (Kernel, total));
  keyed_list_sort (&self->kernels, offsetof (Kernel, headroom));
}

static void
describe_kernels (ProfpipeContext *context, const KeyedList *kernels)
{
  g_autoptr (JsonObject) members = json_object_new ();
  JsonObject *object = member_add_object (members, "hardware");
  JsonArray *top = member_add_array (object, "top");
  gint64 fallback = 0;

  for (guint i = 0; i < kernels->length; i++) {
    const Kernel *kernel = kernels->items[i];

    if (kernel->ratios[UNIT_FALLBACK] > 0)
      fallback = add_capped (fallback, kernel->total);
    if (i >= MOST_LISTED)
      continue;

    JsonObject *item = member_append_object (top);
    member_set_text (item, "name", kernel->name);
    member_set_text (item, "shapes", kernel->shapes);
    json_object_set_int_member (item, "calls", kernel->calls);
    json_object_set_int_member (item, "total_ns", kernel->total);
    json_object_set_string_member (item, "unit", kernel->unit);
    member_set_ratio (item, "ratio", kernel->ratio, 1);
    json_object_set_boolean_member (item, "bound", find_use (kernel) >= 1);
    json_object_set_int_member (item, "headroom_ns", kernel->headroom);
  }
  json_object_set_int_member (object, "fallback_ns", fallback);
  member_publish_all (context, members);
}

static guint
hash_verdict (gconstpointer item)
{
  return g_str_hash (((const Verdict *) item)->name);
}

static gboolean
is_same_verdict (gconstpointer a, gconstpointer b)
{
  return g_str_equal (((const Verdict *) a)->name, ((const Verdict *) b)->name);
}

static void
add_verdict (Counters *self, const Kernel *kernel)
{
  Verdict *verdict =
      keyed_list_obtain (&self->verdicts, &(Verdict){ .name = kernel->name }, sizeof *verdict);

  verdict->total += (double) kernel->total;
  verdict->multiplying += (double) kernel->total * kernel->ratios[UNIT_MATRIX];
  for (Fault fault = 0; fault < N_FAULTS; fault++) {
    double ratio = 0, gain = weigh (kernel, fault, &ratio) * (double) kernel->total;

    verdict->gains[fault] += gain;
    self->shown[fault] |= gain > 0;
    if (gain > verdict->worst[fault].gain) {
      verdict->worst[fault].gain = gain;
      verdict->worst[fault].ratio = ratio;
      verdict->worst[fault].shapes = kernel->shapes;
    }
  }
}

Counters *
counters_read (Study *study)
{
  ProfpipeTable *table = profpipe_context_find_table (study->context, PROFPIPE_TABLE_UNIT_USE);
  Counters *self = g_new0 (Counters, 1);

  self->units = g_string_chunk_new (256);
  self->kernels = keyed_list_make_by_texts ();
  self->verdicts = keyed_list_make (hash_verdict, is_same_verdict);
  if (table != NULL)
    read_kernels (self, table);
  if (self->kernels.length == 0) {
    profpipe_findings_skip (study->findings, "hardware",
                            "the capture has no counters of how busy the device's units are. On "
                            "Ascend, record the group PipeUtilization at Level1; the groups of "
                            "memory give only bandwidths");
    return self;
  }
  describe_kernels (study->context, &self->kernels);
  for (guint i = 0; i < self->kernels.length; i++)
    add_verdict (self, self->kernels.items[i]);
  return self;
}

void
counters_free (Counters *self)
{
  g_string_chunk_free (self->units);
  keyed_list_clear (&self->kernels);
  keyed_list_clear (&self->verdicts);
  g_free (self);
}

const Verdict *
counters_find (const Counters *self, const char *name)
{
  return keyed_list_find (&self->verdicts, &(Verdict){ .name = name });
}

gboolean
counters_show (const Counters *self, Fault fault)
{
  return self->shown[fault];
}
