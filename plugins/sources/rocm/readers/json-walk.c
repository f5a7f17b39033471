/* SPDX-License-Identifier: Apache-2.0 */
/* JSON that is too large to hold as a tree, and may be cut. */
#include "json-walk.h"

#include "recording/ids.h"

/* Each try may scan far, so a file that is all faults would take quadratic time. */
#define MOST_SEARCHED (64 << 20)

gboolean
rocm_json_is_key (RocmJson key, const char *name)
{
  gsize length = strlen (name);

  return key.length == length + 2 && memcmp (key.data + 1, name, length) == 0;
}

RocmJson
rocm_json_find (RocmJson object, const char *key)
{
  RocmJson value = { NULL, 0 };

  if (object.data != NULL && *object.data == '{')
    value.data = profpipe_json_find (object.data, object.length, key, &value.length);
  return value;
}

gint64
rocm_json_get_number (RocmJson value)
{
  gint64 number;

  if (value.data != NULL && *value.data == '{')
    value = rocm_json_find (value, "handle");
  return profpipe_json_get_decimal (value.data, value.length, 0, &number) && number >= 0 ? number
                                                                                         : -1;
}

gint64
rocm_json_get_id (RocmJson value, ProfpipeSegment *segment)
{
  gint64 number = rocm_json_get_number (value);

  if (rocm_id_is_plain (number))
    return number;
  if (value.data == NULL || (*value.data != '"' && !g_ascii_isdigit (*value.data)))
    return -1;

  g_autofree char *text = profpipe_json_dup_text (value.data, value.length);
  return rocm_id_from_text (segment, text);
}

void
rocm_json_pick (RocmJson object, const char *const *keys, RocmJson *values)
{
  gsize position = 0;
  RocmJson key, value;

  for (gsize i = 0; keys[i] != NULL; i++)
    values[i] = (RocmJson){ NULL, 0 };
  if (object.data == NULL || *object.data != '{')
    return;
  while ((value.data = profpipe_json_next (object.data, object.length, &position, &key.data,
                                           &key.length, &value.length)) != NULL)
    for (gsize i = 0; keys[i] != NULL; i++)
      if (key.data[1] == *keys[i] && rocm_json_is_key (key, keys[i])) {
        values[i] = value;
        break;
      }
}

gboolean
rocm_json_next (RocmJson array, gsize *position, RocmJson *element)
{
  if (array.data == NULL || *array.data != '[')
    return FALSE;
  element->data =
      profpipe_json_next (array.data, array.length, position, NULL, NULL, &element->length);
  return element->data != NULL;
}

static char
peek (RocmWalk *walk)
{
  while (walk->at < walk->end && g_ascii_isspace (*walk->at))
    walk->at++;
  return walk->fault == NULL && walk->at < walk->end ? *walk->at : '\0';
}

static gboolean
expect (RocmWalk *walk, char byte)
{
  if (peek (walk) == byte) {
    walk->at++;
    return TRUE;
  }
  if (walk->fault == NULL) {
    walk->fault = walk->at;
    g_snprintf (walk->cause, sizeof walk->cause, "expected '%c'", byte);
  }
  return FALSE;
}

gboolean
rocm_walk_enter (RocmWalk *walk, char bracket)
{
  if (peek (walk) != bracket)
    return FALSE;
  walk->at++;
  walk->is_first = TRUE;
  return TRUE;
}

gboolean
rocm_walk_next (RocmWalk *walk, RocmJson *key)
{
  gboolean is_first = walk->is_first;

  walk->is_first = FALSE;
  if (peek (walk) == (key != NULL ? '}' : ']')) {
    walk->at++;
    return FALSE;
  }
  if (walk->fault != NULL || (!is_first && !expect (walk, ',')))
    return FALSE;
  if (key == NULL)
    return TRUE;
  if (peek (walk) != '"')
    return expect (walk, '"');
  return rocm_walk_take (walk, key) && expect (walk, ':');
}

gboolean
rocm_walk_take (RocmWalk *walk, RocmJson *value)
{
  g_autoptr (GError) error = NULL;
  gsize used = 0;

  *value = (RocmJson){ NULL, 0 };
  peek (walk);
  if (walk->fault != NULL)
    return FALSE;
  if (!profpipe_json_check (walk->at, (gsize) (walk->end - walk->at), &used, &error)) {
    walk->fault = walk->at + used;
    g_strlcpy (walk->cause, error->message, sizeof walk->cause);
    return FALSE;
  }
  *value = (RocmJson){ walk->at, used };
  walk->at += used;
  return TRUE;
}

/* Returns the place after @tokens, between which white space may stand, or NULL. `*` is a name. */
static const char *
match (const char *at, const char *end, const char *tokens)
{
  for (; *tokens != '\0'; tokens++) {
    while (at < end && g_ascii_isspace (*at))
      at++;
    if (*tokens == '*')
      while (at < end && (g_ascii_isalnum (*at) || *at == '_'))
        at++;
    else if (at == end || *at++ != *tokens)
      return NULL;
  }
  return at;
}

static gboolean
has_same_keys (RocmJson first, RocmJson second)
{
  gsize positions[2] = { 0, 0 }, length;
  RocmJson keys[2];

  for (;;) {
    gboolean has_first = profpipe_json_next (first.data, first.length, &positions[0], &keys[0].data,
                                             &keys[0].length, &length) != NULL;
    gboolean has_second = profpipe_json_next (second.data, second.length, &positions[1],
                                              &keys[1].data, &keys[1].length, &length) != NULL;

    if (!has_first || !has_second)
      return has_first == has_second;
    if (keys[0].length != keys[1].length ||
        memcmp (keys[0].data, keys[1].data, keys[0].length) != 0)
      return FALSE;
  }
}

static gboolean
is_record (RocmWalk *walk, const char *comma, RocmJson model)
{
  const char *inside = match (comma, walk->end, ",{");
  if (inside == NULL)
    return FALSE;

  RocmJson record = { inside - 1, 0 };
  gboolean is_whole =
      profpipe_json_check (record.data, (gsize) (walk->end - record.data), &record.length, NULL);
  walk->searched += record.length;
  return is_whole && (model.data == NULL || has_same_keys (record, model));
}

static gboolean
resume (RocmWalk *walk, const char *at)
{
  walk->at = at;
  walk->fault = NULL;
  walk->is_first = FALSE;
  return TRUE;
}

gboolean
rocm_walk_resume_list (RocmWalk *walk, const char *from, RocmJson model)
{
  for (const char *at = from + 1; at < walk->end && walk->searched < MOST_SEARCHED; at++) {
    walk->searched++;
    if (*at == ',' && is_record (walk, at, model))
      return resume (walk, at);
    /* Without a model, nothing else tells the next list's records from this one's. */
    if (*at == ']' && at >= walk->fault &&
        (match (at, walk->end, "],\"*\":[") != NULL ||
         (model.data == NULL && match (at, walk->end, "]}") != NULL)))
      return resume (walk, at);
  }
  return FALSE;
}

gboolean
rocm_walk_resume_object (RocmWalk *walk, const char *const *openings)
{
  for (const char *at = walk->fault; (at = memchr (at, ',', (gsize) (walk->end - at))) != NULL;
       at++)
    for (gsize i = 0; openings[i] != NULL; i++)
      if (match (at + 1, walk->end, openings[i]) != NULL)
        return resume (walk, at);
  return FALSE;
}
