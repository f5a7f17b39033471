/* SPDX-License-Identifier: Apache-2.0 */
/* `device_details` in summary.json: what its top level says of the busiest device, for the others.
 * The more devices there are, the shorter are the lists of each. */
#pragma once

#include "devices.h"

typedef struct {
  JsonArray *entries;
  GHashTable *by_device;
} Details;

/* A device that is only copied to, or only set up, waits for nothing. */
gboolean device_is_in_use (ProfpipeDevices *devices, ProfpipeDevice *device);

/* Chooses the devices, the least busy first, and describes their steps. */
void details_init (Details *self, ProfpipeDevices *devices);
void details_clear (Details *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Details, details_clear)

gboolean details_has (const Details *self, ProfpipeDevice *device);

/* Takes from the members of a chosen device's analyses, and may shorten their lists. */
void details_add (Details *self, ProfpipeDevice *device, JsonObject *members);

void details_publish (const Details *self, ProfpipeContext *context);
