/* SPDX-License-Identifier: Apache-2.0 */
/* The `analysis` parser: runs every analysis on every device. */
#include "call-stack.h"
#include "details.h"
#include "findings.h"
#include "stages.h"

typedef struct {
  GObject parent;
  guint path_step;
  char *library_frames;
  gboolean in_job;
} ProfpipeAnalysis;

void
analysis_skip (Analysis *self, const char *member, const char *reason)
{
  if (self->is_busiest)
    profpipe_findings_skip (self->findings, member, reason);
}

gboolean
analysis_needs_device (Analysis *self, const char *member)
{
  if (self->device == NULL)
    analysis_skip (self, member, "the capture has no device work");
  return self->device != NULL;
}

gboolean
analysis_sees_peers (const Analysis *self)
{
  GPtrArray *list = profpipe_devices_list (self->devices);

  for (guint i = 0; i < list->len; i++)
    if (list->pdata[i] != self->device->object &&
        intervals_total (
            profpipe_device_get_intervals (list->pdata[i], PROFPIPE_ACTIVITY_COMMUNICATION)) > 0)
      return TRUE;
  return FALSE;
}

const char *
analysis_point_to_job (const Analysis *self)
{
  return self->in_job ? "see the job's findings in cluster_analysis_output"
                      : "analyse the captures of all ranks together";
}

gint64
analysis_get_whole (const Analysis *self)
{
  return span_length (self->window) -
         (self->device != NULL ? intervals_total (self->device->unrecorded) : 0);
}

/* Without a device, the steps are the analysed time, or else all that the host did. Collectives
 * count wherever they lie. */
static Span
find_window (const Analysis *self)
{
  guint32 n_steps = profpipe_steps_get_length (self->steps);
  Cursor collectives = cursor_new (self->facts->collectives);
  Span window = { G_MAXINT64, G_MININT64 };

  if (self->device != NULL)
    return (Span){ self->device->start, self->device->end };
  if (n_steps > 0) {
    profpipe_steps_get (self->steps, 0, NULL, NULL, &window.start, NULL);
    profpipe_steps_get (self->steps, n_steps - 1, NULL, NULL, NULL, &window.end);
  }
  for (ProfpipeEvent event = { 0 };
       n_steps == 0 &&
       device_next (NULL, self->timeline, ROLE (OPERATOR) | ROLE (DATA) | ROLE (FRAME), &event);) {
    window.start = MIN (window.start, profpipe_event_get_start (event));
    window.end = MAX (window.end, profpipe_event_get_end (event));
  }
  if (collectives.n_bounds > 0) {
    window.start = MIN (window.start, collectives.bounds[0]);
    window.end = MAX (window.end, collectives.bounds[collectives.n_bounds - 1]);
  }
  return window.start <= window.end ? window : (Span){ 0 };
}

static void
analysis_init (Analysis *self, ProfpipeContext *context, ProfpipeDevices *devices,
               const Device *device, ProfpipeFindings *findings, GPtrArray *indexes,
               const char *library_frames)
{
  g_autoptr (ProfpipeIntervals) nothing = profpipe_intervals_new ();
  ProfpipeTimeline *timeline = profpipe_devices_get_timeline (devices);

  *self = (Analysis){
    .context = context,
    .devices = devices,
    .timeline = timeline,
    .device = device,
    .is_busiest = device == NULL || device->object == profpipe_devices_get_busiest (devices),
    .steps = device != NULL ? profpipe_device_get_steps (device->object)
                            : profpipe_devices_get_steps (devices),
    .host = host_new (timeline, indexes, device, library_frames),
    .exposed = g_object_ref (device != NULL ? device->exposed : nothing),
    .members = json_object_new (),
    .findings = findings,
  };
  self->facts = host_get_facts (self->host);
  self->window = find_window (self);
  self->rounds = rounds_count (self);
}

static void
analysis_clear (Analysis *self)
{
  host_free (self->host);
  g_object_unref (self->exposed);
  json_object_unref (self->members);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Analysis, analysis_clear)

/* Tables alone, such as a data loader's profile, have no breakdown but may still show a fault. */
static ProfpipeDevices *
find_devices (ProfpipeContext *context, GError **error)
{
  ProfpipeDevices *devices = profpipe_context_get_devices (context);

  if (devices != NULL)
    return g_object_ref (devices);

  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GPtrArray) tables = profpipe_context_list (context, PROFPIPE_PRODUCT_TABLES);
  if (tables->len > 0 || profpipe_timeline_get_segments (timeline)->len > 0)
    return profpipe_devices_new (timeline);
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_ABSENT,
               "the capture has neither a timeline nor tables");
  return NULL;
}

/* The critical path is found beside the rest, for a copy that shares nothing that they change. */
typedef struct {
  Analysis *analysis, aside;
  guint path_step;
  GCancellable *cancellable;
} Judging;

