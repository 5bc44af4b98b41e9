// Kernels trust their lengths, pages and positions (ATT-12 and ROPE-5). So those must be in range
// in every case, and in the call that is made before it (GEN-8).
#include <glib.h>

#include "conformance/suite/walk.h"
#include "karat/reference.h"

#define DRAWS 1500
#define MOST_BYTES 300000  // Larger cases are drawn in the same way, and take longer.

static void expect_in_range(const karat_case *each,
                            void (*build)(const karat_case *, karat_call *)) {
  karat_call call;
  build(each, &call);
  if (karat_plan(&call) == KARAT_OK && karat_reference_screen(&call) != KARAT_OK)
    g_test_fail_printf("%s: %s", each->id, call.note);
  karat_call_release(&call);
}

static bool check(const karat_case *each, void *checked) {
  karat_call planned = each->call;
  if (karat_plan(&planned) != KARAT_OK || karat_input_bytes(&planned) > MOST_BYTES) return true;
  expect_in_range(each, karat_case_build);
  if (each->earlier || each->earlier_recipe) expect_in_range(each, karat_case_build_earlier);
  ++*(int *)checked;
  return true;
}

static void fresh_indices_are_in_range(const void *op) {
  int checked = 0;
  for (uint64_t number = 0; number < DRAWS; number++)
    karat_visit_fresh(&(karat_choice){0}, GPOINTER_TO_INT(op), number % 2, number, check, &checked);
  g_assert_cmpint(checked, >, DRAWS / 4);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const karat_op ops[] = {KARAT_ROPE, KARAT_ATTENTION, KARAT_PAGED_ATTENTION};
  for (size_t i = 0; i < G_N_ELEMENTS(ops); i++) {
    g_autofree char *name = g_strconcat("/indices/", karat_ops[ops[i]].name, NULL);
    g_test_add_data_func(name, GINT_TO_POINTER(ops[i]), fresh_indices_are_in_range);
  }
  return g_test_run();
}
