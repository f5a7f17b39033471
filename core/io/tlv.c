/* SPDX-License-Identifier: Apache-2.0 */

#include <profpipe/profpipe.h>

#define TAG_SIZE 2
#define LENGTH_SIZE 4
#define HEAD_SIZE (TAG_SIZE + LENGTH_SIZE)

const char *
profpipe_tlv_next (const char *data, gsize size, gsize *offset, guint16 *tag, gsize *length)
{
  g_return_val_if_fail (offset != NULL && tag != NULL && length != NULL, NULL);

  if (*offset > size || size - *offset < HEAD_SIZE)
    return NULL;

  const char *head = data + *offset;
  gsize claimed = profpipe_read_le (head + TAG_SIZE, LENGTH_SIZE);
  if (claimed > size - *offset - HEAD_SIZE)
    return NULL;

  *tag = (guint16) profpipe_read_le (head, TAG_SIZE);
  *length = claimed;
  *offset += HEAD_SIZE + claimed;
  return head + HEAD_SIZE;
}
