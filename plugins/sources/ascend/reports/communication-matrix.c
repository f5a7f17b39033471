/* SPDX-License-Identifier: Apache-2.0 */
/* communication_matrix.json: for each type of operator, group and link, the fastest transfer, the
 * middle one, the three slowest and their total. */
#include "communication.h"

typedef enum {
  TOP,
  MIDDLE,
  BOTTOM_1,
  BOTTOM_2,
  BOTTOM_3,
  TOTAL,
  N_PICKS
} Pick;

typedef struct {
  const Operator *op;
  Span object;
  double bandwidth;
} Transfer;

typedef struct {
  Span key;
  GArray *transfers;
} Link;

/* The operators of one type in one group. */
typedef struct {
  char *type;
  const char *group;
  GPtrArray *links;
  GHashTable *by_key;
} Family;

static void
link_free (gpointer data)
{
  Link *link = data;

  g_array_unref (link->transfers);
  g_free (link);
}

static void
family_free (gpointer data)
{
  Family *family = data;

  g_free (family->type);
  g_ptr_array_unref (family->links);
  g_hash_table_unref (family->by_key);
  g_free (family);
}

/* The leftmost word wins, and at one place the longest: `reducescatter` is no `reduce`. */
static const char *
find_word (const char *key, const char *const *words)
{
  const char *best = NULL, *best_place = NULL;

  for (; *words != NULL; words++) {
    const char *place = strstr (key, *words);
    if (place != NULL && (best == NULL || place < best_place ||
                          (place == best_place && strlen (*words) > strlen (best)))) {
      best = *words;
      best_place = place;
    }
  }
  return best;
}

static char *
find_type (const char *key, OperatorClass class, gboolean for_torch)
{
  enum {
    FIRST_COLLECTIVE = 3
  };
  static const char *const words[] = {
    "batchsendrecv", "receive",       "send",    "invalid",  "broadcast", "allreduce",  "reduce",
    "allgather",     "reducescatter", "scatter", "alltoall", "alltoallv", "alltoallvc", NULL,
  };
  static const char *const p2p_words[] = { "receive", "send", NULL };
  g_autofree char *lower = g_ascii_strdown (key, -1);
  const char *word = find_word (lower, for_torch            ? words
                                       : class == CLASS_P2P ? p2p_words
                                                            : words + FIRST_COLLECTIVE);

  if (word != NULL)
    return g_strdup (word);

  const char *slash = strrchr (lower, '/');
  const char *name = for_torch ? key : slash != NULL ? slash + 1 : lower;
  const char *end = strstr (name, for_torch ? "__" : "-op");
  return end != NULL ? g_strndup (name, (gsize) (end - name)) : g_strdup (name);
}

static void
add_transfers (Family *family, const Operator *op)
{
  for (Member member = members_of (op->links); member_next_named (&member);) {
    if (!span_is_object (member.value))
      continue;

    Transfer transfer = { op, member.value, span_get_number (span_find (member.value, BANDWIDTH)) };
    Link *link = g_hash_table_lookup (family->by_key, &member.key);
    if (link == NULL) {
      link = g_new (Link, 1);
      *link = (Link){ member.key, g_array_new (FALSE, FALSE, sizeof (Transfer)) };
      g_ptr_array_add (family->links, link);
      g_hash_table_insert (family->by_key, &link->key, link);
    }
    g_array_append_val (link->transfers, transfer);
  }
}

static GPtrArray *
list_families (const GPtrArray *operators, OperatorClass class, gboolean for_torch)
{
  GPtrArray *families = g_ptr_array_new_with_free_func (family_free);
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < operators->len; i++) {
    const Operator *op = operators->pdata[i];
    const char *mark = strrchr (op->key, '@');
    const char *group = mark != NULL ? mark + 1 : op->key;
    g_autofree char *type = find_type (op->key, class, for_torch);
    g_autofree char *name = g_strconcat (type, "@", group, NULL);
    Family *family = g_hash_table_lookup (by_name, name);

    if (family == NULL) {
      family = g_new (Family, 1);
      *family =
          (Family){ g_steal_pointer (&type), group, g_ptr_array_new_with_free_func (link_free),
                    g_hash_table_new (span_hash, span_equal) };
      g_ptr_array_add (families, family);
      g_hash_table_insert (by_name, g_steal_pointer (&name), family);
    }
    add_transfers (family, op);
  }
  return families;
}

