/* SPDX-License-Identifier: Apache-2.0 */
/* What a GPU kernel does, told from its name by the tables `*.classes`. */
#pragma once

#include <profpipe/profpipe.h>

typedef enum {
  KERNEL_CLASS_OTHER,
  KERNEL_CLASS_COMMUNICATION,
  KERNEL_CLASS_COPY,
  KERNEL_CLASS_PRODUCT,
  KERNEL_CLASS_CONVOLUTION,
  KERNEL_CLASS_ATTENTION,
  KERNEL_CLASS_NORM,
  KERNEL_CLASS_SOFTMAX,
  KERNEL_CLASS_ELEMENTWISE,
  KERNEL_CLASS_REDUCTION,
  KERNEL_CLASS_LAYOUT, /* casts, transposes and copying kernels */
  KERNEL_CLASS_EMBEDDING,
  KERNEL_CLASS_OPTIMIZER,
  KERNEL_CLASS_FILL,
} KernelClass;

/* As the tables spell it. */
const char *kernel_class_get_name (KernelClass kernel_class);

typedef struct KernelClasses KernelClasses;

KernelClasses *kernel_classes_new (void);
void kernel_classes_free (KernelClasses *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KernelClasses, kernel_classes_free)

/* Appends a table's rules. A bad line fails with its file, number and cause. */
gboolean kernel_classes_add_file (KernelClasses *self, ProfpipeContext *context, const char *path,
                                  GError **error);

/* Reads the file of the option, if any; then those in the plugin folders; then the bundled one. */
KernelClasses *kernel_classes_load (ProfpipeContext *context, const char *option, GError **error);

/* Gives a stage the option `kernel-classes`, a `char *` at @offset. */
void kernel_classes_add_option (GObjectClass *klass, gsize offset);

/* These run regular expressions, so ask once for each name. */
KernelClass kernel_classes_find (const KernelClasses *self, const char *name);
ProfpipeRole kernel_classes_find_role (const KernelClasses *self, const char *name);

/* Whether a call of a GPU's runtime blocks until the device is done, or only issues work. */
ProfpipeRole runtime_call_find_role (const char *name);
