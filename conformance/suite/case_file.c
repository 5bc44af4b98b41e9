#include "conformance/suite/case_file.h"

#include <string.h>

#include "conformance/suite/params_json.h"
#include "conformance/suite/registry.h"

#define FORMAT_VERSION "1"
#define REFERENCE "Karat's reference"
#define NO_RESULTS "none: the results are still to be recorded"

static bool get_text(const karat_archive *archive, const char *key, const char **text,
                     GError **error) {
  const json_t *value = json_object_get(archive->metadata, key);
  *text = json_string_value(value);
  return !value || (*text && strlen(*text) == json_string_length(value)) ||
         KARAT_FAIL(error, "its metadata `%s` is not a string of text", key);
}

// Leaves *json NULL if the key is absent.
static bool get_json(const karat_archive *archive, const char *key, json_t **json, GError **error) {
  const char *text;
  if (!get_text(archive, key, &text, error)) return false;
  if (!text) return true;
  json_error_t fault;
  *json = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
  return *json || KARAT_FAIL(error, "its metadata `%s` is not JSON: %s", key, fault.text);
}

static bool read_call(const karat_archive *archive, karat_case_file *file, GError **error) {
  const char *version, *name;
  if (!get_text(archive, "karat_format", &version, error) || !get_text(archive, "op", &name, error))
    return false;
  if (version && strcmp(version, FORMAT_VERSION) != 0) {
    return KARAT_FAIL(
        error, "it has format version %s, and this Karat knows version " FORMAT_VERSION, version);
  }
  if (!name) return KARAT_FAIL(error, "its metadata has no `op`");
  const karat_op op = karat_op_named(name);
  if (op < 0)
    return KARAT_FAIL(
        error, "there is no operation `%s`%s", name,
        g_str_has_prefix(name, KARAT_USER_PREFIX) ? "; name its file with --ops" : "");
  karat_call_init(&file->call, op);
  file->has_op = true;
  // The default of `dtype` follows from the first input's type.
  (void)karat_archive_describe(archive, karat_ops[op].inputs[0], file->call.inputs);

  g_autoptr(json_t) params = NULL;
  if (!get_json(archive, "params", &params, error)) return false;
  if (params && !json_is_object(params))
    return KARAT_FAIL(error, "its `params` is not a JSON object");
  return karat_params_from_json(params, &file->call, error);
}

static bool read_error(const karat_archive *archive, karat_result *result, GError **error) {
  g_autoptr(json_t) refusal = NULL;
  if (!get_json(archive, "error", &refusal, error)) return false;
  if (!refusal || json_is_null(refusal)) return true;
  const char *kind = json_string_value(json_object_get(refusal, "kind"));
  if (!kind) return KARAT_FAIL(error, "its `error` is not a JSON object with a `kind`");
  result->status = KARAT_BAD_ARGUMENT;
  while (result->status < KARAT_STATUS_COUNT &&
         strcmp(kind, karat_statuses[result->status].name) != 0)
    result->status++;
  if (result->status == KARAT_STATUS_COUNT)
    return KARAT_FAIL(error, "there is no error kind `%s`", kind);

  const char *index_name = karat_statuses[result->status].index_name;
  if (!index_name) return true;
  const json_t *index = json_object_get(refusal, index_name);
  result->error_index = json_integer_value(index);
  return json_is_integer(index) ||
         KARAT_FAIL(error, "the error %s needs an integer `%s`", kind, index_name);
}

static bool read_view(const karat_archive *archive, karat_case_file *file, GError **error) {
  g_autoptr(json_t) view = NULL;
  file->result.view = KARAT_VIEW_UNSTATED;
  if (!karat_ops[file->call.op].may_view) return true;
  if (!get_json(archive, "view", &view, error)) return false;
  if (view) file->result.view = json_is_null(view) ? KARAT_COPY : json_integer_value(view);
  return !view || json_is_null(view) || (json_is_integer(view) && file->result.view >= 0) ||
         KARAT_FAIL(error, "its `view` is neither a byte offset nor null");
}

static bool is_among(const char *name, const char *const *names, int count) {
  while (count > 0 && strcmp(name, names[count - 1]) != 0) count--;
  return count > 0;
}

