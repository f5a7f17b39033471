/* SPDX-License-Identifier: Apache-2.0 */
/* Where in the timeline a finding, a row or a name leads. */
#pragma once

#include "results.h"

typedef struct {
  gint64 start, end;
  gboolean is_marked; /* else the time only has to be in view */
  guint32 device;     /* as store_list_devices() names it, or PROFPIPE_NONE */
  guint32 slice;      /* to be selected, or PROFPIPE_NONE */
  guint32 companion;  /* another whose lane belongs in view, or PROFPIPE_NONE */
  const char *name;   /* of the slices to be searched for, or NULL */
} Place;

/* `about` is an a{sv} of texts and 64-bit integers. The first of these that it has decides:
 *
 * - `slice`: its number in the store
 * - `from_ns` and `to_ns`: a time to be marked
 * - `longest_start_ns`: the start of some device work
 * - `start_ns` with `end_ns` or `duration_ns`: a time, and in it the slice that it is about
 * - `finding`, with `of_job`: the id of one with such a time
 * - `time_ns`: a moment
 * - `group`, `collective` or `peer`: the longest such collective, wait or transfer
 * - any text that names slices: the longest of them
 * - `category`, `phase`, `step` or `worst_step`: an example of it
 * - `device`: all its time. With `device_rank` and `node`, it also narrows each of the above. */
gboolean place_find (const Results *results, GVariant *about, Place *place);

/* The place that shows a slice, with the other ends of its arrows if they are near. */
Place place_around (const Results *results, guint32 number);

/* These make an `about`, which is floating. The pairs are a key and a gint64; the last key is NULL.
 * A pair whose value is G_MININT64 is left out. */
GVariant *about_new (const char *first_key, ...) G_GNUC_NULL_TERMINATED;
GVariant *about_new_finding (JsonObject *finding);

/* Takes a floating one, and narrows it to a device of the summary unless that is NULL. */
GVariant *about_add_device (GVariant *about, JsonObject *device);

gint64 about_get (GVariant *about, const char *key, gint64 fallback);
const char *about_get_text (GVariant *about, const char *key); /* or NULL */
