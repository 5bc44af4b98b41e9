// The planted port's arithmetic on a slice's parameters. Most faults here misread one of them, and
// leave the rest to the spec's own arithmetic.
#include "conformance/families/slice/planted/kernel.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"

static void misread_block(karat_slice_params *params, const karat_list *shape) {
  for (int64_t dim = 0; dim < shape->length; dim++) {
    int64_t *begin = &params->begin.at[dim], *size = &params->size.at[dim];
    if (IS(block_cut_to_int32)) *begin = karat_narrow(*begin), *size = karat_narrow(*size);
    if (IS(rest_means_whole_extent) && *size == -1) *size = shape->at[dim];
    if (IS(any_negative_size_means_rest) && *size < 0) *size = -1;
    if (IS(negative_begin_wraps) && *begin < 0) *begin += shape->at[dim];
    if (IS(begin_at_extent_refused) && *begin == shape->at[dim] && *begin > 0) ++*begin;
    if (IS(begin_plus_size_overflows) && *begin > 0 && *size > INT64_MAX - *begin) *size = -1;
  }
  if (IS(extra_entries_ignored) && params->size.length > shape->length)
    params->size.length = shape->length;
}

static void misread_entry(karat_strided_slice_params *params, int64_t entry, int64_t extent) {
  int64_t *begin = &params->begin.at[entry], *end = &params->end.at[entry],
          *stride = &params->strides.at[entry];
  const bool shrinks = params->shrink_axis_mask >> entry & 1;
  if (IS(bounds_cut_to_int32)) *begin = karat_narrow(*begin), *end = karat_narrow(*end);
  if (IS(stride_cut_to_int32) && karat_narrow(*stride)) *stride = karat_narrow(*stride);
  if (IS(end_wrapped_twice) && *stride < 0 && *end < -extent) *end = -1;
  if (IS(backward_end_clamped_to_zero) && *stride < 0 && *end < -extent) *end = 0;
  if (IS(zero_stride_means_one) && *stride == 0) *stride = 1;
  if (IS(shrink_clamps) && shrinks && *begin >= extent) *begin = extent - 1;
  if (IS(shrink_obeys_begin_mask) && shrinks && params->begin_mask >> entry & 1) *begin = 0;
  if (IS(shrink_of_last_is_empty) && shrinks && *begin == -1) *begin = extent;
}

static void misread_strided(karat_strided_slice_params *params, const karat_list *shape) {
  const bool plain = !params->ellipsis_mask && !params->new_axis_mask;
  for (int64_t entry = 0; plain && entry < params->begin.length && entry < shape->length; entry++)
    misread_entry(params, entry, shape->at[entry]);
  if (IS(masks_indexed_by_dimension) && params->new_axis_mask == 1)
    params->begin_mask = (params->begin_mask & 255) << 1;
  if (IS(new_axis_beats_ellipsis)) params->ellipsis_mask &= ~params->new_axis_mask;
  if (IS(shrink_beats_new_axis)) params->new_axis_mask &= ~params->shrink_axis_mask;
  if (IS(second_ellipsis_ignored))
    params->ellipsis_mask &= (int64_t) - (uint64_t)params->ellipsis_mask;
}

// For a call with one plain range for each dimension.
static void miscount(const karat_call *call, karat_selection *selection) {
  const karat_strided_slice_params *params = &call->params.strided_slice;
  if (call->op != KARAT_STRIDED_SLICE || params->ellipsis_mask || params->new_axis_mask ||
      params->shrink_axis_mask)
    return;
  for (int64_t dim = 0; dim < params->begin.length; dim++) {
    karat_range *range = &selection->ranges[dim];
    const int64_t extent = call->inputs[0].shape.at[dim], end = params->end.at[dim];
    const bool inside = end >= 0 && end <= extent && !params->end_mask;
    if (IS(count_rounded_down) && inside && range->step > 0 && range->count > 0)
      range->count = (end - range->start) / range->step;
    if (IS(count_goes_negative) && inside && range->step == 1) range->count = end - range->start;
    if (IS(backward_begin_clamped_to_extent) && range->step < 0 && range->count &&
        params->begin.at[dim] >= extent && !params->begin_mask)
      range->start++;
    selection->shape.at[dim] = range->count;
  }
}

karat_status karat_planted_select(karat_call *call, karat_selection *selection) {
  karat_call seen = *call;
  if (!karat_tensor_fits(&call->inputs[0]) ||
      (IS(rank_limited_to_6) && call->inputs[0].shape.length > 6))
    return KARAT_BAD_ARGUMENT;
  if (call->op == KARAT_SLICE) {
    misread_block(&seen.params.slice, &seen.inputs[0].shape);
  } else {
    misread_strided(&seen.params.strided_slice, &seen.inputs[0].shape);
  }
  const karat_status status = karat_select(&seen, selection);
  call->error_index = seen.error_index;
  if (IS(error_names_entry) && call->op == KARAT_STRIDED_SLICE)
    call->error_index += seen.params.strided_slice.new_axis_mask & 1;
  if (status == KARAT_OK) miscount(call, selection);
  return status;
}

// Where the result starts if it is contiguous, and otherwise KARAT_COPY.
static int64_t contiguous_offset(const karat_call *call, const karat_selection *selection) {
  const karat_list *shape = &call->inputs[0].shape;
  int64_t offset = 0, pitch = (int64_t)karat_dtype_size(call->inputs[0].dtype);
  bool cut = false;
  for (int64_t dim = shape->length - 1; dim >= 0; pitch *= shape->at[dim--]) {
    const karat_range range = selection->ranges[dim];
    const bool has_gaps =
        (range.step != 1 && !IS(view_ignores_step)) || (cut && !IS(view_ignores_inner_cut));
    if (range.count > 1 && has_gaps) return KARAT_COPY;
    cut |= range.count != shape->at[dim];
    offset += range.start * pitch;
  }
  return offset;
}

static int64_t view_of(const karat_call *call, const karat_selection *selection, int64_t expected) {
  const int64_t offset = contiguous_offset(call, selection);
  if (IS(always_copies)) return KARAT_COPY;
  if (IS(view_ignores_alignment)) return offset;
  if (IS(view_alignment_fixed_at_16)) return offset % 16 ? KARAT_COPY : offset;
  if (IS(views_whenever_it_can) || IS(view_ignores_step) || IS(view_ignores_inner_cut))
    return offset >= 0 && karat_slice_is_aligned(call, offset) ? offset : KARAT_COPY;
  if (expected > 0 && IS(view_offset_in_elements))
    return expected / (int64_t)karat_dtype_size(call->inputs[0].dtype);
  return expected > 0 && IS(view_offset_in_uint32) ? expected & UINT32_MAX : expected;
}

karat_status karat_planted_plan_slice(karat_call *call) {
  karat_selection selection;
  const karat_status status = karat_planted_select(call, &selection);
  if (status != KARAT_OK) return status;
  karat_call spec = *call;
  const int64_t expected = karat_plan(&spec) == KARAT_OK ? spec.view : KARAT_COPY;
  call->outputs[0].dtype = call->inputs[0].dtype;
  call->outputs[0].shape = selection.shape;
  call->view =
      karat_element_count(&call->outputs[0]) > 0 ? view_of(call, &selection, expected) : KARAT_COPY;
  return KARAT_OK;
}
