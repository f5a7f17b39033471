/* SPDX-License-Identifier: Apache-2.0 */
/* Steps in summary.json. */
#pragma once

#include "devices.h"

/* Sets `steps_from`, `steps_basis` and `median_steps`, if there are steps. */
void steps_summarise (JsonObject *members, ProfpipeSteps *steps);

/* Fills in an entry of `steps`. Without a device, it has no buckets. */
void step_describe (JsonObject *object, ProfpipeSteps *steps, guint32 position,
                    const Device *device);
