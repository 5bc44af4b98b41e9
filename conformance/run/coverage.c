#include "conformance/run/coverage.h"

#include <string.h>

#include "conformance/base/text.h"
#include "conformance/driver/invariance.h"
#include "conformance/driver/placements.h"
#include "conformance/suite/registry.h"

#define MOST_REASONS 256  // Of an operation.

static json_t *object_at(json_t *parent, const char *key) {
  if (!json_is_object(json_object_get(parent, key)))
    json_object_set_new(parent, key, json_object());
  return json_object_get(parent, key);
}

static void add(json_t *counts, const char *key, json_int_t more) {
  json_t *count = json_object_get(counts, key);
  const uint64_t sum = (uint64_t)json_integer_value(count) + (uint64_t)more;
  if (json_integer_set(count, (json_int_t)sum) != 0)
    json_object_set_new(counts, key, json_integer(more));
}

static bool has(unsigned aspects, karat_aspect aspect) { return aspects >> aspect & 1; }

static bool is_tested(const char *rule, const karat_case *tested, const karat_outcome *outcome,
                      karat_status status) {
  const karat_op_info *op = &karat_ops[tested->call.op];
  const karat_op_rules *rules = karat_rules_of(tested->call.op);
  const unsigned accepted = outcome->accepted, missed = outcome->declined & ~accepted;
  if (outcome->verdict.grade == KARAT_GRADE_UNSUPPORTED) return false;
  if (g_strcmp0(rule, rules->planning) == 0) return outcome->plans;
  for (int i = op->required_outputs; i < op->output_count; i++) {
    if (strcmp(rule, rules->outputs[i]) == 0 && !has(accepted, KARAT_WITH_OPTIONAL)) return false;
  }
  if (!outcome->computed && status == KARAT_OK && outcome->verdict.grade < KARAT_GRADE_FAIL)
    return strcmp(rule, rules->shape) == 0 && g_strcmp0(rule, rules->outputs[0]) != 0;
  if (strcmp(rule, "GEN-3") == 0)
    return !has(missed, KARAT_END_GUARD) && !has(missed, KARAT_START_GUARD);
  if (strcmp(rule, "GEN-10") == 0) return has(accepted, KARAT_WITH_STRIDES);
  if (strcmp(rule, "GEN-11") == 0) return has(accepted, KARAT_IN_PLACE);
  if (strcmp(rule, "GEN-12") == 0) return outcome->compared != 0;
  if (strcmp(rule, "GEN-5") == 0)
    return has(accepted, KARAT_MISALIGNED_INPUT) &&
           (op->output_count == 0 || has(accepted, KARAT_MISALIGNED_OUTPUT));
  return strcmp(rule, "GEN-8") != 0 ||
         (!has(missed, KARAT_SEVERAL_THREADS) && !has(missed, KARAT_ONE_THREAD));
}

static void add_offer(json_t *counts, const char *group, const char *name, bool accepted) {
  add(object_at(object_at(counts, group), name), accepted ? "accepted" : "declined", 1);
}

// These say what a port declines where it gives no reason.
static void add_settings(json_t *counts, const karat_call *call, bool accepted) {
  const karat_op_info *op = &karat_ops[call->op];
  for (const karat_param_info *info = op->params; info < op->params + op->param_count; info++) {
    const karat_list value = karat_param_get(&call->params, info);
    const bool unusual = karat_param_is_unusual(call, info);
    g_autofree char *name = info->kind == KARAT_PARAM_CHOICE
                                ? g_strconcat(info->name, "=", info->choices[value.at[0]], NULL)
                            : unusual ? g_strconcat(info->name, " other than the default", NULL)
                                      : NULL;
    if (name) add_offer(counts, "settings", name, accepted);
  }
  g_autofree char *type =
      g_strconcat(karat_type_label(call->op), "=", karat_dtype_names[karat_call_type(call)], NULL);
  if (op->type_input >= 0) add_offer(counts, "settings", type, accepted);
  for (int i = op->input_count - op->optional_inputs; i < op->input_count; i++) {
    const char *article = strchr("aeio", op->inputs[i][0]) ? "an " : "a ";
    g_autofree char *name =
        g_strconcat(karat_has_input(call, i) ? article : "no ", op->inputs[i], NULL);
    add_offer(counts, "settings", name, accepted);
  }
}

static void add_reason(json_t *counts, const char *reason) {
  json_t *reasons = object_at(counts, "reasons");
  g_autofree char *text = g_strchomp(g_utf8_make_valid(reason[0] ? reason : "no reason given", -1));
  const bool fits = json_object_size(reasons) < MOST_REASONS || json_object_get(reasons, text);
  add(reasons, fits ? text : "other reasons", 1);
}

