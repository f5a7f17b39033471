/* SPDX-License-Identifier: Apache-2.0 */
/* communication.json and communication_matrix.json. */
#include "communication.h"
#include "capture/layers.h"
#include "device/tasks.h"
#include "summaries/summaries.h"

#define INFO_FILE "communication.json"
#define MATRIX_FILE "communication_matrix.json"

/* How many objects lie round an operator in msprof's files. */
#define RAW_DEPTH 1

#define FLUSH_SIZE (64 << 10)

typedef struct {
  GObject parent;
  gboolean pretty;
} AscendCommunication;

typedef struct {
  ProfpipeContext *context;
  const AscendCapture *capture;
  gboolean pretty;
  GPtrArray *documents; /* own the text that the operators point into */
  GPtrArray *operators;
  GHashTable *by_key;
} Job;

typedef struct {
  ProfpipeOutput *output;
  GString *text;
  gboolean pretty;
} Writer;

static gboolean
writer_open (Writer *self, const Job *job, const char *file, GError **error)
{
  self->output = profpipe_context_create_output (job->context, file, error);
  self->text = self->output != NULL ? g_string_new ("{") : NULL;
  self->pretty = job->pretty;
  return self->output != NULL;
}

/* The last byte stays, as it tells whether the next member needs a comma. */
static void
writer_flush (Writer *self)
{
  if (self->pretty || self->text->len < FLUSH_SIZE)
    return;
  profpipe_output_write (self->output, self->text->str, self->text->len - 1);
  g_string_erase (self->text, 0, (gssize) self->text->len - 1);
}

static void
writer_close (Writer *self)
{
  g_autoptr (GString) indented = g_string_new (NULL);
  g_autoptr (GString) text = g_string_append_c (self->text, '}');

  if (self->pretty)
    profpipe_append_json_indented (indented, text->str, (gssize) text->len, 0);
  const GString *whole = self->pretty ? indented : text;
  profpipe_output_write (self->output, whole->str, whole->len);
}

static void
operator_free (gpointer data)
{
  g_free (((Operator *) data)->key);
  g_free (data);
}

static void
add_operator (Job *job, const char *path, const Member *member, gboolean is_matrix,
              gboolean may_add)
{
  g_autofree char *key = profpipe_json_dup_text (member->key.data, member->key.length);
  Operator *op = g_hash_table_lookup (job->by_key, key);

  if (g_str_has_prefix (key, "Total") || (op == NULL && !may_add))
    return;
  if (!span_is_object (member->value)) {
    profpipe_context_report (job->context, PROFPIPE_SEVERITY_DAMAGE, path,
                             "the operator %s is no JSON object and is left out", key);
    return;
  }
  if (op == NULL) {
    op = g_new0 (Operator, 1);
    op->key = g_steal_pointer (&key);
    g_ptr_array_add (job->operators, op);
    g_hash_table_insert (job->by_key, op->key, op);
  }

  Span *place = is_matrix ? &op->links : &op->info;
  if (place->data == NULL)
    *place = member->value;
  else
    profpipe_context_report (job->context, PROFPIPE_SEVERITY_GAP, path,
                             "the operator %s is listed again; only its first entry is used",
                             op->key);
}

/* Returns whether any PROF_* folder has the file. */
static gboolean
read_operators (Job *job, const char *pattern, gboolean is_matrix, gboolean may_add)
{
  gboolean found = FALSE;

  for (gsize i = 0; job->capture->profiles[i] != NULL; i++) {
    g_autofree char *folder = g_build_filename (job->capture->profiles[i], "analyze", NULL);
    g_auto (GStrv) paths = profpipe_list_folder (folder, pattern);
    GBytes *document = paths[0] != NULL ? document_load (job->context, paths[0], RAW_DEPTH) : NULL;

    if (document == NULL)
      continue;
    g_ptr_array_add (job->documents, document);
    for (Member member = members_of (document_get_root (document)); member_next (&member);)
      add_operator (job, paths[0], &member, is_matrix, may_add);
    found = TRUE;
  }
  return found;
}

