/* SPDX-License-Identifier: Apache-2.0 */
#include "scopes.h"

/* The scopes of one segment. */
typedef struct {
  ProfpipeIndex *index;
  guint32 *scopes;       /* by row */
  guint32 *main_tracks;  /* by process: one more than the track of its first annotation */
  const char **texts[2]; /* the module and the phase, by name; NULL if they are set by row */
} Part;

typedef struct {
  const Formula *formula;
  gboolean is_known;
} Name;

/* A forward operator that is the last so far to name a node. */
typedef struct {
  const char *node;
  guint32 process;
  gboolean is_recomputed;
  gint64 start;
  guint32 module;
} Origin;

static void
part_free (gpointer data)
{
  Part *part = data;

  g_clear_object (&part->index);
  profpipe_storage_free (part->scopes);
  profpipe_storage_free (part->texts[0]);
  profpipe_storage_free (part->texts[1]);
  g_free (part->main_tracks);
  g_free (part);
}

static const char *
get_text (Part *part, ProfpipeEvent event, ProfpipeField field)
{
  const char **texts = part->texts[field == PROFPIPE_FIELD_PHASE];

  if (texts == NULL)
    return profpipe_event_get_text (event, field);

  const char **text = &texts[event.columns->names[event.row]];
  if (*text == NULL)
    *text = profpipe_event_get_text (event, field);
  return *text;
}

const char *
scopes_get_text (Scopes *self, ProfpipeEvent event, ProfpipeField field)
{
  return get_text (g_hash_table_lookup (self->parts, event.columns->segment), event, field);
}

static guint32
get_process (ProfpipeEvent event)
{
  guint32 process = 0;

  profpipe_segment_get_track (event.columns->segment, profpipe_event_get_track (event), NULL,
                              &process);
  return process;
}

static gboolean
takes_all_within (KernelClass category)
{
  return is_matrix_work (category) || category == KERNEL_CLASS_NORM ||
         category == KERNEL_CLASS_SOFTMAX;
}

/* The innermost call pays, unless it only helps one around it. */
static void
enter_call (Scopes *self, Scope *scope, guint32 number)
{
  const Formula *outer = self->all[scope->call].formula, *inner = scope->formula;
  gboolean is_helper =
      inner->category == KERNEL_CLASS_LAYOUT || inner->category == KERNEL_CLASS_FILL;

  if (outer != NULL && (outer->flags & FORMULA_WRAPS) == 0 && inner->plugin == NULL &&
      (takes_all_within (outer->category) || outer->plugin != NULL || is_helper))
    return;
  scope->call = number;
  if (is_matrix_work (inner->category) || inner->plugin != NULL) {
    self->all[scope->wrapper].is_split = TRUE;
    scope->wrapper = inner->flags & FORMULA_WRAPS ? number : 0;
  }
}

static guint32
add_scope (Scopes *self, Part *part, ProfpipeEvent event, guint32 parent, const Formula *formula)
{
  guint32 number = (guint32) self->length;
  ProfpipeRole role = profpipe_event_get_role (event);
  const char *phase = get_text (part, event, PROFPIPE_FIELD_PHASE);
  Scope scope = self->all[parent];

  scope.event = event;
  scope.formula = formula;
  scope.parent = parent;
  scope.is_split = FALSE;
  self->has_ranges |= role == PROFPIPE_ROLE_FRAME || role == PROFPIPE_ROLE_ANNOTATION;
  if (formula != NULL)
    enter_call (self, &scope, number);
  if (role == PROFPIPE_ROLE_FRAME) {
    scope.module = number;
    self->has_modules = TRUE;
  }
  if (role == PROFPIPE_ROLE_ANNOTATION) {
    guint32 *main_track = &part->main_tracks[get_process (event)];

    scope.annotation = number;
    if (*main_track == 0 && scope.node == 0)
      *main_track = profpipe_event_get_track (event) + 1;
  }
  if (g_str_equal (phase, "backward")) {
    scope.node = number;
    scope.module = 0;
  } else if (g_str_equal (phase, "optimizer")) {
    scope.is_optimizer = TRUE;
  } else if (*phase != '\0' && *profpipe_event_get_text (event, PROFPIPE_FIELD_ATTENDED) != '\0') {
    scope.serving = number;
  }
  profpipe_storage_append (self->all, self->length, scope);
  return part->scopes[event.row] = number;
}

