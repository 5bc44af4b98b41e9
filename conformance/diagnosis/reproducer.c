#include "conformance/diagnosis/reproducer.h"

#include <math.h>

#include "conformance/base/resources.h"
#include "conformance/base/saving.h"
#include "conformance/base/text.h"
#include "conformance/cases/formats.h"
#include "conformance/generator/call_text.h"
#include "conformance/wire/strides.h"

#define HARNESS "conformance/diagnosis/reproducer/harness.c"
#define MOST_ELEMENTS_IN_C (1 << 22)

static void append_constant(GString *code, const char *name) {
  g_autofree char *upper = g_ascii_strup(name, -1);
  g_string_append_printf(code, "KARAT_%s", upper);
}

static void append_integers(GString *code, const karat_list *list) {
  for (int64_t i = 0; i < list->length; i++) {
    g_string_append(code, i ? ", " : "");
    if (list->at[i] == INT64_MIN) {
      g_string_append(code, "INT64_MIN");
    } else {
      g_string_append_printf(code, "%" PRId64, list->at[i]);
    }
  }
}

static void append_list(GString *code, const karat_list *list) {
  g_string_append_printf(code, "{%" PRId64 ", {%s", list->length, list->length ? "" : "0");
  append_integers(code, list);
  g_string_append(code, "}}");
}

static void append_real(GString *code, double value) {
  g_autofree char *text = karat_real_text(value);
  const char *special = isnan(value) ? "NAN" : (value > 0 ? "INFINITY" : "-INFINITY");
  g_string_append_printf(code, "%s%s", isfinite(value) ? text : special, value == 0 ? ".0" : "");
}

static void append_strides(GString *code, const char *array, int index, uint32_t seed, int number,
                           const karat_tensor *tensor) {
  karat_strides strides;
  if (!karat_draw_strides(seed, number, tensor, &strides)) return;
  g_string_append_printf(code, "    .%s[%d] = (const int64_t[]){", array, index);
  for (int64_t dim = 0; dim < tensor->shape.length; dim++)
    g_string_append_printf(code, "%s%" PRId64, dim ? ", " : "", strides.of[dim]);
  g_string_append(code, "},\n");
}

// A real one goes in as its bits, since one initialiser cannot fill two members of a union.
static void append_user_params(GString *code, const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  for (const karat_param_info *info = op->params; info < op->params + op->param_count; info++) {
    const karat_list value = karat_param_get(&call->params, info);
    g_autofree char *text = karat_param_text(info, &value);
    for (int64_t i = 0; i < value.length; i++) {
      g_string_append_printf(
          code, "    .params.reserved[%zu] = ", info->offset / sizeof(int64_t) + (size_t)i);
      append_integers(code, &KARAT_LIST(value.at[i]));
      g_string_append_printf(code, ",  // %s=%s\n", info->name, text);
    }
  }
}

static void append_params(GString *code, const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  const char *member = karat_def_of(call->op)->params;
  for (int param = 0; param < op->param_count; param++) {
    const karat_param_info *info = &op->params[param];
    const karat_list value = karat_param_get(&call->params, info);
    g_string_append_printf(code, "    .params.%s.%s = ", member, info->name);
    if (info->kind == KARAT_PARAM_LIST) {
      append_list(code, &value);
    } else if (info->kind == KARAT_PARAM_REAL) {
      append_real(code, karat_real_of(value.at[0]));
    } else {
      g_string_append(code, info->kind == KARAT_PARAM_ARRAY ? "{" : "");
      append_integers(code, &value);
      g_string_append(code, info->kind == KARAT_PARAM_ARRAY ? "}" : "");
    }
    g_string_append(code, ",");
    if (info->kind == KARAT_PARAM_CHOICE)
      g_string_append_printf(code, "  // %s", info->choices[value.at[0]]);
    g_string_append(code, "\n");
  }
}

