/* SPDX-License-Identifier: Apache-2.0 */
/* The `analysis` parser: runs every analysis, and ranks the findings. */
#include "findings.h"
#include "stages.h"

typedef struct {
  GObject parent;
  guint path_step;
  char *library_frames;
} ProfpipeAnalysis;

void
analysis_skip (Analysis *self, const char *member, const char *reason)
{
  JsonObject *entry =
      member_append_object (json_object_get_array_member (self->members, "not_analysed"));

  json_object_set_string_member (entry, "analysis", member);
  json_object_set_string_member (entry, "reason", reason);
}

gboolean
analysis_needs_device (Analysis *self, const char *member)
{
  if (self->device == NULL)
    analysis_skip (self, member, "the capture has no device work");
  return self->device != NULL;
}

/* Without a device, the steps are the analysed time, or else all that the host did. */
static Span
find_window (const Analysis *self)
{
  guint32 n_steps = profpipe_steps_get_length (self->steps);
  Span window = { G_MAXINT64, G_MININT64 };

  if (self->device != NULL)
    return (Span){ self->device->start, self->device->end };
  if (n_steps > 0) {
    profpipe_steps_get (self->steps, 0, NULL, NULL, &window.start, NULL);
    profpipe_steps_get (self->steps, n_steps - 1, NULL, NULL, NULL, &window.end);
    return window;
  }
  for (Event event = { 0 };
       sources_next (self->sources, ROLE (OPERATOR) | ROLE (DATA) | ROLE (FRAME), &event);) {
    window.start = MIN (window.start, event_start (event));
    window.end = MAX (window.end, event_end (event));
  }
  return window.start <= window.end ? window : (Span){ 0 };
}

static void
analysis_init (Analysis *self, ProfpipeContext *context, const ProfpipeDevices *devices,
               const char *library_frames)
{
  g_autoptr (ProfpipeIntervals) nothing = profpipe_intervals_new ();
  gsize n_bounds = 0;

  *self = (Analysis){
    .context = context,
    .devices = devices,
    .sources = &devices->sources,
    .device = devices->busiest,
    .steps = devices->steps,
    .host = host_new (&devices->sources, library_frames),
    .fetches = profpipe_intervals_new (),
    .exposed = g_object_ref (devices->busiest != NULL ? devices->busiest->exposed : nothing),
    .members = json_object_new (),
    .findings = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref),
  };
  self->window = find_window (self);
  for (Event fetch = { 0 }; sources_next (self->sources, ROLE (DATA), &fetch);)
    profpipe_intervals_add (self->fetches, event_start (fetch), event_end (fetch));
  profpipe_intervals_get_bounds (self->fetches, &n_bounds);

  self->rounds = profpipe_steps_get_length (self->steps);
  if (self->rounds == 0)
    self->rounds = (gint64) n_bounds / 2;
  self->rounds_guessed = self->rounds == 0;
  self->rounds = MAX (self->rounds, 1);
  member_add_array (self->members, "findings");
  member_add_array (self->members, "not_analysed");
}

static void
analysis_clear (Analysis *self)
{
  host_free (self->host);
  g_object_unref (self->fetches);
  g_object_unref (self->exposed);
  json_object_unref (self->members);
  g_ptr_array_unref (self->findings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Analysis, analysis_clear)

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  /* Of the analyses that explain communication, the most specific claims its time first. */
  static void (*const analyses[]) (Analysis *) = {
    analyse_kernels,  analyse_input,  analyse_waits, analyse_links, analyse_overlap,
    analyse_hardware, analyse_memory, analyse_idle,  judge_input,
  };
  ProfpipeAnalysis *self = (ProfpipeAnalysis *) parser;
  g_autoptr (GPtrArray) products = profpipe_context_list (context, PRODUCT_BREAKDOWN);
  gpointer devices = products->len > 0 ? products->pdata[products->len - 1] : NULL;

  if (!PROFPIPE_IS_DEVICES (devices)) {
    g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT, "there is no breakdown to explain");
    return FALSE;
  }

  g_auto (Analysis) analysis = { 0 };
  analysis_init (&analysis, context, devices, self->library_frames);
  for (gsize i = 0; i < G_N_ELEMENTS (analyses); i++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    analyses[i](&analysis);
  }
  analyse_critical_path (&analysis, self->path_step);
  findings_describe (&analysis);
  member_publish_all (context, analysis.members);

  /* Readers take the findings from the summary; the product tells them that it is filled in. */
  g_autoptr (GObject) done = g_object_new (G_TYPE_OBJECT, NULL);
  profpipe_context_add (context, PRODUCT_FINDINGS, done);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Explains lost time, and ranks its causes as findings");
  profpipe_description_add (description, PROFPIPE_TRAIT_NEEDS, PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_IDLE_STACKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static void
add_options (GObjectClass *object_class)
{
  profpipe_add_option (
      object_class, G_STRUCT_OFFSET (ProfpipeAnalysis, path_step),
      g_param_spec_uint ("path-step", NULL,
                         "The step whose critical path is found, counted from 1; 0 takes the step "
                         "of median length",
                         0, G_MAXUINT32, 0, G_PARAM_READWRITE));
  profpipe_add_option (
      object_class, G_STRUCT_OFFSET (ProfpipeAnalysis, library_frames),
      g_param_spec_string (
          "library-frames", NULL,
          "Texts that mark a frame as a library's, so that its caller is named as the source line",
          "site-packages/;dist-packages/;lib/python;<frozen;/nn/;/ops/;/autograd/;/optim/;/utils/"
          "data/;/dataset/engine/;/_tensor.py",
          G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_PARSER (ProfpipeAnalysis, profpipe_analysis, add_options, describe, NULL, parse)
