#include "conformance/formulas/formulas.h"

#include <string.h>

#include "conformance/driver/connection.h"
#include "conformance/formulas/cases.h"
#include "conformance/formulas/definition.h"
#include "conformance/formulas/judging.h"
#include "conformance/formulas/link.h"
#include "conformance/suite/registry.h"

#define SECONDS_FOR_IMPORTS 5  // That a formula's first run may still make.

static const karat_axes *axes_of(const karat_call *call, bool of_output) {
  return &karat_definition_of(call->op)->axes[of_output];
}

static karat_op_def ops[KARAT_MAX_USER_OPS + 1];
static const karat_family_def family = {
    .id = KARAT_FAMILY_USER,
    .ops = ops,
    KARAT_GENERATED_BESIDE(karat_list_large_user_cases, karat_list_user_cases),
    .admit = karat_admit_user_case,
    .layers = (const karat_layer_text[]){{0}},
    .axes = axes_of,
    .measure = karat_advise_by_formula,
    .list_workloads = karat_list_user_workloads};

const char *karat_formula_digest(karat_op op) {
  const karat_definition *definition = karat_definition_of(op);
  return definition ? karat_text_at(definition->described, "digest") : NULL;
}

static bool define(const json_t *found, double timeout, GError **error) {
  static const char *const errors[KARAT_STATUS_COUNT] = {[KARAT_BAD_ARGUMENT] = "USER-1"};
  const char *name = karat_text_at(found, "name");
  g_auto(karat_answer) answer = {0};
  if (!karat_ask(json_pack("{ss ss}", "ask", "describe", "op", name), 0, NULL,
                 timeout + SECONDS_FOR_IMPORTS, &answer, error)) {
    g_prefix_error(error, "the formula of %s (%s) ", name, karat_text_at(found, "place"));
    return false;
  }
  const karat_op op = karat_define(g_steal_pointer(&answer.message));
  if (op < 0) return KARAT_FAIL(error, "there are more than %d operations", KARAT_MAX_USER_OPS);
  ops[op - KARAT_OP_COUNT] = (karat_op_def){op,
                                            "reserved",
                                            {"USER-1",
                                             {"USER-2", "USER-2", "USER-2", "USER-2"},
                                             .errors = errors,
                                             .bound = karat_bound_by_formula},
                                            .declaration = &karat_definition_of(op)->declaration};
  karat_register_user_family(&family);
  return true;
}

// To import a port a second time takes seconds, and may open its device. If this misses one that
// has operations, its worker says so.
static bool may_have_operations(const char *port) {
  g_autofree char *text = NULL;
  return g_str_has_suffix(port, ".py") && g_file_get_contents(port, &text, NULL, NULL) &&
         g_regex_match_simple(
             "\\boperation\\s*\\(|import.*\\boperation\\b|\\bop\\s*=\\s*([^\\s\"']|.user\\.)", text,
             G_REGEX_RAW, 0);
}

static char *hex_of(const char *bytes) {
  GString *hex = g_string_new(NULL);
  for (; *bytes; bytes++) g_string_append_printf(hex, "%02x", (unsigned char)*bytes);
  return g_string_free(hex, false);
}

// What is wrong with a port is left to its own worker to say.
static bool load(const char *path, bool is_port, double timeout, bool *only_own, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return KARAT_FAIL(error, "--ops %s: there is no such file", path);
  g_autofree char *hex = hex_of(path);  // JSON cannot hold every file's name.
  g_auto(karat_answer) answer = {0};
  if (!karat_ask(json_pack("{ss ss}", "ask", "load", "path", hex), 0, NULL,
                 karat_time_to_start(timeout), &answer, error)) {
    g_prefix_error(error, "%s: loading its formulas ", path);
    return false;
  }
  const char *trouble = karat_text_at(answer.message, "unloadable");
  if (trouble[0] && !is_port) return KARAT_FAIL(error, "%s: %s", path, trouble);
  if (!is_port && !json_is_true(json_object_get(answer.message, "defines")))
    return KARAT_FAIL(error, "%s has no function under @karat.operation", path);
  *only_own = json_is_true(json_object_get(answer.message, "only_own"));
  const json_t *found = json_object_get(answer.message, "operations");
  for (size_t i = 0; i < json_array_size(found); i++) {
    if (!define(json_array_get(found, i), timeout, error)) return false;
  }
  return true;
}

bool karat_load_formulas(char **files, char **ports, double timeout, bool *only_own,
                         GError **error) {
  karat_set_formula_timeout(timeout);
  karat_use_formulas(karat_compute_by_formula);
  *only_own = true;
  for (char **file = files; file && *file; file++) {
    if (!load(*file, false, timeout, &(bool){false}, error)) return false;
  }
  for (char **port = ports; port && *port; port++) {
    bool has_only_own = false;
    if (may_have_operations(*port) && !load(*port, true, timeout, &has_only_own, error))
      return false;
    *only_own &= has_only_own;
  }
  *only_own &= karat_op_count() > KARAT_OP_COUNT;
  return true;
}
