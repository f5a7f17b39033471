/* SPDX-License-Identifier: Apache-2.0 */
/* Parsing these takes longer than compiling most files, so large targets precompile them. */
#include <gio/gio.h>
#include <json-glib/json-glib.h>
