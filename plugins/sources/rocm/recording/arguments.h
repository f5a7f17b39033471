/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe.h>

#include "records.h"

/* Puts together the arguments of one event at a time. They leave out what is unique to the event,
 * so that the repeats of a kernel share one text. */
typedef struct RocmArguments RocmArguments;

RocmArguments *rocm_arguments_new (void);
void rocm_arguments_free (RocmArguments *self);

/* These leave out a negative number, and a text that is NULL or empty. */
void rocm_arguments_put_number (RocmArguments *self, const char *key, gint64 value);
void rocm_arguments_put_text (RocmArguments *self, const char *key, const char *text);

/* A kernel has no other arguments. */
void rocm_arguments_put_kernel (RocmArguments *self, const RocmKernel *kernel);

/* Gives an event what has been put, and begins anew. */
void rocm_arguments_finish (RocmArguments *self, ProfpipeSegment *segment, guint32 row);
