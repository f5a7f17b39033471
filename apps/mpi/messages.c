/* SPDX-License-Identifier: Apache-2.0 */
#include "messages.h"

#include <mpi.h>
#include <string.h>

/* MPI offers no descriptor to wait on, and its blocking calls spin on a processor that a worker
 * could use. */
#define POLL_MILLISECONDS 2

typedef struct {
  MessageFunc receive;
  gpointer data;
} Watch;

void
message_send (guint receiver, MessageKind kind, gconstpointer content, gsize size)
{
  MPI_Send (content, (int) size, MPI_BYTE, (int) receiver, (int) kind, MPI_COMM_WORLD);
}

void
message_send_text (guint receiver, MessageKind kind, const char *text)
{
  message_send (receiver, kind, text, strlen (text) + 1);
}

/* A probe that finds nothing also moves the library on, so a second one may find something. */
static gboolean
probe (MPI_Status *status)
{
  int found = 0;

  for (int attempt = 0; attempt < 2 && !found; attempt++)
    MPI_Iprobe (MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, status);
  return found;
}

static gboolean
poll_messages (gpointer data)
{
  const Watch *watch = data;
  MPI_Status status;

  while (probe (&status)) {
    int size = 0;

    MPI_Get_count (&status, MPI_BYTE, &size);

    char *content = g_malloc (size);
    MPI_Recv (content, size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
              MPI_STATUS_IGNORE);

    g_autoptr (GBytes) bytes = g_bytes_new_take (content, size);
    watch->receive (status.MPI_SOURCE, status.MPI_TAG, bytes, watch->data);
  }
  return G_SOURCE_CONTINUE;
}

guint
message_watch (MessageFunc receive, gpointer data)
{
  Watch watch = { receive, data };

  return g_timeout_add_full (G_PRIORITY_DEFAULT, POLL_MILLISECONDS, poll_messages,
                             g_memdup2 (&watch, sizeof watch), g_free);
}
