/* SPDX-License-Identifier: Apache-2.0 */
#include "navigator.h"

#include "model/place.h"

#define MAX_STOPS 200

struct Navigator {
  DesktopSession *session;
  DesktopResultsView *view;
  GPtrArray *stops; /* each a capture's number and the view's state, the latest last */

  /* What to show once a capture has loaded: one of these, or neither. */
  GVariant *about, *state;
};

Navigator *
navigator_new (DesktopSession *session, DesktopResultsView *view)
{
  Navigator *self = g_new0 (Navigator, 1);

  self->session = session;
  self->view = view;
  self->stops = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  return self;
}

static void
drop_plans (Navigator *self)
{
  g_clear_pointer (&self->about, g_variant_unref);
  g_clear_pointer (&self->state, g_variant_unref);
}

void
navigator_free (Navigator *self)
{
  drop_plans (self);
  g_ptr_array_unref (self->stops);
  g_free (self);
}

void
navigator_update (Navigator *self)
{
  SessionState state = self->session->state;

  if (state == SESSION_LOADING)
    return;
  if (self->session->job == NULL)
    g_ptr_array_set_size (self->stops, 0);
  if (state == SESSION_SHOWING && self->state != NULL)
    desktop_results_view_restore (self->view, self->state);
  if (state == SESSION_SHOWING && self->about != NULL &&
      !desktop_results_view_go (self->view, self->about))
    adw_view_stack_set_visible_child_name (desktop_results_view_get_stack (self->view), "overview");
  drop_plans (self);
}

static GVariant *
make_stop (Navigator *self)
{
  return g_variant_ref_sink (
      g_variant_new ("(uv)", self->session->choice, desktop_results_view_save (self->view)));
}

static void
remember (Navigator *self, GVariant *stop)
{
  if (self->stops->len == MAX_STOPS)
    g_ptr_array_remove_index (self->stops, 0);
  g_ptr_array_add (self->stops, g_variant_ref (stop));
}

void
navigator_choose (Navigator *self, guint capture)
{
  g_autoptr (GVariant) stop = make_stop (self);

  if (self->session->state == SESSION_SHOWING)
    remember (self, stop);
  drop_plans (self);
  desktop_session_choose (self->session, capture);
}

static gboolean
has_name (const char *path, const char *name)
{
  g_autofree char *own = path != NULL ? g_filename_display_basename (path) : NULL;

  return g_strcmp0 (own, name) == 0;
}

/* A job names a capture after its results where several have the same name. */
static guint
find_capture (Navigator *self, const char *name)
{
  GPtrArray *captures = desktop_job_get_captures (self->session->job);
  guint found = PROFPIPE_NONE;

  for (guint i = 0; i < captures->len; i++) {
    const JobCapture *capture = captures->pdata[i];

    if (has_name (capture->output, name))
      return i;
    if (found == PROFPIPE_NONE && has_name (capture->path, name))
      found = i;
  }
  return found;
}

static gboolean
open_rank (Navigator *self, JsonObject *summary, GVariant *about)
{
  JsonObject *rank = ranks_find_entry (summary, about);
  guint capture = rank != NULL ? find_capture (self, profpipe_member_get_text (rank, "capture"))
                               : PROFPIPE_NONE;

  if (capture == PROFPIPE_NONE)
    return FALSE;

  g_autoptr (GVariantDict) keys = g_variant_dict_new (about);
  g_variant_dict_insert (keys, "of_job", "x", (gint64) 1);
  navigator_choose (self, capture);
  if (self->session->state == SESSION_LOADING)
    self->about = g_variant_ref_sink (g_variant_dict_end (keys));
  return TRUE;
}

gboolean
navigator_follow (Navigator *self, GVariant *about)
{
  const Results *results = desktop_results_view_get (self->view);

  if (self->session->state != SESSION_SHOWING)
    return TRUE;
  if (results->is_job)
    return open_rank (self, results->summary, about);

  g_autoptr (GVariant) stop = make_stop (self);
  if (!desktop_results_view_go (self->view, about))
    return FALSE;
  remember (self, stop);
  return TRUE;
}

gboolean
navigator_can_go_back (const Navigator *self)
{
  return self->stops->len > 0;
}

void
navigator_go_back (Navigator *self)
{
  g_autoptr (GVariant) stop = g_ptr_array_steal_index (self->stops, self->stops->len - 1);
  guint capture = 0;

  drop_plans (self);
  g_variant_get (stop, "(uv)", &capture, &self->state);
  if (capture == self->session->choice)
    navigator_update (self);
  else
    desktop_session_choose (self->session, capture);
}
