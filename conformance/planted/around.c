// The faults that any kernel can have, before and after its own work.
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"

#define VECTOR 32

static size_t to_whole_vector(size_t size) { return (VECTOR - size % VECTOR) % VECTOR; }

static void stray_in_input(const karat_tensor *input) {
  volatile char *data = input->data;
  const size_t size = karat_byte_count(input);
  if (size == 0) return;
  if (IS(loads_whole_last_vector)) karat_touch(input->data, size + to_whole_vector(size));
  if (IS(prefetches_by_loading)) karat_touch((char *)input->data + size, 1);
  if (IS(loads_element_before)) karat_touch((char *)input->data - 1, 1);
  if (IS(borrows_input_as_sentinel)) data[size - 1] = data[size - 1];
  if (IS(uses_input_as_workspace)) data[size / 2] ^= 1;
}

static void stray_in_output(const karat_call *call, const char *before) {
  char *data = call->outputs[0].data;
  const size_t size = karat_byte_count(&call->outputs[0]),
               element = karat_dtype_size(call->outputs[0].dtype);
  const size_t input_size = karat_byte_count(&call->inputs[0]);
  if (IS(stores_whole_last_vector)) memset(data + size, 0, to_whole_vector(size));
  for (size_t i = 0; IS(blends_last_vector) && i < to_whole_vector(size); i++)
    ((volatile char *)data)[size + i] = ((volatile char *)data)[size + i];
  if (IS(loses_error_and_gives_zeros)) memset(data, 0, size);
  if (IS(passes_input_through))
    memcpy(data, call->inputs[0].data, size < input_size ? size : input_size);
  if (before && IS(skips_last_element))
    memcpy(data + size - element, before + size - element, element);
  for (size_t i = 0; before && IS(assumes_output_is_zero) && i < size; i++)
    data[i] = (char)(data[i] | before[i]);
}

// Answers with the last result if the call has the same shapes and the same address.
static karat_status run_remembering(karat_status (*run)(karat_call *call), karat_call *call) {
  static karat_call last;
  static karat_status status;
  static char *result;
  const size_t size = karat_ops[call->op].output_count ? karat_byte_count(&call->outputs[0]) : 0;
  const bool same = result && last.op == call->op && last.inputs[0].data == call->inputs[0].data &&
                    karat_call_type(&last) == karat_call_type(call) &&
                    karat_lists_equal(&last.inputs[0].shape, &call->inputs[0].shape) &&
                    karat_lists_equal(&last.outputs[0].shape, &call->outputs[0].shape);
  const karat_status now = run(call);
  if (same) {
    if (size && status == KARAT_OK) memcpy(call->outputs[0].data, result, size);
    return status;
  }
  free(result);
  result = malloc(size + 1);
  if (result && size) memcpy(result, call->outputs[0].data, size);
  last = *call;
  return status = now;
}

karat_status karat_planted_around(karat_status (*run)(karat_call *call), karat_call *call) {
  const size_t size = karat_ops[call->op].output_count ? karat_byte_count(&call->outputs[0]) : 0;
  if (IS(launches_empty_grid) && karat_ops[call->op].output_count && size == 0) return KARAT_FAILED;
  char *before =
      size && (IS(skips_last_element) || IS(assumes_output_is_zero)) ? malloc(size) : NULL;
  if (before) memcpy(before, call->outputs[0].data, size);

  const karat_status status =
      IS(remembers_result_by_address) ? run_remembering(run, call) : run(call);
  stray_in_input(&call->inputs[0]);
  if (status == KARAT_OK && size) stray_in_output(call, before);
  free(before);

  static bool prepared;
  if (IS(leaves_flushing_on) || (IS(sets_flushing_on_first_call) && !prepared))
    karat_switch_flushing_on();
  if (IS(leaves_rounding_changed)) (void)fesetround(FE_TOWARDZERO);
  prepared = true;
  return status;
}
