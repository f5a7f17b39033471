/* SPDX-License-Identifier: Apache-2.0 */
#include "model/links-private.h"
#include "model/segment-private.h"
#include "model/timeline-private.h"

/* Each stage has a timeline of its own, mostly of the same segments and links, and mostly without
 * strays. So a segment or set of links remembers the last timeline that held it and had none: by
 * that one's number, and how many members it had. */
typedef struct {
  guint number, n_members;
  gsize n_links; /* in all of its sets, which may still be growing */
} Acquittal;

static GMutex acquittal_lock;
static const char acquittal_key[] = "profpipe-acquittal";

static Acquittal
measure_members (const ProfpipeTimeline *self)
{
  Acquittal acquittal = { 0, self->segments->len + self->links->len, 0 };

  for (guint i = 0; i < self->links->len; i++)
    acquittal.n_links += ((const ProfpipeLinks *) self->links->pdata[i])->length;
  return acquittal;
}

static GObject *
get_member (const ProfpipeTimeline *self, guint place)
{
  return place < self->segments->len ? self->segments->pdata[place]
                                     : self->links->pdata[place - self->segments->len];
}

gboolean
profpipe_timeline_is_acquitted (const ProfpipeTimeline *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&acquittal_lock);
  Acquittal own = measure_members (self);

  for (guint i = 0; i < own.n_members; i++) {
    const Acquittal *known = g_object_get_data (get_member (self, i), acquittal_key);

    if (known == NULL || known->n_members != own.n_members || known->n_links != own.n_links ||
        (i > 0 && known->number != own.number))
      return FALSE;
    own.number = known->number;
  }
  return TRUE;
}

void
profpipe_timeline_acquit (const ProfpipeTimeline *self)
{
  static guint n_acquittals;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&acquittal_lock);
  Acquittal own = measure_members (self);

  for (guint i = 0; i < self->segments->len; i++)
    if (self->parts[i].strays != NULL ||
        !((const ProfpipeSegment *) self->segments->pdata[i])->frozen)
      return;
  own.number = ++n_acquittals;
  for (guint i = 0; i < own.n_members; i++)
    g_object_set_data_full (get_member (self, i), acquittal_key, g_memdup2 (&own, sizeof own),
                            g_free);
}
