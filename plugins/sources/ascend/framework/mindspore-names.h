/* SPDX-License-Identifier: Apache-2.0 */
/* From MindSpore 2.6 on, a record holds numbers where earlier ones hold words. */
#pragma once

#include <glib.h>

#define MINDSPORE_MODULE_PYTHON 5

/* 2.7 inserts an event at 50, which moves these two up by one. */
#define MINDSPORE_2_6_PYTHON_OBSERVED 52
#define MINDSPORE_2_6_LAST_EVENT 67

/* A number out of range reads as "Default". */
const char *mindspore_stage_word (guint number);
const char *mindspore_module_word (guint number);
const char *mindspore_event_word (guint number, gboolean since_2_7);
