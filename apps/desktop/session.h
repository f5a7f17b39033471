/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/job.h"
#include "model/request.h"
#include "model/results.h"

/* The way from a path to its results: looking at it, approval, the run, and loading. It emits
 * `changed` when its state does, and `ran` when a run has ended that was not cancelled. */
#define DESKTOP_TYPE_SESSION (desktop_session_get_type ())
G_DECLARE_FINAL_TYPE (DesktopSession, desktop_session, DESKTOP, SESSION, GObject)

typedef enum {
  SESSION_EMPTY,
  SESSION_OPENING,
  SESSION_ASKING, /* a pipeline file waits for approval */
  SESSION_RUNNING,
  SESSION_LOADING,
  SESSION_SHOWING,
  SESSION_FAILED,
} SessionState;

struct _DesktopSession {
  GObject parent_instance;

  /* For reading only. */
  SessionState state;
  char *path;
  Request *request;
  DesktopJob *job;  /* kept when it has finished, for its captures */
  guint choice;     /* among those */
  char *cause;      /* of SESSION_FAILED */
  Results *results; /* of SESSION_SHOWING, for the one who shows them to take */

  char *program;
  char *approved; /* the text of a pipeline file */
  GCancellable *cancellable;
};

DesktopSession *desktop_session_new (const char *program);
void desktop_session_open (DesktopSession *self, const char *path);
void desktop_session_approve (DesktopSession *self);
void desktop_session_cancel (DesktopSession *self);
void desktop_session_choose (DesktopSession *self, guint capture);

/* The result folder of the chosen capture, or NULL. */
const char *desktop_session_get_folder (DesktopSession *self);
