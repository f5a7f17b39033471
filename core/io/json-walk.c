/* SPDX-License-Identifier: Apache-2.0 */

/* JSON that is too large to hold as a tree, and may be damaged. The trace's scanner checks it. */

#include "io/input-private.h"
#include "io/json-scan-private.h"

/* Each try may scan far, so a file that is all faults would take quadratic time. */
#define MOST_SEARCHED (64 << 20)

struct _ProfpipeJsonWalk {
  ProfpipeJsonScan scan; /* its fault is NULL while the walk can go on */
  const char *begin, *at;
  gboolean is_first;
  ProfpipeSpan record; /* the last of the current array */
  const char *loss, *loss_cause;
  gsize searched;
};

ProfpipeJsonWalk *
profpipe_json_walk_new (ProfpipeInput *input)
{
  g_return_val_if_fail (PROFPIPE_IS_INPUT (input), NULL);

  ProfpipeJsonWalk *self = g_new0 (ProfpipeJsonWalk, 1);
  gsize size = 0;

  profpipe_input_check_json (input);
  self->begin = self->at = profpipe_input_get_data (input, &size);
  self->scan.end = self->begin + size;
  return self;
}

ProfpipeJsonWalk *
profpipe_json_walk_copy (ProfpipeJsonWalk *self)
{
  g_return_val_if_fail (self != NULL, NULL);
  return g_memdup2 (self, sizeof *self);
}

void
profpipe_json_walk_free (ProfpipeJsonWalk *self)
{
  g_free (self);
}

static gboolean
accept (ProfpipeJsonWalk *self, char byte)
{
  if (self->scan.fault != NULL)
    return FALSE;
  self->at = profpipe_json_skip_space (&self->scan, self->at, TRUE);
  if (*self->at != byte)
    return FALSE;
  self->at++;
  return TRUE;
}

gboolean
profpipe_json_walk_enter (ProfpipeJsonWalk *self, char bracket)
{
  g_return_val_if_fail (self != NULL && (bracket == '{' || bracket == '['), FALSE);

  if (!accept (self, bracket))
    return FALSE;
  self->is_first = TRUE;
  self->record = (ProfpipeSpan){ 0 };
  return TRUE;
}

gboolean
profpipe_json_walk_next (ProfpipeJsonWalk *self, const char **key, gsize *key_length)
{
  g_return_val_if_fail (self != NULL && (key == NULL || key_length != NULL), FALSE);

  gboolean is_first = self->is_first;
  self->is_first = FALSE;
  if (accept (self, key != NULL ? '}' : ']') || self->scan.fault != NULL)
    return FALSE;
  if (!is_first && !accept (self, ',')) {
    profpipe_json_scan_fail (&self->scan, self->at, "a comma or a closing bracket was expected");
    return FALSE;
  }
  if (key == NULL)
    return TRUE;

  const char *name = profpipe_json_skip_space (&self->scan, self->at, TRUE);
  const char *name_end = name;
  const char *value = profpipe_json_scan_key (&self->scan, name, &name_end, TRUE);
  if (value == NULL)
    return FALSE;
  *key = name;
  *key_length = (gsize) (name_end - name);
  self->at = value;
  return TRUE;
}

const char *
profpipe_json_walk_take (ProfpipeJsonWalk *self, gsize *length)
{
  g_return_val_if_fail (self != NULL, NULL);

  const char *value = profpipe_json_skip_space (&self->scan, self->at, TRUE);
  const char *end =
      self->scan.fault == NULL ? profpipe_json_scan_value (&self->scan, value, TRUE) : NULL;

  /* A number at which the text ends may have lost digits. */
  if (end != NULL && *end == '\0' && profpipe_is_digit (end[-1]))
    end = profpipe_json_refuse (&self->scan, end, NULL);
  if (length != NULL)
    *length = end != NULL ? (gsize) (end - value) : 0;
  if (end == NULL)
    return NULL;
  self->at = end;
  return value;
}

/* Returns the place after `tokens`, between which white space may stand, or NULL. `*` is a name. */
static const char *
match (const ProfpipeJsonWalk *self, const char *at, const char *tokens)
{
  for (; *tokens != '\0'; tokens++) {
    at = profpipe_json_skip_space (&self->scan, at, TRUE);
    if (*tokens == '*')
      while (g_ascii_isalnum (*at) || *at == '_')
        at++;
    else if (*at++ != *tokens)
      return NULL;
  }
  return at;
}

static gboolean
next_key (ProfpipeSpan object, gsize *position, ProfpipeSpan *key)
{
  gsize length = 0;

  return profpipe_json_next (object.data, object.length, position, &key->data, &key->length,
                             &length) != NULL &&
         key->data != NULL;
}

