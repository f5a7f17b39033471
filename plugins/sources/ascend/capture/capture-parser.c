/* SPDX-License-Identifier: Apache-2.0 */
/* The parser `ascend-capture`: looks at the capture once, for all other stages. */
#include "capture.h"

typedef struct {
  GObject parent_instance;
} CaptureParser;

static gboolean
parse (ProfpipeParser *parser, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture =
      ascend_capture_new_choosing (context, ASCEND_SOURCE_AUTO, NULL);

  profpipe_context_add (context, ASCEND_PRODUCT_CAPTURE, capture);
  return TRUE;
}

static void
describe (ProfpipeParser *parser, ProfpipeDescription *description)
{
  profpipe_description_set_summary (
      description,
      "Finds the parts of an Ascend capture, and the options that it was recorded with");
  profpipe_description_add (description, PROFPIPE_TRAIT_GIVES, ASCEND_PRODUCT_CAPTURE);
}

PROFPIPE_DEFINE_PARSER (CaptureParser, capture_parser, NULL, describe, NULL, parse)
