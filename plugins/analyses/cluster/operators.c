/* SPDX-License-Identifier: Apache-2.0 */
/* cluster_communication.json: each operator's record from each rank, and each group's totals. */
#include "msprof-analyze.h"

static gint64
get_cell (Span row, guint index)
{
  Member cell = members_of (row);

  for (guint i = 0; i <= index; i++)
    if (!member_next (&cell))
      return 0;
  return CLAMP (span_get_integer (cell.value, 0), 0, PROFPIPE_TIME_LIMIT);
}

static void
append_milliseconds (GString *out, const char *key, gint64 nanoseconds)
{
  append_key (out, key);
  profpipe_append_double (out, (double) nanoseconds / 1e6);
}

/* A collective ends on all ranks together. The last to arrive waits for nobody, so its duration is
 * the transfer, and the rest of any other's is a wait. */
static void
append_row (GString *out, Span row, gint64 transit)
{
  gint64 elapsed = get_cell (row, CELL_DURATION), wait = elapsed - transit;

  append_key (g_string_append_c (out, '{'), TIME_INFO);
  append_key (g_string_append_c (out, '{'), START_TIME);
  profpipe_append_microseconds (out, get_cell (row, CELL_START));
  append_milliseconds (out, "Elapse Time(ms)", elapsed);
  append_milliseconds (out, TRANSIT_TIME, transit);
  append_milliseconds (out, "Wait Time(ms)", wait);
  append_milliseconds (out, "Synchronization Time(ms)", wait);
  append_milliseconds (out, "Idle Time(ms)", 0);
  append_ratio (out, "Wait Time Ratio", (double) wait, (double) elapsed);
  append_ratio (out, "Synchronization Time Ratio", (double) wait, (double) elapsed);
  append_key (g_string_append_c (out, '}'), BANDWIDTH_INFO);
  g_string_append (out, "{}}");
}

static void
append_record (GString *out, const Record *record, gint64 transit)
{
  if (span_is_object (record->value))
    span_append (out, record->value);
  else
    append_row (out, record->value, transit);
}

static gint64
find_transit (const Record *records, gsize count)
{
  gint64 shortest = G_MAXINT64;

  for (gsize i = 0; i < count; i++)
    if (!span_is_object (records[i].value))
      shortest = MIN (shortest, get_cell (records[i].value, CELL_DURATION));
  return shortest;
}

typedef struct {
  const Record *record;
  gint64 transit;
} Term;

static int
compare_terms (gconstpointer a, gconstpointer b)
{
  const Record *first = ((const Term *) a)->record, *second = ((const Term *) b)->record;
  int order = strcmp (first->group->name, second->group->name);

  return order != 0 ? order : COMPARE (first->rank, second->rank);
}

static void
append_rank_total (GString *out, const Term *terms, gsize count)
{
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func (g_free);
  g_autofree Span *infos = g_new (Span, count);
  g_autofree char *key = g_strdup_printf ("%d", terms->record->rank);

  for (gsize i = 0; i < count; i++) {
    infos[i] = terms[i].record->value;
    if (span_is_object (infos[i]))
      continue;

    GString *text = g_string_new (NULL);
    append_row (text, infos[i], terms[i].transit);
    infos[i] = (Span){ text->str, text->len };
    g_ptr_array_add (made, g_string_free (text, FALSE));
  }
  append_operator_total (out, key, infos, count);
}

static void
append_totals (Writer *writer, GArray *list)
{
  const Term *terms = (const Term *) list->data;

  g_array_sort (list, compare_terms);
  for (guint first = 0, end = 0; first < list->len; first = end) {
    const char *group = terms[first].record->group->name;

    while (end < list->len && compare_terms (&terms[first], &terms[end]) == 0)
      end++;
    if (first == 0 || !g_str_equal (terms[first - 1].record->group->name, group)) {
      g_autofree char *key = g_strconcat (TOTAL_INFO "@", group, NULL);

      append_key (writer->text, key);
      g_string_append_c (writer->text, '{');
    }
    append_rank_total (writer->text, terms + first, end - first);
    if (end == list->len || !g_str_equal (terms[end].record->group->name, group))
      g_string_append_c (writer->text, '}');
    writer_flush (writer);
  }
}

void
exchange_append_operators (const Exchange *self, Writer *writer, const Record *records, gsize count)
{
  g_autoptr (GArray) terms = g_array_sized_new (FALSE, FALSE, sizeof (Term), count);
  GString *out = writer->text;

  for (gsize first = 0, end = 0; first < count; first = end) {
    while (end < count && records[end].name == records[first].name)
      end++;

    gint64 transit = find_transit (records + first, end - first);
    append_key (out, self->texts->pdata[records[first].name]);
    g_string_append_c (out, '{');
    for (gsize i = first; i < end; i++) {
      Term term = { &records[i], transit };

      begin_member (out);
      g_string_append_printf (out, "\"%d\": ", records[i].rank);
      append_record (out, &records[i], transit);
      g_array_append_val (terms, term);
      writer_flush (writer);
    }
    g_string_append_c (out, '}');
  }
  append_totals (writer, terms);
}
