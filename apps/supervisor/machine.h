/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* The processors that this process may run on. A batch system often grants only some. */
guint app_machine_count_processors (void);

/* The bytes that this process and its children can still take, by the kernel's estimate and the
 * limits of their control groups. G_MAXUINT64 if nothing tells. */
guint64 app_machine_get_free_memory (void);
