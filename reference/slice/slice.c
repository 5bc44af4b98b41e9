#include "reference/element.h"
#include "reference/kernels.h"
#include "reference/slice/selection.h"

// SLICE-1.
karat_status karat_run_slice(karat_call *call) {
  const karat_tensor *input = &call->inputs[0];
  karat_selection selection;
  (void)karat_select(call, &selection);  // The plan has refused any call that this would.
  const int64_t count = karat_element_count(&call->outputs[0]);

  for (int64_t target = 0; target < count; target++) {
    int64_t rest = target, source = 0, pitch = 1;
    for (int64_t dim = input->shape.length - 1; dim >= 0; dim--) {
      const karat_range range = selection.ranges[dim];
      source += (range.start + rest % range.count * range.step) * pitch;
      rest /= range.count;
      pitch *= input->shape.at[dim];
    }
    karat_move(&call->outputs[0], target, input, source);
  }
  return KARAT_OK;
}
