/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <glib.h>

/* Whether `path` is `folder` or lies in it. Both are absolute and canonical. */
gboolean app_path_lies_in (const char *path, const char *folder);

/* The absolute path of the folder NAME.profpipe in the working directory. */
char *app_path_name_results (const char *name);
