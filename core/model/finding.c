/* SPDX-License-Identifier: Apache-2.0 */
#include "model/findings-private.h"

#include <math.h>
#include <string.h>

#include "model/device-private.h"

#define TIME_MARK "{time}"
/* Keeps summary.json small when names are whole template instantiations. */
#define MAX_TEXT_CHARACTERS 2000

#define IS_NOT_YET_A_PRODUCT(self) (PROFPIPE_IS_FINDING (self) && !(self)->frozen)

G_DEFINE_FINAL_TYPE (ProfpipeFinding, profpipe_finding, G_TYPE_OBJECT)

static void
evidence_clear (gpointer data)
{
  ProfpipeEvidence *evidence = data;

  g_free (evidence->key);
  g_variant_unref (evidence->value);
}

static void
profpipe_finding_finalize (GObject *object)
{
  ProfpipeFinding *self = PROFPIPE_FINDING (object);

  g_free (self->id);
  g_free (self->title);
  g_free (self->advice);
  g_clear_object (&self->device);
  g_clear_object (&self->claim);
  g_array_unref (self->evidence);
  G_OBJECT_CLASS (profpipe_finding_parent_class)->finalize (object);
}

static void
profpipe_finding_class_init (ProfpipeFindingClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = profpipe_finding_finalize;
}

static void
profpipe_finding_init (ProfpipeFinding *self)
{
  self->id = g_strdup ("");
  self->title = g_strdup ("");
  self->advice = g_strdup ("");
  self->evidence = g_array_new (FALSE, FALSE, sizeof (ProfpipeEvidence));
  g_array_set_clear_func (self->evidence, evidence_clear);
}

static void
replace_text (char **place, const char *text)
{
  g_free (*place);
  *place = g_utf8_make_valid (text != NULL ? text : "", -1);
}

ProfpipeFinding *
profpipe_finding_new (const char *id, gint64 recoverable, const char *title, const char *advice)
{
  ProfpipeFinding *self = g_object_new (PROFPIPE_TYPE_FINDING, NULL);

  replace_text (&self->id, id);
  replace_text (&self->title, title);
  replace_text (&self->advice, advice);
  self->recoverable = recoverable;
  return self;
}

void
profpipe_finding_set_device (ProfpipeFinding *self, ProfpipeDevice *device)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self));
  g_return_if_fail (device == NULL || PROFPIPE_IS_DEVICE (device));

  g_set_object (&self->device, device);
}

void
profpipe_finding_set_whole (ProfpipeFinding *self, gint64 whole)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self));

  self->whole = whole;
}

void
profpipe_finding_set_place (ProfpipeFinding *self, gint64 start, gint64 end)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self));

  self->start = start;
  self->end = end;
  self->has_place = TRUE;
}

void
profpipe_finding_claim (ProfpipeFinding *self, ProfpipeIntervals *times)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self));
  g_return_if_fail (PROFPIPE_IS_INTERVALS (times));

  g_autoptr (ProfpipeIntervals) before =
      self->claim != NULL ? self->claim : profpipe_intervals_new ();
  self->claim = profpipe_intervals_combine (before, PROFPIPE_SET_UNION, times);
}

static ProfpipeEvidence *
find_evidence (ProfpipeFinding *self, const char *key)
{
  for (guint i = 0; i < self->evidence->len; i++)
    if (g_str_equal (g_array_index (self->evidence, ProfpipeEvidence, i).key, key))
      return &g_array_index (self->evidence, ProfpipeEvidence, i);
  return NULL;
}

static void
set_evidence (ProfpipeFinding *self, const char *key, GVariant *value)
{
  ProfpipeEvidence evidence = { g_utf8_make_valid (key, -1), g_variant_ref_sink (value) };
  ProfpipeEvidence *known = find_evidence (self, evidence.key);

  if (known == NULL) {
    g_array_append_val (self->evidence, evidence);
    return;
  }
  evidence_clear (known);
  *known = evidence;
}

void
profpipe_finding_set_integer (ProfpipeFinding *self, const char *key, gint64 value)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self) && key != NULL);

  set_evidence (self, key, g_variant_new_int64 (value));
}

void
profpipe_finding_set_real (ProfpipeFinding *self, const char *key, double value)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self) && key != NULL);

  set_evidence (self, key,
                g_variant_new_double (fabs (value) < 1e15 ? round (value * 1e4) / 1e4 : value));
}

void
profpipe_finding_set_text (ProfpipeFinding *self, const char *key, const char *value)
{
  g_return_if_fail (IS_NOT_YET_A_PRODUCT (self) && key != NULL);

  if (value == NULL || *value == '\0')
    return;

  g_autofree char *valid = g_utf8_make_valid (value, -1);
  glong length = g_utf8_strlen (valid, -1);
  set_evidence (
      self, key,
      g_variant_new_take_string (g_utf8_substring (valid, 0, MIN (length, MAX_TEXT_CHARACTERS))));
}

