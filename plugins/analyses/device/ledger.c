/* SPDX-License-Identifier: Apache-2.0 */
#include "ledger.h"

#include "findings.h"

/* Less than this part of a loss is not worth a name. */
#define LEAST_PART 20

static const gsize CALL = offsetof (HostPlace, call);
static const gsize OPERATOR = offsetof (HostPlace, operator_name);
static const gsize LINE = offsetof (HostPlace, line);
static const gsize RANGE = offsetof (HostPlace, range);

#define NAME(place, field) G_STRUCT_MEMBER (const char *, place, field)

static guint
hash_place (gconstpointer key)
{
  const HostPlace *place = key;

  return ((g_direct_hash (place->call) * 31 + g_direct_hash (place->operator_name)) * 31 +
          g_direct_hash (place->line)) *
             31 +
         g_direct_hash (place->range);
}

static gboolean
places_equal (gconstpointer a, gconstpointer b)
{
  const HostPlace *first = a, *second = b;

  return first->kind == second->kind && first->call == second->call &&
         first->operator_name == second->operator_name && first->line == second->line &&
         first->range == second->range;
}

void
ledger_init (Ledger *self)
{
  *self = (Ledger){ .entries = keyed_list_make (hash_place, places_equal) };
}

void
ledger_clear (Ledger *self)
{
  keyed_list_clear (&self->entries);
}

const Entry *
ledger_charge (Ledger *self, const HostPlace *place, Span span, gconstpointer gap)
{
  Entry *entry = self->latest;
  gint64 length = span_length (span);

  if (entry == NULL || !places_equal (&entry->place, place))
    entry = keyed_list_obtain (&self->entries, &(Entry){ .place = *place }, sizeof *entry);
  if (entry->gap != gap || entry->stretch.end != span.start)
    entry->stretch.start = span.start;
  entry->stretch.end = span.end;
  if (span_length (entry->stretch) > span_length (entry->longest))
    entry->longest = entry->stretch;
  if (entry->gap != gap) {
    entry->gap = gap;
    entry->gaps++;
    entry->in_gap = 0;
  }
  entry->in_gap += length;
  entry->total += length;
  self->total += length;
  self->kinds[place->kind] += length;
  return self->latest = entry;
}

void
ledger_sort (Ledger *self)
{
  keyed_list_sort (&self->entries, offsetof (Entry, total));
}

static gboolean
lies_in (const HostPlace *place, const HostPlace *named)
{
  const gsize fields[] = { CALL, OPERATOR, LINE, RANGE };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (NAME (named, fields[i]) != NULL &&
        g_strcmp0 (NAME (named, fields[i]), NAME (place, fields[i])) != 0)
      return FALSE;
  return named->kind == HOST_KIND_PLAIN || named->kind == place->kind;
}

/* Adds to a culprit the name of one field that has most of its time. */
static Culprit
narrow (const Ledger *self, Culprit culprit, gsize field)
{
  g_autoptr (ProfpipeTally) tally = profpipe_tally_new ();
  const char *name = NULL;

  for (guint i = 0; i < self->entries.length; i++) {
    const Entry *entry = self->entries.items[i];

    if (NAME (&entry->place, field) != NULL && lies_in (&entry->place, &culprit.place))
      profpipe_tally_add_interned (tally, NAME (&entry->place, field), NULL, entry->total);
  }
  if (profpipe_tally_get_length (tally) == 0)
    return (Culprit){ 0 };

  HostPlace named = culprit.place;
  culprit.total = profpipe_tally_get (tally, 0, &name, NULL, NULL);
  culprit.longest = (Span){ 0 };
  NAME (&named, field) = name;
  for (guint i = 0; i < self->entries.length; i++) {
    const Entry *entry = self->entries.items[i];

    if (lies_in (&entry->place, &named) &&
        span_length (entry->longest) > span_length (culprit.longest)) {
      culprit.longest = entry->longest;
      /* The tally's copy of the name does not last. */
      NAME (&culprit.place, field) = NAME (&entry->place, field);
    }
  }
  return culprit;
}

static Culprit
find_first_name (const Ledger *self, Culprit all)
{
  Culprit call = narrow (self, all, CALL);

  if (call.total > all.total / 2 ||
      (call.total > 0 && all.place.kind != HOST_KIND_PLAIN && all.place.kind != HOST_KIND_CAPTURE))
    return call;

  Culprit operation = narrow (self, all, OPERATOR), line = narrow (self, all, LINE);
  if (line.total > operation.total)
    return line;
  if (line.total > 0 || operation.total > all.total / 4)
    return operation;

  /* Without frames, the user's own ranges are the best guide to the code. */
  Culprit range = narrow (self, all, RANGE);
  return range.total > operation.total ? range : operation;
}

Culprit
ledger_find_culprit (const Ledger *self, HostKind kind)
{
  Culprit all = { .place.kind = kind,
                  .total = kind == HOST_KIND_PLAIN ? self->total : self->kinds[kind] };
  Culprit culprit = find_first_name (self, all);
  const gsize fields[] = { OPERATOR, LINE };

  if (culprit.total == 0 || culprit.total < all.total / LEAST_PART)
    return (Culprit){ 0 };
  if (kind == HOST_KIND_CAPTURE && culprit.place.call != NULL)
    return culprit;

  /* A further name must hold for nearly as much, or the time that is told would mislead. */
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++) {
    Culprit deeper = NAME (&culprit.place, fields[i]) == NULL ? narrow (self, culprit, fields[i])
                                                              : (Culprit){ 0 };

    if (deeper.total > culprit.total / 3 * 2 &&
        (culprit.place.call == NULL || deeper.total > all.total / 2))
      culprit = deeper;
  }
  return culprit;
}

Culprit
ledger_find_call (const Ledger *self)
{
  return narrow (self, (Culprit){ 0 }, CALL);
}

HostKind
ledger_find_kind (const Ledger *self, double share)
{
  HostKind most = HOST_KIND_PLAIN + 1;

  for (HostKind kind = most; kind < N_BLOCKING_KINDS; kind++)
    if (self->kinds[kind] > self->kinds[most])
      most = kind;
  return (double) self->kinds[most] > share * (double) self->total ? most : HOST_KIND_PLAIN;
}

char *
culprit_describe (const Culprit *self)
{
  const char *operation = self->place.operator_name;
  const char *const parts[][2] = {
    { "", self->place.call },
    { " in ", g_strcmp0 (operation, self->place.call) != 0 ? operation : NULL },
    { " in ", self->place.range },
    { " at ", self->place.line },
  };
  g_autofree char *time = profpipe_format_duration (self->total, 3);
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    if (parts[i][1] == NULL)
      continue;

    g_autofree char *name = format_name (parts[i][1]);
    g_string_append_printf (text, "%s%s", text->len > 0 ? parts[i][0] : "", name);
  }
  g_string_append_printf (text, " (%s)", time);
  return g_string_free (text, FALSE);
}

void
culprit_set_evidence (const Culprit *self, ProfpipeFinding *finding)
{
  if (self->total == 0)
    return;
  profpipe_finding_set_text (finding, "call", self->place.call);
  profpipe_finding_set_text (finding, "operator", self->place.operator_name);
  profpipe_finding_set_text (finding, "source", self->place.line);
  profpipe_finding_set_text (finding, "range", self->place.range);
  profpipe_finding_set_integer (finding, "named_ns", self->total);
  profpipe_finding_set_place (finding, self->longest.start, self->longest.end);
}
