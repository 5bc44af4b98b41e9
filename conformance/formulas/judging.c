#include "conformance/formulas/judging.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "conformance/cases/crop.h"
#include "conformance/formulas/definition.h"
#include "conformance/formulas/formulas.h"
#include "conformance/formulas/link.h"
#include "conformance/judge/comparison.h"
#include "conformance/suite/params_json.h"

#define ELEMENTS_A_TIMEOUT 0x1p20

static double timeout;
static GError *unanswered;  // The first.

void karat_set_formula_timeout(double seconds) { timeout = seconds; }

// The formula's process keeps its latest results by this.
static char *digest_of(const karat_call *call) {
  uint64_t digest = XXH3_64bits_withSeed(&call->params, sizeof call->params, (uint64_t)call->op);
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    const karat_tensor *input = karat_input(call, i);
    digest = XXH3_64bits_withSeed(input->shape.at, (size_t)input->shape.length * sizeof(int64_t),
                                  digest + (uint64_t)input->dtype);
    digest = XXH3_64bits_withSeed(input->data, karat_byte_count(input), digest);
  }
  return g_strdup_printf("%" PRIx64, digest);
}

// `outputs` are a result, or else only the types and shapes of one.
static bool ask(const char *question, const karat_call *call, const karat_tensor *outputs,
                karat_allowances declared, karat_answer *answer, GError **error) {
  const karat_op_info *op = &karat_ops[call->op];
  karat_tensor tensors[KARAT_MAX_INPUTS + KARAT_MAX_TENSORS];
  for (int i = 0; i < op->input_count; i++) tensors[i] = *karat_input(call, i);
  memcpy(tensors + op->input_count, outputs, (size_t)op->output_count * sizeof *outputs);
  g_autofree char *digest = digest_of(call);
  json_t *message =
      json_pack("{ss ss ss so s{ss sb sI sI sI}}", "ask", question, "op", op->name, "digest",
                digest, "params", karat_params_to_json(call), "arithmetic", "storage",
                karat_dtype_names[karat_call_type(call)], "flushes_subnormals", declared.flushes,
                "operand_bits", (json_int_t)declared.narrowing.operand_bits, "accumulator_bits",
                (json_int_t)declared.narrowing.accumulator_bits, "function_bits",
                (json_int_t)declared.narrowing.function_bits);
  const double seconds = timeout * (1 + karat_elements_of(call) / ELEMENTS_A_TIMEOUT);
  if (karat_ask(message, op->input_count + op->output_count, tensors, seconds, answer, error))
    return true;
  g_prefix_error(error, "the formula of %s (%s) ", op->name,
                 karat_text_at(karat_definition_of(call->op)->described, "place"));
  return false;
}

karat_status karat_compute_by_formula(karat_call *planned) {
  const int count = karat_ops[planned->op].output_count;
  karat_tensor forms[KARAT_MAX_TENSORS] = {0};
  for (int i = 0; i < count; i++)
    forms[i] = (karat_tensor){planned->outputs[i].dtype, .shape = planned->outputs[i].shape};
  g_auto(karat_answer) answer = {0};
  g_autoptr(GError) error = NULL;
  if (!ask("expect", planned, forms, (karat_allowances){0}, &answer, &error)) {
    g_strlcpy(planned->note, error->message, sizeof planned->note);
    return KARAT_FAILED;
  }
  for (int i = 0; i < count; i++) {
    g_assert(i < answer.count &&
             karat_byte_count(&answer.tensors[i]) == karat_byte_count(&forms[i]));
    memcpy(planned->outputs[i].data, answer.tensors[i].data, karat_byte_count(&forms[i]));
  }
  return KARAT_OK;
}

static void reject(karat_comparison *comparison, int output, const karat_tensor *wrong,
                   const json_t *reasons) {
  size_t seen = 0;
  for (int64_t i = 0, count = karat_element_count(wrong); i < count; i++) {
    if (!((const bool *)wrong->data)[i]) continue;
    const char *reason = json_string_value(json_array_get(reasons, seen++));
    karat_reject(comparison, output, i, "%s", reason ? reason : "");
  }
}

bool karat_bound_by_formula(karat_comparison *comparison) {
  g_auto(karat_answer) answer = {0};
  GError *error = NULL;
  if (!ask("judge", comparison->call, comparison->got,
           (karat_allowances){comparison->flushes, .narrowing = comparison->narrowing}, &answer,
           &error)) {
    if (!g_atomic_pointer_compare_and_exchange(&unanswered, NULL, error)) g_error_free(error);
    comparison->too_wide = true;
    return true;
  }
  int64_t wrong = 0;
  for (int i = 0; i < answer.count; i++) {
    reject(comparison, i, &answer.tensors[i],
           json_array_get(json_object_get(answer.message, "reasons"), (size_t)i));
    wrong += comparison->wrong[i];
  }
  const char *together = karat_text_at(answer.message, "together");
  comparison->unjudged = karat_number_at(answer.message, "unjudged");
  comparison->too_wide = json_is_true(json_object_get(answer.message, "too_wide"));
  comparison->too_noisy = wrong == 0 && together[0];
  if (comparison->too_noisy) {
    comparison->rule = "USER-3";
    g_string_append(comparison->lines, together);
  }
  return true;
}

char *karat_advise_by_formula(const karat_call *failed, const karat_tried_port *port) {
  g_auto(karat_answer) answer = {0};
  if (!karat_shapes_agree(failed, port->result) ||
      !ask("advise", failed, port->result->outputs, karat_allowances_for(port->kernel, -1), &answer,
           NULL))
    return NULL;
  const char *advice = karat_text_at(answer.message, "advice");
  return advice[0] ? g_strdup(advice) : NULL;
}

bool karat_formulas_have_answered(GError **error) {
  return !unanswered || KARAT_FAIL(error, "%s", unanswered->message);
}