// As bits, which mean the same on any machine and keep every NaN.
static void append_tensor(GString *code, const char *array, int index, const char *name,
                          const karat_tensor *tensor) {
  const int digits = 2 * (int)karat_dtype_size(tensor->dtype);
  const int64_t count = tensor->data ? karat_element_count(tensor) : 0;
  g_string_append_printf(code, "    // %s\n    .%s[%d] = {.dtype = ", name, array, index);
  append_constant(code, karat_dtype_names[tensor->dtype]);
  g_string_append(code, ", .shape = ");
  append_list(code, &tensor->shape);
  g_string_append_printf(code, ", .data = (uint%d_t[]){%s", 4 * digits, count ? "" : "0");
  for (int64_t i = 0; i < count; i++)
    g_string_append_printf(code, "%s0x%0*" PRIx64 ",", i % (90 / (digits + 4)) ? " " : "\n        ",
                           digits, karat_bits_at(tensor, i));
  g_string_append(code, "}},\n");
}

static void append_call(GString *code, const char *name, const karat_call *call,
                        karat_status status, const karat_placement *placement) {
  const karat_op_info *op = &karat_ops[call->op];
  g_string_append_printf(code, "\nstatic const karat_call %s = {\n    .op = ", name);
  append_constant(code, karat_is_user_op(call->op) ? "op_named" : op->name);
  g_string_append(code, ",\n");
  (karat_is_user_op(call->op) ? append_user_params : append_params)(code, call);
  if (call->absent_inputs)
    g_string_append_printf(code, "    .absent_inputs = %#" PRIx64 ",\n", call->absent_inputs);
  for (int i = 0; i < op->input_count; i++) {
    if (!karat_has_input(call, i)) continue;
    append_tensor(code, i < KARAT_MAX_TENSORS ? "inputs" : "more_inputs", i % KARAT_MAX_TENSORS,
                  op->inputs[i], karat_input(call, i));
    append_strides(code, "input_strides", i, placement->strides, i, karat_input(call, i));
  }
  karat_call planned = *call;
  const bool sound = karat_plan(&planned) == KARAT_OK;
  for (int i = 0; i < op->output_count; i++) {
    karat_tensor output =
        sound ? planned.outputs[i] : (karat_tensor){.dtype = karat_call_type(call)};
    output.data = status == KARAT_OK ? call->outputs[i].data : NULL;
    append_tensor(code, "outputs", i, op->outputs[i], &output);
    append_strides(code, "output_strides", i, placement->strides, KARAT_MAX_INPUTS + i, &output);
  }
  g_string_append_printf(code,
                         "    .error_index = %" PRId64 ", .view = %" PRId64
                         ", .threads = %d, .thread_order = %d};\n",
                         karat_statuses[status].index_name ? call->error_index : -1, planned.view,
                         placement->threads, placement->thread_order);
}

// Where only their errors together are too large, that is all of them.
static void append_wrong(GString *code, const karat_judged_case *example) {
  const karat_outcome *outcome = &example->outcome;
  const bool *wrong = outcome->verdict.wrong;
  const bool has_values =
      outcome->result && example->status == KARAT_OK && outcome->result->output_count > 0;
  const int64_t count = has_values ? karat_element_count(karat_expected_of(example)) : 0;
  g_string_append(code, "\nstatic const int64_t wrong[] = {");
  for (int64_t i = 0, listed = 0; i < count; i++) {
    if (!wrong || wrong[i])
      g_string_append_printf(code, "%s%" PRId64 ",", listed++ % 12 ? " " : "\n    ", i);
  }
  g_string_append(code, " -1};\n");
}

