/* SPDX-License-Identifier: Apache-2.0 */
#include "diff.h"

#include "terminal.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define NAME_WIDTH 100

/* Short text, returned by value. */
typedef struct {
  char text[G_ASCII_DTOSTR_BUF_SIZE + 16];
} Word;

static Word
format_number (const char *sign, const char *format, double value, const char *unit)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  Word word;

  g_snprintf (word.text, sizeof word.text, "%s%s%s", sign,
              g_ascii_formatd (digits, sizeof digits, format, value), unit);
  return word;
}

/* In ASCII, since printf pads by bytes. */
static Word
format_time (const char *sign, gint64 time)
{
  g_autofree char *duration = profpipe_format_duration (time, 4);
  g_autoptr (GString) text = g_string_new (duration);
  Word word;

  g_string_replace (text, "µ", "u", 1);
  g_snprintf (word.text, sizeof word.text, "%s%s", sign, text->str);
  return word;
}

static const char *
get_sign (gint64 old, gint64 new)
{
  if (old == new)
    return "";
  return new > old ? "+" : "-";
}

static Word
format_change (gint64 old, gint64 new)
{
  return format_time (get_sign (old, new), ABS (new - old));
}

static double
get_percentage (gint64 old, gint64 new)
{
  return old == new ? 0 : (double) (new - old) / (double) old * 100;
}

static Word
format_percentage (gint64 old, gint64 new)
{
  if (old == 0 && new != 0)
    return (Word){ "from 0" };
  return format_number (get_sign (old, new), "%.2f", fabs (get_percentage (old, new)), "%");
}

static const char *
get_status (const DiffChange *change)
{
  if (change->calls[0] == 0)
    return "new";
  return change->calls[1] == 0 ? "vanished" : "both";
}

static gboolean
has_part (const Diff *diff, int part)
{
  return diff->parts[0][part] >= 0 && diff->parts[1][part] >= 0;
}

static void
print_parts (const char *whole, const gint64 *old_parts, const gint64 *new_parts)
{
  for (int i = 0; i < DIFF_N_PARTS; i++) {
    gint64 old = old_parts[i], new = new_parts[i];
    g_autofree char *label =
        i == DIFF_WHOLE ? g_strdup (whole) : g_strconcat ("  ", diff_parts[i].label, NULL);

    if (old >= 0 && new >= 0)
      app_print ("%-24s%12s %12s %12s %9s", label, format_time ("", old).text,
                 format_time ("", new).text, format_change (old, new).text,
                 format_percentage (old, new).text);
  }
}

static Word
name_step (const char *median, const char *phase)
{
  Word word;

  g_snprintf (word.text, sizeof word.text, "%s %s%sstep", median, phase != NULL ? phase : "",
              phase != NULL ? " " : "");
  return word;
}

static void
print_phases (const Diff *diff)
{
  app_print ("%-24s%12s %12s %12s", "", "old", "new", "change");
  if (!diff->by_step)
    print_parts ("Device span", diff->parts[0], diff->parts[1]);
  for (const DiffPhase *phase = diff->phases; phase < diff->phases + diff->n_phases; phase++)
    print_parts (name_step ("Median", phase->name).text, phase->medians[0], phase->medians[1]);
}

static Word
format_calls (const Diff *diff, const DiffChange *change, int side)
{
  gint64 calls = change->calls[side], n_steps = diff->by_step ? diff->runs[side]->n_steps : 1;

  return format_number ("", calls % n_steps == 0 ? "%.0f" : "%.2f",
                        (double) calls / (double) n_steps, "");
}

static void
print_change (const Diff *diff, const DiffChange *change)
{
  gint64 old = change->time[0], new = change->time[1];
  gboolean in_both = change->calls[0] > 0 && change->calls[1] > 0;
  gboolean cut = isatty (STDOUT_FILENO) && g_utf8_strlen (change->name, -1) > NAME_WIDTH;
  g_autofree char *name = g_utf8_substring (change->name, 0, cut ? NAME_WIDTH : -1);
  g_autofree char *calls = g_strdup_printf ("%s > %s", format_calls (diff, change, 0).text,
                                            format_calls (diff, change, 1).text);

  app_print ("%12s %9s %12s %12s %13s  %s%s", format_change (old, new).text,
             in_both ? format_percentage (old, new).text : get_status (change),
             format_time ("", old).text, format_time ("", new).text, calls, name, cut ? "..." : "");
}

/* The changes are sorted by time lost, so the two lists begin at its two ends. */
static void
print_changes (const Diff *diff, gboolean slower, guint top)
{
  guint count = 0;

  for (; count < diff->changes->len && top > 0; count++) {
    const DiffChange *change =
        &g_array_index (diff->changes, DiffChange, slower ? count : diff->changes->len - 1 - count);

    if (slower ? change->time[1] <= change->time[0] : change->time[1] >= change->time[0])
      break;
    if (count == 0) {
      app_print ("%s", "");
      app_print ("Kernels that %s time%s", slower ? "lost" : "gained",
                 diff->by_step ? ", per step" : "");
      app_print ("%12s %9s %12s %12s %13s  name", "change", "", "old", "new", "calls");
    }
    if (count < top)
      print_change (diff, change);
  }
  if (count > top)
    app_print ("%12s and %u more", "", count - top);
}

