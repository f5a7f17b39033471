/* SPDX-License-Identifier: Apache-2.0 */
/* What the figures of a pipeline mean. The thresholds are MindSpore's; all are in percent. */
#include "minddata.h"

#define CPU_SATURATED 75
#define CPU_IDLE 20
#define SOURCE_QUEUE_LOW 50
#define SINK_STARVED 60
#define QUEUE_DRAINED 10
#define QUEUE_CONTRAST 50

typedef struct {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} Percent;

static Percent
percent (double value)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Percent result;

  profpipe_append_double (text, value);
  g_snprintf (result.text, sizeof result.text, "%s%%", text->str);
  return result;
}

/* These have one thread whatever the user asks for, so no advice helps them. */
static gboolean
is_serial (const MinddataOperator *op)
{
  static const char *const names[] = { "Barrier", "Concat", "EpochCtrl", "Rename", "Repeat",
                                       "Shuffle", "Skip",   "Take",      "Zip",    NULL };

  return g_strv_contains (names, op->name);
}

/* MindSpore 1.9 renamed it. */
static gboolean
is_sink (const MinddataOperator *op)
{
  return g_str_equal (op->name, "DeviceQueue") || g_str_equal (op->name, "DataQueue");
}

static gboolean
has_samples (const MinddataOperator *op)
{
  return op->fill_percent >= 0;
}

static gboolean
is_idle (const MinddataOperator *op)
{
  return op->cpu_per_worker >= 0 && op->cpu_per_worker < CPU_IDLE;
}

static void
advise (MinddataOperator *op, const char *message)
{
  g_string_append_printf (op->advice, "%s%s", op->advice->len > 0 ? " " : "", message);
}

G_GNUC_PRINTF (3, 4)
static void
add_finding (GPtrArray *findings, MinddataOperator *op, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  advise (op, message);
  g_ptr_array_add (findings, message);
}

static void
judge_cpu (MinddataProfile *self, MinddataOperator *op)
{
  Percent load = percent (op->cpu_per_worker);

  if (op->cpu_per_worker > CPU_SATURATED) {
    add_finding (self->cpu_findings, op,
                 "%s keeps each of its workers %s busy. Raise num_parallel_workers above "
                 "%" G_GINT64_FORMAT " to spread the load.",
                 op->label, load.text, op->workers);
    if (self->bottleneck == NULL && !is_sink (op)) {
      self->bottleneck = op;
      self->suggestion = g_strdup (self->cpu_findings->pdata[self->cpu_findings->len - 1]);
    }
  } else if (is_idle (op) && op->workers > 1) {
    add_finding (self->cpu_findings, op,
                 "%s keeps each of its workers only %s busy, so %" G_GINT64_FORMAT
                 " workers gain little over fewer.",
                 op->label, load.text, op->workers);
  }
}

static void
judge_queues (MinddataProfile *self, MinddataOperator *op)
{
  g_autoptr (GPtrArray) inputs = minddata_operator_list_inputs (op, has_samples);
  Percent out = percent (op->fill_percent);

  if (inputs->len == 0 && has_samples (op) && op->fill_percent < SOURCE_QUEUE_LOW)
    add_finding (self->queue_findings, op,
                 "%s reads too slowly to fill its queue, which is %s full on average. Raise "
                 "num_parallel_workers to read faster.",
                 op->label, out.text);

  for (guint i = 0; i < inputs->len; i++) {
    const MinddataOperator *input = inputs->pdata[i];
    Percent empty = percent (input->empty_percent);
    Percent in = percent (input->fill_percent);

    if (is_sink (op) && input->empty_percent > SINK_STARVED)
      add_finding (self->queue_findings, op,
                   "%s finds the queue of %s empty in %s of the samples: the device waits for the "
                   "host to supply data.",
                   op->label, input->label, empty.text);
    else if (!is_sink (op) && has_samples (op) &&
             input->fill_percent - op->fill_percent > QUEUE_CONTRAST)
      add_finding (self->queue_findings, op,
                   "%s falls behind its input: the queue of %s is %s full, its own only %s. Raise "
                   "prefetch_size or num_parallel_workers.",
                   op->label, input->label, in.text, out.text);
  }
}

static gboolean
waits_for_input (const MinddataOperator *op)
{
  g_autoptr (GPtrArray) inputs = minddata_operator_list_inputs (op, has_samples);

  for (guint i = 0; i < inputs->len; i++) {
    double in = ((const MinddataOperator *) inputs->pdata[i])->fill_percent;
    if (in < QUEUE_DRAINED || (has_samples (op) && op->fill_percent - in > QUEUE_CONTRAST))
      return TRUE;
  }
  return FALSE;
}

void
minddata_apply_rules (MinddataProfile *self)
{
  for (guint i = 0; i < self->operators->len; i++) {
    MinddataOperator *op = self->operators->pdata[i];

    if (is_serial (op))
      continue;
    judge_cpu (self, op);
    if (!g_str_equal (op->name, "Batch"))
      judge_queues (self, op);
  }

  /* Everything downstream of a slow operator waits too, so waiting counts only if none is busy. */
  for (guint i = 0; self->bottleneck == NULL && i < self->operators->len; i++) {
    MinddataOperator *op = self->operators->pdata[i];
    Percent load = percent (op->cpu_per_worker);

    if (is_serial (op) || is_sink (op) || !is_idle (op) || !waits_for_input (op))
      continue;
    self->bottleneck = op;
    self->suggestion = g_strdup_printf ("%s waits for its input, with each worker only %s busy. "
                                        "Raise prefetch_size to keep it supplied.",
                                        op->label, load.text);
    advise (op, self->suggestion);
  }
}
