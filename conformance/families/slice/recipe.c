#include "conformance/families/slice/recipe.h"

karat_case karat_slice_case(karat_op op, int64_t dtype, karat_list shape) {
  karat_case slice;
  karat_case_init(&slice, op);
  karat_case_input(&slice, 0, (karat_dtype)dtype, shape);
  karat_case_tests(&slice, "GEN-2");
  return slice;
}

void karat_emit_slice(karat_sink *sink, karat_case slice, karat_list begin, karat_list size,
                      int64_t alignment) {
  const karat_tensor *input = &slice.call.inputs[0];
  slice.call.params.slice = (karat_slice_params){begin, size, alignment};
  karat_emit(sink, &slice, "%s/%s/begin%s/size%s/align%" PRId64, karat_dtype_names[input->dtype],
             KARAT_DIMS(input->shape), KARAT_ITEMS(begin), KARAT_ITEMS(size), alignment);
}

// In an id the masks are in the order begin, end, ellipsis, new axis, shrink.
void karat_emit_strided_slice(karat_sink *sink, karat_case slice, karat_list begin, karat_list end,
                              karat_list strides) {
  const karat_tensor *input = &slice.call.inputs[0];
  karat_strided_slice_params *params = &slice.call.params.strided_slice;
  params->begin = begin;
  params->end = end;
  params->strides = strides;
  if (params->ellipsis_mask || params->new_axis_mask || begin.length < input->shape.length)
    karat_case_tests(&slice, "SLICE-5");
  if (params->shrink_axis_mask) karat_case_tests(&slice, "SLICE-5 SLICE-7");
  const karat_list masks = KARAT_LIST(params->begin_mask, params->end_mask, params->ellipsis_mask,
                                      params->new_axis_mask, params->shrink_axis_mask);
  karat_emit(sink, &slice, "%s/%s/begin%s/end%s/by%s/masks%s/align%" PRId64,
             karat_dtype_names[input->dtype], KARAT_DIMS(input->shape), KARAT_ITEMS(begin),
             KARAT_ITEMS(end), KARAT_ITEMS(strides), KARAT_ITEMS(masks), params->alignment);
}

void karat_set_masks(karat_strided_slice_params *params, int64_t entry, int64_t masks) {
  int64_t *all[] = {&params->ellipsis_mask, &params->new_axis_mask, &params->shrink_axis_mask,
                    &params->begin_mask, &params->end_mask};
  for (size_t i = 0; i < G_N_ELEMENTS(all); i++) *all[i] |= (masks >> i & 1) << entry;
}
