/* SPDX-License-Identifier: Apache-2.0 */
/* The collectives with their tasks, from which communication.json and its matrix follow. */
#pragma once

#include <profpipe/profpipe.h>

typedef enum {
  ASCEND_MOVE_OTHER,
  ASCEND_MOVE_WAIT,
  ASCEND_MOVE_COPY,    /* by SDMA */
  ASCEND_MOVE_PAYLOAD, /* by RDMA */
} AscendMoveKind;

/* The first five are communication.json's, in its order. */
typedef enum {
  ASCEND_LINK_RDMA,
  ASCEND_LINK_HCCS,
  ASCEND_LINK_PCIE,
  ASCEND_LINK_SDMA,
  ASCEND_LINK_SIO,
  ASCEND_LINK_LOCAL,
} AscendLink;

typedef struct {
  gint64 start, end, bytes;
  guint32 collective;          /* its place among them */
  guint32 source, destination; /* ranks in the group, or PROFPIPE_NONE */
  guint16 plane;
  guint8 kind : 2, is_master : 1, link : 3;
} AscendMove;

typedef struct {
  const char *name, *group_id; /* of the segment */
  guint32 event, first_move, n_moves;
} AscendExchange;

typedef struct {
  AscendExchange *collectives;
  AscendMove *moves; /* by collective, plane and start, once sorted */
  guint32 n_collectives, n_moves;
} AscendExchanges;

void ascend_exchanges_sort (AscendExchanges *self);
void ascend_exchanges_free (AscendExchanges *self);

/* In `hcom_allReduce__586_3_1`, 586 ends the group's number and 3 counts its operators. Returns
 * the former, or NULL; `sequence` is only set if the name has one. */
char *ascend_split_collective (const char *name, gint64 *sequence);
