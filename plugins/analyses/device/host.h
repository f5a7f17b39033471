/* SPDX-License-Identifier: Apache-2.0 */
/* What the host was doing: the user's operator behind device work, and the source line. */
#pragma once

#include "source.h"

typedef struct _Host Host;

/* The texts live as long as the Host; either may be NULL. */
typedef struct {
  const char *operator_name, *source_line;
} HostPlace;

/* A frame that holds one of the texts in `library_frames`, parted by `;`, is not the user's. */
Host *host_new (const Sources *sources, const char *library_frames);
void host_free (Host *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Host, host_free)

/* The operator that caused device work, traced back through the threads that passed it on. */
Event host_find_operator (Host *self, Event work);

/* What ran at a moment at which the device waited for the host to launch `work`. */
HostPlace host_find_place (Host *self, Event work, gint64 time);
