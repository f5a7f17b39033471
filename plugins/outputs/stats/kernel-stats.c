/* SPDX-License-Identifier: Apache-2.0 */
/* kernel_stats.csv: the columns and number formats of rocprofv3's file, for every source. */
#include "kernel-stats.h"

#include <math.h>

#define FILE_NAME "kernel_stats.csv"

typedef struct {
  GObject parent;
} ProfpipeKernelStats;

typedef struct {
  const char *name;
  gint64 calls, total, shortest, longest;
  double mean, squares; /* Welford's method: a plain sum of squares overflows after 4.29 s */
} Kernel;

typedef struct {
  GPtrArray *kernels;
  GHashTable *by_name;
  gint64 total;
} Tally;

static Kernel *
find_kernel (Tally *tally, const char *name)
{
  Kernel *kernel = g_hash_table_lookup (tally->by_name, name);

  if (kernel == NULL) {
    kernel = g_new (Kernel, 1);
    *kernel = (Kernel){ .name = name, .shortest = G_MAXINT64 };
    g_ptr_array_add (tally->kernels, kernel);
    g_hash_table_insert (tally->by_name, (gpointer) name, kernel);
  }
  return kernel;
}

static void
add_call (Kernel *kernel, gint64 duration)
{
  double deviation = (double) duration - kernel->mean;

  kernel->calls++;
  kernel->total += duration;
  kernel->shortest = MIN (kernel->shortest, duration);
  kernel->longest = MAX (kernel->longest, duration);
  kernel->mean += deviation / (double) kernel->calls;
  kernel->squares += deviation * ((double) duration - kernel->mean);
}

static gboolean
tally_segment (Tally *tally, ProfpipeSegment *segment, GError **error)
{
  const gint64 *durations = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_DURATION);
  const guint32 *names = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_NAME);
  const guint8 *kinds = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_KIND);
  const guint8 *roles = profpipe_segment_peek_column (segment, PROFPIPE_COLUMN_ROLE);
  g_autofree Kernel **by_id = g_new0 (Kernel *, profpipe_segment_get_n_strings (segment));
  guint32 n_events = profpipe_segment_get_n_events (segment);

  for (guint32 row = 0; row < n_events; row++) {
    if ((roles[row] != PROFPIPE_ROLE_COMPUTE && roles[row] != PROFPIPE_ROLE_COMMUNICATION) ||
        kinds[row] != PROFPIPE_KIND_SLICE)
      continue;

    const char *name = profpipe_segment_get_string (segment, names[row]);
    if (__builtin_add_overflow (tally->total, durations[row], &tally->total)) {
      g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_LIMIT,
                   "the kernels' durations add up to more than 2^63 ns at %s", name);
      return FALSE;
    }
    if (by_id[names[row]] == NULL)
      by_id[names[row]] = find_kernel (tally, name);
    add_call (by_id[names[row]], durations[row]);
  }
  return TRUE;
}

static int
compare_kernels (gconstpointer a, gconstpointer b)
{
  const Kernel *first = *(Kernel *const *) a, *second = *(Kernel *const *) b;

  if (first->total != second->total)
    return first->total > second->total ? -1 : 1;
  return strcmp (first->name, second->name);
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
  const Tally *tally = user_data;

  for (gsize i = first; i < end; i++) {
    const Kernel *kernel = tally->kernels->pdata[i];
    double total = (double) kernel->total, calls = (double) kernel->calls;

    profpipe_append_csv_cell (out, kernel->name, -1);
    g_string_append_printf (out, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, kernel->calls,
                            kernel->total);
    append_time (out, total / calls);
    append_percentage (out, tally->total > 0 ? total / (double) tally->total * 100 : 0);
    g_string_append_printf (out, ",%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, kernel->shortest,
                            kernel->longest);
    append_time (out, kernel->calls > 1 ? sqrt (kernel->squares / (calls - 1)) : 0);
    g_string_append_c (out, '\n');
  }
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) kernels = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);
  Tally tally = { .kernels = kernels, .by_name = by_name };

  for (guint i = 0; i < segments->len; i++)
    if (!tally_segment (&tally, segments->pdata[i], error))
      return FALSE;
  if (kernels->len == 0) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "the capture has no kernels");
    return FALSE;
  }

  ProfpipeOutput *output = profpipe_context_create_output (context, FILE_NAME, error);
  if (output == NULL)
    return FALSE;
  g_ptr_array_sort (kernels, compare_kernels);
  profpipe_output_print (output,
                         "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n");
  profpipe_output_write_items (output, kernels->len, format_kernels, &tally);
  return TRUE;
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description, "Sums the calls and the time of each kernel");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PROFPIPE_PRODUCT_TIMELINE);
  /* Whoever asks for these figures alone also gets those of the devices in summary.json. */
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, "breakdown");
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, FILE_NAME);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "desktop");
}

PROFPIPE_DEFINE_POST_HOOK (ProfpipeKernelStats, profpipe_kernel_stats, NULL, describe, run)