const char *
profpipe_finding_get_id (ProfpipeFinding *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self), NULL);

  return self->id;
}

gint64
profpipe_finding_get_recoverable (ProfpipeFinding *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self), 0);

  return self->recoverable;
}

double
profpipe_finding_get_share (ProfpipeFinding *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self), 0);

  gint64 whole = self->whole == 0 && self->device != NULL ? self->device->end - self->device->start
                                                          : self->whole;
  return whole > 0 ? (double) self->recoverable / (double) MAX (whole, self->recoverable) : 0;
}

static void
append_time (GString *title, ProfpipeFinding *self)
{
  g_autofree char *duration = profpipe_format_duration (self->recoverable, 3);
  double share = profpipe_finding_get_share (self);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (self->recoverable == 0 && self->ceded_to != NULL) {
    g_string_append_printf (title, "time that '%s' explains", self->ceded_to);
    return;
  }
  g_string_append (title, duration);
  if (share > 0)
    g_string_append_printf (
        title, " (%s%% of the time)",
        g_ascii_formatd (digits, sizeof digits, share < 0.0995 ? "%.1f" : "%.0f", 100 * share));
}

char *
profpipe_finding_dup_title (ProfpipeFinding *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self), NULL);

  GString *title = g_string_new (NULL);
  const char *mark = g_strrstr (self->title, TIME_MARK);

  if (self->device != NULL && self->device->label != NULL)
    g_string_printf (title, "%s: ", self->device->label);
  g_string_append_len (title, self->title, mark != NULL ? mark - self->title : -1);
  if (mark != NULL) {
    append_time (title, self);
    g_string_append (title, mark + strlen (TIME_MARK));
  }
  return g_string_free (title, FALSE);
}

const char *
profpipe_finding_get_advice (ProfpipeFinding *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self), NULL);

  return self->advice;
}

ProfpipeDevice *
profpipe_finding_get_device (ProfpipeFinding *self)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self), NULL);

  return self->device;
}

gboolean
profpipe_finding_get_place (ProfpipeFinding *self, gint64 *start, gint64 *end)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self) && start != NULL && end != NULL, FALSE);

  *start = self->start;
  *end = self->end;
  if (self->has_place || self->claim == NULL)
    return self->has_place;

  gsize n_bounds = 0;
  const gint64 *bounds = profpipe_intervals_get_bounds (self->claim, &n_bounds);
  for (gsize i = 0; i < n_bounds; i += 2) {
    if (bounds[i + 1] - bounds[i] > *end - *start) {
      *start = bounds[i];
      *end = bounds[i + 1];
    }
  }
  return n_bounds > 0;
}

GVariant *
profpipe_finding_get_evidence (ProfpipeFinding *self, const char *key)
{
  g_return_val_if_fail (PROFPIPE_IS_FINDING (self) && key != NULL, NULL);

  const ProfpipeEvidence *evidence = find_evidence (self, key);
  return evidence != NULL ? evidence->value : NULL;
}

/* Without the claim. */
static ProfpipeFinding *
copy_finding (ProfpipeFinding *self, gint64 recoverable)
{
  ProfpipeFinding *copy = profpipe_finding_new (self->id, recoverable, self->title, self->advice);

  copy->whole = self->whole;
  copy->has_place = profpipe_finding_get_place (self, &copy->start, &copy->end);
  copy->ceded_to = self->ceded_to;
  g_set_object (&copy->device, self->device);
  for (guint i = 0; i < self->evidence->len; i++) {
    const ProfpipeEvidence *evidence = &g_array_index (self->evidence, ProfpipeEvidence, i);

    set_evidence (copy, evidence->key, evidence->value);
  }
  return copy;
}

ProfpipeFinding *
profpipe_finding_cede (ProfpipeFinding *self, gint64 ceded, const char *winner)
{
  gint64 claimed = profpipe_intervals_measure (self->claim, G_MININT64, G_MAXINT64);
  gint64 kept =
      (gint64) (G_GNUC_EXTENSION (__int128) self->recoverable * (claimed - ceded) / claimed);
  ProfpipeFinding *copy = copy_finding (self, kept);

  copy->ceded_to = g_intern_string (winner);
  profpipe_finding_set_integer (copy, "ceded_ns", self->recoverable - kept);
  profpipe_finding_set_text (copy, "ceded_to", winner);
  copy->frozen = TRUE;
  return copy;
}

ProfpipeFinding *
profpipe_finding_rebase (ProfpipeFinding *self, gint64 whole)
{
  ProfpipeFinding *copy = copy_finding (self, self->recoverable);

  copy->whole = whole;
  g_set_object (&copy->claim, self->claim);
  copy->frozen = TRUE;
  return copy;
}
