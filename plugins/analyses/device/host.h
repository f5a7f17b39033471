/* SPDX-License-Identifier: Apache-2.0 */
/* What the host of one device was doing: the operator, and the source line. */
#pragma once

#include "devices.h"

typedef struct _Host Host;

/* The texts live as long as the Host; either may be NULL. */
typedef struct {
  const char *operator_name, *source_line;
} HostPlace;

/* A frame that holds one of the texts in `library_frames`, parted by `;`, is not the user's. */
Host *host_new (ProfpipeTimeline *timeline, const Device *device, const char *library_frames);
void host_free (Host *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Host, host_free)

/* What ran at a moment at which the device waited for the host to launch `work`. */
HostPlace host_find_place (Host *self, ProfpipeEvent work, gint64 time);