static void
judge_part (gsize part, gpointer data)
{
  /* Idle time comes early, as it settles the analysed time. Of the analyses that explain
   * communication, the most specific claims its time first. */
  static void (*const analyses[]) (Analysis *) = {
    analyse_kernels, analyse_input,   analyse_idle,   analyse_waits,
    analyse_links,   analyse_overlap, analyse_memory,
  };
  Judging *self = data;

  if (part == 1)
    analyse_critical_path (&self->aside, self->path_step);
  for (gsize i = 0; part == 0 && i < G_N_ELEMENTS (analyses); i++)
    if (!g_cancellable_is_cancelled (self->cancellable))
      analyses[i](self->analysis);
}

static void
judge (Analysis *self, guint path_step, GCancellable *cancellable)
{
  g_autoptr (JsonObject) members = json_object_new ();
  Judging judging = { self, *self, path_step, cancellable };

  judging.aside.members = members;
  judging.aside.is_busiest = FALSE;
  profpipe_context_run_parts (self->context, self->is_described ? 2 : 1, judge_part, &judging);

  /* Without steps, the path covers the analysed time. */
  gboolean holds = json_object_has_member (members, "critical_path") &&
                   (profpipe_steps_get_length (self->steps) > 0 ||
                    self->window.start == judging.aside.window.start);
  if (holds)
    json_object_set_member (self->members, "critical_path",
                            json_object_dup_member (members, "critical_path"));
  else if (self->is_described)
    analyse_critical_path (self, path_step);
}

static gboolean
judge_device (ProfpipeAnalysis *self, ProfpipeContext *context, ProfpipeDevices *devices,
              ProfpipeDevice *object, ProfpipeFindings *findings, GPtrArray *indexes,
              Details *details, GCancellable *cancellable, GError **error)
{
  Device device;
  g_auto (Analysis) analysis = { 0 };

  analysis_init (&analysis, context, devices, device_init (&device, object), findings, indexes,
                 self->library_frames);
  analysis.in_job = self->in_job;
  analysis.is_described = analysis.is_busiest || details_has (details, object);
  judge (&analysis, self->path_step, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (analysis.is_busiest)
    member_publish_all (context, analysis.members);
  else if (analysis.is_described)
    details_add (details, object, analysis.members);
  return TRUE;
}

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  ProfpipeAnalysis *self = (ProfpipeAnalysis *) parser;
  g_autoptr (ProfpipeDevices) devices = find_devices (context, error);
  g_autoptr (ProfpipeFindings) findings = profpipe_findings_new ();

  if (devices == NULL)
    return FALSE;

  ProfpipeDevice *busiest = profpipe_devices_get_busiest (devices);
  GPtrArray *list = profpipe_devices_list (devices);
  g_autoptr (GPtrArray) indexes = host_index_events (profpipe_devices_get_timeline (devices));
  g_auto (Details) details = { 0 };

  details_init (&details, devices);
  if (!judge_device (self, context, devices, busiest, findings, indexes, &details, cancellable,
                     error))
    return FALSE;
  for (guint i = 0; i < list->len; i++) {
    if (list->pdata[i] == busiest || !device_is_in_use (devices, list->pdata[i]))
      continue;
    if (!judge_device (self, context, devices, list->pdata[i], findings, indexes, &details,
                       cancellable, error))
      return FALSE;
  }
  details_publish (&details, context);
  profpipe_context_add (context, PROFPIPE_PRODUCT_FINDINGS, findings);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (description,
                                    "Explains lost time, and ranks its causes as findings");
  profpipe_description_forgo_flows (description);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_BREAKDOWN);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TABLES);
  profpipe_description_add (description, PROFPIPE_TRAIT_IGNORES, PROFPIPE_TABLE_OPERATOR_STATS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_FINDINGS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, PROFPIPE_PRODUCT_IDLE_STACKS);
  profpipe_description_add (description, PROFPIPE_TRAIT_GROUP, "standard");
}

static void
add_options (GObjectClass *object_class)
{
  profpipe_add_option (
      object_class, G_STRUCT_OFFSET (ProfpipeAnalysis, in_job),
      g_param_spec_boolean ("in-job", NULL,
                            "The other ranks are analysed too, so advice points "
                            "to the job's results; set for each of several captures",
                            FALSE, G_PARAM_READWRITE));
  profpipe_add_option (
      object_class, G_STRUCT_OFFSET (ProfpipeAnalysis, path_step),
      g_param_spec_uint ("critical-path-step", NULL,
                         "The step whose critical path is found, counted from 1; 0 takes the step "
                         "of median length",
                         0, G_MAXUINT32, 0, G_PARAM_READWRITE));
  profpipe_add_option (
      object_class, G_STRUCT_OFFSET (ProfpipeAnalysis, library_frames),
      g_param_spec_string (
          "library-frames", NULL,
          "Texts that mark a frame as a library's, so that its caller is named as the source line",
          LIBRARY_FRAMES, G_PARAM_READWRITE));
}

PROFPIPE_DEFINE_PARSER (ProfpipeAnalysis, profpipe_analysis, add_options, describe, NULL, parse)
