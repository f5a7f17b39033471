/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  gpointer *slot; /* of the finding in the merged list */
  ProfpipeFinding *finding;
  gint64 length;

  gint64 kept;
  const char *winner; /* the id of the first finding that took some of it */
} ProfpipeClaim;

/* Gives each moment to the first of the claims that holds it, and fills in `kept` and `winner`. */
void profpipe_claims_divide (ProfpipeClaim *claims, guint n_claims);
