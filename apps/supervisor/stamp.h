/* SPDX-License-Identifier: Apache-2.0 */
/* A stamp in a result folder says from which input and settings its files came, so that a rerun
 * can keep them. */
#pragma once

#include "task.h"

typedef struct AppStamp AppStamp;

/* A text that changes with the program's version and with any of its plugins. */
char *app_stamp_mark_program (ProfpipeRegistry *registry);

/* Surveys the task's input as it is now. The task must outlive the stamp. */
AppStamp *app_stamp_new (const AppTask *task, const char *program_mark);
void app_stamp_free (AppStamp *self);

/* The bytes that a worker is likely to need for that input. */
guint64 app_stamp_estimate_memory (const AppStamp *self);

/* If the results in the folder are whole and came from the same input and settings, it tells their
 * damage again as `report` events and returns the `end` event. Otherwise it returns NULL. */
char *app_stamp_resume (const AppStamp *self, void (*tell) (const char *line, gpointer data),
                        gpointer data);

/* For before the task runs, and after it has ended. A failed task gets no stamp. */
void app_stamp_remove (const AppStamp *self);
void app_stamp_write (const AppStamp *self);

/* Removes the task's earlier results unless they can be kept; without a mark, they cannot. If a job
 * stops midway, the ranks that it has not reached then do not pass for new. Of results that are
 * kept, it returns the events of app_stamp_resume(), `end` last; otherwise NULL. */
GPtrArray *app_stamp_keep_or_remove (const AppTask *task, const char *program_mark);
