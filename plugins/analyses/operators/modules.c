/* SPDX-License-Identifier: Apache-2.0 */
/* Device time by the model's module. */
#include <string.h>

#include "study.h"

#define MOST_LISTED 50

typedef enum {
  PASS_FORWARD,
  PASS_BACKWARD,
  PASS_RECOMPUTED,
  N_PASSES
} Pass;

typedef struct Module Module;

struct Module {
  char *path;
  Module *parent;
  GPtrArray *children;
  gint64 calls[N_PASSES], own[N_PASSES], total[N_PASSES];
  ProfpipeEvent longest[N_PASSES];
  gsize last_kernel[N_PASSES]; /* counted from 2 */
};

typedef struct {
  Study *study;
  Module *root;
  GPtrArray *all;      /* each after its parent */
  GHashTable *by_path; /* and `by_text`, by the address of a segment's text */
  GHashTable *by_text;
  Module **of_scope;
  guint8 *has_backward; /* by scope */
  gsize n_kernels;
  gboolean has_any;
  GPtrArray *gradients; /* ProfpipeLinks, one for each pair of segments */
} Tree;

static void
module_free (gpointer data)
{
  Module *module = data;

  g_ptr_array_unref (module->children);
  g_free (module->path);
  g_free (module);
}

static Module *
add_module (Tree *self, Module *parent, char *path)
{
  Module *module = g_new0 (Module, 1);

  module->path = path;
  module->parent = parent;
  module->children = g_ptr_array_new ();
  g_ptr_array_add (self->all, module);
  g_hash_table_insert (self->by_path, path, module);
  if (parent != NULL)
    g_ptr_array_add (parent->children, module);
  return module;
}

static Module *
obtain_module (Tree *self, const char *path)
{
  Module *module = g_hash_table_lookup (self->by_text, path);
  const char *end = path;

  if (module != NULL)
    return module;
  module = self->root;
  for (guint depth = 1; *end != '\0'; depth++) {
    end += depth < DEEPEST ? 1 + strcspn (end + 1, "/") : strlen (end);

    g_autofree char *start = g_strndup (path, (gsize) (end - path));
    Module *known = g_hash_table_lookup (self->by_path, start);
    module = known != NULL ? known : add_module (self, module, g_steal_pointer (&start));
  }
  g_hash_table_insert (self->by_text, (gpointer) path, module);
  return module;
}