static gboolean
is_scope (Scopes *self, Part *part, ProfpipeEvent event, Name *name, const Formulas *formulas)
{
  gint64 path = 0;

  if (PROFPIPE_ROLE_BIT (profpipe_event_get_role (event)) &
      (PROFPIPE_WORK_ROLES | PROFPIPE_ROLE_BIT (PROFPIPE_ROLE_OPERATOR)))
    self->names_any_module |= *get_text (part, event, PROFPIPE_FIELD_MODULE) != '\0';
  switch (profpipe_event_get_role (event)) {
  case PROFPIPE_ROLE_OPERATOR:
    if (!name->is_known)
      *name = (Name){ formulas_find (formulas, profpipe_event_get_name (event)), TRUE };
    return name->formula != NULL || *get_text (part, event, PROFPIPE_FIELD_PHASE) != '\0';
  case PROFPIPE_ROLE_STEP:
    return *get_text (part, event, PROFPIPE_FIELD_PHASE) != '\0';
  case PROFPIPE_ROLE_FRAME:
    return profpipe_event_get_field (event, PROFPIPE_FIELD_MODULE, &path);
  case PROFPIPE_ROLE_ANNOTATION:
    return TRUE;
  default:
    return FALSE;
  }
}

static void
nest_scopes (Scopes *self, Part *part, ProfpipeSegment *segment, const Formulas *formulas)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  profpipe_autostorage Name *names =
      profpipe_storage_new (Name, profpipe_segment_get_n_strings (segment));
  profpipe_autostorage guint32 *rows = NULL;
  gsize n_rows = 0;

  for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++)
    if (columns->kinds[row] == PROFPIPE_KIND_SLICE &&
        is_scope (self, part, (ProfpipeEvent){ columns, row }, &names[columns->names[row]],
                  formulas))
      profpipe_storage_append (rows, n_rows, row);
  if (n_rows == 0)
    return;

  part->index = profpipe_index_new (segment, rows, n_rows);
  for (guint32 track = 0; track < profpipe_segment_get_n_tracks (segment); track++) {
    const guint32 *ordered = profpipe_index_get_rows (part->index, track, G_MININT64, &n_rows);
    guint32 open = 0;

    for (gsize i = 0; i < n_rows; i++) {
      ProfpipeEvent event = { columns, ordered[i] };
      gboolean is_operator = profpipe_event_get_role (event) == PROFPIPE_ROLE_OPERATOR;

      while (open != 0 &&
             profpipe_event_get_end (self->all[open].event) <= profpipe_event_get_start (event))
        open = self->all[open].parent;
      open = add_scope (self, part, event, open,
                        is_operator ? names[columns->names[event.row]].formula : NULL);
    }
  }
}

/* With whole microseconds, neighbours often touch and a range starts with its first child. */
static guint32
find_around (const Scopes *self, const Part *part, ProfpipeEvent event, guint32 track)
{
  gint64 time = profpipe_event_get_start (event) + MIN (profpipe_event_get_duration (event), 1);
  gboolean is_operator = profpipe_event_get_role (event) == PROFPIPE_ROLE_OPERATOR;

  if (part->index == NULL || part->scopes[event.row] != 0)
    return part->scopes[event.row];

  guint32 row = profpipe_index_find_innermost (part->index, track, time);
  guint32 scope = row != PROFPIPE_NONE ? part->scopes[row] : 0;
  for (guint i = 0;
       is_operator && scope != 0 && i < DEEPEST &&
       profpipe_event_get_end (self->all[scope].event) < profpipe_event_get_end (event);
       i++)
    scope = self->all[scope].parent;
  return scope;
}

static guint
hash_origin (gconstpointer key)
{
  const Origin *origin = key;

  return g_direct_hash (origin->node) + origin->process * 2 + (guint) origin->is_recomputed;
}

static gboolean
is_same_origin (gconstpointer a, gconstpointer b)
{
  const Origin *first = a, *second = b;

  return first->node == second->node && first->process == second->process &&
         first->is_recomputed == second->is_recomputed;
}

/* Each thread counts its own nodes, so those of a recomputed forward pass are kept apart. */
static void
note_origin (Scopes *self, const Part *part, GHashTable *origins, ProfpipeEvent event)
{
  const Scope *scope =
      &self->all[find_around (self, part, event, profpipe_event_get_track (event))];

  if (scope->node != 0 && scope->module == 0)
    return;

  Origin origin = {
    profpipe_segment_get_text (event.columns->segment, event.row, PROFPIPE_FIELD_GRADIENT_NODE),
    get_process (event), scope->node != 0, profpipe_event_get_start (event), scope->module
  };
  Origin *known = origin.node != NULL ? g_hash_table_lookup (origins, &origin) : NULL;
  if (known != NULL && known->start <= origin.start)
    *known = origin;
  else if (known == NULL && origin.node != NULL)
    g_hash_table_add (origins, memcpy (profpipe_storage_new (Origin, 1), &origin, sizeof origin));
}

