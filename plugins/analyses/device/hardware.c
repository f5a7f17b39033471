/* SPDX-License-Identifier: Apache-2.0 */
/* How well each kernel uses the device's units, and which kernels ran on its slow CPU. */
#include "findings.h"
#include "rows.h"

#include <string.h>

#define N_KERNELS 50
#define FALLBACK_FLOOR (20 * MICROSECOND)

enum {
  NAME,
  SHAPES,
  CALLS,
  DURATION,
  UNIT,
  RATIO
};

typedef struct {
  const char *name, *shapes;
  gint64 calls, total, headroom;
  const char *unit; /* the busiest */
  double ratio, matrix, vector, load, store;
} Kernel;

static gboolean
is_fallback (const Kernel *kernel)
{
  return g_str_equal (kernel->unit, "fallback");
}

static void
add_unit (Kernel *kernel, const char *unit, double ratio)
{
  double *known = g_str_equal (unit, "matrix")   ? &kernel->matrix
                  : g_str_equal (unit, "vector") ? &kernel->vector
                  : g_str_equal (unit, "load")   ? &kernel->load
                  : g_str_equal (unit, "store")  ? &kernel->store
                                                 : NULL;

  if (known != NULL)
    *known = MAX (*known, ratio);
  if (kernel->unit == NULL || ratio > kernel->ratio) {
    kernel->unit = unit;
    kernel->ratio = ratio;
  }
}

/* How near a kernel comes to the limit that good kernels reach on one of its units: 1 is there. It
 * is 0 if these units were not measured. */
static double
find_use (const Kernel *kernel)
{
  if (kernel->matrix > 0)
    return MAX (kernel->matrix / 0.8, MAX (kernel->load, kernel->vector) / 0.95);
  return MAX ((kernel->vector + kernel->load + kernel->store) / 0.9,
              MAX (kernel->vector, MAX (kernel->load, kernel->store)) / 0.7);
}

static gint64
find_headroom (const Kernel *kernel)
{
  double used = find_use (kernel);

  if (is_fallback (kernel))
    return kernel->total / kernel->calls >= FALLBACK_FLOOR ? kernel->total : 0;
  return used > 0 && used < 1 ? (gint64) ((double) kernel->total * (1 - used)) : 0;
}

static int
compare_kernels (gconstpointer a, gconstpointer b)
{
  const Kernel *first = *(Kernel *const *) a, *second = *(Kernel *const *) b;
  int order = COMPARE (second->headroom, first->headroom);

  return order != 0 ? order : COMPARE (second->total, first->total);
}

static GPtrArray *
read_kernels (ProfpipeContext *context, GStringChunk *texts)
{
  g_auto (Rows) rows = rows_open (
      context, "unit_use",
      (const char *const[]){ "name", "shapes", "calls", "duration_ns", "unit", "ratio", NULL });
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *kernels = g_ptr_array_new_with_free_func (g_free);

  while (rows_next (&rows)) {
    Kernel row = { 0 };
    double ratio = 0;

    if (!rows_get_integer (&rows, CALLS, &row.calls) || row.calls <= 0 ||
        !rows_get_integer (&rows, DURATION, &row.total) || row.total < 0 ||
        row.total > PROFPIPE_TIME_LIMIT || !rows_get_real (&rows, RATIO, &ratio))
      continue;
    row.name = g_string_chunk_insert_const (texts, rows_get_text (&rows, NAME));
    row.shapes = g_string_chunk_insert_const (texts, rows_get_text (&rows, SHAPES));

    g_autofree char *key = g_strconcat (row.name, "\n", row.shapes, NULL);
    Kernel *kernel = g_hash_table_lookup (by_key, key);
    if (kernel == NULL) {
      kernel = g_memdup2 (&row, sizeof row);
      g_ptr_array_add (kernels, kernel);
      g_hash_table_insert (by_key, g_steal_pointer (&key), kernel);
    }
    add_unit (kernel, g_string_chunk_insert_const (texts, rows_get_text (&rows, UNIT)),
              CLAMP (ratio, 0, 1));
    kernel->headroom = find_headroom (kernel);
  }
  g_ptr_array_sort (kernels, compare_kernels);
  return kernels;
}

