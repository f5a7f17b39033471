/* SPDX-License-Identifier: Apache-2.0 */
/* TASK_PMU_INFO, which has a row for each kernel and counter, turned into op_summary's columns. */
#include "reader.h"

#include <math.h>
#include <string.h>

#define MOST_COUNTERS 128
#define WIDTH_STEP 4
#define UNLISTED (PROFPIPE_NONE - 1)

/* The table has zeros for the units that a kind of core lacks. */
static gboolean
is_lacking (const char *name)
{
  return g_regex_match_simple ("^(aiv_(mac|mte1|fixpipe|cube|l0[abc]|l1|GM_to_L1|L0C)_|"
                               "aic_(vec|vector|ub|GM_to_UB|UB_to_GM)_)",
                               name, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

/* The database has nanoseconds, and bytes per second. */
static char *
make_header (const char *name, double *scale)
{
  static const struct {
    const char *word, *unit;
    double scale;
  } units[] = {
    { "_time", "(us)", 1e-3 },
    { "_bw", "(GB/s)", 0x1p-30 },
  };

  *scale = 1;
  for (gsize i = 0; strchr (name, '(') == NULL && i < G_N_ELEMENTS (units); i++) {
    if (strstr (name, units[i].word) == NULL)
      continue;
    *scale = units[i].scale;
    if (g_str_equal (name, "aic_total_time") || g_str_equal (name, "total_time"))
      name = "aicore_time";
    return g_strconcat (g_str_equal (name, "aiv_total_time") ? "aiv_time" : name, units[i].unit,
                        NULL);
  }
  return g_utf8_make_valid (name, -1);
}

static int
find_header (const Reader *self, const char *header)
{
  guint place = 0;

  return g_ptr_array_find_with_equal_func (self->headers, header, g_str_equal, &place) ? (int) place
                                                                                       : -1;
}

static int
add_header (const Reader *self, const char *header)
{
  if (find_header (self, header) < 0 && self->headers->len < MOST_COUNTERS)
    g_ptr_array_add (self->headers, g_strdup (header));
  return find_header (self, header);
}

/* The first kernel mostly names all counters, so there is little to move. */
static void
widen (Reader *self, guint32 width)
{
  profpipe_autostorage double *narrow = self->values;

  self->values = profpipe_storage_reserve (NULL, (gsize) self->n_kernels * width, sizeof (double));
  for (gsize kernel = 0; kernel < self->n_valued; kernel++)
    for (gsize i = 0; i < width; i++)
      self->values[kernel * width + i] = i < self->width ? narrow[kernel * self->width + i] : NAN;
  self->width = width;
  self->current.values = NULL;
}

static guint32
add_counter (Reader *self, gint64 id)
{
  const char *name = database_get_string (self->database, id);
  double scale = 1;

  if (name == NULL || is_lacking (name))
    return UNLISTED;

  g_autofree char *header = make_header (name, &scale);
  int place = add_header (self, header);
  if (place < 0)
    return PROFPIPE_NONE;
  g_array_set_size (self->scales, self->headers->len);
  g_array_index (self->scales, double, place) = scale;
  if (self->scales->len > self->width)
    widen (self, (self->scales->len + WIDTH_STEP - 1) / WIDTH_STEP * WIDTH_STEP);
  return (guint32) place;
}

static void
turn_to_kernel (Reader *self, gint64 id)
{
  guint32 kernel = id_map_get (&self->kernel_of, id);

  self->current.id = id;
  self->current.values = NULL;
  if (kernel == PROFPIPE_NONE)
    return;
  for (gsize i = (gsize) self->n_valued * self->width; i < ((gsize) kernel + 1) * self->width; i++)
    self->values[i] = NAN;
  self->n_valued = MAX (self->n_valued, kernel + 1);
  self->current.values = self->values + (gsize) kernel * self->width;
}

static gsize
take_values (gpointer data, const Cell *cells, gsize n_rows)
{
  Reader *self = data;
  gsize n_impossible = 0;

  for (const Cell *end = cells + 3 * n_rows; cells < end; cells += 3) {
    guint32 place = id_map_get (&self->counter_of, cells[1].number);

    if (G_UNLIKELY (place == PROFPIPE_NONE))
      id_map_set (&self->counter_of, cells[1].number, place = add_counter (self, cells[1].number));
    n_impossible += place == PROFPIPE_NONE;
    if (place >= UNLISTED)
      continue;
    if (self->current.values == NULL || self->current.id != cells[0].number)
      turn_to_kernel (self, cells[0].number);
    if (self->current.values != NULL)
      self->current.values[place] = cells[2].real;
  }
  return n_impossible;
}

/* The number of cores is not in the database. */
static double
read_cube_rate (const Reader *self)
{
  g_autoptr (ProfpipeContext) quiet = profpipe_context_new_for_reading (self->capture->root);
  g_auto (GStrv) devices = profpipe_list_folder (self->profile, "device_\\d+");
  g_auto (GStrv) paths = profpipe_list_folder (devices[0], "info\\.json\\.\\d+");
  g_autoptr (JsonObject) info =
      paths[0] != NULL ? ascend_json_read (quiet, paths[0], NULL, FALSE) : NULL;
  gint64 cores = 0, megahertz = 0;

  return ascend_json_get_decimal (info, "DeviceInfo.0.ai_core_num", 0, &cores) &&
                 ascend_json_get_decimal (info, "DeviceInfo.0.aic_frequency", 0, &megahertz)
             ? (double) cores * (double) megahertz
             : 0;
}

void
database_load_counters (Reader *self)
{
  database_scan_batches (self->database, "TASK_PMU_INFO", "#globalTaskId #name ~value", take_values,
                         self);
  self->cycles = MAX (find_header (self, "aic_total_cycles"), find_header (self, "total_cycles"));
  self->cube_use = -1;
  if (self->cycles < 0 ||
      MAX (find_header (self, "aic_mac_ratio"), find_header (self, "mac_ratio")) < 0)
    return;
  self->cube_cycles_per_us = read_cube_rate (self);
  if (self->cube_cycles_per_us > 0)
    self->cube_use = add_header (self, "cube_utilization(%)");
}

gboolean
database_get_counters (const Reader *self, guint32 kernel, gint64 duration, double *values)
{
  guint n_known = kernel < self->n_valued ? self->scales->len : 0;
  const double *scales = (const double *) self->scales->data;

  if (self->scales->len == 0)
    return FALSE;
  for (guint i = 0; i < n_known; i++)
    values[i] = self->values[(gsize) kernel * self->width + i] * scales[i];
  for (guint i = n_known; i < self->headers->len; i++)
    values[i] = NAN;
  if (self->cube_use >= 0)
    values[self->cube_use] =
        100 * values[self->cycles] / (self->cube_cycles_per_us * (double) duration / 1000);
  return TRUE;
}
