/* SPDX-License-Identifier: Apache-2.0 */
/* Charges each piece of device work to one call, and gathers the calls into groups. */
#include <stdlib.h>
#include <string.h>

#include "study.h"

typedef struct {
  const char *name; /* or the type, of a kernel */
  KernelClass category;
} Classified;

typedef struct {
  Study *study;
  GHashTable *by_operator; /* for each segment, one more than each row's group number */
  KeyedList *categories;
  const char *usual_type;
} Charger;

/* Equal texts of one segment mostly have one address, but those of two segments do not. */
static guint
hash_group (gconstpointer key)
{
  const Group *group = key;
  guint hash = g_direct_hash (group->name);

  for (gsize i = 0; i < N_TEXTS; i++)
    hash = hash * 31 + g_direct_hash (group->texts[i]);
  return hash;
}

static gboolean
is_same_group (gconstpointer a, gconstpointer b)
{
  const Group *first = a, *second = b;

  return first->name == second->name && first->peaks == second->peaks &&
         first->is_copy == second->is_copy &&
         memcmp ((const void *) first->texts, (const void *) second->texts, sizeof first->texts) ==
             0;
}

static const char *
get_text (ProfpipeEvent event, ProfpipeField field)
{
  return profpipe_segment_get_text (event.columns->segment, event.row, field);
}

/* A kernel's own fields are set by its source, so there is no need to have any made. */
static const char *
peek_text (ProfpipeEvent kernel, ProfpipeField field)
{
  ProfpipeSegment *segment = kernel.columns->segment;
  gint64 id = 0;

  return profpipe_segment_get_field (segment, kernel.row, field, &id) && id > 0 &&
                 id < profpipe_segment_get_n_strings (segment)
             ? profpipe_segment_get_string (segment, (guint32) id)
             : NULL;
}

static KernelClass
classify (Charger *self, const char *name)
{
  Classified fresh = { name, KERNEL_CLASS_OTHER };
  const Classified *known = keyed_list_find (self->categories, &fresh);

  if (known != NULL)
    return known->category;

  const Formula *formula = formulas_find (self->study->formulas, name);
  KernelClass found =
      formula != NULL ? formula->category : kernel_classes_find (self->study->classes, name);
  /* The role has been decided, on better evidence than a name. */
  if (found != KERNEL_CLASS_COMMUNICATION && found != KERNEL_CLASS_COPY)
    fresh.category = found;
  keyed_list_obtain (self->categories, &fresh, sizeof fresh);
  return fresh.category;
}

static Group *
obtain_group (Charger *self, const Group *key)
{
  Group *group = keyed_list_find (&self->study->groups, key);

  if (group != NULL)
    return group;
  group = profpipe_storage_new (Group, 1);
  *group = *key;
  group->number = self->study->groups.length;
  if (group->formula == NULL && group->texts[TEXT_OUTPUT_SHAPES] != NULL) {
    group->formula = formulas_find (self->study->formulas, group->name);
    group->category = classify (self, group->name);
  }
  if (group->formula != NULL)
    group->category = group->formula->category;
  self->usual_type = group_apply_formula (group, self->usual_type);
  return keyed_list_take (&self->study->groups, group);
}

static gboolean
is_broadcast (const char *strides)
{
  for (const char *at = strides; (at = strchr (at, '0')) != NULL; at++)
    if (at > strides && !g_ascii_isdigit (at[-1]))
      return TRUE;
  return FALSE;
}

static void
read_operator (Group *key, ProfpipeEvent event, ProfpipeEvent serving)
{
  KernelClass category = key->formula != NULL ? key->formula->category : KERNEL_CLASS_OTHER;

  key->name = profpipe_event_get_name (event);
  key->is_operator = TRUE;
  key->texts[TEXT_SHAPES] = get_text (event, PROFPIPE_FIELD_SHAPES);
  if (key->texts[TEXT_SHAPES] == NULL)
    return;
  key->texts[TEXT_TYPES] = get_text (event, PROFPIPE_FIELD_DATA_TYPES);
  key->texts[TEXT_ARGUMENTS] = get_text (event, PROFPIPE_FIELD_ARGUMENTS);
  if (category == KERNEL_CLASS_ATTENTION && profpipe_event_exists (serving))
    key->texts[TEXT_ATTENDED] = get_text (serving, PROFPIPE_FIELD_ATTENDED);

  /* Strides change a cost only where they broadcast. */
  const char *strides = category == KERNEL_CLASS_ELEMENTWISE || category == KERNEL_CLASS_LAYOUT
                            ? get_text (event, PROFPIPE_FIELD_STRIDES)
                            : NULL;
  if (strides != NULL && is_broadcast (strides))
    key->texts[TEXT_STRIDES] = strides;
}

