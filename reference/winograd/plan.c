#include "reference/plan.h"

#include "reference/winograd/tiling.h"

// WINO-1.
static karat_dtype storage_of(const karat_call *call) {
  return call->params.winograd.precision == KARAT_PRECISION_F32 ? KARAT_F32 : KARAT_F16;
}

// WINO-3.
karat_tiling karat_tiling_of(const karat_call *call) {
  const karat_winograd_params *params = &call->params.winograd;
  int64_t height = params->size[0], width = params->size[1];
  if (call->op != KARAT_WINOGRAD_OUTPUT) {
    height = call->inputs[0].shape.at[1] + params->padding[0] + params->padding[2] - 2;
    width = call->inputs[0].shape.at[2] + params->padding[1] + params->padding[3] - 2;
  }
  return (karat_tiling){height, width, karat_divide_up(height, 4), karat_divide_up(width, 4)};
}

// WINO-8.
static bool input_is(karat_call *call, int input, karat_list shape) {
  if (karat_tensor_is(&call->inputs[input], storage_of(call), shape)) return true;
  karat_refuse(call, KARAT_BAD_ARGUMENT, "%s has the wrong shape, or is not %s",
               karat_ops[call->op].inputs[input], karat_dtype_names[storage_of(call)]);
  return false;
}

// WINO-8.
static bool image_is_sound(karat_call *call) {
  if (!input_is(call, 0, KARAT_LIST(KARAT_ANY, KARAT_ANY, KARAT_ANY, KARAT_ANY))) return false;
  for (int axis = 0; axis < 2; axis++) {
    const int64_t before = call->params.winograd.padding[axis],
                  after = call->params.winograd.padding[axis + 2];
    if (before < 0 || after < 0 ||
        !karat_sum_fits(call->inputs[0].shape.at[1 + axis], before, after)) {
      karat_refuse(call, KARAT_BAD_ARGUMENT,
                   "the pads %" PRId64 " and %" PRId64 " are out of range", before, after);
      return false;
    }
  }
  return true;
}

// WINO-9, and GEN-7 for the number of tiles.
static karat_status check_tiling(karat_call *call, karat_tiling tiling) {
  karat_status status = KARAT_OUTPUT_TOO_SMALL;
  if (tiling.height >= 1 && tiling.width >= 1) {
    if (tiling.down <= INT64_MAX / tiling.across) return KARAT_OK;
    status = KARAT_BAD_ARGUMENT;
  }
  return karat_refuse(call, status, "the output would be %" PRId64 " by %" PRId64, tiling.height,
                      tiling.width);
}

karat_status karat_plan_winograd_input(karat_call *call) {
  if (!image_is_sound(call)) return KARAT_BAD_ARGUMENT;
  const karat_tiling tiling = karat_tiling_of(call);
  const karat_status status = check_tiling(call, tiling);
  if (status != KARAT_OK) return status;
  const int64_t *image = call->inputs[0].shape.at;
  karat_describe(&call->outputs[0], storage_of(call),
                 KARAT_LIST(image[0], 36, tiling.down * tiling.across, image[3]));
  return KARAT_OK;
}

karat_status karat_plan_winograd_filter(karat_call *call) {
  if (!input_is(call, 0, KARAT_LIST(KARAT_ANY, 3, 3, KARAT_ANY))) return KARAT_BAD_ARGUMENT;
  const int64_t *weights = call->inputs[0].shape.at;
  karat_describe(&call->outputs[0], storage_of(call), KARAT_LIST(weights[0], 6, 6, weights[3]));
  return KARAT_OK;
}

karat_status karat_plan_winograd_output(karat_call *call) {
  const int64_t *tiles = call->inputs[0].shape.at;
  if (!input_is(call, 0, KARAT_LIST(KARAT_ANY, 36, KARAT_ANY, KARAT_ANY)) ||
      !input_is(call, 1, KARAT_LIST(tiles[3]))) {
    return KARAT_BAD_ARGUMENT;
  }
  const karat_tiling tiling = karat_tiling_of(call);
  const karat_status status = check_tiling(call, tiling);
  if (status != KARAT_OK) return status;
  if (tiles[2] != tiling.down * tiling.across) {  // WINO-8.
    return karat_refuse(call, KARAT_BAD_ARGUMENT, "size needs %" PRId64 " tiles, not %" PRId64,
                        tiling.down * tiling.across, tiles[2]);
  }
  karat_describe(&call->outputs[0], storage_of(call),
                 KARAT_LIST(tiles[0], tiling.height, tiling.width, tiles[3]));
  return KARAT_OK;
}

karat_status karat_plan_winograd_conv2d(karat_call *call) {
  const int64_t *image = call->inputs[0].shape.at, *weights = call->inputs[1].shape.at;
  if (!image_is_sound(call) || !input_is(call, 1, KARAT_LIST(KARAT_ANY, 3, 3, image[3])) ||
      !input_is(call, 2, KARAT_LIST(weights[0]))) {
    return KARAT_BAD_ARGUMENT;
  }
  const karat_tiling tiling = karat_tiling_of(call);
  karat_describe(&call->outputs[0], storage_of(call),
                 KARAT_LIST(image[0], tiling.height, tiling.width, weights[0]));
  return check_tiling(call, tiling);
}
