/* SPDX-License-Identifier: Apache-2.0 */
#include "communication-totals.h"

#include "rounding.h"

#include <math.h>

#define SIZE_DISTRIBUTION "Size Distribution"
#define WAIT_RATIO "Wait Time Ratio"
#define SYNCHRONIZATION_RATIO "Synchronization Time Ratio"

/* Sums under names, in the order in which the names first appear. */
typedef struct {
  Span key;
  Sum time, amount;
  GPtrArray *parts; /* of Tally; NULL until there is one */
  GHashTable *by_key;
  guint expected; /* the place of the part after the one last found */
} Tally;

static void
tally_free (gpointer data)
{
  Tally *self = data;

  g_clear_pointer (&self->parts, g_ptr_array_unref);
  g_clear_pointer (&self->by_key, g_hash_table_unref);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tally, tally_free)

static guint
tally_count (const Tally *self)
{
  return self->parts != NULL ? self->parts->len : 0;
}

static Tally *
tally_find (Tally *self, Span key)
{
  if (self->parts == NULL) {
    self->parts = g_ptr_array_new_with_free_func (tally_free);
    self->by_key = g_hash_table_new (span_hash, span_equal);
  } else {
    /* Operators mostly list the same names in the same order. */
    Tally *next = self->parts->pdata[self->expected++ % self->parts->len];
    if (span_equal (&next->key, &key))
      return next;
  }

  Tally *part = g_hash_table_lookup (self->by_key, &key);
  if (part == NULL) {
    part = g_new0 (Tally, 1);
    part->key = key;
    g_ptr_array_add (self->parts, part);
    g_hash_table_insert (self->by_key, &part->key, part);
    self->expected = 0;
  }
  return part;
}

void
sum_add (Sum *self, Span number)
{
  self->value += span_get_number (number);
  for (gsize i = 0; !self->is_float && i < number.length; i++)
    self->is_float = !g_ascii_isdigit (number.data[i]);
}

static void
append_value (GString *out, Sum sum)
{
  if (sum.is_float || sum.value >= 0x1p53)
    profpipe_append_double (out, sum.value);
  else
    profpipe_append_integer (out, (gint64) sum.value);
}

void
sum_append (GString *out, const char *key, Sum sum)
{
  append_key (out, key);
  append_value (out, sum);
}

void
append_ratio (GString *out, const char *key, double dividend, double divisor)
{
  gboolean defined = fabs (divisor) >= 1e-15;

  sum_append (out, key, (Sum){ defined ? round_as_python (dividend / divisor, 4) : 0, defined });
}

static void
add_times (Tally *times, Span info)
{
  for (Member member = members_of (info); member_next_named (&member);)
    if (!member_is (&member, START_TIME) && !member_is (&member, WAIT_RATIO) &&
        !member_is (&member, SYNCHRONIZATION_RATIO))
      sum_add (&tally_find (times, member.key)->time, member.value);
}

/* Each packet size has a list of a count and a time. */
static void
add_sizes (Tally *transport, Span sizes)
{
  for (Member size = members_of (sizes); member_next_named (&size);) {
    Tally *tally = tally_find (transport, size.key);
    Member item = members_of (size.value);

    if (member_next (&item))
      sum_add (&tally->amount, item.value);
    if (member_next (&item))
      sum_add (&tally->time, item.value);
  }
}

static void
add_transport (Tally *transport, Span info)
{
  for (Member member = members_of (info); member_next_named (&member);) {
    if (member_is (&member, TRANSIT_TIME))
      sum_add (&transport->time, member.value);
    else if (member_is (&member, TRANSIT_SIZE))
      sum_add (&transport->amount, member.value);
    else if (member_is (&member, SIZE_DISTRIBUTION))
      add_sizes (transport, member.value);
  }
}

static double
get_time (const Tally *times, const char *name)
{
  for (guint i = 0; i < tally_count (times); i++) {
    const Tally *part = times->parts->pdata[i];
    if (member_is (&(Member){ .key = part->key }, name))
      return part->time.value;
  }
  return 0;
}

static void
append_times (GString *out, const Tally *times)
{
  double transit = get_time (times, TRANSIT_TIME);
  double wait = get_time (times, "Wait Time(ms)");
  double synchronization = get_time (times, "Synchronization Time(ms)");

  append_key (out, TIME_INFO);
  g_string_append_c (out, '{');
  for (guint i = 0; i < tally_count (times); i++) {
    const Tally *part = times->parts->pdata[i];
    append_span_key (out, part->key);
    append_value (out, part->time);
  }
  append_ratio (out, WAIT_RATIO, wait, wait + transit);
  append_ratio (out, SYNCHRONIZATION_RATIO, synchronization, synchronization + transit);
  g_string_append_c (out, '}');
}

static void
append_transport (GString *out, const Tally *transport)
{
  append_span_key (out, transport->key);
  g_string_append_c (out, '{');
  sum_append (out, TRANSIT_TIME, transport->time);
  sum_append (out, TRANSIT_SIZE, transport->amount);
  append_key (out, SIZE_DISTRIBUTION);
  g_string_append_c (out, '{');
  for (guint i = 0; i < tally_count (transport); i++) {
    const Tally *size = transport->parts->pdata[i];

    append_span_key (out, size->key);
    g_string_append_c (out, '[');
    append_value (out, size->amount);
    g_string_append (out, ", ");
    append_value (out, size->time);
    g_string_append_c (out, ']');
  }
  g_string_append_c (out, '}');
  append_ratio (out, BANDWIDTH, transport->amount.value, transport->time.value);
  g_string_append_c (out, '}');
}

void
append_operator_total (GString *out, const char *key, const Span *infos, gsize n_infos)
{
  g_autoptr (Tally) times = g_new0 (Tally, 1);
  g_autoptr (Tally) transports = g_new0 (Tally, 1);

  for (gsize i = 0; i < n_infos; i++) {
    for (Member part = members_of (infos[i]); member_next_named (&part);) {
      if (member_is (&part, TIME_INFO))
        add_times (times, part.value);
      else if (member_is (&part, BANDWIDTH_INFO))
        for (Member transport = members_of (part.value); member_next_named (&transport);)
          add_transport (tally_find (transports, transport.key), transport.value);
    }
  }

  append_key (out, key);
  g_string_append_c (out, '{');
  append_times (out, times);
  append_key (out, BANDWIDTH_INFO);
  g_string_append_c (out, '{');
  for (guint i = 0; i < tally_count (transports); i++)
    append_transport (out, transports->parts->pdata[i]);
  g_string_append (out, "}}");
}

/* Two 32-bit polynomial hashes, side by side. */
guint64
hash_group_id (const char *id)
{
  guint32 high = 0, low = 0;

  for (; *id != '\0'; id = g_utf8_next_char (id)) {
    high = high * 29 + g_utf8_get_char (id);
    low = low * 131 + g_utf8_get_char (id);
  }
  return (guint64) high << 32 | low;
}
