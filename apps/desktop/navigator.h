/* SPDX-License-Identifier: Apache-2.0 */
/* Follows links, within one capture's results or from a job to a rank's, and finds the way back. */
#pragma once

#include "pages/results-view.h"
#include "session.h"

typedef struct Navigator Navigator;

Navigator *navigator_new (DesktopSession *session, DesktopResultsView *view);
void navigator_free (Navigator *self);

/* Call it when the session has changed and the view shows its results. */
void navigator_update (Navigator *self);

/* `about` is as place_find() takes it. Returns FALSE if it leads nowhere. */
gboolean navigator_follow (Navigator *self, GVariant *about);
void navigator_choose (Navigator *self, guint capture);

gboolean navigator_can_go_back (const Navigator *self);
void navigator_go_back (Navigator *self);
