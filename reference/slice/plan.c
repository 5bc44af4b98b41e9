#include "reference/plan.h"

#include "reference/slice/selection.h"

static karat_status refuse_dim(karat_call *call, karat_status status, int64_t dim, int64_t value) {
  call->error_index = dim;
  return karat_refuse(call, status,
                      "%" PRId64 " does not suit dimension %" PRId64 ", of extent %" PRId64, value,
                      dim, call->inputs[0].shape.at[dim]);
}

static void append(karat_list *shape, int64_t extent) { shape->at[shape->length++] = extent; }

// SLICE-3 and SLICE-4.
static karat_status select_block(karat_call *call, karat_selection *selection) {
  const karat_slice_params *params = &call->params.slice;
  const karat_list *shape = &call->inputs[0].shape;
  if (params->begin.length != shape->length || params->size.length != shape->length) {
    return karat_refuse(call, KARAT_BAD_LENGTHS, "begin and size need %" PRId64 " entries",
                        shape->length);
  }
  for (int64_t dim = 0; dim < shape->length; dim++) {
    const int64_t extent = shape->at[dim], begin = params->begin.at[dim],
                  size = params->size.at[dim];
    if (extent == 0 && (begin != 0 || (size != 0 && size != -1))) {
      return refuse_dim(call, KARAT_NONZERO_ON_EMPTY_DIM, dim, begin ? begin : size);
    }
    if (begin < 0 || begin > extent) return refuse_dim(call, KARAT_BEGIN_OUT_OF_RANGE, dim, begin);
    const int64_t count = size == -1 ? extent - begin : size;
    if (count < 0 || count > extent - begin)
      return refuse_dim(call, KARAT_SIZE_OUT_OF_RANGE, dim, size);
    selection->ranges[dim] = (karat_range){begin, 1, count};
    append(&selection->shape, count);
  }
  return KARAT_OK;
}

typedef enum entry_role { ELLIPSIS, NEW_AXIS, SHRINK, RANGE } entry_role;

static bool bit(int64_t mask, int64_t entry) { return (uint64_t)mask >> entry & 1; }

// SLICE-5.
static entry_role role_of(const karat_strided_slice_params *params, int64_t entry) {
  if (bit(params->ellipsis_mask, entry)) return ELLIPSIS;
  if (bit(params->new_axis_mask, entry)) return NEW_AXIS;
  return bit(params->shrink_axis_mask, entry) ? SHRINK : RANGE;
}

static int64_t wrap(int64_t index, int64_t extent) { return index < 0 ? index + extent : index; }

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  if (value < low) return low;
  return value > high ? high : value;
}

// SLICE-6.
static karat_range resolve_range(const karat_strided_slice_params *params, int64_t entry,
                                 int64_t extent) {
  const int64_t step = params->strides.at[entry];
  const bool forward = step > 0;
  const int64_t low = forward ? 0 : -1, high = forward ? extent : extent - 1;
  int64_t begin = clamp(wrap(params->begin.at[entry], extent), low, high);
  int64_t end = clamp(wrap(params->end.at[entry], extent), low, high);
  if (bit(params->begin_mask, entry)) begin = forward ? low : high;
  if (bit(params->end_mask, entry)) end = forward ? high : low;

  // The step is never negated: it may be INT64_MIN.
  const int64_t distance = end - begin;
  if (forward ? distance <= 0 : distance >= 0) return (karat_range){begin, step, 0};
  return (karat_range){begin, step, distance / step + (distance % step != 0)};
}

// SLICE-6, SLICE-7, and step 4 of SLICE-8.
static karat_status select_entry(karat_call *call, int64_t entry, int64_t dim,
                                 karat_selection *selection) {
  const karat_strided_slice_params *params = &call->params.strided_slice;
  const int64_t extent = call->inputs[0].shape.at[dim], step = params->strides.at[entry];
  if (step == 0) return refuse_dim(call, KARAT_ZERO_STRIDE, dim, step);
  if (role_of(params, entry) == RANGE) {
    selection->ranges[dim] = resolve_range(params, entry, extent);
    append(&selection->shape, selection->ranges[dim].count);
    return KARAT_OK;
  }
  if (step < 0) return refuse_dim(call, KARAT_SHRINK_NEGATIVE_STRIDE, dim, step);
  const int64_t start = wrap(params->begin.at[entry], extent);
  if (start < 0 || start >= extent) {
    return refuse_dim(call, KARAT_SHRINK_OUT_OF_RANGE, dim, params->begin.at[entry]);
  }
  selection->ranges[dim] = (karat_range){start, step, 1};
  return KARAT_OK;
}

