/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* A checked JSON value; data is NULL for none. */
typedef struct {
  const char *data;
  gsize length;
} RocmJson;

RocmJson rocm_json_find (RocmJson object, const char *key);

/* A number, or the `handle` of an object; -1 for anything else. */
gint64 rocm_json_get_number (RocmJson value);

static inline gint64
rocm_json_find_number (RocmJson object, const char *key)
{
  return rocm_json_get_number (rocm_json_find (object, key));
}

/* An id as ids.h describes it. */
gint64 rocm_json_get_id (RocmJson value, ProfpipeSegment *segment);

/* Picks several members in one pass. @keys ends with NULL. */
void rocm_json_pick (RocmJson object, const char *const *keys, RocmJson *values);

gboolean rocm_json_next (RocmJson array, gsize *position, RocmJson *element);

/* Walks unchecked text one value at a time, so that all before a fault is kept. */
typedef struct {
  const char *at, *end;
  const char *fault; /* the first place that is not JSON; all calls fail from then on */
  char cause[64];    /* of the fault */
  gboolean is_first;
  gsize searched; /* bytes spent on finding a way past faults */
} RocmWalk;

/* Steps into an object or array, if the next value begins with @bracket. */
gboolean rocm_walk_enter (RocmWalk *walk, char bracket);

/* Steps to the next element, or with @key to the next member's value. After the last it steps out
 * and returns FALSE. */
gboolean rocm_walk_next (RocmWalk *walk, RocmJson *key);

/* Checks and steps over a value. */
gboolean rocm_walk_take (RocmWalk *walk, RocmJson *value);

/* After a fault in a list of objects, goes on before the next one, or else at the list's end. An
 * object must have the members of @model, unless that is none. @from is where the broken one began.
 * Returns FALSE, and leaves the fault, if there is no such place. */
gboolean rocm_walk_resume_list (RocmWalk *walk, const char *from, RocmJson model);

/* After a fault in an object, goes on before the first member that begins as one of @openings,
 * such as `"name":[`. */
gboolean rocm_walk_resume_object (RocmWalk *walk, const char *const *openings);

gboolean rocm_json_is_key (RocmJson key, const char *name);
