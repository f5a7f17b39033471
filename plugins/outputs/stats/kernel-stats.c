/* SPDX-License-Identifier: Apache-2.0 */
/* kernel_stats.csv: the columns and number formats of rocprofv3's file, for every source. */
#include "kernel-stats.h"

#define FILE_NAME "kernel_stats.csv"

typedef struct {
  GObject parent;
} ProfpipeKernelStats;

typedef struct {
  ProfpipeTally *kernels;
  gint64 total;
} Sums;

/* Like the vendors' own files, this counts each kernel as it was recorded, strays included. */
static gboolean
sum_kernels (Sums *sums, ProfpipeTimeline *timeline, GError **error)
{
  guint32 roles =
      PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMPUTE) | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_COMMUNICATION);

  for (ProfpipeEvent kernel = { 0 };
       profpipe_timeline_next (timeline, roles, PROFPIPE_WALK_STRAYS, &kernel);) {
    const char *name = profpipe_event_get_name (kernel);

    if (__builtin_add_overflow (sums->total, profpipe_event_get_duration (kernel), &sums->total)) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                   "the kernels' durations add up to more than 2^63 ns at %s", name);
      return FALSE;
    }
    profpipe_tally_add_interned (sums->kernels, name, NULL, profpipe_event_get_duration (kernel));
  }
  return TRUE;
}

static void
append_real (GString *out, const char *format, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_c (out, ',');
  g_string_append (out, g_ascii_formatd (text, sizeof text, format, value));
}

static void
append_time (GString *out, double time)
{
  append_real (out, time > 0.01 ? "%.6f" : "%.8e", time);
}

static void
append_percentage (GString *out, double percentage)
{
  if (percentage >= 1)
    append_real (out, "%.2f", percentage);
  else
    append_real (out, percentage > 0.01 ? "%.4f" : "%.3e", percentage);
}

static void
format_kernels (GString *out, gsize first, gsize end, gpointer user_data)
{
  const Sums *sums = user_data;

  for (gsize i = first; i < end; i++) {
    const char *name = NULL;
    gint64 calls = 0, shortest = 0, longest = 0;
    gint64 total = profpipe_tally_get (sums->kernels, i, &name, NULL, &calls);
    double deviation = profpipe_tally_get_spread (sums->kernels, i, &shortest, &longest);

    profpipe_append_csv_cell (out, name, -1);
    g_string_append_printf (out, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, calls, total);
    append_time (out, (double) total / (double) calls);
    append_percentage (out, sums->total > 0 ? (double) total / (double) sums->total * 100 : 0);
    g_string_append_printf (out, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, shortest, longest);
    append_time (out, deviation);
    g_string_append_c (out, '\n');
  }
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (ProfpipeTally) kernels = profpipe_tally_new ();
  Sums sums = { .kernels = kernels };

  if (!sum_kernels (&sums, timeline, error))
    return FALSE;
  if (profpipe_tally_get_length (kernels) == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "the capture has no kernels");
    return FALSE;
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);
  if (output == NULL)
    return FALSE;
  /* The first read sorts, which the threads that format must not do. */
  profpipe_tally_get (kernels, 0, NULL, NULL, NULL);
  profpipe_output_print (output,
                         "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n");
  profpipe_output_write_items (output, profpipe_tally_get_length (kernels), format_kernels, &sums);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Sums the calls and the time of each kernel");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  /* Whoever asks for these figures alone also gets those of the devices in summary.json. */
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeKernelStats, profpipe_kernel_stats, NULL, describe, run)
