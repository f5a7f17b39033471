/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <profpipe/profpipe-devices.h>

G_BEGIN_DECLS

/**
 * PROFPIPE_PRODUCT_FINDINGS:
 *
 * The product that holds any number of [class@Profpipe.Finding] and [class@Profpipe.Findings]. The
 * members `findings` and `not_analysed` of `summary.json` are written from it.
 */
#define PROFPIPE_PRODUCT_FINDINGS "findings"

/**
 * ProfpipeFinding:
 *
 * One cause of lost time, with its cure and its evidence. It is checked when it is added as a
 * product, and cannot change afterwards.
 */
#define PROFPIPE_TYPE_FINDING (profpipe_finding_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeFinding, profpipe_finding, PROFPIPE, FINDING, GObject)

/**
 * profpipe_finding_new:
 * @id: the kind of cause, without blanks, such as `host-bound`
 * @recoverable: the nanoseconds that a cure would gain, or 0
 * @title: what is wrong, in a sentence without a full stop
 * @advice: what to do about it
 *
 * Makes a finding. The last `{time}` in @title becomes the time that is left to it after all claims
 * are settled, such as "1.25 ms (7.5% of the time)".
 *
 * Returns: (transfer full): the finding
 */
PROFPIPE_API ProfpipeFinding *profpipe_finding_new (const char *id, gint64 recoverable,
                                                    const char *title, const char *advice);

/**
 * profpipe_finding_set_device:
 * @self: a finding
 * @device: (nullable): the device that loses the time
 *
 * Gives the evidence `device`, and `device_rank` and `node` where they are known. If the capture
 * has several devices, the title will begin with this one's name.
 */
PROFPIPE_API void profpipe_finding_set_device (ProfpipeFinding *self, ProfpipeDevice *device);

/**
 * profpipe_finding_set_whole:
 * @self: a finding
 * @whole: the analysed time, in nanoseconds
 *
 * Says of what time the loss is a share. Unless this is called, it is the time that another
 * finding on the device gives, or else the device's span.
 */
PROFPIPE_API void profpipe_finding_set_whole (ProfpipeFinding *self, gint64 whole);

/**
 * profpipe_finding_set_place:
 * @self: a finding
 * @start: where the worst case starts on the timeline
 * @end: where it ends
 *
 * Gives the evidence `start_ns` and `end_ns`, to which viewers jump. They are those of the longest
 * claimed interval unless this is called.
 */
PROFPIPE_API void profpipe_finding_set_place (ProfpipeFinding *self, gint64 start, gint64 end);

/**
 * profpipe_finding_claim:
 * @self: a finding
 * @times: moments on its device; they are copied
 *
 * Adds to the moments in which the time is lost. They must be at least as long as that time.
 *
 * No moment of a device counts for two findings, whichever parsers gave them. The shorter claim is
 * the more specific, and keeps it. The other's time shrinks in proportion, and its evidence gains
 * `ceded_ns` and `ceded_to`. A finding that claims nothing keeps its time.
 */
PROFPIPE_API void profpipe_finding_claim (ProfpipeFinding *self, ProfpipeIntervals *times);

/**
 * profpipe_finding_set_integer:
 * @self: a finding
 * @key: a member of its evidence
 * @value: a count, a size or a time
 *
 * Adds evidence.
 */
PROFPIPE_API void profpipe_finding_set_integer (ProfpipeFinding *self, const char *key,
                                                gint64 value);

/**
 * profpipe_finding_set_real:
 * @self: a finding
 * @key: a member of its evidence
 * @value: a finite number; it is rounded to four places
 *
 * Adds evidence.
 */
PROFPIPE_API void profpipe_finding_set_real (ProfpipeFinding *self, const char *key, double value);

/**
 * profpipe_finding_set_text:
 * @self: a finding
 * @key: a member of its evidence
 * @value: (nullable): a text; it is cut at 2,000 characters
 *
 * Adds evidence, unless the text is %NULL or empty.
 */
PROFPIPE_API void profpipe_finding_set_text (ProfpipeFinding *self, const char *key,
                                             const char *value);

/**
 * profpipe_finding_get_id:
 * @self: a finding
 *
 * Gets the kind of cause.
 *
 * Returns: the id
 */
