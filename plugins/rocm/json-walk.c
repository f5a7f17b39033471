/* SPDX-License-Identifier: Apache-2.0 */
/* JSON that is too large to hold as a tree, and may be cut. */
#include "json-walk.h"

#include <string.h>

gboolean
rocm_json_is_key (RocmJson key, const char *name)
{
  gsize length = strlen (name);

  return key.length == length + 2 && memcmp (key.data + 1, name, length) == 0;
}

RocmJson
rocm_json_find (RocmJson object, const char *path)
{
  while (*path != '\0') {
    char key[64];
    gsize length = strcspn (path, ".");

    if (object.data == NULL || *object.data != '{')
      return (RocmJson){ NULL, 0 };
    g_strlcpy (key, path, MIN (length + 1, sizeof key));
    object.data = profpipe_json_find (object.data, object.length, key, &object.length);
    path += length + (path[length] == '.');
  }
  return object;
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
  if (walk->fault == NULL)
    walk->fault = walk->at;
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
  gsize used = 0;

  *value = (RocmJson){ NULL, 0 };
  peek (walk);
  if (walk->fault != NULL)
    return FALSE;
  if (!profpipe_json_check (walk->at, (gsize) (walk->end - walk->at), &used, NULL)) {
    walk->fault = walk->at + used;
    return FALSE;
  }
  *value = (RocmJson){ walk->at, used };
  walk->at += used;
  return TRUE;
}
