/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <gio/gio.h>

/* The columns of kernel_stats.csv after the name. */
typedef enum {
  KERNEL_CALLS,
  KERNEL_TOTAL,
  KERNEL_AVERAGE,
  KERNEL_PERCENTAGE,
  KERNEL_SHORTEST,
  KERNEL_LONGEST,
  KERNEL_DEVIATION,
  KERNEL_N_FIGURES,
} KernelFigure;

#define DESKTOP_TYPE_KERNEL (desktop_kernel_get_type ())
G_DECLARE_FINAL_TYPE (DesktopKernel, desktop_kernel, DESKTOP, KERNEL, GObject)

struct _DesktopKernel {
  GObject parent_instance;

  char *name;
  char *folded_name; /* for searching and sorting */
  double figures[KERNEL_N_FIGURES];
};

/* Reads the text of a kernel_stats.csv that profpipe has just written. */
GListModel *desktop_kernels_parse (const char *text, GError **error);