static gboolean
has_same_keys (ProfpipeSpan first, ProfpipeSpan second)
{
  gsize positions[2] = { 0, 0 };
  ProfpipeSpan keys[2];

  for (;;) {
    gboolean has_first = next_key (first, &positions[0], &keys[0]);
    gboolean has_second = next_key (second, &positions[1], &keys[1]);

    if (!has_first || !has_second)
      return has_first == has_second;
    if (keys[0].length != keys[1].length ||
        memcmp (keys[0].data, keys[1].data, keys[0].length) != 0)
      return FALSE;
  }
}

static gboolean
precedes_record (ProfpipeJsonWalk *self, const char *comma)
{
  const char *inside = match (self, comma, ",{");
  if (inside == NULL)
    return FALSE;

  ProfpipeSpan record = { inside - 1, 0 };
  gboolean is_whole = profpipe_json_check (record.data, (gsize) (self->scan.end - record.data),
                                           &record.length, NULL);
  self->searched += record.length;
  return is_whole && (self->record.data == NULL || has_same_keys (record, self->record));
}

static gboolean
resume_at (ProfpipeJsonWalk *self, const char *at)
{
  self->loss = g_steal_pointer (&self->scan.fault);
  self->loss_cause = self->scan.cause;
  self->at = at;
  self->is_first = FALSE;
  return TRUE;
}

/* A broken record can have swallowed good ones, so the search begins where it did. */
static gboolean
resume_array (ProfpipeJsonWalk *self, const char *from)
{
  for (const char *at = from + 1; at < self->scan.end && self->searched < MOST_SEARCHED; at++) {
    self->searched += *at != '\0';
    if (*at == ',' && precedes_record (self, at))
      return resume_at (self, at);
    /* Without a record to go by, nothing else tells the next array's from this one's. */
    if (*at == ']' && at >= self->scan.fault &&
        (match (self, at, "],\"*\":[") != NULL ||
         (self->record.data == NULL && match (self, at, "]}") != NULL)))
      return resume_at (self, at);
  }
  return FALSE;
}

const char *
profpipe_json_walk_next_record (ProfpipeJsonWalk *self, gsize *length)
{
  g_return_val_if_fail (self != NULL && length != NULL, NULL);

  *length = 0;
  while (self->scan.fault == NULL) {
    const char *from = self->at;
    const char *record =
        profpipe_json_walk_next (self, NULL, NULL) ? profpipe_json_walk_take (self, length) : NULL;

    if (record != NULL) {
      self->record = (ProfpipeSpan){ record, *length };
      return record;
    }
    if (self->scan.fault == NULL || self->scan.fault == self->scan.end ||
        !resume_array (self, from))
      break;
  }
  return NULL;
}

gboolean
profpipe_json_walk_resume (ProfpipeJsonWalk *self, const char *const *openings)
{
  g_return_val_if_fail (self != NULL && openings != NULL, FALSE);

  for (const char *at = self->scan.fault;
       at != NULL && (at = memchr (at, ',', (gsize) (self->scan.end - at))) != NULL; at++)
    for (gsize i = 0; openings[i] != NULL; i++)
      if (match (self, at + 1, openings[i]) != NULL)
        return resume_at (self, at);
  return FALSE;
}

const char *
profpipe_json_walk_take_loss (ProfpipeJsonWalk *self, gsize *offset)
{
  g_return_val_if_fail (self != NULL && offset != NULL, NULL);

  *offset = self->loss_cause != NULL ? (gsize) (self->loss - self->begin) : 0;
  return g_steal_pointer (&self->loss_cause);
}

void
profpipe_json_walk_stop (ProfpipeJsonWalk *self)
{
  g_return_if_fail (self != NULL);
  profpipe_json_scan_fail (&self->scan, self->scan.end, NULL);
}

gsize
profpipe_json_walk_get_offset (ProfpipeJsonWalk *self)
{
  g_return_val_if_fail (self != NULL, 0);
  return (gsize) (self->at - self->begin);
}

const char *
profpipe_json_walk_finish (ProfpipeJsonWalk *self, gsize *offset)
{
  g_return_val_if_fail (self != NULL && offset != NULL, NULL);

  const char *rest = profpipe_json_skip_space (&self->scan, self->at, TRUE);
  if (self->scan.fault == NULL && rest < self->scan.end)
    profpipe_json_scan_fail (&self->scan, rest, "more text follows the end of the document");
  *offset = (gsize) ((self->scan.fault != NULL ? self->scan.fault : rest) - self->begin);
  return self->scan.fault != NULL ? self->scan.cause : NULL;
}
