#include "conformance/judge/judge.h"

#include <math.h>

#include "conformance/judge/comparison.h"
#include "karat/reference.h"
#include "reference/element.h"
#include "reference/slice/selection.h"

const char *const karat_grade_names[KARAT_GRADE_COUNT] = {
    "unsupported", "exact", "bounded", "fail", "crash", "timeout", "invalid", "waived"};

const char *const karat_why_names[KARAT_WHY_COUNT] = {"declined", "no_kernel", "too_large",
                                                      "not_run", "unjudged"};

karat_verdict karat_verdict_new(karat_grade grade) {
  return (karat_verdict){.grade = grade, .detail = g_string_new(NULL)};
}

karat_verdict karat_verdict_unsupported(karat_why why, const char *reason) {
  return (karat_verdict){
      .grade = KARAT_GRADE_UNSUPPORTED, .why = why, .detail = g_string_new(reason)};
}

void karat_verdict_clear(karat_verdict *verdict) {
  if (verdict->detail) g_string_free(g_steal_pointer(&verdict->detail), true);
  g_clear_pointer(&verdict->wrong, g_free);
  g_clear_pointer(&verdict->excusable, g_free);
}

karat_result *karat_result_copy(const karat_result *result) {
  karat_result *copy = g_memdup2(result, sizeof *result);
  for (int i = 0; i < result->output_count; i++) {
    const karat_tensor *output = &result->outputs[i];
    if (!output->data) continue;
    copy->outputs[i].data = g_malloc(karat_byte_count(output) + 1);  // Never NULL.
    memcpy(copy->outputs[i].data, output->data, karat_byte_count(output));
  }
  return copy;
}

void karat_result_free(karat_result *result) {
  for (int i = 0; i < result->output_count; i++) g_free(result->outputs[i].data);
  g_free(result);
}

static void add_rule(karat_verdict *verdict, const char *rule) {
  const char **place = verdict->more_rules;
  if (!rule || g_strcmp0(rule, verdict->rule) == 0 || g_strv_contains(place, rule)) return;
  while (*place) place++;
  g_assert(place < verdict->more_rules + KARAT_MAX_TENSORS);
  *place = rule;
}

void karat_verdict_settle(karat_verdict *verdict, karat_level level) {
  if (!verdict->nothing_judged || karat_falls_short(verdict->grade, level)) return;
  verdict->grade = KARAT_GRADE_UNSUPPORTED;
  verdict->why = KARAT_WHY_UNJUDGED;
  verdict->rule = NULL;
  g_string_assign(verdict->detail,
                  verdict->too_wide
                      ? "the bound is too wide to mean anything on most of an output\n"
                      : "the bound has nothing to say on any of its elements\n");
}

void karat_verdict_add(karat_verdict *verdict, karat_grade grade, const char *rule,
                       const char *line, ...) {
  if (grade > verdict->grade) {
    verdict->grade = grade;
    verdict->rule = rule;
  }
  if (grade >= KARAT_GRADE_FAIL) {
    add_rule(verdict, rule);
    verdict->excuses.count = 0;
  }
  va_list arguments;
  va_start(arguments, line);
  g_string_append_vprintf(verdict->detail, line, arguments);
  g_string_append_c(verdict->detail, '\n');
  va_end(arguments);
}

static void make_canonical(karat_tensor *output) {
  const int64_t count = karat_element_count(output);
  const uint16_t infinity = output->dtype == KARAT_F16 ? 0x7c00 : 0x7f80;
  const float *wide = output->data;
  const uint16_t *narrow = output->data;
  const float nan = karat_f32_from_bits(0x7fc00000);
  if (karat_is_fp8(output->dtype)) {
    uint8_t canonical[256], *codes = output->data;
    const karat_minifloat *type = karat_minifloat_of(output->dtype);
    for (int i = 0; i < 256; i++)
      canonical[i] = isnan(karat_f32_from_minifloat(type, (uint8_t)i)) ? type->nan : (uint8_t)i;
    for (int64_t i = 0; i < count; i++) codes[i] = canonical[codes[i]];
  }
  // No f64 result is a NaN.
  for (int64_t i = 0; karat_is_float(output->dtype) && i < count; i++) {
    if (output->dtype == KARAT_F32 ? isnan(wide[i]) : (narrow[i] & 0x7fff) > infinity)
      karat_store(output, i, nan);
  }
}

