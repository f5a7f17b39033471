/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* A worker is this same program, started again to run one pipeline on one capture. */

#define APP_WORKER_FLAG "--internal-worker"

/* It writes the run's events here, a line each, where a plugin's printing cannot mix with them. */
#define APP_WORKER_EVENT_FD 3

/* If an input shrinks under it, its last line is no event, but this and the file's path. */
#define APP_WORKER_SHRANK "shrank "

/* Its exit status when memory has run out, and the words for that. */
#define APP_WORKER_EXIT_NO_MEMORY 112
#define APP_OUT_OF_MEMORY                                                                          \
  "ran out of memory; allow it more, or analyse less at once with --jobs or --hooks"

/* The same for the disk that holds what does not fit in memory. */
#define APP_WORKER_EXIT_NO_SCRATCH 113
#define APP_OUT_OF_SCRATCH                                                                         \
  "ran out of scratch space; set TMPDIR to a folder with room, or allow it more --memory"

/* An order holds the pipeline's text, the capture, the result folder, the number of jobs, the
 * bytes of memory, whether the capture is one of a job, how many more to reckon with in the check
 * for room, and the `stage-end` events to restore. */
#define APP_WORKER_ORDER_TYPE "(ayayayutbuas)"
#define APP_WORKER_ORDER_FORMAT "(^ay^ay^ayutbu^as)"

/* It reads its parent's process id and its order here. */
#define APP_WORKER_ORDER_FD 4
#define APP_WORKER_LETTER_TYPE "(i" APP_WORKER_ORDER_TYPE ")"

/* How long it may take to stop after SIGTERM, before it is killed with all that it started. The
 * runner abandons a deaf stage after one second, and then has files to discard. */
#define APP_WORKER_GRACE_SECONDS 2

/* To be called before the arguments are parsed. It returns only if this process is no worker. */
void app_worker_take_over (int argc, char **argv);