static void
charge_operator (Charger *self, Work *work, Group *key, ProfpipeEvent cause)
{
  const Scopes *scopes = &self->study->scopes;
  const Scope *payer = &scopes->all[scopes_get_payer (scopes, work->scope)];
  ProfpipeEvent event = payer->formula != NULL ? payer->event : cause;
  guint32 *numbers = g_hash_table_lookup (self->by_operator, event.columns->segment);

  if (numbers == NULL) {
    numbers =
        profpipe_storage_new (guint32, profpipe_segment_get_n_events (event.columns->segment));
    g_hash_table_insert (self->by_operator, event.columns->segment, numbers);
  }
  work->opens_call = numbers[event.row] == 0;
  if (work->opens_call) {
    key->formula = payer->formula;
    key->is_copy &= key->formula == NULL || !is_matrix_work (key->formula->category);
    read_operator (key, event, scopes->all[payer->serving].event);
    numbers[event.row] = obtain_group (self, key)->number + 1;
  }
  work->group = self->study->groups.items[numbers[event.row] - 1];
}

/* A formula's category beats a kernel's name, as a convolution may run a plain product. But the
 * copies and transposes within an operator are overhead, and stay what they are. */
static KernelClass
find_category (Charger *self, const Group *group, const char *kernel)
{
  if (group->formula != NULL && !is_matrix_work (group->category))
    return group->category;

  KernelClass own = classify (self, kernel);
  return group->formula == NULL || own == KERNEL_CLASS_LAYOUT || own == KERNEL_CLASS_FILL
             ? own
             : group->category;
}

static void
charge (Charger *self, const Device *device, ProfpipeEvent event, Work *work)
{
  ProfpipeEvent cause = { 0 };
  const char *type = peek_text (event, PROFPIPE_FIELD_OPERATOR_TYPE);
  const char *kernel = type != NULL ? type : profpipe_event_get_name (event);
  Group key = { .name = kernel,
                .texts[TEXT_SHAPES] = peek_text (event, PROFPIPE_FIELD_SHAPES),
                .peaks = device->peaks,
                .is_copy = profpipe_event_get_role (event) == PROFPIPE_ROLE_COPY };

  if (key.texts[TEXT_SHAPES] == NULL || self->study->scopes.has_ranges) {
    cause = profpipe_timeline_find_operator (self->study->timeline, event);
    work->scope = scopes_find (&self->study->scopes, event, cause);
  }
  work->category = KERNEL_CLASS_COMMUNICATION;
  if (profpipe_event_get_role (event) == PROFPIPE_ROLE_COMMUNICATION)
    return;

  if (key.texts[TEXT_SHAPES] == NULL && profpipe_event_exists (cause)) {
    charge_operator (self, work, &key, cause);
  } else {
    if (key.texts[TEXT_SHAPES] != NULL) {
      key.texts[TEXT_TYPES] = peek_text (event, PROFPIPE_FIELD_DATA_TYPES);
      key.texts[TEXT_FORMATS] = peek_text (event, PROFPIPE_FIELD_FORMATS);
      key.texts[TEXT_OUTPUT_SHAPES] = peek_text (event, PROFPIPE_FIELD_OUTPUT_SHAPES);
      key.texts[TEXT_OUTPUT_TYPES] = peek_text (event, PROFPIPE_FIELD_OUTPUT_TYPES);
    }
    key.is_operator = type != NULL || key.texts[TEXT_SHAPES] != NULL;
    work->group = obtain_group (self, &key);
    work->opens_call = TRUE;
  }

  Group *group = work->group;
  work->category = profpipe_event_get_role (event) == PROFPIPE_ROLE_COPY
                       ? KERNEL_CLASS_COPY
                       : find_category (self, group, kernel);
  group->calls += work->opens_call;
  group->total = add_capped (group->total, profpipe_event_get_duration (event));
  if (!profpipe_event_exists (group->longest) ||
      profpipe_event_get_duration (event) > profpipe_event_get_duration (group->longest)) {
    group->longest = event;
    if (group->formula == NULL || group->is_copy)
      group->category = work->category;
  }
}

void
charge_work (Study *self)
{
  g_autoptr (GHashTable) by_operator =
      g_hash_table_new_full (NULL, NULL, NULL, profpipe_storage_free);
  g_auto (KeyedList) categories = keyed_list_make_by_address ();
  Charger charger = { .study = self, .by_operator = by_operator, .categories = &categories };

  self->groups = keyed_list_make (hash_group, is_same_group);
  for (const Device *device = self->devices; device < self->devices + self->n_devices; device++)
    for (gsize i = 0; i < device->n_work; i++)
      charge (&charger, device, device->events[i], &device->work[i]);
  for (guint i = 0; i < self->groups.length; i++)
    group_rate (self->groups.items[i]);
}
