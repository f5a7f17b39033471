/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "json-values.h"

/* The text of a record between its numbers. The records of a list mostly differ in nothing else,
 * so the next one is read without looking for its keys. */
typedef struct RocmJsonLayout RocmJsonLayout;

RocmJsonLayout *rocm_json_layout_new (void);
void rocm_json_layout_free (RocmJsonLayout *self);

/* Takes a checked record, which must outlive the layout, and the values in it that are wanted. If
 * one is neither absent nor a whole number, no record will fit. */
void rocm_json_layout_learn (RocmJsonLayout *self, RocmJson record, const RocmJson *wanted,
                             gsize n_wanted);

/* If a checked record fits, sets a number for each wanted value, and -1 for those absent. */
gboolean rocm_json_layout_read (const RocmJsonLayout *self, RocmJson record, gint64 *numbers);
