/* SPDX-License-Identifier: Apache-2.0 */
/* The grammar of the HIP runtime's log, over all its versions. */
#include "log-line.h"

#include <string.h>

static const char *
skip_blanks (const char *at)
{
  return at + strspn (at, " \t");
}

/* WHO is `8088 : [tid:0x14b2]`, `[pid:461 tid: 0x7f10]` or nothing. */
static const char *
parse_who (const char *at, RocmLogLine *line)
{
  const char *after_digits = skip_blanks (at + strspn (at, G_CSET_DIGITS));

  line->process = -1;
  line->thread = 0;
  if (g_ascii_isdigit (*at) && *after_digits == ':') {
    line->process = g_ascii_strtoll (at, NULL, 10);
    at = skip_blanks (after_digits + 1);
  }
  if (!g_str_has_prefix (at, "[pid:") && !g_str_has_prefix (at, "[tid:"))
    return at;

  gsize length = strcspn (at, "]\n");
  const char *thread = g_strstr_len (at, (gssize) length, "tid:");
  if (at[1] == 'p')
    line->process = g_ascii_strtoll (at + strlen ("[pid:"), NULL, 10);
  if (thread != NULL)
    line->thread = g_ascii_strtoull (thread + strlen ("tid:"), NULL, 16);
  return skip_blanks (at + length + (at[length] == ']'));
}

static gboolean
parse_prefix (const char *at, RocmLogLine *line)
{
  if (!g_ascii_isdigit (at[1]) || at[2] != ':')
    return FALSE;

  at += 3 + strcspn (at + 3, ":\n");
  if (*at != ':')
    return FALSE;
  at += 1 + strspn (at + 1, G_CSET_DIGITS " ");
  if (*at != ':')
    return FALSE;

  at = skip_blanks (at + 1);
  gsize n_digits = strspn (at, G_CSET_DIGITS);
  if (!profpipe_parse_decimal (at, (gssize) n_digits, 3, &line->time) ||
      line->time > PROFPIPE_TIME_LIMIT)
    return FALSE;
  /* Some builds print a stray `d` from a wrong format. */
  at = skip_blanks (at + n_digits + (at[n_digits] == 'd'));
  if (strncmp (at, "us:", 3) != 0)
    return FALSE;
  line->message = parse_who (skip_blanks (at + 3), line);
  return TRUE;
}

gboolean
rocm_log_line_find (const char *text, gsize length, RocmLogLine *line)
{
  const char *end = text + length;

  for (const char *at = text; (at = memchr (at, ':', (gsize) (end - at))) != NULL; at++)
    if (parse_prefix (at, line))
      return TRUE;
  return FALSE;
}

gboolean
rocm_log_may_hold_packet (const char *message)
{
  message = skip_blanks (message);
  return g_str_has_prefix (message, "HWq=") || g_str_has_prefix (message, "SWq=") ||
         g_str_has_prefix (message, "VGPU=") ||
         (strstr (message, "Header") != NULL && strstr (message, "(type=") != NULL);
}

/* Returns what follows `key=` or `key:`. An underscore before the key makes it another. */
static const char *
find_value (const char *text, const char *key)
{
  gsize length = strlen (key);

  for (const char *at = text; (at = strstr (at, key)) != NULL; at++)
    if ((at == text || at[-1] != '_') && (at[length] == '=' || at[length] == ':'))
      return at + length + 1;
  return NULL;
}

/* Returns where the number ends, or NULL. */
static const char *
parse_number (const char *at, guint64 *value)
{
  gboolean is_hexadecimal = FALSE;
  char *end;

  if (at == NULL)
    return NULL;
  /* The error report doubles the prefix, and %p prints null as `(nil)`. */
  for (; at[0] == '0' && at[1] == 'x'; at += 2)
    is_hexadecimal = TRUE;
  *value = 0;
  if (g_str_has_prefix (at, "(nil)"))
    return at + strlen ("(nil)");
  *value = g_ascii_strtoull (at, &end, is_hexadecimal ? 16 : 10);
  return end != at ? end : NULL;
}

