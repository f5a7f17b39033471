/* SPDX-License-Identifier: Apache-2.0 */
#include <adwaita.h>
#include <json-glib/json-glib.h>
