/* SPDX-License-Identifier: Apache-2.0 */
/* The FLOPs and bytes of operators. Bytes are the least traffic: each input is read once, and each
 * result written once. What is not recorded is NaN, and so is every cost that is made from it. */
#pragma once

#include <math.h>

#include "kernel-classes.h"

typedef struct Formula Formula;

typedef enum {
  FORMULA_WRAPS = 1 << 0,         /* it gives way to a product or the like that it calls */
  FORMULA_BACKWARD = 1 << 1,      /* of attention */
  FORMULA_HEADS_FIRST = 1 << 2,   /* [batch, heads, length, size], and masks that start together */
  FORMULA_WINDOW = 1 << 3,        /* the length of a window follows the flag of causality */
  FORMULA_WHOLE_CACHE = 1 << 4,   /* keys and values are a whole cache */
  FORMULA_WITH_WEIGHTS = 1 << 5,  /* a norm's vectors count */
  FORMULA_GIVES_BOOLEAN = 1 << 6, /* a comparison */
} FormulaFlags;

struct Formula {
  const char *names; /* parted by blanks */
  KernelClass category;
  void (*cost) (ProfpipeCall *call, const Formula *formula);
  int numbers[3]; /* as `cost` reads them: mostly the positions of arguments */
  FormulaFlags flags;
  ProfpipeFormula *plugin;
};

/* Each ends with an entry without names. */
extern const Formula matrix_formulas[], attention_formulas[], streaming_formulas[];

typedef struct Formulas Formulas;

/* The bundled formulas, and those of the product `formulas`. */
Formulas *formulas_new (ProfpipeContext *context, GError **error);
void formulas_free (Formulas *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Formulas, formulas_free)

const Formula *formulas_find (const Formulas *self, const char *name);

/* For a kernel that has no formula but whose results are recorded. */
void cost_by_category (ProfpipeCall *call, KernelClass category);

/* Of all recorded arguments and results. */
double count_all_bytes (ProfpipeCall *call);

static inline gboolean
is_matrix_work (KernelClass category)
{
  return category == KERNEL_CLASS_PRODUCT || category == KERNEL_CLASS_CONVOLUTION ||
         category == KERNEL_CLASS_ATTENTION;
}
