/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

/* Reads gzip data of one or several members, with ISA-L if it was built in. */

#include <profpipe/profpipe.h>

typedef struct ProfpipeInflater ProfpipeInflater;

gboolean profpipe_is_gzip (GBytes *stored);

ProfpipeInflater *profpipe_inflater_new (GBytes *stored);
void profpipe_inflater_free (ProfpipeInflater *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ProfpipeInflater, profpipe_inflater_free)

/* Appends `size` bytes to `out`, or fewer if the data ends. It fails only past a limit of growth.
 */
gboolean profpipe_inflater_read (ProfpipeInflater *self, GString *out, gsize size, GError **error);
gboolean profpipe_inflater_has_ended (const ProfpipeInflater *self);

/* How many bytes of the gzip data have been used, and how many they have given. */
gsize profpipe_inflater_get_used (const ProfpipeInflater *self);
gsize profpipe_inflater_get_made (const ProfpipeInflater *self);
gsize profpipe_inflater_get_stored_size (const ProfpipeInflater *self);

/* Why the data has ended early, or NULL. */
char *profpipe_inflater_dup_loss (const ProfpipeInflater *self);
