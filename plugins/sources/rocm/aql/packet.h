/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

/* The product that holds the table of packets. */
#define ROCM_PRODUCT_PACKETS "rocm-packets"

enum {
  ROCM_PACKET_SIZE = 64,
  ROCM_KERNEL_OBJECT_OFFSET = 32,
  ROCM_KERNARG_OFFSET = 40,
};

/* The first six are the values of hsa_packet_type_t; the rest are AMD's own formats of the first.
 */
typedef enum {
  ROCM_PACKET_VENDOR,
  ROCM_PACKET_INVALID,
  ROCM_PACKET_KERNEL_DISPATCH,
  ROCM_PACKET_BARRIER_AND,
  ROCM_PACKET_AGENT_DISPATCH,
  ROCM_PACKET_BARRIER_OR,
  ROCM_PACKET_PM4,
  ROCM_PACKET_BARRIER_VALUE,
  ROCM_PACKET_EXTENDED_DISPATCH,
  ROCM_PACKET_UNKNOWN,
} RocmPacketKind;

/* An AQL packet, and what a log tells about it. A number that is not known is -1. */
typedef struct {
  char bytes[ROCM_PACKET_SIZE];
  guint32 kernel_name; /* a string of the segment */
  gint64 line, time, process;
  gint64 slot;
  guint64 queue, software_queue; /* addresses, or 0 */
  gint64 status;                 /* of the queue error that it caused */
  gboolean lacks_setup;          /* the runtime's error report prints 0 for it */
} RocmPacket;

typedef enum {
  ROCM_FIELD_DECIMAL,
  ROCM_FIELD_SIGNED,
  ROCM_FIELD_ADDRESS,
  ROCM_FIELD_CONDITION,
} RocmFieldStyle;

/* One field, or an array of them, in the body of some kinds of packet. */
typedef struct {
  const char *column;
  const char *log_key; /* nullable; as the HIP runtime's log has it */
  guint kinds;         /* bit N for kind N */
  guint8 offset, size, count;
  guint8 bits; /* the low ones that count, or 0 for all */
  RocmFieldStyle style;
} RocmField;

/* Fields that share a column are neighbours. It ends with a NULL column. */
extern const RocmField rocm_packet_fields[];
extern const char *const rocm_packet_conditions[4];

#define ROCM_BLANK_PACKET                                                                          \
  ((RocmPacket){ .line = -1, .time = -1, .process = -1, .slot = -1, .status = -1 })

RocmPacketKind rocm_packet_get_kind (const char *bytes);
const char *rocm_packet_kind_get_type (RocmPacketKind kind);
const char *rocm_packet_kind_get_format (RocmPacketKind kind);
gboolean rocm_packet_is_dispatch (const char *bytes);

/* A slot that holds no packet: consumed, or never written. */
gboolean rocm_packet_is_vacant (const char *bytes);

/* What makes a packet invalid, or NULL. */
const char *rocm_packet_find_problem (const RocmPacket *packet);

/* Whether the start of a file looks like a queue dump. */
gboolean rocm_packets_are_plausible (const char *data, gsize size);
