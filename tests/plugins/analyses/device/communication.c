/* SPDX-License-Identifier: Apache-2.0 */
#include "scene.h"

static void
set (Scene *scene, guint32 row, ProfpipeField field, gint64 value)
{
  profpipe_segment_set_field (scene->segment, row, field, value);
}

static void
test_waits (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, COMPUTE, stream, "a", 0, 20 * MS);
  ADD (scene, COMMUNICATION, side, "reduce", 10 * MS, 100 * MS);
  set (scene, ADD (scene, WAIT, side, "wait", 10 * MS, 60 * MS), PROFPIPE_FIELD_PEER_RANK, 5);
  set (scene, ADD (scene, WAIT, side, "wait", 15 * MS, 70 * MS), PROFPIPE_FIELD_PEER_RANK, 5);
  set (scene, ADD (scene, WAIT, side, "wait", 40 * MS, 80 * MS), PROFPIPE_FIELD_PEER_RANK, 2);
  JsonNode *summary = scene_analyse (scene);
  assert_near (summary, "overlap.ratio", 0.1111, 1e-9);
  assert_number (summary, "waits.0.total_ns", 60 * MS);
  assert_number (summary, "waits.1.exposed_ns", 40 * MS);
  g_assert_cmpstr (finding_ids (summary), ==, "waits-on-rank exposed-communication waits-on-rank");
  assert_number (summary, "findings.0.evidence.rank", 5);
  assert_number (summary, "findings.0.recoverable_ns", 50 * MS);
  assert_number (summary, "findings.1.recoverable_ns", 20 * MS);
  assert_number (summary, "findings.2.recoverable_ns", 10 * MS);
}

static void
test_slow_link (void)
{
  g_autoptr (Scene) scene = scene_new ();

  ADD (scene, COMPUTE, stream, "a", 0, 90 * MS);
  ADD (scene, COMMUNICATION, side, "reduce", 90 * MS, 100 * MS);
  for (gint64 peer = 1; peer <= 3; peer++) {
    guint32 row = ADD (scene, TRANSFER, side, "move", 90 * MS, (peer == 2 ? 100 : 91) * MS);

    set (scene, row, PROFPIPE_FIELD_PEER_RANK, peer);
    set (scene, row, PROFPIPE_FIELD_BYTES, 20000000);
    set (scene, row, PROFPIPE_FIELD_TRANSPORT,
         profpipe_segment_intern (scene->segment, "wire", -1));
  }
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "links.top.0.peer", 2);
  assert_text (summary, "links.top.0.transport", "wire");
  assert_near (summary, "links.top.1.gigabytes_per_second", 20, 1e-9);
  assert_number (summary, "links.misaligned_transfers", 3);
  g_assert_cmpstr (finding_ids (summary), ==, "slow-link");
  assert_number (summary, "findings.0.recoverable_ns", 9 * MS);
}

static void
test_small_messages_and_copies (void)
{
  g_autoptr (Scene) scene = scene_new ();

  for (gint64 start = 0; start < 20 * MS; start += MS / 2)
    set (scene, ADD (scene, COMMUNICATION, side, "reduce", start, start + MS / 2),
         PROFPIPE_FIELD_BYTES, 4096);
  ADD (scene, COPY, stream, "copy", 15 * MS, 30 * MS);
  JsonNode *summary = scene_analyse (scene);
  assert_number (summary, "links.small_messages", 40);
  g_assert_cmpstr (finding_ids (summary), ==, "small-messages exposed-copy");
  assert_number (summary, "findings.1.recoverable_ns", 10 * MS);
}

void
add_communication_tests (void)
{
  g_test_add_func ("/analysis/communication/waits", test_waits);
  g_test_add_func ("/analysis/communication/slow-link", test_slow_link);
  g_test_add_func ("/analysis/communication/small-messages-and-copies",
                   test_small_messages_and_copies);
}