static bool read_tensors(const karat_archive *archive, karat_case_file *file, GError **error) {
  const karat_op_info *op = &karat_ops[file->call.op];
  karat_result *result = &file->result;
  const char *name;
  json_t *entry;
  json_object_foreach(archive->entries, name, entry) {
    const bool is_output = is_among(name, op->outputs, op->output_count);
    if (!is_output && !is_among(name, op->inputs, op->input_count))
      return KARAT_FAIL(error, "%s has no tensor `%s`", op->name, name);
    if (is_output && result->status != KARAT_OK)
      return KARAT_FAIL(error, "it has both an `error` and the result `%s`", name);
  }
  for (int i = 0; i < op->input_count; i++) {
    karat_tensor *input = karat_input(&file->call, i);
    if (karat_archive_get(archive, op->inputs[i], input)) continue;
    if (!karat_is_optional_input(op, i))
      return KARAT_FAIL(error, "it lacks the input `%s`", op->inputs[i]);
    karat_omit_input(&file->call, i);
    input->data = g_malloc(1);  // As in a built case.
  }
  for (int i = 0;
       i < op->output_count && karat_archive_get(archive, op->outputs[i], &result->outputs[i]); i++)
    result->output_count++;
  return result->status != KARAT_OK || result->output_count >= op->required_outputs ||
         KARAT_FAIL(error, "it lacks the result `%s`, and has no `error`",
                    op->outputs[result->output_count]);
}

// An operation without outputs would otherwise pass as having found no error.
static bool read_source(const karat_archive *archive, karat_case_file *file, GError **error) {
  const char *source = json_string_value(json_object_get(archive->metadata, "source"));
  const karat_op_info *op = &karat_ops[file->call.op];
  file->names_reference = g_strcmp0(source, REFERENCE) == 0;
  return g_strcmp0(source, NO_RESULTS) != 0 || json_object_get(archive->metadata, "error") ||
         (op->output_count > 0 && json_object_get(archive->entries, op->outputs[0])) ||
         KARAT_FAIL(error,
                    "it has only inputs, as it was exported; add the results, and set `source`");
}

bool karat_case_file_read(karat_case_file *file, const char *path, GError **error) {
  *file = (karat_case_file){0};
  g_auto(karat_archive) archive = {0};
  return karat_archive_open(&archive, path, error) && read_call(&archive, file, error) &&
         read_error(&archive, &file->result, error) && read_view(&archive, file, error) &&
         read_source(&archive, file, error) && read_tensors(&archive, file, error);
}

void karat_case_file_clear(karat_case_file *file) {
  karat_call_release(&file->call);
  for (int i = 0; i < KARAT_MAX_TENSORS; i++)
    g_clear_pointer(&file->result.outputs[i].data, g_free);
}

// Metadata is strings, so JSON goes in as its text. This takes the value over.
static void set_json(json_t *metadata, const char *key, json_t *value) {
  g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
  json_object_set_new(metadata, key, json_string(text));
  json_decref(value);
}

GString *karat_case_file_bytes(const karat_case *described, const karat_call *call,
                               karat_status status, bool inputs_only) {
  const karat_op_info *op = &karat_ops[call->op];
  g_autoptr(json_t) metadata =
      json_pack("{ss ss ss ss ss ss}", "karat_format", FORMAT_VERSION, "spec_version",
                G_STRINGIFY(KARAT_SPEC_VERSION), "source", inputs_only ? NO_RESULTS : REFERENCE,
                "id", described->id, "rules", described->rules, "op", op->name);
  set_json(metadata, "params", karat_params_to_json(call));
  const bool has_outputs = !inputs_only && status == KARAT_OK;
  if (!inputs_only && status != KARAT_OK) {
    json_t *refusal = json_pack("{ss}", "kind", karat_statuses[status].name);
    if (karat_statuses[status].index_name)
      json_object_set_new(refusal, karat_statuses[status].index_name,
                          json_integer(call->error_index));
    set_json(metadata, "error", refusal);
  } else if (has_outputs && op->may_view && karat_element_count(&call->outputs[0]) > 0) {
    set_json(metadata, "view", call->view >= 0 ? json_integer(call->view) : json_null());
  }

  const char *names[KARAT_MAX_INPUTS + KARAT_MAX_TENSORS];
  karat_tensor tensors[KARAT_MAX_INPUTS + KARAT_MAX_TENSORS];
  int count = 0;
  for (int i = 0; i < op->input_count + (has_outputs ? op->output_count : 0); i++) {
    const int output = i - op->input_count;
    if (output < 0 && !karat_has_input(call, i)) continue;
    names[count] = output < 0 ? op->inputs[i] : op->outputs[output];
    tensors[count++] = output < 0 ? *karat_input(call, i) : call->outputs[output];
  }
  return karat_archive_bytes(metadata, count, names, tensors);
}