static void
link_nodes (Scopes *self, const Part *part, ProfpipeSegment *segment, gsize first)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  g_autoptr (GHashTable) origins = NULL;

  for (gsize i = first; i < self->length; i++) {
    Scope *node = &self->all[i];

    if (node->node != i)
      continue;
    if (origins == NULL) {
      origins = g_hash_table_new_full (hash_origin, is_same_origin, profpipe_storage_free, NULL);
      for (guint32 row = 0, end = profpipe_segment_get_n_events (segment); row < end; row++)
        if (columns->roles[row] == PROFPIPE_ROLE_OPERATOR)
          note_origin (self, part, origins, (ProfpipeEvent){ columns, row });
    }

    Origin wanted = { profpipe_segment_get_text (segment, node->event.row,
                                                 PROFPIPE_FIELD_GRADIENT_NODE),
                      get_process (node->event), self->all[node->parent].node != 0, 0, 0 };
    const Origin *origin = g_hash_table_lookup (origins, &wanted);
    node->has_operator = wanted.node != NULL;
    node->forward = origin != NULL ? origin->module : 0;
  }
}

static const char **
make_cache (ProfpipeSegment *segment, ProfpipeField field)
{
  const ProfpipeColumns *columns = profpipe_segment_peek_columns (segment);
  const guint32 *rows = NULL;
  const gint64 *values = NULL;

  for (gsize i = profpipe_segment_peek_field (segment, field, &rows, &values); i-- > 0;)
    if (columns->roles[rows[i]] != PROFPIPE_ROLE_FRAME)
      return NULL;
  return profpipe_storage_new (const char *, profpipe_segment_get_n_strings (segment));
}

void
scopes_init (Scopes *self, ProfpipeTimeline *timeline, const Formulas *formulas)
{
  GPtrArray *segments = profpipe_timeline_get_segments (timeline);

  *self = (Scopes){ .all = profpipe_storage_new (Scope, 1),
                    .length = 1,
                    .parts = g_hash_table_new_full (NULL, NULL, NULL, part_free),
                    .timeline = timeline };
  for (guint i = 0; i < segments->len; i++) {
    ProfpipeSegment *segment = segments->pdata[i];
    Part *part = g_new0 (Part, 1);
    gsize first = self->length;

    part->scopes = profpipe_storage_new (guint32, profpipe_segment_get_n_events (segment));
    part->main_tracks = g_new0 (guint32, profpipe_segment_get_n_processes (segment) + 1);
    part->texts[0] = make_cache (segment, PROFPIPE_FIELD_MODULE);
    part->texts[1] = make_cache (segment, PROFPIPE_FIELD_PHASE);
    g_hash_table_insert (self->parts, segment, part);
    nest_scopes (self, part, segment, formulas);
    if (self->has_modules)
      link_nodes (self, part, segment, first);
  }
}

void
scopes_clear (Scopes *self)
{
  g_clear_pointer (&self->all, profpipe_storage_free);
  g_clear_pointer (&self->parts, g_hash_table_unref);
}

guint32
scopes_find (Scopes *self, ProfpipeEvent work, ProfpipeEvent cause)
{
  ProfpipeEvent launch =
      profpipe_timeline_follow (self->timeline, PROFPIPE_LINK_LAUNCH, work, NULL);

  /* A launch on the operator's own thread also knows the ranges within the operator. */
  if (!profpipe_event_exists (cause) ||
      (launch.columns == cause.columns &&
       profpipe_event_get_track (launch) == profpipe_event_get_track (cause)))
    cause = launch;
  if (!profpipe_event_exists (cause))
    return 0;

  const Part *part = g_hash_table_lookup (self->parts, cause.columns->segment);
  guint32 number = find_around (self, part, cause, profpipe_event_get_track (cause));
  Scope *scope = &self->all[number];

  /* The backward pass has a thread of its own, while the user's thread waits in a range. */
  if (scope->node != 0 && scope->annotation == 0) {
    guint32 main_track = part->main_tracks[get_process (cause)];
    guint32 row = main_track > 0 ? profpipe_index_find_innermost (part->index, main_track - 1,
                                                                  profpipe_event_get_start (cause))
                                 : PROFPIPE_NONE;
    scope->annotation = row != PROFPIPE_NONE ? self->all[part->scopes[row]].annotation : 0;
  }
  return number;
}

guint32
scopes_get_payer (const Scopes *self, guint32 scope)
{
  guint32 wrapper = self->all[scope].wrapper, call = self->all[scope].call;

  if (wrapper != 0 && !self->all[wrapper].is_split)
    return wrapper;
  return call != wrapper ? call : 0;
}