PROFPIPE_API const char *profpipe_finding_get_id (ProfpipeFinding *self);

/**
 * profpipe_finding_get_recoverable:
 * @self: a finding
 *
 * Gets what a cure would gain.
 *
 * Returns: nanoseconds
 */
PROFPIPE_API gint64 profpipe_finding_get_recoverable (ProfpipeFinding *self);

/**
 * profpipe_finding_get_share:
 * @self: a finding
 *
 * Gets that time as a part of the analysed time.
 *
 * Returns: from 0 to 1; 0 if the analysed time is unknown
 */
PROFPIPE_API double profpipe_finding_get_share (ProfpipeFinding *self);

/**
 * profpipe_finding_dup_title:
 * @self: a finding
 *
 * Gets the title as it is shown.
 *
 * Returns: (transfer full): the title
 */
PROFPIPE_API char *profpipe_finding_dup_title (ProfpipeFinding *self);

/**
 * profpipe_finding_get_advice:
 * @self: a finding
 *
 * Gets the cure.
 *
 * Returns: the advice
 */
PROFPIPE_API const char *profpipe_finding_get_advice (ProfpipeFinding *self);

/**
 * profpipe_finding_get_device:
 * @self: a finding
 *
 * Gets the device that loses the time.
 *
 * Returns: (transfer none) (nullable): the device
 */
PROFPIPE_API ProfpipeDevice *profpipe_finding_get_device (ProfpipeFinding *self);

/**
 * profpipe_finding_get_place:
 * @self: a finding
 * @start: (out): where the worst case starts
 * @end: (out): where it ends
 *
 * Gets the place on the timeline.
 *
 * Returns: whether it has one
 */
PROFPIPE_API gboolean profpipe_finding_get_place (ProfpipeFinding *self, gint64 *start,
                                                  gint64 *end);

/**
 * profpipe_finding_get_evidence:
 * @self: a finding
 * @key: a member of its evidence
 *
 * Gets what one of the three setters of evidence was given.
 *
 * Returns: (transfer none) (nullable): an int64, a double or a string
 */
PROFPIPE_API GVariant *profpipe_finding_get_evidence (ProfpipeFinding *self, const char *key);

/**
 * ProfpipeFindings:
 *
 * Some findings, and the analyses that could not be made. A parser that adds an empty one says that
 * it looked and found nothing.
 */
#define PROFPIPE_TYPE_FINDINGS (profpipe_findings_get_type ())
PROFPIPE_API
G_DECLARE_FINAL_TYPE (ProfpipeFindings, profpipe_findings, PROFPIPE, FINDINGS, GObject)

/**
 * profpipe_findings_new:
 *
 * Makes an empty list.
 *
 * Returns: (transfer full): the list
 */
PROFPIPE_API ProfpipeFindings *profpipe_findings_new (void);

/**
 * profpipe_findings_add:
 * @self: a list that is not yet a product
 * @finding: (transfer none): a finding; it may change until the list is added as a product
 *
 * Appends a finding.
 */
PROFPIPE_API void profpipe_findings_add (ProfpipeFindings *self, ProfpipeFinding *finding);

/**
 * profpipe_findings_skip:
 * @self: a list that is not yet a product
 * @analysis: the name of an analysis, or of the member of `summary.json` that it fills in
 * @reason: what the capture lacks
 *
 * Says in `not_analysed` why an analysis gave nothing.
 */
PROFPIPE_API void profpipe_findings_skip (ProfpipeFindings *self, const char *analysis,
                                          const char *reason);

/**
 * profpipe_findings_list:
 * @self: a list
 *
 * Lists the findings.
 *
 * Returns: (element-type ProfpipeFinding) (transfer none): the findings
 */
PROFPIPE_API GPtrArray *profpipe_findings_list (ProfpipeFindings *self);

/**
 * profpipe_context_get_findings:
 * @self: the context of a stage that needs, wants or gives `findings`
 *
 * Merges the findings that the stage sees, settles their claims, and ranks them.
 *
 * Returns: (transfer full): the list, with the greatest recoverable time first
 */
PROFPIPE_API ProfpipeFindings *profpipe_context_get_findings (ProfpipeContext *self);

G_END_DECLS
