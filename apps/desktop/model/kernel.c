/* SPDX-License-Identifier: Apache-2.0 */
#include "kernel.h"

#include <glib/gi18n.h>
#include <math.h>
#include <profpipe/profpipe.h>

#define HEADER "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"

G_DEFINE_FINAL_TYPE (DesktopKernel, desktop_kernel, G_TYPE_OBJECT)

static void
desktop_kernel_finalize (GObject *object)
{
  g_free (DESKTOP_KERNEL (object)->name);
  g_free (DESKTOP_KERNEL (object)->folded_name);
  G_OBJECT_CLASS (desktop_kernel_parent_class)->finalize (object);
}

static void
desktop_kernel_class_init (DesktopKernelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = desktop_kernel_finalize;
}

static void
desktop_kernel_init (DesktopKernel *self)
{
}

static char *
read_name (const char **text)
{
  g_autoptr (GString) name = g_string_new (NULL);
  const char *at = *text;

  for (gboolean quoted = FALSE; *at != '\0' && (quoted || *at != ','); at++) {
    if (*at != '"')
      g_string_append_c (name, *at);
    else if (quoted && at[1] == '"')
      g_string_append_c (name, *++at);
    else
      quoted = !quoted;
  }
  *text = at;

  /* profpipe puts an apostrophe before what a spreadsheet would take for a formula. */
  gboolean guarded = name->len > 1 && name->str[0] == '\'' && strchr ("=+-@\t\r", name->str[1]);
  return g_utf8_make_valid (name->str + guarded, -1);
}

static DesktopKernel *
read_kernel (const char **text)
{
  g_autoptr (DesktopKernel) kernel = g_object_new (DESKTOP_TYPE_KERNEL, NULL);

  kernel->name = read_name (text);
  kernel->folded_name = g_utf8_casefold (kernel->name, -1);
  for (int i = 0; i < KERNEL_N_FIGURES; i++) {
    char *end = NULL;

    if (**text != ',')
      return NULL;
    kernel->figures[i] = g_ascii_strtod (*text + 1, &end);
    if (end == *text + 1 || !isfinite (kernel->figures[i]))
      return NULL;
    *text = end;
  }
  return *(*text)++ == '\n' ? g_steal_pointer (&kernel) : NULL;
}

GListModel *
desktop_kernels_parse (const char *text, GError **error)
{
  g_autoptr (GListStore) kernels = g_list_store_new (DESKTOP_TYPE_KERNEL);
  gboolean whole = g_str_has_prefix (text, HEADER);
  guint row = 1;

  for (text += whole ? strlen (HEADER) : 0; whole && *text != '\0'; row++) {
    g_autoptr (DesktopKernel) kernel = read_kernel (&text);

    whole = kernel != NULL;
    if (whole)
      g_list_store_append (kernels, kernel);
  }
  if (whole)
    return G_LIST_MODEL (g_steal_pointer (&kernels));
  g_set_error (error, PROFPIPE_ERROR, PROFPIPE_ERROR_FORMAT,
               _ ("Row %u is not as profpipe writes it"), row);
  return NULL;
}
