// What must hold of the whole list of cases.
#include <string.h>

#include "conformance/driver/resources.h"
#include "conformance/judge/comparison.h"
#include "conformance/judge/judge.h"

// Normally an element with the reference's bits is not put to the bound at all.
static bool reference_is_within_bound(const karat_case *visited, void *judged) {
  const karat_suite *suite = karat_suite_of(visited->call.op);
  if (!suite->bound) return true;
  karat_call call;
  karat_case_build(visited, &call);
  g_autoptr(GString) lines = g_string_new(NULL);
  karat_comparison comparison = {.call = &call,
                                 .got = call.outputs,
                                 .output_count = karat_ops[call.op].output_count,
                                 .poison = -1,
                                 .judge_all = true,
                                 .lines = lines};
  if (karat_expect(&call, true) == KARAT_OK && suite->bound(&comparison)) ++*(int *)judged;
  if (lines->len > 0) g_test_fail_printf("%s: %s", visited->id, lines->str);
  karat_call_release(&call);
  return !g_test_failed();
}

static void the_reference_meets_its_own_bounds(void) {
  int judged = 0;
  karat_walk_cases(&(karat_choice){KARAT_QUICK, NULL}, reference_is_within_bound, &judged);
  g_assert_cmpint(judged, >, 15000);
}

static bool collect_rules(const karat_case *visited, void *named) {
  g_auto(GStrv) rules = g_strsplit(visited->rules, " ", -1);
  g_assert_nonnull(rules[0]);
  for (char **rule = rules; *rule; rule++) g_hash_table_add(named, g_strdup(*rule));
  return true;
}

static void cases_name_every_rule_and_no_other(void) {
  g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  karat_walk_cases(&(karat_choice){KARAT_QUICK, NULL}, collect_rules, named);
  for (int page = 0; page <= KARAT_FAMILY_COUNT; page++) {
    g_autofree char *path = g_strdup_printf(
        "docs/spec/%s.md", page < KARAT_FAMILY_COUNT ? karat_family_names[page] : "README");
    g_autofree char *text = NULL;
    g_assert_true(karat_read_resource(path, &text, NULL));
    for (const char *heading = strstr(text, "\n### "); heading;
         heading = strstr(heading + 1, "\n### ")) {
      g_autofree char *rule = g_strndup(heading + 5, strcspn(heading + 5, ":"));
      if (!g_hash_table_remove(named, rule)) g_test_fail_printf("no case tests %s", rule);
    }
  }
  g_assert_cmpuint(g_hash_table_size(named), ==, 0);
}

static bool gives_block(const karat_case *visited, void *checked) {
  karat_call call;
  karat_case_build(visited, &call);
  g_assert_cmpint(karat_expect(&call, true), ==, KARAT_OK);
  const uint32_t wanted[] = {0x400, ~0x400u, ~0x400u, 0x400};
  g_assert_cmpmem((const uint32_t *)call.outputs[0].data + 20, sizeof wanted, wanted,
                  sizeof wanted);
  karat_call_release(&call);
  return *(bool *)checked = true;
}

static void inverting_philox_puts_the_block_in_its_group(void) {
  bool checked = false;
  karat_walk_cases(
      &(karat_choice){KARAT_QUICK, (char *[]){"random_bits/u32/*/block5is400_*", NULL}},
      gives_block, &checked);
  g_assert_true(checked);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/suite/own_bounds", the_reference_meets_its_own_bounds);
  g_test_add_func("/suite/rules", cases_name_every_rule_and_no_other);
  g_test_add_func("/suite/inverse", inverting_philox_puts_the_block_in_its_group);
  return g_test_run();
}
