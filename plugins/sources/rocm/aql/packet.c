/* SPDX-License-Identifier: Apache-2.0 */
/* The layout and the rules of AQL packets, as in hsa.h and hsa_ext_amd.h. */
#include "packet.h"

#include <string.h>

enum {
  DISPATCH = 1 << ROCM_PACKET_KERNEL_DISPATCH,
  EXTENDED = 1 << ROCM_PACKET_EXTENDED_DISPATCH,
  BARRIERS = 1 << ROCM_PACKET_BARRIER_AND | 1 << ROCM_PACKET_BARRIER_OR,
  AGENT = 1 << ROCM_PACKET_AGENT_DISPATCH,
  PM4 = 1 << ROCM_PACKET_PM4,
  VALUE = 1 << ROCM_PACKET_BARRIER_VALUE,
  ALL = DISPATCH | EXTENDED | BARRIERS | AGENT | PM4 | VALUE | 1 << ROCM_PACKET_VENDOR,

  LARGEST_WORKGROUP = 1024, /* on every AMD GPU */
  PM4_VALID_BIT = 1 << 23,
};

/* clang-format off */
const RocmField rocm_packet_fields[] = {
  { "Dimensions", "setup", DISPATCH, 2, 2, 1, 2, ROCM_FIELD_DECIMAL },
  { "Dimensions", "setup", EXTENDED, 3, 1, 1, 2, ROCM_FIELD_DECIMAL },
  { "Workgroup_Size", "workgroup", DISPATCH | EXTENDED, 4, 2, 3, 0, ROCM_FIELD_DECIMAL },
  { "Grid_Size", "grid", DISPATCH, 12, 4, 3, 0, ROCM_FIELD_DECIMAL },
  { "Private_Segment_Size", "private_seg_size", DISPATCH | EXTENDED, 24, 4, 1, 0, ROCM_FIELD_DECIMAL },
  { "Group_Segment_Size", "group_seg_size", DISPATCH | EXTENDED, 28, 4, 1, 0, ROCM_FIELD_DECIMAL },
  { "Kernel_Object", "kernel_obj", DISPATCH | EXTENDED, 32, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Kernarg_Address", "kernarg_address", DISPATCH | EXTENDED, 40, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Correlation_Id", "correlation_id", DISPATCH, 48, 8, 1, 0, ROCM_FIELD_DECIMAL },
  { "Completion_Signal", "completion_signal", ALL, 56, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Dependency_Signals", "dep_signal", BARRIERS, 8, 8, 5, 0, ROCM_FIELD_ADDRESS },
  { "Dependency_Signals", "dep_signal", EXTENDED, 48, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Dependency_Signals", "signal", VALUE, 8, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Value", "value", VALUE, 16, 8, 1, 0, ROCM_FIELD_SIGNED },
  { "Mask", "mask", VALUE, 24, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Condition", "cond", VALUE, 32, 4, 1, 0, ROCM_FIELD_CONDITION },
  { "Function_Type", NULL, AGENT, 2, 2, 1, 0, ROCM_FIELD_DECIMAL },
  { "Return_Address", NULL, AGENT, 8, 8, 1, 0, ROCM_FIELD_ADDRESS },
  { "Arguments", NULL, AGENT, 16, 8, 4, 0, ROCM_FIELD_ADDRESS },
  { "Buffer_Address", NULL, PM4, 8, 8, 1, 48, ROCM_FIELD_ADDRESS },
  { "Buffer_Dwords", NULL, PM4, 16, 4, 1, 20, ROCM_FIELD_DECIMAL },
  /* The count along x is wider than the other two, so the log's array is taken apart. */
  { "Cluster_Count_X", NULL, EXTENDED, 12, 4, 1, 0, ROCM_FIELD_DECIMAL },
  { "Cluster_Count_Y", NULL, EXTENDED, 16, 2, 1, 0, ROCM_FIELD_DECIMAL },
  { "Cluster_Count_Z", NULL, EXTENDED, 18, 2, 1, 0, ROCM_FIELD_DECIMAL },
  { "Cluster_Size", "cluster_size", EXTENDED, 20, 1, 3, 0, ROCM_FIELD_DECIMAL },
  { 0 },
};
/* clang-format on */

const char *const rocm_packet_conditions[4] = { "EQ", "NE", "LT", "GTE" };

RocmPacketKind
rocm_packet_get_kind (const char *bytes)
{
  guint8 type = (guint8) bytes[0], format = (guint8) bytes[2];

  if (type == ROCM_PACKET_VENDOR && format >= 1 && format <= 3)
    return ROCM_PACKET_PM4 + format - 1;
  return type <= ROCM_PACKET_BARRIER_OR ? type : ROCM_PACKET_UNKNOWN;
}

const char *
rocm_packet_kind_get_type (RocmPacketKind kind)
{
  static const char *const types[] = { "VENDOR_SPECIFIC", "INVALID",        "KERNEL_DISPATCH",
                                       "BARRIER_AND",     "AGENT_DISPATCH", "BARRIER_OR" };

  if (kind == ROCM_PACKET_UNKNOWN)
    return "UNKNOWN";
  return types[kind < ROCM_PACKET_PM4 ? kind : ROCM_PACKET_VENDOR];
}

const char *
rocm_packet_kind_get_format (RocmPacketKind kind)
{
  static const char *const formats[] = { "PM4_INDIRECT_BUFFER", "BARRIER_VALUE",
                                         "EXTENDED_DISPATCH" };

  return kind >= ROCM_PACKET_PM4 && kind < ROCM_PACKET_UNKNOWN ? formats[kind - ROCM_PACKET_PM4]
                                                               : NULL;
}

gboolean
rocm_packet_is_dispatch (const char *bytes)
{
  return (1 << rocm_packet_get_kind (bytes) & (DISPATCH | EXTENDED)) != 0;
}

static gboolean
is_zero (const char *bytes, gsize from, gsize to)
{
  while (from < to && bytes[from] == 0)
    from++;
  return from == to;
}

gboolean
rocm_packet_is_vacant (const char *bytes)
{
  return bytes[0] == ROCM_PACKET_INVALID || is_zero (bytes, 0, ROCM_PACKET_SIZE);
}

static const char *
check_header (const char *bytes)
{
  guint header = (guint) profpipe_read_le (bytes, 2);

  if (rocm_packet_get_kind (bytes) == ROCM_PACKET_UNKNOWN)
    return "the type is unknown";
  if (header >> 13 != 0)
    return "reserved bits of the header are set";
  if ((header >> 9 & 3) == 3 || (header >> 11 & 3) == 3)
    return "a fence scope is unknown";
  return NULL;
}

static const char *
check_dispatch (const RocmPacket *packet)
{
  const char *bytes = packet->bytes;
  guint64 setup = profpipe_read_le (bytes + 2, 2), work_items = 1;

  if (!packet->lacks_setup && (setup < 1 || setup > 3))
    return "the number of dimensions is not 1, 2 or 3";
  for (gsize i = 0; i < 3; i++) {
    guint64 workgroup = profpipe_read_le (bytes + 4 + 2 * i, 2);

    if (workgroup == 0)
      return "a workgroup size is 0";
    if (profpipe_read_le (bytes + 12 + 4 * i, 4) == 0)
      return "a grid size is 0";
    work_items *= workgroup;
  }
  if (work_items > LARGEST_WORKGROUP)
    return "the workgroup has more than 1024 work-items";
  if (profpipe_read_le (bytes + ROCM_KERNEL_OBJECT_OFFSET, 8) == 0)
    return "the kernel object is null";
  return is_zero (bytes, 10, 12) ? NULL : "reserved bytes are set";
}

const char *
rocm_packet_find_problem (const RocmPacket *packet)
{
  const char *bytes = packet->bytes;
  const char *problem = check_header (bytes);

  if (problem != NULL)
    return problem;
  switch (rocm_packet_get_kind (bytes)) {
  case ROCM_PACKET_INVALID:
    return "the slot is marked invalid: consumed, or not yet published";
  case ROCM_PACKET_VENDOR:
    return rocm_packet_is_vacant (bytes) ? "the slot is all zeros" : "the vendor format is unknown";
  case ROCM_PACKET_KERNEL_DISPATCH:
    return check_dispatch (packet);
  case ROCM_PACKET_AGENT_DISPATCH:
    return is_zero (bytes, 4, 8) && is_zero (bytes, 48, 56) ? NULL : "reserved bytes are set";
  case ROCM_PACKET_BARRIER_AND:
  case ROCM_PACKET_BARRIER_OR:
    return is_zero (bytes, 2, 8) && is_zero (bytes, 48, 56) ? NULL : "reserved bytes are set";
  case ROCM_PACKET_PM4:
    if ((bytes[8] & 3) != 0)
      return "the buffer is not aligned to 4 bytes";
    return (profpipe_read_le (bytes + 16, 4) & PM4_VALID_BIT) != 0
               ? NULL
               : "the buffer is not marked valid";
  case ROCM_PACKET_BARRIER_VALUE:
    return profpipe_read_le (bytes + 32, 4) < G_N_ELEMENTS (rocm_packet_conditions)
               ? NULL
               : "the condition is unknown";
  default:
    return is_zero (bytes, 4, 6) ? "a workgroup size is 0" : NULL;
  }
}

/* Other binary files are full of small numbers too, so a few sound headers prove nothing. */
gboolean
rocm_packets_are_plausible (const char *data, gsize size)
{
  gsize n_written = 0, n_consumed = 0, n_sound_headers = 0, n_valid = 0;

  for (gsize offset = 0; offset + ROCM_PACKET_SIZE <= size; offset += ROCM_PACKET_SIZE) {
    RocmPacket packet = ROCM_BLANK_PACKET;

    memcpy (packet.bytes, data + offset, ROCM_PACKET_SIZE);
    if (is_zero (packet.bytes, 0, ROCM_PACKET_SIZE))
      continue;
    n_written++;
    if (check_header (packet.bytes) != NULL ||
        rocm_packet_get_kind (packet.bytes) == ROCM_PACKET_VENDOR)
      continue;
    n_sound_headers++;
    n_consumed += packet.bytes[0] == ROCM_PACKET_INVALID;
    n_valid += rocm_packet_find_problem (&packet) == NULL;
  }
  if (n_valid == 0)
    return n_written > 0 && n_sound_headers == n_written && size % ROCM_PACKET_SIZE == 0;
  return 2 * n_sound_headers >= n_written && 8 * n_valid >= n_written - n_consumed;
}