void karat_make_nans_canonical(karat_call *computed) {
  const karat_op_info *op = &karat_ops[computed->op];
  for (int i = 0; !op->moves_data && i < op->output_count; i++)
    make_canonical(&computed->outputs[i]);
}

static karat_status (*run_formula)(karat_call *planned);

void karat_use_formulas(karat_status (*run)(karat_call *planned)) { run_formula = run; }

karat_status karat_expect(karat_call *call, bool compute) {
  karat_status status = karat_plan(call);
  if (status != KARAT_OK) return status;
  const bool is_own = karat_is_user_op(call->op);
  if (!compute) return is_own ? KARAT_OK : karat_reference_screen(call);
  for (int i = 0; i < karat_ops[call->op].output_count; i++) {
    call->outputs[i].data = g_try_malloc(karat_byte_count(&call->outputs[i]) + 1);  // Never NULL.
    if (!call->outputs[i].data) return KARAT_FAILED;
  }
  status = is_own ? run_formula(call) : karat_reference_run(call);
  if (status == KARAT_OK) karat_make_nans_canonical(call);
  return status;
}

static bool same_form(const karat_tensor *a, const karat_tensor *b) {
  return a->dtype == b->dtype && karat_lists_equal(&a->shape, &b->shape);
}

bool karat_shapes_agree(const karat_call *planned, const karat_result *result) {
  const karat_op_info *op = &karat_ops[planned->op];
  if (result->output_count < op->required_outputs || result->output_count > op->output_count)
    return false;
  for (int i = 0; i < result->output_count; i++) {
    if (!same_form(&planned->outputs[i], &result->outputs[i])) return false;
  }
  return true;
}

static char *describe_status(karat_status status, int64_t index, const char *note) {
  const karat_status_info *info = &karat_statuses[status];
  GString *text = g_string_new(status == KARAT_OK ? "no error" : info->name);
  if (info->index_name) g_string_append_printf(text, " at %s %" PRId64, info->index_name, index);
  if (status != KARAT_OK && note[0]) g_string_append_printf(text, " (%s)", note);
  return g_string_free(text, false);
}

static void judge_errors(const karat_op_rules *rules, const karat_call *call, karat_status status,
                         const karat_result *result, karat_verdict *verdict) {
  if (status == result->status &&
      (!karat_statuses[status].index_name || call->error_index == result->error_index))
    return;
  g_autofree char *expected = describe_status(status, call->error_index, call->note);
  g_autofree char *got = describe_status(result->status, result->error_index, result->note);
  const char *rule = karat_error_rule(rules, status == KARAT_OK ? result->status : status);
  karat_verdict_add(verdict, KARAT_GRADE_FAIL, rule, "expected %s\ngot      %s", expected, got);
}

static void describe_shapes(const karat_op_rules *rules, const karat_call *call,
                            const karat_result *result, karat_verdict *verdict) {
  const karat_op_info *op = &karat_ops[call->op];
  const char *rule = rules->shape;
  for (int i = 0; i < MIN(result->output_count, op->output_count); i++) {
    const karat_tensor *expected = &call->outputs[i], *got = &result->outputs[i];
    if (same_form(expected, got)) continue;
    karat_verdict_add(verdict, KARAT_GRADE_FAIL, rule, "%s   expected %s[%s]   got %s[%s]",
                      op->outputs[i], karat_dtype_names[expected->dtype],
                      expected->shape.length ? KARAT_ITEMS(expected->shape) : "",
                      karat_dtype_names[got->dtype],
                      got->shape.length ? KARAT_ITEMS(got->shape) : "");
  }
  if (verdict->grade != KARAT_GRADE_FAIL)
    karat_verdict_add(verdict, KARAT_GRADE_FAIL, rule, "there are %d outputs",
                      result->output_count);
}

