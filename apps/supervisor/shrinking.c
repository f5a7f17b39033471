/* SPDX-License-Identifier: Apache-2.0 */
#include "shrinking.h"

#include <fcntl.h>
#include <limits.h>
#include <profpipe/profpipe.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A line of /proc/self/maps is "START-END", four more fields and the path. */
#define LONGEST_LINE (PATH_MAX + 128)

static void (*tell_path) (const char *path);
static struct sigaction usual;

/* All that follows runs in the signal handler, so it neither allocates nor uses stdio. */

static guintptr
read_address (const char **text)
{
  guintptr address = 0;

  for (; g_ascii_isxdigit (**text); (*text)++)
    address = address << 4 | (guintptr) g_ascii_xdigit_value (**text);
  (*text)++;
  return address;
}

static gboolean
covers (const char *line, guintptr address)
{
  guintptr start = read_address (&line);

  return start <= address && address < read_address (&line);
}

/* Returns the path of the file that is mapped at the address, as a part of `line`; or NULL. */
static const char *
find_mapped_file (guintptr address, char line[LONGEST_LINE])
{
  int maps = open ("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  gboolean found = FALSE;
  gsize length = 0;
  char block[1024];

  if (maps < 0)
    return NULL;
  for (gssize size; !found && (size = read (maps, block, sizeof block)) > 0;) {
    for (gssize i = 0; !found && i < size; i++) {
      if (block[i] == '\n') {
        line[length] = '\0';
        length = 0;
        found = covers (line, address);
      } else if (length + 1 < LONGEST_LINE) {
        line[length++] = block[i];
      }
    }
  }
  close (maps);
  return found ? strchr (line, '/') : NULL;
}

/* A plugin that was cut short raises the same signal when it is loaded. */
static gboolean
is_module (const char *path)
{
  const char *ending = strstr (strrchr (path, '/'), ".so");

  return ending != NULL && (ending[3] == '\0' || (ending[3] == '.' && g_ascii_isdigit (ending[4])));
}

static void
on_bus_error (int number, siginfo_t *details, void *unused)
{
  char line[LONGEST_LINE] = "";
  const char *path =
      details->si_code == BUS_ADRERR ? find_mapped_file ((guintptr) details->si_addr, line) : NULL;

  if (path != NULL && !is_module (path)) {
    tell_path (path);
    _exit (PROFPIPE_EXIT_FAILED);
  }
  sigaction (number, &usual, NULL);
  raise (number);
}

void
app_shrinking_watch (void (*tell) (const char *path))
{
  struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

  tell_path = tell;
  sigaction (SIGBUS, &action, &usual);
}
