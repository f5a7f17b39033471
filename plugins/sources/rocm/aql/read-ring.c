/* SPDX-License-Identifier: Apache-2.0 */
/* A queue's ring as a debugger saves it: bare packets, without a file header. */
#include "packet.h"
#include "readers/readers.h"
#include "status.h"

enum {
  MOST_SLOTS = 1 << 20, /* a real ring has at most 2^17 */
};

gboolean
rocm_read_ring (RocmRecording *recording, ProfpipeInput *input, GError **error)
{
  const char *path = profpipe_input_get_path (input);
  gsize size, n_vacant = 0;
  const char *data = profpipe_input_get_data (input, &size);
  gsize n_slots = size / ROCM_PACKET_SIZE;

  if (n_slots == 0)
    return rocm_fail (error, PROFPIPE_ERROR_FORMAT, ROCM_STATUS_INVALID_PACKET_FORMAT, path,
                      "%" G_GSIZE_FORMAT " bytes are less than one packet of 64", size);
  if (n_slots > MOST_SLOTS)
    return rocm_fail (error, PROFPIPE_ERROR_LIMIT, ROCM_STATUS_INVALID_FILE, path,
                      "%" G_GSIZE_FORMAT " slots are past the limit of %d for a queue dump",
                      n_slots, MOST_SLOTS);

  for (gsize slot = 0; slot < n_slots; slot++) {
    RocmPacket packet = ROCM_BLANK_PACKET;

    memcpy (packet.bytes, data + slot * ROCM_PACKET_SIZE, ROCM_PACKET_SIZE);
    packet.slot = (gint64) slot;
    n_vacant += rocm_packet_is_vacant (packet.bytes);
    profpipe_storage_append (recording->packets, recording->n_packets, packet);
  }

  if (n_vacant > 0)
    profpipe_context_report (recording->context, PROFPIPE_SEVERITY_GAP, path,
                             "%" G_GSIZE_FORMAT " of %" G_GSIZE_FORMAT " slots are marked invalid "
                             "or empty, as consumed and unused ones are",
                             n_vacant, n_slots);
  if (size % ROCM_PACKET_SIZE != 0)
    profpipe_input_report_damage (input, n_slots * ROCM_PACKET_SIZE,
                                  "the last packet has %" G_GSIZE_FORMAT " of its 64 bytes",
                                  size % ROCM_PACKET_SIZE);
  return TRUE;
}
