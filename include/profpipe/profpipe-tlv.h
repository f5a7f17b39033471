/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>
#include <profpipe/profpipe-version.h>

G_BEGIN_DECLS

/**
 * profpipe_tlv_next: (skip)
 * @data: a run of records, each a little-endian 16-bit tag, a 32-bit length and that many bytes
 * @size: the size of @data
 * @offset: (inout): where the next record begins
 * @tag: (out): the record's tag
 * @length: (out): the length of its value
 *
 * Steps through tag-length-value records. If @offset is below @size when it returns %NULL, the
 * record at @offset is cut short.
 *
 * Returns: (nullable): the next value, or %NULL if no whole record follows
 */
PROFPIPE_API const char *profpipe_tlv_next (const char *data, gsize size, gsize *offset,
                                            guint16 *tag, gsize *length);

#ifndef __GI_SCANNER__
/* Reads an unaligned little-endian integer of 1 to 8 bytes. */
static inline guint64
profpipe_read_le (const char *data, gsize size)
{
  guint64 value = 0;
  __builtin_memcpy (&value, data, size);
  return GUINT64_FROM_LE (value);
}
#endif

G_END_DECLS
