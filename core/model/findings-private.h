/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

typedef struct {
  char *key;
  GVariant *value;
} ProfpipeEvidence;

struct _ProfpipeFinding {
  GObject parent_instance;

  char *id, *title, *advice;
  gint64 recoverable, whole;
  ProfpipeDevice *device;
  gint64 start, end;
  gboolean has_place, frozen;
  ProfpipeIntervals *claim; /* may be NULL */
  GArray *evidence;
  const char *ceded_to; /* interned; the id of a finding that took some of its claim */
};

struct _ProfpipeFindings {
  GObject parent_instance;

  GPtrArray *list;
  GPtrArray *skipped; /* an analysis and a reason for each */
  gboolean frozen;
};

/* A copy, without its claim, that has lost `ceded` of the claim's length. */
ProfpipeFinding *profpipe_finding_cede (ProfpipeFinding *self, gint64 ceded, const char *winner);

/* A copy whose loss is a share of another time. */
ProfpipeFinding *profpipe_finding_rebase (ProfpipeFinding *self, gint64 whole);

/* Each checks and freezes. */
gboolean profpipe_finding_seal (ProfpipeFinding *self, GError **error);
gboolean profpipe_findings_seal (ProfpipeFindings *self, GError **error);

/* `parts` are sealed objects of the product, in pipeline order. */
ProfpipeFindings *profpipe_findings_merge (GPtrArray *parts);
