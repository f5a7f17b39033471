/* SPDX-License-Identifier: Apache-2.0 */
/* The ranges of the host that give device work a meaning: calls with a formula, modules, parts of
 * the backward pass, and annotations. */
#pragma once

#include "formulas.h"

/* More than any real program nests; no climb goes further. */
#define DEEPEST 64

/* Scopes refer to each other by number. Scope 0 stands for none, and has no event. */
typedef struct {
  ProfpipeEvent event;
  const Formula *formula;
  guint32 parent;
  /* The innermost of each kind, which may be the scope itself. */
  guint32 call, wrapper, module, node, annotation, serving;
  guint32 forward; /* of a node: the module of its forward operator */
  guint is_optimizer : 1;
  guint has_operator : 1; /* of a node: it is the gradient of some operator */
  guint is_split : 1;     /* of a wrapper: its work is done by other calls */
} Scope;

typedef struct {
  Scope *all; /* each after its parent */
  gsize length;
  gboolean has_modules;
  gboolean has_ranges;       /* any scope is a module or an annotation */
  gboolean names_any_module; /* some operator or work has a module of its own */
  GHashTable *parts;         /* by segment */
  ProfpipeTimeline *timeline;
} Scopes;

void scopes_init (Scopes *self, ProfpipeTimeline *timeline, const Formulas *formulas);
void scopes_clear (Scopes *self);

/* The innermost scope in which work was launched. `cause` is its operator, if it has one. */
guint32 scopes_find (Scopes *self, ProfpipeEvent work, ProfpipeEvent cause);

/* The scope of the call that pays for what is launched in a scope. */
guint32 scopes_get_payer (const Scopes *self, guint32 scope);

/* An event's module or phase, read once for each name unless its source sets them one by one. */
const char *scopes_get_text (Scopes *self, ProfpipeEvent event, ProfpipeField field);
