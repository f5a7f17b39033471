/* SPDX-License-Identifier: Apache-2.0 */
/* Process 0, the leader, is the command line and its supervisor. Each other process is a helper: it
 * starts a worker for each order that it gets, and passes on what the worker says. */
#pragma once

#include "seats.h"

#define LEADER 0

typedef enum {
  MESSAGE_ORDER, /* to a helper: a worker's order */
  MESSAGE_LEAVE, /* to a helper: there are no more */
  MESSAGE_LINE,  /* to the leader: an event, with its NUL */
  MESSAGE_GONE,  /* to the leader: the worker's wait status, as text */
} MessageKind;

typedef void (*MessageFunc) (guint sender, MessageKind kind, GBytes *content, gpointer data);

void message_send (guint receiver, MessageKind kind, gconstpointer content, gsize size);
void message_send_text (guint receiver, MessageKind kind, const char *text);

/* Calls `receive` from the default main context for each message. Returns the source's id. */
guint message_watch (MessageFunc receive, gpointer data);

/* The two parts. The leader returns the program's exit code. */
ProfpipeExit lead (int argc, char **argv, const AppHelper *all, guint count);
void help (void);