static const char *
get_last_part (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

/* A recomputed module lacks those around it, but its name tells which instance it is. */
static void
place_frames (Tree *self)
{
  const Scopes *scopes = &self->study->scopes;
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (Pass pass = PASS_FORWARD; pass < N_PASSES; pass += PASS_RECOMPUTED)
    for (gsize i = 1; i < scopes->length; i++) {
      const Scope *scope = &scopes->all[i];

      if (scope->module != i || (scope->node != 0) != (pass == PASS_RECOMPUTED))
        continue;

      const char *path = profpipe_event_get_text (scope->event, PROFPIPE_FIELD_MODULE);
      Module *module =
          pass == PASS_RECOMPUTED ? g_hash_table_lookup (by_name, get_last_part (path)) : NULL;
      if (module == NULL) {
        module = obtain_module (self, path);
        g_hash_table_insert (by_name, (gpointer) get_last_part (path), module);
      }
      module->calls[pass]++;
      self->of_scope[i] = module;
    }
}

/* A module's call counts for the backward pass once some of its gradient is worked out. */
static Module *
count_backward (Tree *self, guint32 first)
{
  const Scope *all = self->study->scopes.all;

  for (guint32 i = first; i != 0 && !self->has_backward[i]; i = all[all[i].parent].module) {
    self->has_backward[i] = TRUE;
    self->of_scope[i]->calls[PASS_BACKWARD]++;
  }
  return self->of_scope[first];
}

/* Without ranges, a call is a run of kernels. */
static Module *
count_run (Tree *self, Module *module, Pass pass)
{
  self->n_kernels++;
  for (Module *outer = module; outer != NULL; outer = outer->parent) {
    outer->calls[pass] += outer->last_kernel[pass] + 1 != self->n_kernels;
    outer->last_kernel[pass] = self->n_kernels;
  }
  return module;
}

/* For a source that names the module on the kernel or on its operator. */
static Module *
find_named (Tree *self, ProfpipeEvent event, Pass *pass)
{
  Scopes *scopes = &self->study->scopes;
  const char *path = scopes_get_text (scopes, event, PROFPIPE_FIELD_MODULE);

  if (*path == '\0')
    return NULL;

  const char *phase = scopes_get_text (scopes, event, PROFPIPE_FIELD_PHASE);
  *pass = g_str_equal (phase, "backward") || g_str_equal (phase, "optimizer") ? PASS_BACKWARD
          : g_str_equal (phase, "recompute")                                  ? PASS_RECOMPUTED
                                                                              : PASS_FORWARD;
  return count_run (self, obtain_module (self, path), *pass);
}

static void
keep_longest (ProfpipeEvent *longest, ProfpipeEvent work)
{
  if (!profpipe_event_exists (*longest) ||
      (profpipe_event_exists (work) &&
       profpipe_event_get_duration (work) > profpipe_event_get_duration (*longest)))
    *longest = work;
}

static void
link_gradient (Tree *self, ProfpipeEvent frame, ProfpipeEvent work)
{
  ProfpipeSegment *from = NULL, *to = NULL;
  guint place = 0;

  for (; place < self->gradients->len; place++) {
    profpipe_links_get_kind (self->gradients->pdata[place], &from, &to);
    if (from == frame.columns->segment && to == work.columns->segment)
      break;
  }
  if (place == self->gradients->len)
    g_ptr_array_add (
        self->gradients,
        profpipe_links_new (PROFPIPE_LINK_OTHER, frame.columns->segment, work.columns->segment));
  profpipe_links_add (self->gradients->pdata[place], frame.row, work.row,
                      profpipe_event_get_start (frame));
}

static void
add_work (Tree *self, ProfpipeEvent event, const Work *work)
{
  const Scope *all = self->study->scopes.all, *scope = &all[work->scope];
  Pass pass = scope->node != 0 || scope->is_optimizer ? PASS_BACKWARD : PASS_FORWARD;
  ProfpipeEvent cause = { 0 };
  Module *module = NULL;

  if (scope->module != 0 && !scope->is_optimizer) {
    module = self->of_scope[scope->module];
    pass = scope->node != 0 ? PASS_RECOMPUTED : PASS_FORWARD;
  } else if (all[scope->node].forward != 0) {
    module = count_backward (self, all[scope->node].forward);
    link_gradient (self, all[all[scope->node].forward].event, event);
  } else {
    cause = profpipe_timeline_find_operator (self->study->timeline, event);
    module = find_named (self, event, &pass);
    if (module == NULL && profpipe_event_exists (cause))
      module = find_named (self, cause, &pass);
  }
  self->has_any |= module != NULL;
  if (module == NULL) {
    gboolean is_launched =
        profpipe_event_exists (cause) ||
        profpipe_event_exists (profpipe_timeline_find_launch (self->study->timeline, event, NULL));

    module = obtain_module (self, work->group == NULL   ? "(communication)"
                                  : scope->is_optimizer ? "(optimizer)"
                                  : scope->node != 0 && !all[scope->node].has_operator
                                      ? "(gradient accumulation)"
                                  : is_launched ? "(no module)"
                                                : "(no launch)");
    module->calls[pass]++;
  }
  keep_longest (&module->longest[pass], event);
  module->own[pass] = add_capped (module->own[pass], profpipe_event_get_duration (event));
}

/* PyTorch writes Linear_3, and MindSpore fc1-Dense. */
static char *
dup_class (const char *path)
{
  const char *name = get_last_part (path), *hyphen = strrchr (name, '-');
  const char *mark = strrchr (name, '_');

  if (hyphen != NULL)
    return g_strdup (hyphen + 1);
  return mark != NULL && mark[1] != '\0' && mark[1 + strspn (mark + 1, "0123456789")] == '\0'
             ? g_strndup (name, (gsize) (mark - name))
             : g_strdup (name);
}

static int
compare_modules (gconstpointer a, gconstpointer b)
{
  const Module *first = *(Module *const *) a, *second = *(Module *const *) b;
  double totals[2] = { 0 };

  for (Pass pass = 0; pass < N_PASSES; pass++) {
    totals[0] += (double) first->total[pass];
    totals[1] += (double) second->total[pass];
  }
  return COMPARE (totals[1], totals[0]);
}

static void
put_module (ProfpipeTable *table, const Module *module, Pass pass)
{
  gboolean has_recomputed = pass == PASS_FORWARD && module->total[PASS_RECOMPUTED] > 0;

  if (module->total[pass] == 0 && !has_recomputed)
    return;

  g_autofree char *class_name = dup_class (module->path);
  Row row = row_begin (table);
  row_put_text (&row, module->path);
  row_put_text (&row, class_name);
  row_put_text (&row, pass == PASS_FORWARD ? "forward" : "backward");
  row_put_integer (&row, module->calls[pass]);
  row_put_integer (&row, module->own[pass]);
  row_put_integer (&row, module->total[pass]);
  row_put_integer (&row, has_recomputed ? module->calls[PASS_RECOMPUTED] : G_MININT64);
  row_put_integer (&row, has_recomputed ? module->own[PASS_RECOMPUTED] : G_MININT64);
  row_put_integer (&row, has_recomputed ? module->total[PASS_RECOMPUTED] : G_MININT64);
  row_put_integer (&row, profpipe_event_get_start (
                             module->longest[module->total[pass] > 0 ? pass : PASS_RECOMPUTED]));
}

static void
put_tree (ProfpipeTable *table, Module *root)
{
  g_autoptr (GPtrArray) waiting = g_ptr_array_new ();

  for (g_ptr_array_add (waiting, root); waiting->len > 0;) {
    Module *module = g_ptr_array_steal_index (waiting, waiting->len - 1);

    if (module != root) {
      put_module (table, module, PASS_FORWARD);
      put_module (table, module, PASS_BACKWARD);
    }
    g_ptr_array_sort (module->children, compare_modules);
    for (guint i = module->children->len; i-- > 0;)
      g_ptr_array_add (waiting, module->children->pdata[i]);
  }
}

/* The summary has those with most time of their own. */
static void
list_costliest (Study *study, ProfpipeTable *table)
{
  guint32 n_rows = profpipe_table_get_n_rows (table);
  g_autoptr (ProfpipeCursor) cursor = profpipe_cursor_new (table);
  int column = profpipe_table_find_column (table, "self_duration_ns");
  g_autofree gint64 *falling = g_new0 (gint64, n_rows);
  g_autofree guint32 *rows = g_new (guint32, n_rows);

  for (guint32 row = 0; profpipe_cursor_seek (cursor, row); row++) {
    profpipe_cursor_get_integer (cursor, column, &falling[row]);
    falling[row] = -falling[row];
    rows[row] = row;
  }
  profpipe_sort_rows (rows, n_rows, falling);
  study_list (study, table, rows, MIN (n_rows, MOST_LISTED), "modules");
}

void
tabulate_modules (Study *self)
{
  g_autoptr (ProfpipeTable) table = profpipe_table_new_known (PROFPIPE_TABLE_MODULE_STATS);
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func (module_free);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) by_text = g_hash_table_new (NULL, NULL);
  profpipe_autostorage Module **of_scope = profpipe_storage_new (Module *, self->scopes.length);
  profpipe_autostorage guint8 *has_backward = profpipe_storage_new (guint8, self->scopes.length);
  g_autoptr (GPtrArray) gradients = g_ptr_array_new_with_free_func (g_object_unref);
  Tree tree = { self, NULL, all, by_path, by_text, of_scope, has_backward, 1, FALSE, gradients };

  tree.root = add_module (&tree, NULL, g_strdup (""));
  place_frames (&tree);
  for (guint i = 0;
       (self->scopes.has_modules || self->scopes.names_any_module) && i < self->n_devices; i++)
    for (gsize j = 0; j < self->devices[i].n_work; j++)
      add_work (&tree, self->devices[i].events[j], &self->devices[i].work[j]);
  for (guint i = all->len; i-- > 1;) {
    Module *module = all->pdata[i];

    for (Pass pass = 0; pass < N_PASSES; pass++) {
      module->total[pass] = add_capped (module->total[pass], module->own[pass]);
      keep_longest (&module->parent->longest[pass], module->longest[pass]);
      module->parent->total[pass] = add_capped (module->parent->total[pass], module->total[pass]);
    }
  }
  for (guint i = 0; i < gradients->len; i++)
    profpipe_context_add (self->context, PROFPIPE_PRODUCT_GRADIENT_LINKS, gradients->pdata[i]);
  if (tree.has_any)
    put_tree (table, tree.root);
  if (profpipe_table_get_n_rows (table) == 0) {
    profpipe_findings_skip (self->findings, "modules",
                            "no device work has a module. Record with with_stack=True in PyTorch, "
                            "or a graph with scopes in MindSpore");
    return;
  }
  study_publish (self, table, "Device time by module", NULL, 0);
  profpipe_context_add (self->context, PROFPIPE_TABLE_MODULE_STATS, table);
  list_costliest (self, table);
}