// Why the input cannot be shared from this offset on, or NULL if it can.
static const char *view_fault(const karat_call *call, int64_t offset) {
  const size_t size = karat_byte_count(&call->outputs[0]);
  if (offset < 0 || (uint64_t)offset > karat_byte_count(&call->inputs[0]) - size)
    return "does not lie inside the input";
  if (memcmp((const char *)call->inputs[0].data + offset, call->outputs[0].data, size) != 0)
    return "holds other elements";
  const bool aligned = karat_slice_is_aligned(call, offset) &&
                       (size_t)offset % karat_dtype_size(call->inputs[0].dtype) == 0;
  return aligned ? NULL : "is not aligned";
}

static void judge_view(const karat_op_rules *rules, const karat_call *call, int64_t view,
                       karat_verdict *verdict) {
  const char *rule = rules->planning;
  if (view == KARAT_VIEW_UNSTATED || view == call->view) return;
  if (!karat_ops[call->op].may_view) {
    karat_verdict_add(verdict, KARAT_GRADE_FAIL, "GEN-6", "only a slice can be a view");
    return;
  }
  if (karat_element_count(&call->outputs[0]) == 0) return;
  g_autofree char *expected =
      call->view < 0 ? g_strdup("a copy") : g_strdup_printf("a view at byte %" PRId64, call->view);
  if (view == KARAT_COPY) {
    karat_verdict_add(verdict, KARAT_GRADE_BOUNDED, rule, "expected %s   got a copy", expected);
    return;
  }
  const char *fault = view_fault(call, view);
  karat_verdict_add(verdict, fault ? KARAT_GRADE_FAIL : KARAT_GRADE_BOUNDED, rule,
                    "expected %s   got a view at byte %" PRId64 "%s%s", expected, view,
                    fault ? ", which " : "", fault ? fault : "");
}

// An index that is wrong only where its value is too shows nothing more. Nor does a number that
// stands for a row which has a wrong value.
static bool follows_first_output(const karat_comparison *comparison, int output) {
  const int64_t count = karat_element_count(&comparison->got[output]);
  const karat_list *shape = &comparison->got->shape;
  const bool by_row = comparison->got[output].shape.length == shape->length - 1 &&
                      karat_is_real(comparison->got[output].dtype);
  const int64_t width = by_row ? shape->at[shape->length - 1] : 1;
  bool follows = comparison->rejected[0] && count * width == karat_element_count(comparison->got);
  for (int64_t i = 0; follows && i < count; i++)
    follows = !comparison->rejected[output][i] ||
              memchr(comparison->rejected[0] + i * width, true, (size_t)width);
  return follows;
}

