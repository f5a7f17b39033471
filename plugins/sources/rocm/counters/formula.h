/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Arithmetic on named values: + - * / and brackets. */
typedef struct RocmFormula RocmFormula;

/* Gives a name its number, or -1 if there is no such value. */
typedef int (*RocmResolveFunc) (const char *name, gpointer user_data);
typedef double (*RocmValueFunc) (int number, gpointer user_data);

/* @text is the program's own and well formed. Returns NULL if it names a value that is not there. */
RocmFormula *rocm_formula_new (const char *text, RocmResolveFunc resolve, gpointer user_data);
void rocm_formula_free (RocmFormula *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (RocmFormula, rocm_formula_free)

double rocm_formula_evaluate (const RocmFormula *self, RocmValueFunc value, gpointer user_data);