void karat_coverage_add(json_t *operations, const karat_case *tested, const karat_outcome *outcome,
                        karat_status status) {
  if (!outcome->kernel) return;
  json_t *counts = object_at(operations, karat_ops[tested->call.op].name);
  const karat_verdict *verdict = &outcome->verdict;
  const bool ran = verdict->grade != KARAT_GRADE_UNSUPPORTED;
  add(counts, "cases", 1);
  add(counts, "computed", ran && outcome->computed);
  if (!ran) add(counts, karat_why_names[verdict->why], 1);
  if (ran && outcome->declined_for) add(counts, "partly_declined", 1);
  if (!ran || outcome->declined_for)
    add_reason(counts, ran ? outcome->declined_for : verdict->detail->str);
  g_auto(GStrv) rules = g_strsplit(tested->rules, " ", -1);
  for (char **rule = rules; *rule; rule++)
    add(object_at(counts, "rules"), *rule, is_tested(*rule, tested, outcome, status));
  // Few cases can test this claim, so it must show as untested if the run has none of them.
  if (outcome->kernel->batch_invariant) add(object_at(counts, "rules"), "GEN-12", 0);
  for (karat_repetition kind = 0; kind < KARAT_REPETITION_COUNT; kind++) {
    if (outcome->compared >> kind & 1)
      add(object_at(object_at(counts, "invariance"), karat_repetition_names[kind]),
          outcome->changed >> kind & 1 ? "changed" : "same", 1);
  }

  karat_call planned = tested->call;
  if (karat_plan(&planned) != KARAT_OK || !karat_has_elements(&planned)) return;
  add(counts, "not_computed", !ran);
  if (ran || verdict->why == KARAT_WHY_DECLINED) add_settings(counts, &planned, ran);
  for (karat_aspect aspect = 0; ran && aspect < KARAT_ASPECT_COUNT; aspect++) {
    if (has(outcome->accepted | outcome->declined, aspect))
      add_offer(counts, "placements", karat_aspect_names[aspect], has(outcome->accepted, aspect));
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the parser's limit on nesting bounds it.
void karat_add_counts(json_t *sums, json_t *more) {
  const char *key;
  json_t *value;
  json_object_foreach(more, key, value) {
    if (json_is_object(value)) {
      karat_add_counts(object_at(sums, key), value);
    } else {
      add(sums, key, json_integer_value(value));
    }
  }
}

bool karat_computed_nothing(json_t *operations, const karat_tally *total) {
  bool computed = false, offered = false;
  const char *name;
  json_t *counts;
  json_object_foreach(operations, name, counts) {
    computed |= karat_number_at(counts, "computed") > 0;
    offered |= karat_number_at(counts, "not_computed") > 0;
  }
  const bool failed = total->short_of_level > 0 || total->grades[KARAT_GRADE_WAIVED] > 0;
  return karat_tally_ran(total) == 0 || (offered && !computed && !failed);
}

const char *karat_mostly_unjudged(json_t *operations) {
  const char *name;
  json_t *counts;
  json_object_foreach(operations, name, counts) {
    if (g_str_has_prefix(name, KARAT_USER_PREFIX) &&
        karat_number_at(counts, "unjudged") > karat_number_at(counts, "computed"))
      return name;
  }
  return NULL;
}

// By family, then by number.
static int compare_rules(const void *first, const void *second) {
  const char *a = *(const char *const *)first, *b = *(const char *const *)second;
  const int family = strncmp(a, b, strcspn(a, "-") + 1);
  if (family) return family;
  return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

json_t *karat_untested_of(json_t *rules, const json_t *except) {
  g_autoptr(GPtrArray) ids = g_ptr_array_new();
  const char *id;
  json_t *count;
  json_object_foreach(rules, id, count) {
    if (json_integer_value(count) == 0 && (!except || karat_number_at(except, id) > 0))
      g_ptr_array_add(ids, (void *)id);
  }
  g_ptr_array_sort(ids, compare_rules);
  return karat_json_texts(ids);
}

json_t *karat_all_rules_of(json_t *operations) {
  json_t *rules = json_object(), *counts;
  const char *name;
  json_object_foreach(operations, name, counts)
      karat_add_counts(rules, json_object_get(counts, "rules"));
  return rules;
}

json_t *karat_untested_rules(json_t *operations) {
  g_autoptr(json_t) rules = karat_all_rules_of(operations);
  return karat_untested_of(rules, NULL);
}
