/* SPDX-License-Identifier: Apache-2.0 */
/* Attention that runs as a product, a softmax and a product, with the scores in memory. */
#include <string.h>

#include "judge.h"

/* Scaling, masks, casts, dropout and transposes may lie between the three. */
#define FURTHEST 16
#define FURTHEST_WITHOUT_SHAPES 4
#define LONGEST_HEAD 1024

/* With fewer, the scores are smaller than the queries, and fusing saves little. */
#define FEWEST_KEYS 32

/* A softmax that is known only by name must be long to be more than a router's. */
#define LEAST_UNSHAPED_SOFTMAX (50 * MICROSECOND)

/* Fused kernels reach a fifth to three quarters of the reachable peak. */
#define FUSED_EFFICIENCY 0.3

/* That of a loss is a logarithm, and lies between the last layer and its gradient. */
static gboolean
is_softmax (const Judge *self, gsize item)
{
  const Work *work = &self->device->work[item];

  if (work->category != KERNEL_CLASS_SOFTMAX || !is_open (self, item) ||
      get_duration (self, item) < SHORT_CALL)
    return FALSE;
  if (strstr (work->group->name, "log_softmax") != NULL ||
      strstr (work->group->name, "LogSoft") != NULL)
    return FALSE;
  return isnan (work->group->elements)
             ? get_duration (self, item) >= LEAST_UNSHAPED_SOFTMAX
             : work->group->rank >= 3 && work->group->width >= FEWEST_KEYS;
}

/* Either product does a multiply-add for each score and each element of a head. */
static gboolean
fits (const Group *product, const Group *softmax)
{
  if (isnan (softmax->elements))
    return TRUE;

  double each = product->flops / softmax->elements;
  return product->rank >= 3 && each == floor (each) && each <= 2 * LONGEST_HEAD + 1;
}

/* Returns the nearest product on the softmax's own stream if it fits, or else `item`. */
static gsize
find_product (const Judge *self, gsize item, int direction)
{
  const Device *device = self->device;
  const Group *softmax = device->work[item].group;
  guint reach = isnan (softmax->elements) ? FURTHEST_WITHOUT_SHAPES : FURTHEST;

  for (gsize i = item + direction, steps = 0; i < device->n_work && steps < reach;
       i += direction, steps++) {
    if (profpipe_event_get_track (device->events[i]) !=
        profpipe_event_get_track (device->events[item]))
      continue;
    if (is_matrix_work (device->work[i].category))
      return device->work[i].category == KERNEL_CLASS_PRODUCT && is_open (self, i) &&
                     fits (device->work[i].group, softmax)
                 ? i
                 : item;
  }
  return item;
}

/* Without a peak, the fused kernel is taken to last as long as the two products. */
static double
estimate_fused (const Judge *self, gsize product)
{
  const Group *group = self->device->work[product].group;
  double duration = (double) get_duration (self, product);
  double fused = group->peaks != NULL && group->precision >= 0
                     ? group->flops / group->peaks->reachable[group->precision] / FUSED_EFFICIENCY
                     : NAN;

  return fused < duration ? fused : duration;
}

static void
add_attention (Loss *loss, const Judge *self, gsize first, gsize last)
{
  const ProfpipeEvent *events = self->device->events;
  guint32 track = profpipe_event_get_track (events[first]);
  double total = 0;

  for (gsize i = first; i <= last; i++)
    if (is_open (self, i) && profpipe_event_get_track (events[i]) == track)
      total += (double) get_duration (self, i);

  double share = 1 - (estimate_fused (self, first) + estimate_fused (self, last)) / total;
  for (gsize i = first; i <= last; i++)
    if (is_open (self, i) && profpipe_event_get_track (events[i]) == track)
      loss_add (loss, self, i, share);
}

void
judge_attention (const Judge *self)
{
  g_auto (Loss) loss = { 0 };
  gsize worst = 0, worst_product = 0, free_from = 0;
  gint64 calls = 0;

  for (gsize i = 0; i < self->device->n_work; i++) {
    if (!is_softmax (self, i))
      continue;

    gsize first = find_product (self, i, -1), last = find_product (self, i, 1);
    if (first == i || last == i || first < free_from)
      continue;
    add_attention (&loss, self, first, last);
    if (calls++ == 0 || get_duration (self, i) > get_duration (self, worst)) {
      worst = i;
      worst_product = first;
    }
    free_from = last + 1;
  }
  if (calls == 0 || !gain_matters (self, loss.gain, 0.05))
    return;

  const Group *softmax = self->device->work[worst].group;
  g_autoptr (GString) shapes = g_string_new (NULL);
  g_autoptr (GString) types = g_string_new (NULL);
  g_autofree char *total = profpipe_format_duration ((gint64) MIN (loss.total, 0x1p62), 3);
  g_autofree char *advice = g_strdup_printf (
      "It takes %s in %" G_GINT64_FORMAT " calls, and moves the scores through memory at least "
      "four times. Use a fused kernel: scaled_dot_product_attention (attn_implementation=\"sdpa\" "
      "in Transformers), FlashAttention, or npu_fusion_attention on Ascend.",
      total, calls);
  ProfpipeFinding *finding = loss_report (&loss, self, "unfused-attention",
                                          "Attention runs as two products and a softmax", advice);

  group_describe_inputs (softmax, shapes, types);
  profpipe_finding_set_text (finding, "operator", softmax->name);
  profpipe_finding_set_text (finding, "product", self->device->work[worst_product].group->name);
  profpipe_finding_set_text (finding, "shapes", shapes->str);
  profpipe_finding_set_integer (finding, "calls", calls);
}
