/* SPDX-License-Identifier: Apache-2.0 */
#include "io/reporter-private.h"

typedef struct {
  gconstpointer site;
  ProfpipeSeverity severity;
  guint64 count;
  const char *code;
  char *first_path;
  char *first_text;
} Site;

struct _ProfpipeReporter {
  GObject parent_instance;

  guint jobs;
  GCancellable *cancellable;

  /* Held while the sink is called, so that detaching waits for a call under way. */
  GMutex lock;
  ProfpipeReporterSink sink;
  gpointer data;
  GArray *sites;
};

G_DEFINE_FINAL_TYPE (ProfpipeReporter, profpipe_reporter, G_TYPE_OBJECT)

static void
site_clear (gpointer data)
{
  Site *site = data;

  g_free (site->first_path);
  g_free (site->first_text);
}

static void
profpipe_reporter_finalize (GObject *object)
{
  ProfpipeReporter *self = PROFPIPE_REPORTER (object);

  g_clear_object (&self->cancellable);
  g_array_unref (self->sites);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (profpipe_reporter_parent_class)->finalize (object);
}

static void
profpipe_reporter_class_init (ProfpipeReporterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_reporter_finalize;
}

static void
profpipe_reporter_init (ProfpipeReporter *self)
{
  g_mutex_init (&self->lock);
  self->sites = g_array_new (FALSE, FALSE, sizeof (Site));
  g_array_set_clear_func (self->sites, site_clear);
}

ProfpipeReporter *
profpipe_reporter_new (const ProfpipeReporterSink *sink, gpointer data, guint jobs,
                       GCancellable *cancellable)
{
  ProfpipeReporter *self = g_object_new (PROFPIPE_TYPE_REPORTER, NULL);

  if (sink != NULL)
    self->sink = *sink;
  self->data = data;
  self->jobs = jobs > 0 ? jobs : g_get_num_processors ();
  g_set_object (&self->cancellable, cancellable);
  return self;
}

/* A stage has a handful of sites, so a list serves, and it keeps the totals in a fixed order. */
static Site *
find_site (ProfpipeReporter *self, ProfpipeSeverity severity, gconstpointer site)
{
  Site added = { .site = site, .severity = severity };

  for (guint i = 0; i < self->sites->len; i++) {
    Site *known = &g_array_index (self->sites, Site, i);

    if (known->site == site && known->severity == severity)
      return known;
  }
  g_array_append_val (self->sites, added);
  return &g_array_index (self->sites, Site, self->sites->len - 1);
}

gboolean
profpipe_reporter_admit (ProfpipeReporter *self, ProfpipeSeverity severity, gconstpointer site)
{
  guint64 count, stride = 1;

  g_mutex_lock (&self->lock);
  count = ++find_site (self, severity, site)->count;
  g_mutex_unlock (&self->lock);

  while (stride < 10000 && count > stride * 10)
    stride *= 10;
  return count % stride == 0;
}

void
profpipe_reporter_tell (ProfpipeReporter *self, ProfpipeSeverity severity, gconstpointer site,
                        const char *code, const char *path, const char *text)
{
  Site *known;

  g_mutex_lock (&self->lock);
  known = find_site (self, severity, site);
  if (known->first_text == NULL) {
    known->code = code;
    known->first_path = g_strdup (path);
    known->first_text = g_strdup (text);
  }
  if (self->sink.report != NULL)
    self->sink.report (severity, code, path, text, self->data);
  g_mutex_unlock (&self->lock);
}

void
profpipe_reporter_tell_totals (ProfpipeReporter *self)
{
  g_mutex_lock (&self->lock);
  for (guint i = 0; i < self->sites->len && self->sink.report != NULL; i++) {
    const Site *site = &g_array_index (self->sites, Site, i);
    g_autofree char *text = NULL;

    if (site->count <= 10 || site->first_text == NULL)
      continue;
    text = g_strdup_printf ("%" G_GUINT64_FORMAT " reports in all like this one: %s", site->count,
                            site->first_text);
    self->sink.report (site->severity, site->code, site->first_path, text, self->data);
  }
  g_array_set_size (self->sites, 0);
  g_mutex_unlock (&self->lock);
}

void
profpipe_reporter_detach (ProfpipeReporter *self)
{
  g_mutex_lock (&self->lock);
  self->sink = (ProfpipeReporterSink){ NULL, NULL };
  g_mutex_unlock (&self->lock);
}

static void
tell_progress (ProfpipeReporter *self, double fraction, gsize done, gsize total)
{
  g_mutex_lock (&self->lock);
  if (self->sink.progress != NULL)
    self->sink.progress (fraction, done, total, self->data);
  g_mutex_unlock (&self->lock);
}

void
profpipe_reporter_set_progress (ProfpipeReporter *self, double fraction)
{
  tell_progress (self, fraction, 0, 0);
}

void
profpipe_reporter_set_bytes (ProfpipeReporter *self, gsize done, gsize total)
{
  tell_progress (self, (double) done / (double) MAX (total, 1), done, total);
}

void
profpipe_reporter_set_written (ProfpipeReporter *self, double fraction, gsize bytes)
{
  tell_progress (self, fraction, bytes, 0);
}

guint
profpipe_reporter_get_jobs (ProfpipeReporter *self)
{
  return self->jobs;
}

gboolean
profpipe_reporter_is_cancelled (ProfpipeReporter *self, GError **error)
{
  if (!g_cancellable_is_cancelled (self->cancellable))
    return FALSE;
  g_set_error_literal (error, PROFPIPE_ERROR, PROFPIPE_ERROR_CANCELLED, "cancelled");
  return TRUE;
}