static void select_whole(const karat_list *shape, int64_t from, int64_t to,
                         karat_selection *selection) {
  for (int64_t dim = from; dim < to; dim++) {
    selection->ranges[dim] = (karat_range){0, 1, shape->at[dim]};
    append(&selection->shape, shape->at[dim]);
  }
}

// SLICE-5 and SLICE-8.
static karat_status select_strided(karat_call *call, karat_selection *selection) {
  const karat_strided_slice_params *params = &call->params.strided_slice;
  const karat_list *shape = &call->inputs[0].shape;
  const int64_t entries = params->begin.length;
  if (params->end.length != entries || params->strides.length != entries || entries >= 32) {
    return karat_refuse(call, KARAT_BAD_LENGTHS,
                        "begin, end and strides need one length, below 32");
  }
  const uint64_t ellipses = (uint64_t)params->ellipsis_mask;
  if (ellipses & (ellipses - 1)) {
    return karat_refuse(call, KARAT_MULTIPLE_ELLIPSES, "ellipsis_mask is %#" PRIx64, ellipses);
  }
  int64_t unused = shape->length;
  for (int64_t entry = 0; entry < entries; entry++) {
    if (role_of(params, entry) == SHRINK || role_of(params, entry) == RANGE) unused--;
  }
  if (unused < 0) {
    return karat_refuse(call, KARAT_TOO_MANY_INDICES, "the input has rank %" PRId64, shape->length);
  }

  int64_t dim = 0;
  for (int64_t entry = 0; entry < entries; entry++) {
    if (role_of(params, entry) == ELLIPSIS) {
      select_whole(shape, dim, dim + unused, selection);
      dim += unused;
    } else if (role_of(params, entry) == NEW_AXIS) {
      append(&selection->shape, 1);
    } else {
      const karat_status status = select_entry(call, entry, dim++, selection);
      if (status != KARAT_OK) return status;
    }
  }
  select_whole(shape, dim, shape->length, selection);  // The implied ellipsis.
  return KARAT_OK;
}

int64_t karat_slice_alignment(const karat_call *call) {
  return call->op == KARAT_SLICE ? call->params.slice.alignment
                                 : call->params.strided_slice.alignment;
}

karat_status karat_select(karat_call *call, karat_selection *selection) {
  *selection = (karat_selection){0};
  // SLICE-2.
  if (call->inputs[0].shape.length > KARAT_SLICE_MAX_RANK) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "the input has rank %" PRId64,
                        call->inputs[0].shape.length);
  }
  if (karat_slice_alignment(call) < 0) {
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "alignment is %" PRId64,
                        karat_slice_alignment(call));
  }
  return call->op == KARAT_SLICE ? select_block(call, selection) : select_strided(call, selection);
}

static bool is_whole(karat_range range, int64_t extent) {
  return range.start == 0 && range.step == 1 && range.count == extent;
}

bool karat_slice_is_aligned(const karat_call *call, int64_t bytes) {
  return karat_slice_alignment(call) == 0 || bytes % karat_slice_alignment(call) == 0;
}

// SLICE-9, for a result that is not empty.
static int64_t view_offset(const karat_call *call, const karat_selection *selection) {
  const karat_list *shape = &call->inputs[0].shape;
  int64_t row_bytes = (int64_t)karat_dtype_size(call->inputs[0].dtype);
  for (int64_t dim = 1; dim < shape->length; dim++) {
    if (!is_whole(selection->ranges[dim], shape->at[dim])) return KARAT_COPY;
    row_bytes *= shape->at[dim];
  }
  const karat_range rows = selection->ranges[0];
  if (shape->length == 0 || is_whole(rows, shape->at[0])) return 0;

  const bool aligned = shape->length == 1 ? karat_slice_is_aligned(call, rows.start * row_bytes) &&
                                                karat_slice_is_aligned(call, rows.count * row_bytes)
                                          : karat_slice_is_aligned(call, row_bytes);
  return rows.step == 1 && aligned ? rows.start * row_bytes : KARAT_COPY;
}

karat_status karat_plan_slice(karat_call *call) {
  karat_selection selection;
  const karat_status status = karat_select(call, &selection);
  if (status != KARAT_OK) return status;
  karat_describe(&call->outputs[0], call->inputs[0].dtype, selection.shape);
  if (karat_element_count(&call->outputs[0]) > 0) call->view = view_offset(call, &selection);
  return KARAT_OK;
}
