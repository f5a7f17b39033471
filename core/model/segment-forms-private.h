/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "model/segment-private.h"

struct _ProfpipeForm {
  guint64 key_marks; /* most questions are for keys that it lacks */
  guint32 length, n_blanks;
  guint32 blanks[PROFPIPE_FORM_MOST_BLANKS]; /* offsets in `text` */
  char text[];
};

static inline gboolean
profpipe_text_is_form (ProfpipeEventText text)
{
  return text.is_digest && text.arguments == 0;
}

/* These three take an event whose text is a form. The first takes that text's data. */
void profpipe_form_append (const char *data, GString *out);
ProfpipeEventText profpipe_segment_spell_form (ProfpipeSegment *self, guint32 row);
const char *profpipe_segment_find_in_form (ProfpipeSegment *self, guint32 row, const char *key,
                                           gsize *length);

gboolean profpipe_forms_may_have (const ProfpipeForms *self, const char *key);
void profpipe_forms_clear (ProfpipeForms *self);