static void
describe_kernel (const Kernel *kernel, JsonObject *item)
{
  member_set_text (item, "name", kernel->name);
  member_set_text (item, "shapes", kernel->shapes);
  json_object_set_int_member (item, "calls", kernel->calls);
  json_object_set_int_member (item, "total_ns", kernel->total);
  json_object_set_string_member (item, "unit", kernel->unit);
  member_set_ratio (item, "ratio", kernel->ratio, 1);
  json_object_set_boolean_member (item, "bound", find_use (kernel) >= 1);
  json_object_set_int_member (item, "headroom_ns", kernel->headroom);
}

/* The longest call of a kernel; all the analysed time if the timeline names it otherwise. */
static Span
find_longest_call (const Analysis *self, const char *name)
{
  Loss calls = { .place = self->window };

  for (guint i = 0; i < self->device->n_work; i++) {
    ProfpipeEvent work = self->device->work[i];
    if (profpipe_event_get_duration (work) > calls.worst &&
        strcmp (profpipe_event_get_name (work), name) == 0)
      loss_add (&calls, profpipe_event_get_duration (work),
                (Span){ profpipe_event_get_start (work), profpipe_event_get_end (work) });
  }
  return calls.place;
}

typedef struct {
  gboolean fallback;
  double share;
  const char *id, *subject, *advice;
} Rule;

static void
judge (Analysis *self, GPtrArray *kernels, const Rule *rule)
{
  const Kernel *worst = NULL;
  double all = 0, headroom = 0;

  for (guint i = 0; i < kernels->len; i++) {
    const Kernel *kernel = kernels->pdata[i];

    all += (double) kernel->total;
    if (is_fallback (kernel) != rule->fallback)
      continue;
    headroom += (double) kernel->headroom;
    worst = worst != NULL ? worst : kernel;
  }

  /* Kernels that ran side by side cannot give back more than the time that they took together. */
  double compute = (double) intervals_total (self->device->compute);
  Loss loss = { .total = (gint64) (all > compute ? headroom * compute / all : headroom) };
  if (worst == NULL || !loss_matters (self, loss.total, rule->share, 3 * MILLISECOND))
    return;

  g_autofree char *name = format_name (worst->name);
  g_autofree char *advice = g_strdup_printf ("Look first at %s. %s", name, rule->advice);
  loss.place = find_longest_call (self, worst->name);

  ProfpipeFinding *finding = finding_add (self, rule->id, &loss, rule->subject, advice);
  profpipe_finding_set_text (finding, "kernel", worst->name);
  profpipe_finding_set_text (finding, "shapes", worst->shapes);
}

void
analyse_hardware (Analysis *self)
{
  static const Rule rules[] = {
    { TRUE, 0.05, "cpu-fallback", "Kernels run on the device's general-purpose CPU",
      "The fast units lack this operator for its types or shapes: cast 64-bit inputs to a "
      "narrower type, or replace it with an equivalent that they have." },
    { FALSE, 0.3, "underused-hardware", "Kernels leave the device's units unused",
      "No unit is near its limit: pad shapes to the matrix unit's tiles, use a larger batch, or "
      "fuse the kernel with its neighbours." },
  };

  /* The table of counters does not tell the devices apart. */
  if (!self->is_busiest)
    return;

  g_autoptr (GStringChunk) texts = g_string_chunk_new (4096);
  g_autoptr (GPtrArray) kernels = read_kernels (self->context, texts);
  gint64 fallback = 0;

  if (kernels->len == 0) {
    analysis_skip (self, "hardware", "the capture has no counters of the device's units");
    return;
  }

  JsonObject *object = member_add_object (self->members, "hardware");
  JsonArray *top = member_add_array (object, "top");
  for (guint i = 0; i < kernels->len; i++) {
    const Kernel *kernel = kernels->pdata[i];

    if (i < N_KERNELS)
      describe_kernel (kernel, member_append_object (top));
    if (is_fallback (kernel))
      fallback = add_capped (fallback, kernel->total);
  }
  json_object_set_int_member (object, "fallback_ns", fallback);
  for (gsize i = 0; self->device != NULL && i < G_N_ELEMENTS (rules); i++)
    judge (self, kernels, &rules[i]);
}
