/* SPDX-License-Identifier: Apache-2.0 */
/* The numbers, handles and ids in rocprof's JSON records. */
#include "json-values.h"

#include "recording/ids.h"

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

RocmJson
rocm_json_open_handle (RocmJson value)
{
  return value.data != NULL && *value.data == '{' ? rocm_json_find (value, "handle") : value;
}

gint64
rocm_json_get_number (RocmJson value)
{
  gint64 number;

  value = rocm_json_open_handle (value);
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