/* Returns whether the capture was read from records that tell of the collectives' tasks. */
static gboolean
derive_operators (Job *job)
{
  const AscendTasks *tasks = ascend_tasks_get_all (job->context);

  if (tasks == NULL || tasks->exchanges == NULL)
    return FALSE;

  g_autoptr (GString) info = g_string_new (NULL);
  g_autoptr (GString) links = g_string_new (NULL);
  char *text = NULL;
  gsize length = 0;

  for (guint32 i = 0; i < tasks->exchanges->n_collectives; i++) {
    g_autofree char *key = communication_analyse (tasks->exchanges, i, g_string_truncate (info, 0),
                                                  g_string_truncate (links, 0));
    if (key == NULL || g_hash_table_contains (job->by_key, key))
      continue;

    Operator *op = g_new (Operator, 1);
    *op = (Operator){ g_steal_pointer (&key), { NULL, info->len }, { NULL, links->len } };
    text = profpipe_storage_ensure (text, length + info->len + links->len + 1, 1);
    memcpy (mempcpy (text + length, info->str, info->len), links->str, links->len + 1);
    length += info->len + links->len;
    g_ptr_array_add (job->operators, op);
    g_hash_table_insert (job->by_key, op->key, op);
  }

  /* The block has stopped moving. */
  g_ptr_array_add (job->documents,
                   g_bytes_new_with_free_func (text, length, profpipe_storage_free, text));
  for (guint i = 0; i < job->operators->len; i++) {
    Operator *op = job->operators->pdata[i];

    op->info.data = text;
    op->links.data = text + op->info.length;
    text += op->info.length + op->links.length;
  }
  return TRUE;
}

static void
append_infos (Writer *writer, const GPtrArray *operators)
{
  g_autofree Span *infos = g_new (Span, operators->len);

  for (guint i = 0; i < operators->len; i++) {
    const Operator *op = operators->pdata[i];

    infos[i] = op->info;
    append_key (writer->text, op->key);
    span_append (writer->text, op->info);
    writer_flush (writer);
  }
  if (operators->len > 0)
    append_operator_total (writer->text, TOTAL_INFO, infos, operators->len);
}

static gboolean
write_steps (const Job *job, const GPtrArray *steps, gboolean is_matrix, GError **error)
{
  static const char *const class_keys[N_CLASSES] = { "p2p", "collective" };
  Writer writer;

  if (!writer_open (&writer, job, is_matrix ? MATRIX_FILE : INFO_FILE, error))
    return FALSE;
  for (guint i = 0; i < steps->len; i++) {
    const Step *step = steps->pdata[i];

    if (is_matrix && step->classes[CLASS_P2P]->len + step->classes[CLASS_COLLECTIVE]->len == 0)
      continue;
    append_key (writer.text, step->key);
    g_string_append_c (writer.text, '{');
    for (OperatorClass class = 0; class < N_CLASSES; class ++) {
      append_key (writer.text, class_keys[class]);
      g_string_append_c (writer.text, '{');
      if (is_matrix)
        communication_append_matrix (writer.text, step->classes[class], class,
                                     job->capture->framework == ASCEND_FRAMEWORK_TORCH);
      else
        append_infos (&writer, step->classes[class]);
      g_string_append_c (writer.text, '}');
    }
    g_string_append_c (writer.text, '}');
    writer_flush (&writer);
  }
  writer_close (&writer);
  return TRUE;
}

/* A plain `msprof --export` leaves no analyze/. Level0 records nothing for it. */
static void
report_missing_analysis (const Job *job)
{
  g_autoptr (GPtrArray) devices = profpipe_context_list (job->context, ASCEND_PRODUCT_DEVICE);

  if (job->capture->level < 1 || job->capture->results != NULL ||
      job->capture->profiles[0] == NULL || devices->len == 0)
    return;

  AscendEvents events = ascend_peek_events (devices->pdata[0]);
  if (events.length > 0 &&
      memchr (events.roles, PROFPIPE_ROLE_COMMUNICATION, events.length) != NULL)
    profpipe_context_report (job->context, PROFPIPE_SEVERITY_GAP, job->capture->profiles[0],
                             "there are collectives but no analyze/, so " INFO_FILE
                             " and " MATRIX_FILE
                             " are not written; `msprof --analyze=on` makes it");
}

