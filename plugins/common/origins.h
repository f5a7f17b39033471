/* SPDX-License-Identifier: Apache-2.0 */
/* Where in the user's program a piece of device work comes from. */
#pragma once

#include <profpipe/profpipe.h>

/* Each is NULL if it was not recorded. They last as long as the finder and the segments. */
typedef struct {
  const char *module, *shapes, *types;
  const char *source; /* the innermost line of the user's own */
} Origin;

typedef struct Origins Origins;

Origins *origins_new (void);
void origins_free (Origins *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Origins, origins_free)

/* Gives backward work the module of its forward call. The stage must want
 * PROFPIPE_PRODUCT_GRADIENT_LINKS. */
void origins_add_gradients (Origins *self, ProfpipeContext *context);

/* `cause` is the work's operator, or else its launch. It need not exist. */
Origin origins_find (Origins *self, ProfpipeEvent work, ProfpipeEvent cause);
