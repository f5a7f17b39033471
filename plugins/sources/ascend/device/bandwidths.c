/* SPDX-License-Identifier: Apache-2.0 */
#include "bandwidths.h"

#include "summary.h"

#include <math.h>

typedef struct {
  double least, most, sum;
  gsize count;
} Spread;

/* Each pair is of reading and writing, or of sending and receiving. */
typedef struct {
  int device;
  Spread hbm[ASCEND_HBM_STACKS][2], hccs[2];
} Device;

struct _AscendBandwidths {
  AscendBuilder *builder;
  GTree *devices;
  GString *text;
};

static int
compare_devices (gconstpointer a, gconstpointer b, gpointer data)
{
  return (*(const int *) a > *(const int *) b) - (*(const int *) a < *(const int *) b);
}

AscendBandwidths *
ascend_bandwidths_new (AscendBuilder *builder)
{
  AscendBandwidths *self = g_new (AscendBandwidths, 1);

  *self = (AscendBandwidths){ builder, g_tree_new_full (compare_devices, NULL, NULL, g_free),
                              g_string_new (NULL) };
  return self;
}

void
ascend_bandwidths_free (AscendBandwidths *self)
{
  g_tree_unref (self->devices);
  g_string_free (self->text, TRUE);
  g_free (self);
}

static Device *
obtain_device (AscendBandwidths *self, int number)
{
  Device *device = g_tree_lookup (self->devices, &number);

  if (device == NULL) {
    device = g_new0 (Device, 1);
    device->device = number;
    g_tree_insert (self->devices, &device->device, device);
  }
  return device;
}

static void
spread_add (Spread *self, double rate)
{
  self->least = self->count > 0 ? MIN (self->least, rate) : rate;
  self->most = self->count > 0 ? MAX (self->most, rate) : rate;
  self->sum += rate;
  self->count++;
}

static double
get_mean (const Spread *self)
{
  return self->count > 0 ? self->sum / (double) self->count : NAN;
}

gboolean
ascend_bandwidths_add_hbm (AscendBandwidths *self, int device, gint64 stack, gboolean is_write,
                           gint64 time, double rate)
{
  if (stack < 0 || stack >= ASCEND_HBM_STACKS)
    return FALSE;
  profpipe_append_integer (g_string_assign (self->text, "HBM "), stack);
  g_string_append (self->text, is_write ? "/Write" : "/Read");
  if (ascend_builder_add_sample (self->builder, device, "HBM", self->text->str, "MB/s", time,
                                 rate) == PROFPIPE_NONE)
    return FALSE;
  spread_add (&obtain_device (self, device)->hbm[stack][is_write != FALSE], rate);
  return TRUE;
}

gboolean
ascend_bandwidths_add_hccs (AscendBandwidths *self, int device, gint64 time, double sent,
                            double received)
{
  if (ascend_builder_add_sample (self->builder, device, "HCCS", "Tx", "Tx(MB/s)", time, sent) ==
      PROFPIPE_NONE)
    return FALSE;
  ascend_builder_add_sample (self->builder, device, "HCCS", "Rx", "Rx(MB/s)", time, received);

  Spread *spreads = obtain_device (self, device)->hccs;
  spread_add (&spreads[0], sent);
  spread_add (&spreads[1], received);
  return TRUE;
}

static void
add_hbm_row (AscendBandwidths *self, const Device *device, const char *name, const Spread *pair)
{
  ascend_add_figures (
      ascend_builder_obtain_table (self->builder, "hbm", "Device_id,Metric,Read(MB/s),Write(MB/s)"),
      device->device, name, (double[]){ get_mean (&pair[0]), get_mean (&pair[1]) }, 2);
}

static void
tabulate_hbm (AscendBandwidths *self, const Device *device)
{
  Spread means[2] = { 0 };

  for (gsize stack = 0; stack < ASCEND_HBM_STACKS; stack++)
    for (gsize way = 0; way < 2; way++)
      if (device->hbm[stack][way].count > 0)
        spread_add (&means[way], get_mean (&device->hbm[stack][way]));
  if (means[0].count + means[1].count > 0)
    add_hbm_row (self, device, "Average", means);
  for (int stack = 0; stack < ASCEND_HBM_STACKS; stack++) {
    g_string_printf (self->text, "%d", stack);
    if (device->hbm[stack][0].count + device->hbm[stack][1].count > 0)
      add_hbm_row (self, device, self->text->str, device->hbm[stack]);
  }
}

static gboolean
tabulate_device (gpointer key, gpointer value, gpointer data)
{
  AscendBandwidths *self = data;
  const Device *device = value;

  tabulate_hbm (self, device);
  for (gsize way = 0; way < 2 && device->hccs[way].count > 0; way++) {
    const Spread *spread = &device->hccs[way];

    ascend_add_figures (
        ascend_builder_obtain_table (self->builder, "hccs", "Device_id,Mode,Max,Min,Average"),
        device->device, way == 0 ? "Tx (MB/s)" : "Rx (MB/s)",
        (double[]){ spread->most, spread->least, get_mean (spread) }, 3);
  }
  return FALSE;
}

void
ascend_bandwidths_finish (AscendBandwidths *self)
{
  g_tree_foreach (self->devices, tabulate_device, self);
}