static gboolean
write_from_raw (Job *job, GError **error)
{
  gboolean for_torch = job->capture->framework == ASCEND_FRAMEWORK_TORCH;

  if (!job->capture->has_npu || (for_torch && job->capture->level == ASCEND_LEVEL_NONE))
    return ascend_skip (error, "communication was not recorded");

  gboolean is_derived = derive_operators (job);
  if (!is_derived)
    read_operators (job, "communication\\.json(\\.gz)?", FALSE, TRUE);
  gboolean has_infos = job->operators->len > 0;
  gboolean has_matrix = is_derived || read_operators (job, "communication_matrix\\.json(\\.gz)?",
                                                      TRUE, !has_infos && for_torch);
  if (job->documents->len == 0 && !is_derived)
    report_missing_analysis (job);
  if (job->operators->len == 0)
    return ascend_skip (error, "no PROF_*/analyze/" INFO_FILE " lists an operator");

  g_autoptr (GPtrArray) steps =
      communication_sort_into_steps (job->capture, job->context, job->operators);
  return (!has_infos || write_steps (job, steps, FALSE, error)) &&
         (!has_matrix || write_steps (job, steps, TRUE, error));
}

/* The keys of the steps that the user chose, or NULL if all are wanted or none is known. */
static GStrv
list_chosen_keys (ProfpipeContext *context)
{
  g_autoptr (ProfpipeTimeline) timeline = profpipe_context_get_timeline (context);
  g_autoptr (GStrvBuilder) keys = g_strv_builder_new ();

  if (!profpipe_context_get_step_range (context, NULL, NULL))
    return NULL;
  ProfpipeSteps *steps = profpipe_timeline_get_source_steps (timeline);
  for (guint32 i = 0; i < profpipe_steps_get_length (steps); i++) {
    g_autofree char *key = g_strdup_printf ("step%" G_GINT64_FORMAT,
                                            profpipe_steps_get (steps, i, NULL, NULL, NULL, NULL));
    g_strv_builder_add (keys, key);
  }
  return profpipe_steps_get_length (steps) > 0 ? g_strv_builder_end (keys) : NULL;
}

static gboolean
pass_through (const Job *job, const char *file, gboolean *wrote, GError **error)
{
  g_autofree char *path = ascend_capture_find_result (job->capture, file);
  g_autoptr (GBytes) document = ascend_summaries_load_document (job->capture, job->context, file);
  g_auto (GStrv) chosen = list_chosen_keys (job->context);
  gboolean zero_is_all = job->capture->framework == ASCEND_FRAMEWORK_MINDSPORE &&
                         !ascend_capture_has_schedule (job->capture, FALSE);
  Writer writer;

  if (document == NULL)
    return TRUE;
  if (!writer_open (&writer, job, file, error))
    return FALSE;
  for (Member step = members_of (document_get_root (document)); member_next (&step);) {
    g_autofree char *key = profpipe_json_dup_text (step.key.data, step.key.length);

    if (chosen != NULL &&
        (g_str_equal (key, "step") || (zero_is_all && g_str_equal (key, "step0"))))
      profpipe_context_report_literal (job->context, PROFPIPE_SEVERITY_GAP, path,
                                       "it does not tell steps apart, so it covers them all");
    else if (chosen != NULL && !g_strv_contains ((const char *const *) chosen, key))
      continue;
    append_span_key (writer.text, step.key);
    span_append (writer.text, step.value);
    writer_flush (&writer);
  }
  writer_close (&writer);
  *wrote = TRUE;
  return TRUE;
}

static gboolean
run (ProfpipePostHook *hook, ProfpipeContext *context, GCancellable *cancellable, GError **error)
{
  g_autoptr (AscendCapture) capture = ascend_capture_obtain (context);
  g_autoptr (GPtrArray) documents = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (GPtrArray) operators = g_ptr_array_new_with_free_func (operator_free);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  Job job = {
    context, capture, ((AscendCommunication *) hook)->pretty, documents, operators, by_key,
  };
  gboolean wrote = FALSE;

  return pass_through (&job, INFO_FILE, &wrote, error) &&
         pass_through (&job, MATRIX_FILE, &wrote, error) && (wrote || write_from_raw (&job, error));
}

static void
describe (ProfpipePostHook *hook, ProfpipeDescription *description)
{
  ascend_report_describe (description, "Sorts communication by step, with totals and link speeds",
                          INFO_FILE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WRITES, MATRIX_FILE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, PROFPIPE_PRODUCT_TIMELINE);
  profpipe_description_add (description, PROFPIPE_TRAIT_WANTS, ASCEND_PRODUCT_DEVICE);
}

static void
add_options (GObjectClass *object_class)
{
  profpipe_add_option (object_class, G_STRUCT_OFFSET (AscendCommunication, pretty),
                       g_param_spec_boolean ("pretty", NULL, "Give each member a line of its own",
                                             FALSE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
}

PROFPIPE_DEFINE_POST_HOOK (AscendCommunication, ascend_communication, add_options, describe, run)