static void
print_verdict (const Diff *diff)
{
  gint64 old = diff->parts[0][DIFF_WHOLE], new = diff->parts[1][DIFF_WHOLE];
  Word percentage = format_number ("", "%g", (double) diff->limit.percentage / DIFF_PERCENT, "%");
  Word time = format_time ("", diff->limit.time);
  Word step = name_step ("median", diff->phase);
  g_autofree char *fact =
      g_strdup_printf ("%s changed by %s (%s)", diff->by_step ? step.text : "device span",
                       format_percentage (old, new).text, format_change (old, new).text);

  if (diff->limit.percentage < 0)
    app_print ("The %s. No limit is set; --fail-above sets one.", fact);
  else if (diff->regression)
    app_print ("Regression: the %s, past %s and %s.", fact, percentage.text, time.text);
  else
    app_print ("Passed: the %s, within %s.", fact,
               diff->past_percentage ? time.text : percentage.text);
}

void
diff_print_text (const Diff *diff, guint top)
{
  for (int side = 0; side < 2; side++) {
    guint n_steps = diff->runs[side]->n_steps;

    app_print ("%s: %s (%u step%s)", side == 0 ? "Old" : "New", diff->runs[side]->name, n_steps,
               n_steps == 1 ? "" : "s");
  }
  app_print ("%s", "");
  print_phases (diff);
  print_changes (diff, TRUE, top);
  print_changes (diff, FALSE, top);
  app_print ("%s", "");
  for (guint i = 0; i < diff->notes->len; i++)
    app_print ("Note: %s.", (const char *) diff->notes->pdata[i]);
  print_verdict (diff);
}

static void
append_times (GString *out, gint64 old, gint64 new)
{
  g_string_append_printf (out,
                          "\"old_ns\":%" G_GINT64_FORMAT ",\"new_ns\":%" G_GINT64_FORMAT
                          ",\"change_ns\":%" G_GINT64_FORMAT ",\"change_percent\":",
                          old, new, new - old);
  if (old == 0 && new != 0)
    g_string_append (out, "null");
  else
    profpipe_append_double (out, nearbyint (get_percentage (old, new) * 1e4) / 1e4);
}

static void
append_buckets (GString *out, const Diff *diff)
{
  const char *separator = "";

  g_string_append (out, ",\"buckets\":{");
  for (int i = DIFF_WHOLE + 1; i < DIFF_N_PARTS; i++) {
    if (!has_part (diff, i))
      continue;
    g_string_append_printf (out, "%s\"%.*s\":{", separator,
                            (int) (strlen (diff_parts[i].key) - strlen ("_ns")), diff_parts[i].key);
    append_times (out, diff->parts[0][i], diff->parts[1][i]);
    g_string_append_c (out, '}');
    separator = ",";
  }
  g_string_append_c (out, '}');
}

static void
append_phases (GString *out, const Diff *diff)
{
  g_string_append_printf (out, ",\"phase\":\"%s\",\"phases\":[", diff->phase);
  for (guint i = 0; i < diff->n_phases; i++) {
    const DiffPhase *phase = &diff->phases[i];

    g_string_append_printf (out, "%s{\"phase\":\"%s\",\"old_steps\":%u,\"new_steps\":%u,",
                            i > 0 ? "," : "", phase->name, phase->n_steps[0], phase->n_steps[1]);
    append_times (out, phase->medians[0][DIFF_WHOLE], phase->medians[1][DIFF_WHOLE]);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

static void
append_kernels (GString *out, const Diff *diff)
{
  g_string_append (out, ",\"kernels\":[");
  for (guint i = 0; i < diff->changes->len; i++) {
    const DiffChange *change = &g_array_index (diff->changes, DiffChange, i);

    profpipe_append_json_string (g_string_append (out, i > 0 ? ",{\"name\":" : "{\"name\":"),
                                 change->name, -1);
    g_string_append_printf (out,
                            ",\"status\":\"%s\",\"old_calls\":%" G_GINT64_FORMAT
                            ",\"new_calls\":%" G_GINT64_FORMAT ",",
                            get_status (change), change->calls[0], change->calls[1]);
    append_times (out, change->time[0], change->time[1]);
    g_string_append_c (out, '}');
  }
  g_string_append_c (out, ']');
}

void
diff_print_json (const Diff *diff)
{
  g_autoptr (GString) out = g_string_new ("{\"format\":1");

  for (int side = 0; side < 2; side++) {
    g_string_append_printf (out, ",\"%s\":{\"steps\":%u,\"path\":", side == 0 ? "old" : "new",
                            diff->runs[side]->n_steps);
    profpipe_append_json_string (out, diff->runs[side]->name, -1);
    g_string_append_c (out, '}');
  }
  g_string_append_printf (out, ",\"basis\":\"%s\",", diff->by_step ? "step" : "span");
  append_times (out, diff->parts[0][DIFF_WHOLE], diff->parts[1][DIFF_WHOLE]);
  g_string_append_printf (out, ",\"regression\":%s", diff->regression ? "true" : "false");
  if (diff->limit.percentage >= 0) {
    g_string_append_printf (
        out, ",\"limit\":{\"time_ns\":%" G_GINT64_FORMAT ",\"percent\":", diff->limit.time);
    profpipe_append_double (out, (double) diff->limit.percentage / DIFF_PERCENT);
    g_string_append_c (out, '}');
  }
  append_buckets (out, diff);
  if (diff->phase != NULL)
    append_phases (out, diff);
  append_kernels (out, diff);
  g_string_append (out, ",\"notes\":[");
  for (guint i = 0; i < diff->notes->len; i++)
    profpipe_append_json_string (g_string_append (out, i > 0 ? "," : ""), diff->notes->pdata[i],
                                 -1);
  app_print ("%s]}", out->str);
}
