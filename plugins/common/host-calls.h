/* SPDX-License-Identifier: Apache-2.0 */
/* What an event on the host does, where its role does not tell enough to find a cure. */
#pragma once

#include <profpipe/profpipe.h>

typedef enum {
  HOST_KIND_PLAIN,
  /* These keep a thread from issuing work. */
  HOST_KIND_ALLOCATION,
  HOST_KIND_COMPILATION,
  HOST_KIND_LOADING, /* of code, or of a context or stream, on first use */
  HOST_KIND_SYNCHRONISATION,
  HOST_KIND_COPY, /* one that returns only when it is done */
  HOST_KIND_GARBAGE,
  HOST_KIND_COLLECTIVE, /* that the host carries out */
  HOST_KIND_SLEEP,      /* on a lock, a queue, a socket or the clock */
  HOST_KIND_SAVING,
  HOST_KIND_CAPTURE, /* a range in which a graph is recorded, so that launches run nothing */
  HOST_KIND_REPLAY,  /* the launch of a whole graph */
  N_BLOCKING_KINDS,
  /* These only tell of the program. */
  HOST_KIND_CAPTURE_BEGIN = N_BLOCKING_KINDS,
  HOST_KIND_CAPTURE_END,
  HOST_KIND_COMPILED, /* a range that runs compiled code */
  HOST_KIND_BACKWARD,
  HOST_KIND_SERIAL_FETCH, /* the training thread makes the batch itself */
} HostKind;

HostKind host_kind_find (ProfpipeRole role, const char *name);

/* A runtime call's name without the layer that a profiler puts before it. */
const char *host_call_get_name (const char *name);
