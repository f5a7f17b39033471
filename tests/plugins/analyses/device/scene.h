/* SPDX-License-Identifier: Apache-2.0 */
/* A timeline built by hand, and checks of the summary that the analyses make of it. */
#pragma once

#include "support.h"

#include <profpipe/profpipe.h>

#define US ((gint64) 1000)
#define MS ((gint64) 1000000)

typedef struct {
  ProfpipeHarness *harness;
  ProfpipeSegment *segment;
  ProfpipeLinks *launches, *operators, *handovers;
  guint32 thread, helper;       /* on the host */
  guint32 stream, side, remote; /* two on device 0, one on device 1 */
  JsonNode *summary;
} Scene;

Scene *scene_new (void);
void scene_free (Scene *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Scene, scene_free)

guint32 scene_add_track (Scene *self, const char *id, int device);
guint32 scene_add (Scene *self, ProfpipeRole role, guint32 track, const char *name, gint64 start,
                   gint64 end);
#define ADD(scene, role, track, ...)                                                               \
  scene_add (scene, PROFPIPE_ROLE_##role, (scene)->track, __VA_ARGS__)

/* Adds a kernel on `stream`, and a launch call on `thread` that lasts 1 ns. */
guint32 scene_launch (Scene *self, const char *name, gint64 launched, gint64 start, gint64 end);

/* `text` has a line for the header and each row, with commas between the cells. */
void scene_add_table (Scene *self, const char *name, const char *text);

/* Runs both parsers, checks the invariants, and returns the summary, which the scene owns. */
JsonNode *scene_analyse (Scene *self);

/* A path is names and array positions with dots between them. NULL if there is no such member. */
JsonNode *find (JsonNode *root, const char *path);
gint64 number (JsonNode *root, const char *path);
const char *text (JsonNode *root, const char *path);
guint length (JsonNode *root, const char *path);

#define assert_number(root, path, expected) g_assert_cmpint (number (root, path), ==, expected)
#define assert_text(root, path, expected) g_assert_cmpstr (text (root, path), ==, expected)
#define assert_near(root, path, expected, tolerance)                                               \
  g_assert_cmpfloat_with_epsilon (json_node_get_double (find (root, path)), expected, tolerance)

/* The ids of the findings in order, with blanks between them. */
const char *finding_ids (JsonNode *summary);

/* What holds for every capture: the parts add up, and the findings are whole and in order. */
void assert_invariants (JsonNode *summary);

void add_breakdown_tests (void);
void add_detail_tests (void);
void add_idle_tests (void);
void add_host_tests (void);
void add_communication_tests (void);
void add_path_tests (void);
void add_table_tests (void);
void add_capture_tests (void);
