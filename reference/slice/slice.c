#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/slice/selection.h"

// SLICE-1.
karat_status karat_run_slice(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  karat_selection selection;
  (void)karat_select(call, &selection);  // The plan has refused any call that this would.
  const int64_t count = karat_element_count(&call->outputs[0]);

  int64_t taken[KARAT_MAX_RANK] = {0};  // The output's position in each range.
  for (int64_t target = 0; target < count; target++) {
    int64_t source = 0;
    for (int64_t dim = 0; dim < input->shape.length; dim++) {
      const karat_range range = selection.ranges[dim];
      source = source * input->shape.at[dim] + range.start + taken[dim] * range.step;
    }
    karat_move(&call->outputs[0], target, input, source);
    for (int64_t dim = input->shape.length - 1; dim >= 0; dim--) {
      if (++taken[dim] < selection.ranges[dim].count) break;
      taken[dim] = 0;
    }
  }
  return KARAT_OK;
}
