/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/timeline-private.h"

#define PROFPIPE_N_ACTIVITIES (PROFPIPE_ACTIVITY_UNRECORDED + 1)

struct _ProfpipeDevice {
  GObject parent_instance;

  ProfpipeTimeline *timeline;
  const ProfpipePlace *place;
  int number;
  char *label; /* what tells it from the capture's other devices; NULL if there are none */

  ProfpipeEvent *work;
  gsize n_work;
  gint64 kernels, launchless;
  GHashTable *drivers;               /* the numbers of the processes that launch on it */
  GHashTable *all_drivers;           /* of those that launch on any device */
  GArray *overruns, *stray_launches; /* the times of its strays */

  /* From profpipe_device_finish(). */
  gint64 start, end;
  guint32 roles;
  gsize has_activities; /* they are made when first needed */
  ProfpipeIntervals *activities[PROFPIPE_N_ACTIVITIES];
  ProfpipeSteps *recorded_steps, *steps;
};

/* Sorts and measures the work, of which there must be some. */
void profpipe_device_finish (ProfpipeDevice *self);
