/* SPDX-License-Identifier: Apache-2.0 */
/* cluster_communication_matrix.json: each operator's links, between ranks as the job numbers them.
 */
#include "msprof-analyze.h"

typedef struct {
  gint32 source, destination;
  Span transport, operator_name;
  Sum time, size;
} Flow;

/* What is known of one group in one step. */
typedef struct {
  const RankSet *group;
  GHashTable *ranks; /* from a number in the group to the rank, both plus 1 */
  GArray *totals;    /* Flow */
} Table;

static void
table_free (gpointer data)
{
  g_hash_table_unref (((Table *) data)->ranks);
  g_array_unref (((Table *) data)->totals);
  g_free (data);
}

static gboolean
parse_ends (Span key, gint32 *source, gint32 *destination)
{
  char *end = NULL;
  guint64 first = g_ascii_strtoull (key.data + 1, &end, 10);
  guint64 second = *end == '-' ? g_ascii_strtoull (end + 1, &end, 10) : G_MAXUINT64;

  *source = (gint32) MIN (first, MAX_RANK);
  *destination = (gint32) MIN (second, MAX_RANK);
  return *end == '"' && first <= MAX_RANK && second <= MAX_RANK;
}

/* A rank's copies within its own device tell its number in the group. */
static void
learn_numbers (Table *table, const Record *record)
{
  gint32 source = 0, destination = 0;

  for (Member link = members_of (record->value); member_next (&link);)
    if (parse_ends (link.key, &source, &destination) && source == destination &&
        !g_hash_table_contains (table->ranks, GINT_TO_POINTER (source + 1)))
      g_hash_table_insert (table->ranks, GINT_TO_POINTER (source + 1),
                           GINT_TO_POINTER (record->rank + 1));
}

static gint32
find_rank (const Table *table, gint32 number)
{
  const Declaration *declared = table->group->declared;

  if (declared != NULL && (guint) number < declared->ranks->len)
    return (gint32) g_array_index (declared->ranks, gint64, number);
  return GPOINTER_TO_INT (g_hash_table_lookup (table->ranks, GINT_TO_POINTER (number + 1))) - 1;
}

/* As in msprof-analyze, a link is left out unless both of its ends are known. */
static void
collect_flows (const Table *table, const Record *record, GArray *flows)
{
  for (Member link = members_of (record->value); member_next (&link);) {
    Flow flow = { 0 };

    if (!parse_ends (link.key, &flow.source, &flow.destination))
      continue;
    flow.source = find_rank (table, flow.source);
    flow.destination = find_rank (table, flow.destination);
    if (flow.source == NO_RANK || flow.destination == NO_RANK)
      continue;
    flow.transport = span_find (link.value, "Transport Type");
    flow.operator_name = span_find (link.value, "Op Name");
    sum_add (&flow.time, span_find (link.value, TRANSIT_TIME));
    sum_add (&flow.size, span_find (link.value, TRANSIT_SIZE));
    g_array_append_val (flows, flow);
  }
}

static int
compare_flows (gconstpointer a, gconstpointer b)
{
  const Flow *first = a, *second = b;
  int order = COMPARE (first->source, second->source);

  return order != 0 ? order : COMPARE (first->destination, second->destination);
}

static Sum
add_sums (Sum first, Sum second)
{
  return (Sum){ first.value + second.value, first.is_float || second.is_float };
}

/* The amounts add up, and the last one's names stand. */
static void
merge_flows (GArray *flows)
{
  Flow *all = (Flow *) flows->data;
  guint kept = 0;

  g_array_sort (flows, compare_flows);
  for (guint i = 0; i < flows->len; i++) {
    Flow flow = all[i];

    if (kept > 0 && compare_flows (&all[kept - 1], &flow) == 0) {
      kept--;
      flow.time = add_sums (all[kept].time, flow.time);
      flow.size = add_sums (all[kept].size, flow.size);
    }
    all[kept++] = flow;
  }
  g_array_set_size (flows, kept);
}

static void
append_text (GString *out, const char *key, Span text)
{
  append_key (out, key);
  span_append (out, text.data != NULL ? text : (Span){ "\"\"", 2 });
}

static void
append_flows (Writer *writer, const char *key, GArray *flows)
{
  GString *out = writer->text;

  merge_flows (flows);
  append_key (out, key);
  g_string_append_c (out, '{');
  for (guint i = 0; i < flows->len; i++) {
    const Flow *flow = &g_array_index (flows, Flow, i);

    begin_member (out);
    g_string_append_printf (out, "\"%d-%d\": {", flow->source, flow->destination);
    append_text (out, "Transport Type", flow->transport);
    sum_append (out, TRANSIT_TIME, flow->time);
    sum_append (out, TRANSIT_SIZE, flow->size);
    append_text (out, "Op Name", flow->operator_name);
    append_ratio (out, BANDWIDTH, flow->size.value, flow->time.value);
    g_string_append_c (out, '}');
    writer_flush (writer);
  }
  g_string_append_c (out, '}');
}

/* Entries such as `allreduce-top1` are samples of what `allreduce-total` already counts. */
static gboolean
is_sample (const char *name)
{
  return strstr (name, "top") != NULL || strstr (name, "middle") != NULL ||
         strstr (name, "bottom") != NULL;
}

static Table *
get_table (GPtrArray *tables, const RankSet *group)
{
  for (guint i = 0; i < tables->len; i++)
    if (g_str_equal (((Table *) tables->pdata[i])->group->name, group->name))
      return tables->pdata[i];

  Table *table = g_new (Table, 1);
  *table =
      (Table){ group, g_hash_table_new (NULL, NULL), g_array_new (FALSE, FALSE, sizeof (Flow)) };
  g_ptr_array_add (tables, table);
  return table;
}

void
exchange_append_matrix (const Exchange *self, Writer *writer, const Record *records, gsize count)
{
  g_autoptr (GPtrArray) tables = g_ptr_array_new_with_free_func (table_free);

  for (gsize i = 0; i < count; i++)
    learn_numbers (get_table (tables, records[i].group), &records[i]);
  for (gsize first = 0, end = 0; first < count; first = end) {
    g_autoptr (GArray) flows = g_array_new (FALSE, FALSE, sizeof (Flow));
    Table *table = get_table (tables, records[first].group);
    const char *name = self->texts->pdata[records[first].name];

    for (; end < count && records[end].name == records[first].name; end++)
      collect_flows (table, &records[end], flows);
    append_flows (writer, name, flows);
    if (is_sample (name) || flows->len == 0)
      continue;
    merge_flows (g_array_append_vals (table->totals, flows->data, flows->len));
  }
  for (guint i = 0; i < tables->len; i++) {
    const Table *table = tables->pdata[i];
    g_autofree char *key = g_strconcat (TOTAL_INFO "@", table->group->name, NULL);

    if (table->totals->len > 0)
      append_flows (writer, key, table->totals);
  }
}