// Adds what a comparison found, if anything.
static bool add_findings(const karat_op_rules *rules, const karat_comparison *comparison,
                         karat_grade grade, const char *finding, karat_verdict *verdict) {
  const karat_call *call = comparison->call;
  const char *rule = !comparison->too_noisy       ? NULL
                     : karat_is_user_op(call->op) ? comparison->rule
                                                  : karat_output_rule(rules, call, 0);
  for (int i = 0; i < comparison->output_count; i++) {
    if (comparison->wrong[i] == 0) continue;
    const bool is_main = strcmp(karat_ops[call->op].outputs[i], "output") == 0;
    const int64_t count = karat_element_count(&call->outputs[i]);
    rule = comparison->rule
               ? comparison->rule
               : karat_output_rule(rules, call, follows_first_output(comparison, i) ? 0 : i);
    karat_verdict_add(verdict, grade, rule, "%" PRId64 " of %" PRId64 " %s%s %s",
                      comparison->wrong[i], count, is_main ? "outputs" : "elements of ",
                      is_main ? "" : karat_ops[call->op].outputs[i], finding);
    if (!verdict->wrong) {
      verdict->wrong = g_memdup2(comparison->rejected[i], (gsize)count);
      verdict->wrong_output = i;
    }
  }
  if (rule)
    karat_verdict_add(verdict, grade, rule, "%.*s", (int)comparison->lines->len - 1,
                      comparison->lines->str);
  return rule != NULL;
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
// NULL unless single elements account for the failure, and each has its place in the first output.
static bool *wrong_in_any_output(const karat_comparison *comparison) {
  if (comparison->too_noisy) return NULL;
  const int64_t count = karat_element_count(comparison->got);
  g_autofree bool *wrong = g_new0(bool, count);
  for (int output = 0; output < comparison->output_count; output++) {
    const bool *rejected = comparison->rejected[output];
    if (rejected && karat_element_count(&comparison->got[output]) != count) return NULL;
    for (int64_t i = 0; rejected && i < count; i++) wrong[i] |= rejected[i];
  }
  return g_steal_pointer(&wrong);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static void judge_values(const karat_op_rules *rules, const karat_call *call,
                         const karat_result *result, karat_allowances allowances,
                         karat_verdict *verdict) {
  g_autoptr(GString) differences = g_string_new(NULL);
  g_auto(karat_comparison) bitwise = {.call = call,
                                      .got = result->outputs,
                                      .output_count = result->output_count,
                                      .flushes = allowances.flushes,
                                      .narrowing = allowances.narrowing,
                                      .poison = allowances.poison,
                                      .axis = allowances.axis,
                                      .start = allowances.start,
                                      .even_data = allowances.even_data,
                                      .lines = differences};
  g_auto(karat_comparison) bounded = bitwise;
  for (int i = 0; i < result->output_count; i++) karat_require_exact(&bitwise, i);
  if (differences->len == 0) return;

  g_autoptr(GString) excesses = g_string_new(NULL);
  bounded.lines = excesses;
  const bool only_values = verdict->grade < KARAT_GRADE_FAIL;
  const karat_comparison *decisive = karat_apply_bound(rules, &bounded) ? &bounded : &bitwise;
  if (add_findings(rules, decisive, KARAT_GRADE_FAIL, "differ", verdict)) {
    if (only_values && !allowances.undiagnosed) verdict->excusable = wrong_in_any_output(decisive);
  } else if (only_values) {
    verdict->too_wide = bounded.too_wide;
    verdict->nothing_judged = karat_is_user_op(call->op)
                                  ? bounded.too_wide
                                  : bounded.unjudged >= karat_element_count(result->outputs);
    if (bounded.cause)
      karat_verdict_add(verdict, KARAT_GRADE_BOUNDED, bounded.cause_rule, "%s", bounded.cause);
    add_findings(rules, &bitwise, KARAT_GRADE_BOUNDED, "differ, within the bound", verdict);
  }
  verdict->unjudged = bounded.unjudged;
}

static bool has_data(const karat_result *result) {
  for (int i = 0; i < result->output_count; i++) {
    if (!result->outputs[i].data) return false;
  }
  return true;
}

karat_verdict karat_judge_by(const karat_op_rules *rules, const karat_call *call,
                             karat_status status, const karat_result *result,
                             karat_allowances allowances) {
  karat_verdict verdict = karat_verdict_new(KARAT_GRADE_EXACT);
  if (result->status == KARAT_UNSUPPORTED) {
    verdict.grade = KARAT_GRADE_UNSUPPORTED;
    if (result->note[0])
      karat_verdict_add(&verdict, KARAT_GRADE_UNSUPPORTED, NULL, "%s", result->note);
  } else if (result->status == KARAT_FAILED) {
    karat_verdict_add(&verdict, KARAT_GRADE_FAIL, NULL, "the call failed: %s",
                      result->note[0] ? result->note : "no reason given");
  } else if (status != KARAT_OK || result->status != KARAT_OK) {
    judge_errors(rules, call, status, result, &verdict);
  } else if (!karat_shapes_agree(call, result)) {
    describe_shapes(rules, call, result, &verdict);
  } else {
    judge_view(rules, call, result->view, &verdict);
    if (has_data(result)) {
      judge_values(rules, call, result, allowances, &verdict);
    } else if (result->view < 0) {
      karat_verdict_add(&verdict, KARAT_GRADE_FAIL, "GEN-6", "an output has no data");
    }
  }
  return verdict;
}
