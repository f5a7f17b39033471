/* SPDX-License-Identifier: Apache-2.0 */
/* Short ways to read and build the members of summary.json. */
#pragma once

#include <profpipe/profpipe.h>

/* These take any node, or NULL: any plugin may have filled in a summary, and a user edited it. */
JsonNode *node_get_member (JsonNode *node, const char *key);
guint node_get_length (JsonNode *node);
JsonNode *node_get_element (JsonNode *node, guint position);

static inline JsonObject *
node_as_object (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

#define node_get_text(node, key) profpipe_member_get_text (node_as_object (node), key)
#define node_get_integer(node, key, fallback)                                                      \
  profpipe_member_get_integer (node_as_object (node), key, fallback)
#define node_get_real(node, key, fallback)                                                         \
  profpipe_member_get_real (node_as_object (node), key, fallback)

/* Each of these returns a child that its parent owns. */
JsonObject *member_add_object (JsonObject *parent, const char *key);
JsonArray *member_add_array (JsonObject *parent, const char *key);
JsonObject *member_append_object (JsonArray *parent);

/* Sets a quotient, rounded to four places; null if the divisor is 0. */
void member_set_ratio (JsonObject *object, const char *key, double dividend, double divisor);

/* Sets a text, unless it is NULL or empty. */
void member_set_text (JsonObject *object, const char *key, const char *text);

/* Copies each member of `members` into summary.json. */
void member_publish_all (ProfpipeContext *context, JsonObject *members);

/* Sums of times or sizes from a damaged file must not wrap round. */
static inline gint64
add_capped (gint64 sum, gint64 amount)
{
  gint64 result = 0;

  if (__builtin_add_overflow (sum, amount, &result))
    return amount > 0 ? G_MAXINT64 : G_MININT64;
  return result;
}

#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))
