/* SPDX-License-Identifier: Apache-2.0 */
/* Operators far below their roofline, and conversions that take much of the compute. */
#include <string.h>

#include "counters.h"

#define POOR 0.4
#define LEAST_CALL (5 * SHORT_CALL)
#define MOST_REPORTED 3

/* Some conversions stay, at the edges of a model and for its weights. */
#define REMOVABLE_LAYOUT 0.7

/* A capture with little else is a benchmark of these kernels. */
#define MOST_LAYOUT 0.9

/* The share of the roofline that libraries reach on friendly shapes. A cure is held to no more, and
 * a call is poor at a fraction of that. */
static double
find_fair_efficiency (KernelClass category)
{
  return category == KERNEL_CLASS_ATTENTION     ? 0.2
         : category == KERNEL_CLASS_CONVOLUTION ? 0.25
                                                : 0.5;
}

/* The share of some work's time that a cure would gain. Estimates accuse nobody, and counters that
 * show a busy matrix unit outweigh a formula. */
static double
find_excess (const Judge *self, gsize item)
{
  if (!is_open (self, item))
    return 0;

  const Group *group = self->device->work[item].group;
  double mean = (double) group->total / (double) group->calls;
  double fair = find_fair_efficiency (group->category);
  if (group->estimated || mean < LEAST_CALL || !(group_get_efficiency (group) < POOR * fair))
    return 0;

  const Verdict *verdict =
      counters_find (self->counters, profpipe_event_get_name (self->device->events[item]));
  if ((verdict != NULL && verdict->multiplying > verdict->total / 2) || shares_device (self, item))
    return 0;
  return MAX (1 - (group->least_time / fair + SHORT_CALL) / mean, 0);
}

static const char *
advise (const Group *group)
{
  switch (group->category) {
  case KERNEL_CLASS_PRODUCT:
    return "Pad its dimensions to multiples of 64, batch or transpose thin matrices, or let the "
           "library tune its choice of kernel.";
  case KERNEL_CLASS_CONVOLUTION:
    return "Use the channels-last layout and channels in multiples of 8, and let the library "
           "search for a kernel (cudnn.benchmark).";
  case KERNEL_CLASS_ATTENTION:
    return "Try another backend of attention, and a head size of 64 or 128 without a mask tensor.";
  case KERNEL_CLASS_NORM:
    return "Try the channels-last layout or a fused norm, or compile the model.";
  default:
    return "Make its tensors contiguous along the axis that it works on, or fuse it with its "
           "neighbours by compiling the model.";
  }
}

static void
report_group (const Judge *self, const Group *group)
{
  g_auto (Loss) loss = { 0 };
  g_autoptr (GString) shapes = g_string_new (NULL);
  g_autoptr (GString) types = g_string_new (NULL);
  double rate = (double) group->calls / (double) group->total / 1000;
  gboolean has_flops = is_matrix_work (group->category);

  for (gsize i = 0; i < self->device->n_work; i++)
    if (self->device->work[i].group == group && find_excess (self, i) > 0)
      loss_add (&loss, self, i, find_excess (self, i));
  group_describe_inputs (group, shapes, types);

  g_autofree char *name = format_name (group->name), *shown = format_name (shapes->str);
  g_autofree char *subject = g_strdup_printf ("%s on %s reaches %.2g%% of its roofline", name,
                                              shown, 100 * group_get_efficiency (group));
  g_autofree char *advice = g_strdup_printf (
      "It runs at %g %s. %s", round_figure ((has_flops ? group->flops : group->bytes) * rate),
      has_flops ? "TFLOP/s" : "TB/s", advise (group));
  ProfpipeFinding *finding = loss_report (&loss, self, "inefficient-operator", subject, advice);

  profpipe_finding_set_text (finding, "operator", group->name);
  profpipe_finding_set_text (finding, "shapes", shapes->str);
  profpipe_finding_set_text (finding, "types", types->str);
  profpipe_finding_set_text (finding, "kernel", profpipe_event_get_name (group->longest));
  profpipe_finding_set_text (finding, "bound", group->bound);
  profpipe_finding_set_real (finding, "efficiency", group_get_efficiency (group));
  profpipe_finding_set_real (finding, "terabytes_per_second", group->bytes * rate);
  if (has_flops)
    profpipe_finding_set_real (finding, "tflops_per_second", group->flops * rate);
}

void
judge_roofline (const Judge *self)
{
  g_autoptr (GHashTable) gains = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (gsize i = 0; self->device->peaks != NULL && i < self->device->n_work; i++) {
    Group *group = self->device->work[i].group;
    double excess = find_excess (self, i);
    double *gain = excess > 0 ? g_hash_table_lookup (gains, group) : NULL;

    if (excess > 0 && gain == NULL) {
      gain = g_new0 (double, 1);
      g_hash_table_insert (gains, group, gain);
    }
    if (gain != NULL)
      *gain += (double) self->alone[i] * excess;
  }
  for (guint n_reported = 0; n_reported < MOST_REPORTED; n_reported++) {
    const Group *worst = NULL;
    gpointer key = NULL, value = NULL;
    double most = 0;
    GHashTableIter iterator;

    for (g_hash_table_iter_init (&iterator, gains);
         g_hash_table_iter_next (&iterator, &key, &value);)
      if (worst == NULL || *(double *) value > most ||
          (*(double *) value == most && ((Group *) key)->number < worst->number)) {
        worst = key;
        most = *(double *) value;
      }
    if (worst == NULL || !gain_matters (self, most, 0.04))
      return;
    report_group (self, worst);
    g_hash_table_remove (gains, worst);
  }
}

