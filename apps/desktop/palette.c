/* SPDX-License-Identifier: Apache-2.0 */
#include "palette.h"

#include <glib/gi18n.h>

typedef struct {
  const char *name;
  guint32 light, dark;
} Swatch;

static const Swatch swatches[] = {
  [PROFPIPE_ROLE_OTHER] = { N_ ("Other"), 0xb4bcc8, 0x5b6472 },
  [PROFPIPE_ROLE_STEP] = { N_ ("Step"), 0xcdab8f, 0x865e3c },
  [PROFPIPE_ROLE_OPERATOR] = { N_ ("Operator"), 0x6fdc9a, 0x1f8052 },
  [PROFPIPE_ROLE_DATA] = { N_ ("Data loading"), 0xf6d32d, 0x8f7000 },
  [PROFPIPE_ROLE_RUNTIME] = { N_ ("Runtime call"), 0x72d0dc, 0x1b7a87 },
  [PROFPIPE_ROLE_COMPUTE] = { N_ ("Compute"), 0x62a0ea, 0x1c71d8 },
  [PROFPIPE_ROLE_COMMUNICATION] = { N_ ("Communication"), 0xffa348, 0xc64600 },
  [PROFPIPE_ROLE_WAIT] = { N_ ("Wait"), 0xf68a82, 0xb52a35 },
  [PROFPIPE_ROLE_COPY] = { N_ ("Copy"), 0xdc8add, 0x9141ac },
  [PROFPIPE_ROLE_ANNOTATION] = { N_ ("Annotation"), 0xf3a6c8, 0xa63d6e },
  [PROFPIPE_ROLE_COUNTER] = { N_ ("Counter"), 0xb4bcc8, 0x5b6472 },
  [PROFPIPE_ROLE_DERIVED] = { N_ ("Summary"), 0xc8c7c3, 0x5e5c64 },
  [PROFPIPE_ROLE_FRAME] = { N_ ("Function"), 0xb9d878, 0x587a1c },
  [PROFPIPE_ROLE_TRANSFER] = { N_ ("Transfer"), 0xffc98a, 0x9c5a14 },
};

/* A later profpipe may know more roles. */
static const Swatch *
find_swatch (guint32 role)
{
  return &swatches[role < G_N_ELEMENTS (swatches) ? role : PROFPIPE_ROLE_OTHER];
}

guint32
palette_get_colour (guint32 role, gboolean dark)
{
  return dark ? find_swatch (role)->dark : find_swatch (role)->light;
}

const char *
palette_name_role (guint32 role)
{
  return _ (find_swatch (role)->name);
}
