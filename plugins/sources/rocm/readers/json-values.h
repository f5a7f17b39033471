/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* A checked JSON value; data is NULL for none. */
typedef struct {
  const char *data;
  gsize length;
} RocmJson;

RocmJson rocm_json_find (RocmJson object, const char *key);

/* The `handle` of an object, or any other value itself. */
RocmJson rocm_json_open_handle (RocmJson value);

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

gboolean rocm_json_is_key (RocmJson key, const char *name);
