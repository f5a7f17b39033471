/* SPDX-License-Identifier: Apache-2.0 */
#include "diff.h"

#include "terminal.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define NAME_WIDTH 100
/* Without --top: the rows of a table, and the least change in one, as a share of the old whole. */
#define USUAL_KERNELS 6
#define USUAL_ROWS 3
#define LEAST_SHARE 0.002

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

static Word
format_size (const char *sign, gint64 bytes)
{
  return format_number (sign, "%.1f", (double) bytes / (1 << 20), " MiB");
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

double
diff_get_percentage (gint64 old, gint64 new)
{
  return old == new ? 0 : (double) (new - old) / (double) old * 100;
}

static Word
format_percentage (gint64 old, gint64 new)
{
  if (old == 0 && new != 0)
    return (Word){ "from 0" };
  return format_number (get_sign (old, new), "%.2f", fabs (diff_get_percentage (old, new)), "%");
}

const char *
diff_change_get_status (const DiffChange *self)
{
  if (self->calls[0] == 0 && self->calls[1] > 0)
    return "new";
  return self->calls[0] > 0 && self->calls[1] == 0 ? "vanished" : "both";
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

static void
print_memory (const Diff *diff)
{
  gint64 old = diff->runs[0]->memory_peak, new = diff->runs[1]->memory_peak;

  if (old < 0 || new < 0)
    return;
  app_print ("%-24s%12s %12s %12s %9s", "Memory peak", format_size ("", old).text,
             format_size ("", new).text, format_size (get_sign (old, new), ABS (new - old)).text,
             format_percentage (old, new).text);
}

static Word
format_calls (double calls)
{
  return format_number ("", calls == floor (calls) ? "%.0f" : "%.2f", calls, "");
}

static char *
name_change (const DiffChange *change, DiffKind kind, gboolean is_short)
{
  g_autoptr (GString) name = g_string_new (change->labels[0]);

  for (int i = 1; i < DIFF_N_LABELS; i++)
    if (*change->labels[i] != '\0')
      g_string_append_printf (name, kind == DIFF_COLLECTIVES && i == 1 ? " (group %s)" : " %s",
                              change->labels[i]);
  if (is_short && g_utf8_strlen (name->str, -1) > NAME_WIDTH)
    g_string_append (
        g_string_truncate (name, g_utf8_offset_to_pointer (name->str, NAME_WIDTH) - name->str),
        "...");
  return g_strdup (name->str);
}

static void
print_change (const DiffChange *change, DiffKind kind)
{
  gint64 old = change->time[0], new = change->time[1];
  gboolean in_both = g_str_equal (diff_change_get_status (change), "both");
  gboolean has_calls = kind != DIFF_RANKS;
  g_autofree char *name =
      name_change (change, kind, isatty (STDOUT_FILENO) || kind == DIFF_OPERATORS);
  g_autofree char *calls = g_strdup_printf ("%s > %s", format_calls (change->rates[0]).text,
                                            format_calls (change->rates[1]).text);
  Word per_call = format_percentage (change->per_call[0], change->per_call[1]);

  app_print ("%12s %9s %12s %12s %13s %9s  %s", format_change (old, new).text,
             in_both ? format_percentage (old, new).text : diff_change_get_status (change),
             format_time ("", old).text, format_time ("", new).text, has_calls ? calls : "",
             has_calls && diff_change_is_matched (change) ? per_call.text : "", name);
}

static gint64
get_loss (const GArray *changes, guint place)
{
  const DiffChange *change = &g_array_index (changes, DiffChange, place);

  return change->time[1] - change->time[0];
}

/* The changes are sorted by time lost, so the largest lie at the two ends. */
static void
print_table (const Diff *diff, DiffKind kind, int top)
{
  const GArray *changes = diff->changes[kind];
  gint64 least = top < 0 ? (gint64) (LEAST_SHARE * (double) diff->parts[0][DIFF_WHOLE]) : 0;
  guint n_slower = 0, n_faster = 0, n_changed = 0, last = changes->len - 1;

  for (guint i = 0; i < changes->len; i++) {
    n_slower += get_loss (changes, i) > least;
    n_faster += get_loss (changes, i) < -least;
    n_changed += get_loss (changes, i) != 0;
  }
  if (top >= 0) {
    n_slower = MIN (n_slower, (guint) top);
    n_faster = MIN (n_faster, (guint) top);
  }
  while (top < 0 && n_slower + n_faster > (kind == DIFF_KERNELS ? USUAL_KERNELS : USUAL_ROWS)) {
    if (n_slower <= 1 || (n_faster > 0 && get_loss (changes, n_slower - 1) >=
                                              -get_loss (changes, last - (n_faster - 1))))
      n_faster--;
    else
      n_slower--;
  }
  if (n_slower + n_faster == 0)
    return;
  app_print ("%s", "");
  app_print (
      "%s%s%s (%u of %u that changed)", diff_kinds[kind].title, diff->by_step ? ", per step" : "",
      kind != DIFF_RANKS && diff->runs[0]->n_ranks + diff->runs[1]->n_ranks > 0 ? ", mean of a rank"
                                                                                : "",
      n_slower + n_faster, n_changed);
  app_print ("%12s %9s %12s %12s %13s %9s  name", "change", "", "old", "new",
             kind != DIFF_RANKS ? "calls" : "", kind != DIFF_RANKS ? "per call" : "");
  for (guint i = 0; i < n_slower; i++)
    print_change (&g_array_index (changes, DiffChange, i), kind);
  for (guint i = 0; i < n_faster; i++)
    print_change (&g_array_index (changes, DiffChange, last - i), kind);
}

/* Where a kernel is its own operator, or a name is all that is known, the kernels say it all. */
static gboolean
is_worth_showing (const Diff *diff, DiffKind kind)
{
  if (kind != DIFF_OPERATORS || diff->changes[DIFF_KERNELS] == NULL)
    return kind != DIFF_MODULES;
  for (guint i = 0; i < diff->changes[kind]->len; i++)
    if (*g_array_index (diff->changes[kind], DiffChange, i).labels[1] != '\0')
      return TRUE;
  return diff->changes[kind]->len != diff->changes[DIFF_KERNELS]->len;
}

static void
print_verdict (const Diff *diff)
{
  gboolean by_call = diff->by_call || diff->verdict == DIFF_CALLS_REGRESS;
  gint64 old = by_call ? diff->repriced[0] : diff->parts[0][DIFF_WHOLE];
  gint64 new = by_call ? diff->repriced[1] : diff->parts[1][DIFF_WHOLE];
  Word percentage = format_number ("", "%g", (double) diff->limit.percentage / DIFF_PERCENT, "%");
  Word time = format_time ("", diff->limit.time);
  Word step = name_step ("median", diff->phase);
  const char *subject = by_call ? "kernels' time" : "device span";
  g_autofree char *fact =
      g_strdup_printf ("%s%s changed by %s (%s)", diff->by_step ? step.text : subject,
                       by_call ? " at the old counts of calls" : "",
                       format_percentage (old, new).text, format_change (old, new).text);

  if (diff->dearest != NULL && diff->verdict != DIFF_WHOLE_REGRESSES &&
      (diff->limit.percentage < 0 || diff->verdict == DIFF_CALLS_REGRESS)) {
    g_autofree char *name = name_change (diff->dearest, DIFF_OPERATORS, TRUE);

    app_print ("Slower per call, %s > %s: %s", format_time ("", diff->dearest->per_call[0]).text,
               format_time ("", diff->dearest->per_call[1]).text, name);
  }
  if (diff->limit.percentage < 0)
    app_print ("The %s. No limit is set; --fail-above sets one.", fact);
  else if (diff->verdict == DIFF_UNJUDGED)
    app_print ("Not judged: the %s, but over other work.", fact);
  else if (diff->verdict != DIFF_PASSED)
    app_print ("Regression: the %s, past %s and %s.", fact, percentage.text, time.text);
  else
    app_print ("Passed: the %s, within %s.", fact,
               diff_is_past_percentage (diff, old, new) ? time.text : percentage.text);
}

void
diff_print_text (const Diff *diff, int top)
{
  for (int side = 0; side < 2; side++) {
    const DiffRun *run = diff->runs[side];
    Word ranks =
        format_number ("", "%.0f", run->n_ranks, run->n_ranks == 1 ? " rank, " : " ranks, ");

    app_print ("%s: %s (%s%u step%s)", side == 0 ? "Old" : "New", run->name,
               run->n_ranks > 0 ? ranks.text : "", run->n_steps, run->n_steps == 1 ? "" : "s");
  }
  app_print ("%s", "");
  print_phases (diff);
  print_memory (diff);
  for (DiffKind kind = 0; kind < DIFF_N_KINDS; kind++)
    if (diff->changes[kind] != NULL && (top >= 0 || is_worth_showing (diff, kind)))
      print_table (diff, kind, top);
  app_print ("%s", "");
  for (guint i = 0; i < diff->notes->len; i++)
    app_print ("Note: %s.", (const char *) diff->notes->pdata[i]);
  print_verdict (diff);
}
