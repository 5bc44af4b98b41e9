// Traits of operations with longer or more parameters than any has today.
#include "conformance/diagnosis/traits.h"

static karat_row row_with_array_of(int length, karat_traits *columns) {
  const karat_param_info array = {"window", .kind = KARAT_PARAM_ARRAY, .length = length};
  karat_op_info op = karat_ops[KARAT_PHILOX_BLOCK];
  op.params = &array;
  op.param_count = 1;
  karat_call call;
  karat_call_init(&call, KARAT_PHILOX_BLOCK);
  call.inputs[0].dtype = call.inputs[1].dtype = KARAT_U32;
  for (int i = 0; i < length; i++) call.params.reserved[i] = 100 + i;
  return karat_row_of(&op, &(karat_judged_case){.call = &call}, false, columns);
}

static void each_entry_of_an_array_has_a_column(void) {
  karat_traits columns = {0};
  const karat_row row = row_with_array_of(6, &columns);
  int last = 0;
  while (last < columns.count && !g_str_equal(columns.at[last].name, "window[5]")) last++;
  g_assert_cmpint(last, <, columns.count);
  g_assert_cmpint(row.values[last], ==, 105);
}

static void those_that_do_not_fit_are_left_out(void) {
  karat_traits columns = {0};
  row_with_array_of(KARAT_MAX_RANK, &columns);
  g_assert_cmpint(columns.count, ==, KARAT_MAX_TRAITS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/traits/arrays", each_entry_of_an_array_has_a_column);
  g_test_add_func("/traits/limit", those_that_do_not_fit_are_left_out);
  return g_test_run();
}