static int
compare_bandwidths (gconstpointer a, gconstpointer b)
{
  const Transfer *first = a, *second = b;

  return (first->bandwidth < second->bandwidth) - (first->bandwidth > second->bandwidth);
}

static void
append_total (GString *out, const GArray *transfers)
{
  Span type = span_find (g_array_index (transfers, Transfer, 0).object, "Transport Type");
  Sum size = { 0, FALSE }, time = { 0, FALSE };

  for (guint i = 0; i < transfers->len; i++) {
    Span object = g_array_index (transfers, Transfer, i).object;
    sum_add (&size, span_find (object, TRANSIT_SIZE));
    sum_add (&time, span_find (object, TRANSIT_TIME));
  }
  append_key (out, "Transport Type");
  span_append (out, type.data != NULL ? type : (Span){ "\"\"", 2 });
  sum_append (out, TRANSIT_SIZE, size);
  sum_append (out, TRANSIT_TIME, time);
  append_ratio (out, BANDWIDTH, size.value, time.value);
}

static void
append_transfer (GString *out, const Transfer *transfer, const char *name_key)
{
  for (Member member = members_of (transfer->object); member_next (&member);) {
    if (member_is (&member, name_key))
      continue;
    append_span_key (out, member.key);
    span_append (out, member.value);
  }
  append_key (out, name_key);
  profpipe_append_json_string (out, transfer->op->key, (gssize) strcspn (transfer->op->key, "@"));
}

/* Of too few transfers, MindSpore takes the first in place of a missing one, and torch_npu none. */
static void
append_pick (GString *out, const Link *link, Pick pick, gboolean for_torch)
{
  guint count = link->transfers->len;
  guint index = pick == MIDDLE ? count / 2 : 0;

  if (pick >= BOTTOM_1 && pick <= BOTTOM_3) {
    guint from_end = pick - BOTTOM_1 + 1;
    if (from_end > count && for_torch)
      return;
    index = from_end <= count ? count - from_end : 0;
  }
  append_span_key (out, link->key);
  g_string_append_c (out, '{');
  if (pick == TOTAL)
    append_total (out, link->transfers);
  else
    append_transfer (out, &g_array_index (link->transfers, Transfer, index),
                     for_torch ? "Op Name" : "op_name");
  g_string_append_c (out, '}');
}

static void
append_family (GString *out, const Family *family, gboolean for_torch)
{
  static const char *const pick_names[N_PICKS] = { "top1",    "middle",  "bottom1",
                                                   "bottom2", "bottom3", "total" };

  for (guint i = 0; i < family->links->len; i++)
    g_array_sort (((Link *) family->links->pdata[i])->transfers, compare_bandwidths);

  for (Pick pick = TOP; pick < N_PICKS; pick++) {
    g_autofree char *key =
        g_strconcat (family->type, "-", pick_names[pick], "@", family->group, NULL);
    gsize before_key = out->len;

    append_key (out, key);
    g_string_append_c (out, '{');
    gsize before_links = out->len;
    for (guint i = 0; i < family->links->len; i++)
      append_pick (out, family->links->pdata[i], pick, for_torch);
    if (out->len == before_links)
      g_string_truncate (out, before_key);
    else
      g_string_append_c (out, '}');
  }
}

void
communication_append_matrix (GString *out, const GPtrArray *operators, OperatorClass class,
                             gboolean for_torch)
{
  g_autoptr (GPtrArray) families = list_families (operators, class, for_torch);

  for (guint i = 0; i < families->len; i++)
    append_family (out, families->pdata[i], for_torch);
}
