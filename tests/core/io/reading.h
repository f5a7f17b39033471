/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include "io/input-private.h"
#include "support.h"

/* Stands in for a stage, and collects what a reader tells it. */
typedef struct {
  ProfpipeReporter *reporter;
  GCancellable *cancellable;
  GString *damage, *gaps; /* a line for each report */
  double progress;
} Listener;

Listener *listener_new (guint jobs);
void listener_free (Listener *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Listener, listener_free)

/* Forgets earlier reports, and opens `text` as a file named `sample`. */
ProfpipeInput *listener_open (Listener *self, const char *text, gssize length);

/* Appends one member of gzip data. */
void append_gzip (GString *out, const char *text, gsize length);

/* Draws a byte string that is rich in what writers must escape. */
char *draw_text (void);

/* Appends a random valid JSON value. */
void draw_json (GString *out, guint depth);

#define DRAW(choices) ((choices)[g_test_rand_int_range (0, G_N_ELEMENTS (choices))])
#define REPLACED "\xef\xbf\xbd"

void add_text_tests (void);
void add_json_tests (void);
void add_input_tests (void);
void add_output_tests (void);
void add_room_tests (void);
void add_trace_tests (void);
void add_stream_tests (void);
void add_table_tests (void);
void add_typed_table_tests (void);
void add_walk_tests (void);
