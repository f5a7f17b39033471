/* SPDX-License-Identifier: Apache-2.0 */
#include "terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static gboolean status_shown;
static GPtrArray *aliases; /* in pairs: a path, and what is shown for it */
static GPtrArray *told;

static void
append_escaped (GString *out, const char *text, const char *line_break)
{
  while (*text != '\0') {
    gunichar character = g_utf8_get_char_validated (text, -1);

    if (character == (gunichar) -1 || character == (gunichar) -2) {
      g_string_append_printf (out, "\\x%02x", (guchar) *text++);
      continue;
    }
    if (character == '\n' && line_break != NULL)
      g_string_append (out, line_break);
    else if (g_unichar_iscntrl (character))
      g_string_append_printf (out, "\\u%04x", character);
    else
      g_string_append_unichar (out, character);
    text = g_utf8_next_char (text);
  }
}

static void
print_as_is (const char *text)
{
  fputs (text, stdout);
}

static void
tell_as_is (const char *text)
{
  fputs (text, stderr);
}

/* Unlike SIG_IGN, a handler is not handed down to the programs that a plugin starts. */
static void
on_failed_write (int number)
{
}

void
app_terminal_init (void)
{
  struct sigaction action = { .sa_handler = on_failed_write, .sa_flags = SA_RESTART };

  sigaction (SIGPIPE, &action, NULL);
  sigaction (SIGXFSZ, &action, NULL);
  /* A file that took the number of a closed stream would get the text meant for that stream. */
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", O_RDWR);
  }
  g_set_print_handler (print_as_is);
  g_set_printerr_handler (tell_as_is);
}

gboolean
app_terminal_flush (void)
{
  struct pollfd output = { .fd = STDOUT_FILENO };

  return (fflush (stdout) == 0 && !ferror (stdout)) ||
         (poll (&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0);
}

void
app_terminal_add_alias (const char *path, const char *alias)
{
  g_autoptr (GString) shown = g_string_new (NULL);

  /* It may come to stand inside a JSON string. */
  append_escaped (shown, alias, NULL);
  if (strpbrk (shown->str, "\"\\") != NULL)
    return;
  if (aliases == NULL)
    aliases = g_ptr_array_new ();
  g_ptr_array_add (aliases, g_strdup (path));
  g_ptr_array_add (aliases, g_strdup (alias));
}

void
app_terminal_note_told (GPtrArray *lines)
{
  told = lines;
}

/* One write per line, since workers share the stream. */
static void
write_line (FILE *stream, GString *line)
{
  app_show_status (NULL);
  for (guint i = 0; aliases != NULL && i < aliases->len; i += 2)
    g_string_replace (line, aliases->pdata[i], aliases->pdata[i + 1], 0);
  g_string_append_c (line, '\n');
  fputs (line->str, stream);
  fflush (stream);
}

void
app_print (const char *format, ...)
{
  g_autoptr (GString) line = g_string_new (NULL);
  va_list values;

  va_start (values, format);
  g_autofree char *text = g_strdup_vprintf (format, values);
  va_end (values);
  append_escaped (line, text, NULL);
  write_line (stdout, line);
}

void
app_tell (const char *format, ...)
{
  g_autoptr (GString) line = g_string_new (g_get_prgname ());
  va_list values;

  va_start (values, format);
  g_autofree char *text = g_strdup_vprintf (format, values);
  va_end (values);
  g_string_append (line, ": ");
  append_escaped (line, g_strchomp (text), "\n    ");
  write_line (stderr, line);
  if (told != NULL)
    g_ptr_array_add (told, g_strdup (line->str));
}

guint
app_measure_text (const char *text)
{
  g_autoptr (GString) shown = g_string_new (NULL);
  guint width = 0;

  append_escaped (shown, text, NULL);
  for (const char *at = shown->str; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);

    width += g_unichar_iszerowidth (character) ? 0 : 1 + g_unichar_iswide (character);
  }
  return width;
}

/* A line that wraps could not be erased again. */
static void
fit_to_terminal (GString *line)
{
  struct winsize size = { 0 };
  int room = ioctl (STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;

  for (const char *at = line->str; *at != '\0'; at = g_utf8_next_char (at)) {
    room -= g_unichar_iswide (g_utf8_get_char (at)) ? 2 : 1;
    if (room < 1) {
      g_string_truncate (line, at - line->str);
      return;
    }
  }
}

void
app_show_status (const char *text)
{
  if (text == NULL && !status_shown)
    return;

  g_autoptr (GString) line = g_string_new (NULL);
  append_escaped (line, text != NULL ? text : "", NULL);
  fit_to_terminal (line);
  fprintf (stderr, "\r%s\033[K", line->str);
  status_shown = text != NULL;
}