static void
store (RocmPacket *packet, gsize offset, gsize size, guint64 value)
{
  value = GUINT64_TO_LE (value);
  memcpy (packet->bytes + offset, &value, size);
}

static gboolean
parse_array (const char *at, guint64 *values, guint count)
{
  for (guint i = 0; i < count; i++) {
    if (at == NULL || *at != (i == 0 ? '[' : ','))
      return FALSE;
    at = parse_number (at + 1, &values[i]);
  }
  return at != NULL && *at == ']';
}

static gboolean
parse_field (const char *text, const RocmField *field, RocmPacket *packet)
{
  const char *at = find_value (text, field->log_key);
  guint64 values[5] = { 0 };

  if (at == NULL)
    return FALSE;
  if (field->style == ROCM_FIELD_CONDITION) {
    while (values[0] < G_N_ELEMENTS (rocm_packet_conditions) &&
           !g_str_has_prefix (at, rocm_packet_conditions[values[0]]))
      values[0]++;
  } else if (field->count > 1 ? !parse_array (at, values, field->count)
                              : parse_number (at, values) == NULL) {
    return FALSE;
  }
  for (guint i = 0; i < field->count; i++)
    store (packet, field->offset + i * field->size, field->size, values[i]);
  return TRUE;
}

static void
parse_place (const char *text, RocmPacket *packet)
{
  guint64 slot;

  parse_number (find_value (text, "HWq"), &packet->queue);
  parse_number (find_value (text, "SWq"), &packet->software_queue);
  /* The error report is of the packet at the read pointer; any other line, of the one written. */
  if (parse_number (find_value (text, packet->lacks_setup ? "rptr" : "wptr"), &slot) != NULL)
    packet->slot = (gint64) MIN (slot, G_MAXINT64);
}

/* Versions differ in their blanks, and a line may be broken anywhere, so all white space goes. */
static char *
dup_dense (const char *text)
{
  GString *dense = g_string_sized_new (strlen (text) + 2);

  for (; *text != '\0'; text++)
    if (!g_ascii_isspace (*text))
      g_string_append_c (dense, *text);
  /* Only a blank kept these keys from passing for digits of the number before them. */
  g_string_replace (dense, "AmdFormat", ",AmdFormat", 1);
  g_string_replace (dense, "cond:", ",cond:", 1);
  return g_string_free (dense, FALSE);
}

const char *
rocm_log_parse_packet (const char *description, RocmPacket *packet)
{
  g_autofree char *text = dup_dense (description);
  guint64 header, format, counts[3];

  packet->lacks_setup = g_str_has_prefix (text, "VGPU=") && strstr (text, "setup=0") != NULL;
  parse_place (text, packet);
  if (parse_number (find_value (text, "Header"), &header) == NULL ||
      strstr (text, "release=") == NULL)
    return "Header";
  store (packet, 0, 2, header);
  if (parse_number (find_value (text, "AmdFormat"), &format) != NULL)
    store (packet, 2, 1, format);
  if (parse_array (find_value (text, "cluster_count"), counts, 3)) {
    store (packet, 0, 1, ROCM_PACKET_VENDOR);
    store (packet, 2, 1, 3);
    store (packet, 12, 4, counts[0]);
    store (packet, 16, 2, counts[1]);
    store (packet, 18, 2, counts[2]);
  }

  RocmPacketKind kind = rocm_packet_get_kind (packet->bytes);
  for (const RocmField *field = rocm_packet_fields; field->column != NULL; field++) {
    if (field->log_key == NULL || (field->kinds & 1U << kind) == 0)
      continue;
    /* The bytes from 48 to 55 are only printed by newer versions. */
    if (!parse_field (text, field, packet) && field->offset != 48)
      return field->log_key;
  }
  return NULL;
}