static void append_case(GString *code, const karat_finding *finding) {
  static const char *const edges[] = {"BETWEEN_CANARIES", "AT_END_GUARD", "AT_START_GUARD"};
  const karat_judged_case *example = finding->example;
  const karat_placement *where = &example->outcome.where;
  const karat_op_info *op = &karat_ops[example->call->op];
  const karat_call *earlier =
      finding->needs_earlier_call ? karat_trial_earlier(example->trial) : NULL;
  append_call(code, "failing", example->call, example->status, where);
  if (earlier) append_call(code, "earlier", earlier, KARAT_OK, where);
  append_wrong(code, example);
  g_string_append(code,
                  "\nvoid describe_case(scene *given) {\n  *given = (scene){\n      .call = "
                  "failing, .status = ");
  append_constant(code, karat_statuses[example->status].name);
  g_string_append(code, ", .type = ");
  append_constant(code, karat_dtype_names[karat_call_type(example->call)]);
  g_string_append_printf(code,
                         ", .earlier = %s,\n      .input_count = %d, .output_count = %d, "
                         ".wrong_output = %d, .wrong = wrong,\n"
                         "      .edge = %s, .poison = 0x%02x, .offsets = {",
                         earlier ? "&earlier" : "NULL", op->input_count,
                         where->optional_outputs ? op->output_count : op->required_outputs,
                         example->outcome.verdict.wrong_output, edges[where->edge], where->poison);
  for (int i = 0; i < KARAT_MAX_INPUTS; i++)
    g_string_append_printf(code, "%d, ", where->input_offsets[i]);
  for (int i = 0; i < KARAT_MAX_TENSORS; i++)
    g_string_append_printf(code, "%d, ", where->output_offsets[i]);
  g_string_append_printf(code, "0}%s", where->in_place ? ", .in_place = true" : "");
  if (karat_is_user_op(example->call->op))
    g_string_append_printf(code, ", .op_name = \"%s\"", op->name);
  if (where->shared_input)
    g_string_append_printf(code, ", .shared_input = %d", where->shared_input);
  g_string_append(code, "};\n}\n");
}

static GString *program_for(const karat_finding *finding, const char *path, GError **error) {
  g_autofree char *harness = NULL, *name = g_path_get_basename(path);
  if (!karat_read_resource(HARNESS, &harness, error)) return NULL;
  GString *code = g_string_new(NULL);
  g_string_printf(
      code,
      "// %s\n//\n//   cc -g $(pkg-config --cflags karat) %s YOUR_PORT -lm -o reproducer\n"
      "//   OMP_NUM_THREADS=%d gdb ./reproducer\n//\n%s",
      finding->example->id, name, MAX(finding->example->outcome.where.threads, 1), harness);
  append_case(code, finding);
  return code;
}

bool karat_write_reproducers(const karat_finding *finding, const char *stem, bool in_c,
                             GError **error) {
  const karat_judged_case *example = finding->example;
  // One call cannot show what only its parts do.
  if (karat_is_huge(example) ||
      (karat_trial_case(example->trial)->batched_inputs && !example->outcome.result))
    return true;
  in_c &= example->elements <= MOST_ELEMENTS_IN_C;
  g_autoptr(GString) file = karat_case_file_bytes(karat_trial_case(example->trial), example->call,
                                                  example->status, false);
  // Those of an earlier run may have been worked on since.
  for (int number = 1;; number++) {
    g_autofree char *name = number == 1 ? g_strdup(stem) : g_strdup_printf("%s.%d", stem, number);
    g_autofree char *case_path = g_strconcat(name, ".safetensors", NULL),
                    *c_path = g_strconcat(name, ".c", NULL);
    g_autoptr(GString) program = in_c ? program_for(finding, c_path, error) : NULL;
    if (in_c && !program) return false;
    if (!karat_loses_nothing(case_path, file) || (in_c && !karat_loses_nothing(c_path, program)))
      continue;
    if (!karat_save(case_path, file, error) || (in_c && !karat_save(c_path, program, error)))
      return false;
    json_object_set_new(
        finding->json, "files",
        json_pack("[o o*]", karat_json_text(case_path), karat_json_text(in_c ? c_path : NULL)));
    return true;
  }
}
