/* SPDX-License-Identifier: Apache-2.0 */
/* The trace of the device queue or of an iterator: a few lines of integers for each batch. */
#include "minddata.h"
#include "rounding.h"

/* Up to MindSpore 1.1 a line ends before the stamp. */
enum {
  TYPE,
  KIND,
  BATCH,
  VALUE,
  STAMP,
  N_VALUES
};
enum {
  TYPE_TIME,
  TYPE_QUEUE
};

/* The first batch includes the start of the pipeline. */
#define FIRST_COUNTED_BATCH 2

typedef struct {
  double sums[MINDDATA_N_TIMES], counts[MINDDATA_N_TIMES];
  gboolean has_stamp;
  gint64 stamp;
} Tally;

/* Returns the number of values, or -1 if a word is no number or there are too many. */
static int
split_line (const char *at, const char *end, gint64 values[N_VALUES])
{
  int n_values = 0;

  for (;;) {
    while (at < end && g_ascii_isspace (*at))
      at++;
    if (at == end)
      return n_values;

    const char *word = at;
    while (at < end && !g_ascii_isspace (*at))
      at++;
    if (n_values == N_VALUES || !profpipe_parse_decimal (word, at - word, 0, &values[n_values++]))
      return -1;
  }
}

static void
add_record (Tally *tally, const gint64 *values, int n_values)
{
  if (values[TYPE] == TYPE_TIME && values[BATCH] >= FIRST_COUNTED_BATCH &&
      values[KIND] >= MINDDATA_TIME_PIPELINE && values[KIND] <= MINDDATA_TIME_BATCH) {
    tally->sums[values[KIND]] += (double) values[VALUE];
    tally->counts[values[KIND]]++;
  } else if (values[TYPE] == TYPE_QUEUE && n_values > STAMP) {
    if (tally->has_stamp && values[STAMP] >= tally->stamp) {
      tally->sums[MINDDATA_TIME_BETWEEN_BATCHES] += (double) values[STAMP] - (double) tally->stamp;
      tally->counts[MINDDATA_TIME_BETWEEN_BATCHES]++;
    }
    tally->has_stamp = TRUE;
    tally->stamp = values[STAMP];
  }
}

gboolean
minddata_read_batches (MinddataProfile *self, ProfpipeInput *input, gboolean is_iterator)
{
  Tally tally = { .has_stamp = FALSE };
  gint64 previous[N_VALUES] = { 0 };
  int n_previous = 0;
  gsize size = 0, offset = 0, length = 0;
  const char *data = profpipe_input_get_data (input, &size);

  for (const char *line; (line = profpipe_input_next_line (input, &offset, &length)) != NULL;) {
    gint64 values[N_VALUES] = { 0 };
    int n_values = split_line (line, line + length, values);
    /* A cut line may still look whole, but then its stamp is missing or has lost digits. */
    gboolean cut =
        line + length == data + size && (n_values < n_previous || values[STAMP] < previous[STAMP]);

    if (n_values == 0)
      continue;
    if (n_values < STAMP || cut) {
      profpipe_input_report_damage (input, (gsize) (line - data), "%s; the line is left out",
                                    cut ? "the file is cut short"
                                        : "four or five numbers were expected");
      continue;
    }
    add_record (&tally, values, n_values);
    previous[STAMP] = values[STAMP];
    n_previous = n_values;
  }
  if (n_previous == 0)
    return FALSE;

  self->n_times = is_iterator ? MINDDATA_N_TIMES : MINDDATA_TIME_BETWEEN_BATCHES;
  for (guint i = 0; i < self->n_times; i++)
    self->times[i] = tally.counts[i] > 0 ? round_as_python (tally.sums[i] / tally.counts[i], 3)
                                         : MINDDATA_UNKNOWN;
  return TRUE;
}