static const char *
get_kind (ProfpipeEvent kernel)
{
  const char *type = profpipe_event_get_text (kernel, PROFPIPE_FIELD_OPERATOR_TYPE);

  return *type != '\0' ? type : profpipe_event_get_name (kernel);
}

static const char *
advise_on_layout (const Group *group, const char *kernel)
{
  g_auto (GStrv) types =
      g_strsplit (group->texts[TEXT_TYPES] != NULL ? group->texts[TEXT_TYPES] : "", ";", 3);
  gboolean is_copy = g_str_equal (group->name, "aten::copy_") && g_strv_length (types) >= 2;

  if (strstr (kernel, "TransData") != NULL)
    return "Let tensors stay in the device's internal formats (allow_internal_format in "
           "torch_npu), and avoid reshaping them between the operators that want those.";
  if (group->category == KERNEL_CLASS_CONVOLUTION ||
      g_regex_match_simple ("nchwToNhwc|nhwcToNchw|batched_transpose", kernel, 0, 0))
    return "The library turns the tensors of each convolution: keep the model and its input in the "
           "channels-last layout.";
  if (is_copy ? !g_str_equal (types[0], types[1]) : strstr (kernel, "Cast") != NULL)
    return "It changes types: keep tensors in one type, or fuse the casts with their neighbours by "
           "compiling the model or by using a fused norm.";
  return is_copy ? "It copies tensors to make them contiguous: pass views to operators that take "
                   "strides, or fuse the copies with their neighbours by compiling the model."
                 : "Keep tensors in one type and in the order of axes that their next operator "
                   "wants, or fuse the conversions with their neighbours by compiling the model.";
}

/* The group that has the longest run of a kind of kernel under an operator's name. */
static const Group *
find_converter (const Judge *self, const Loss *loss, const char *kernel, const char *cause)
{
  const Group *found = NULL;
  gint64 longest = -1;

  for (const guint32 *item = loss->items; item < loss->items + loss->length; item++) {
    const Group *group = self->device->work[*item].group;

    if (get_duration (self, *item) > longest && g_str_equal (group->name, cause) &&
        g_str_equal (get_kind (self->device->events[*item]), kernel)) {
      longest = get_duration (self, *item);
      found = group;
    }
  }
  return found;
}

void
judge_layout (const Judge *self)
{
  g_auto (Loss) loss = { 0 };
  g_autoptr (ProfpipeTally) kinds = profpipe_tally_new ();
  double lasting = 0;

  for (gsize i = 0; i < self->device->n_work; i++) {
    if (self->device->work[i].category != KERNEL_CLASS_LAYOUT || !is_open (self, i))
      continue;
    loss_add (&loss, self, i, REMOVABLE_LAYOUT);
    lasting += get_duration (self, i) >= SHORT_CALL ? (double) get_duration (self, i) : 0;
  }
  /* Where they are tiny, their launches are the cost, and other findings tell of that. */
  if (!gain_matters (self, loss.gain, 0.125 * REMOVABLE_LAYOUT) || lasting < loss.total / 2 ||
      loss.total > MOST_LAYOUT * self->compute)
    return;
  for (gsize i = 0; i < loss.length; i++)
    profpipe_tally_add_interned (kinds, get_kind (self->device->events[loss.items[i]]),
                                 self->device->work[loss.items[i]].group->name,
                                 get_duration (self, loss.items[i]));

  const char *kernel = NULL, *cause = NULL;
  gint64 time = profpipe_tally_get (kinds, 0, &kernel, &cause, NULL);
  gboolean has_operator = !g_str_equal (kernel, cause);
  g_autofree char *name = format_name (has_operator ? cause : kernel);
  g_autofree char *amount = profpipe_format_duration (time, 3);
  g_autofree char *total = profpipe_format_duration ((gint64) loss.total, 3);
  g_autofree char *subject = g_strdup_printf (
      "Casts and changes of layout take %.0f%% of the compute", 100 * loss.total / self->compute);
  g_autofree char *advice = g_strdup_printf (
      "They run for %s, of which about %.0f%% can go. The largest part, %s, is %s%s. %s", total,
      100 * REMOVABLE_LAYOUT, amount, has_operator ? "within " : "", name,
      advise_on_layout (find_converter (self, &loss, kernel, cause), kernel));
  ProfpipeFinding *finding = loss_report (&loss, self, "layout-conversion", subject, advice);

  profpipe_finding_set_text (finding, "kernel", kernel);
  profpipe_finding_set_text (finding, "operator", has_operator ? cause : NULL);
  profpipe_finding_set_real (finding, "share_of_compute", loss.total / self->compute);
}
