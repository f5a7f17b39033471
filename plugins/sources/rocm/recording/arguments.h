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

/* Gives an event what has been put, and begins anew. */
void rocm_arguments_finish (RocmArguments *self, ProfpipeSegment *segment, guint32 row);

/* Gives a kernel all its arguments. Nothing must have been put. */
void rocm_arguments_set_kernel (RocmArguments *self, ProfpipeSegment *segment, guint32 row,
                                const RocmKernel *kernel);
