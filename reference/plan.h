// Each operation's checks of its parameters, and what they share.
#ifndef KARAT_REFERENCE_PLAN_H_
#define KARAT_REFERENCE_PLAN_H_

#include <inttypes.h>

#include "karat/ops.h"

// Returns `status`, having written the reason into the call's note.
#ifdef __GNUC__
__attribute__((format(printf, 3, 4)))
#endif
karat_status
karat_refuse(karat_call *call, karat_status status, const char *format, ...);

// Whether an input has this type and shape. An extent of KARAT_ANY matches any.
enum { KARAT_ANY = -1 };
bool karat_tensor_is(const karat_tensor *tensor, karat_dtype dtype, karat_list shape);

// The same for an optional input, which may also be left out.
static inline bool karat_is_optional(const karat_call *call, int input, karat_dtype dtype,
                                     karat_list shape) {
  return !karat_has_input(call, input) || karat_tensor_is(karat_input(call, input), dtype, shape);
}

static inline void karat_describe(karat_tensor *tensor, karat_dtype dtype, karat_list shape) {
  tensor->dtype = dtype;
  tensor->shape = shape;
}

// Counting from 1 for the last. A dimension that is missing has the extent 1.
static inline int64_t karat_from_end(const karat_tensor *tensor, int64_t place) {
  return place <= tensor->shape.length ? tensor->shape.at[tensor->shape.length - place] : 1;
}

// Whether the sum of three numbers, none of them negative, is an int64_t.
static inline bool karat_sum_fits(int64_t a, int64_t b, int64_t c) {
  return b <= INT64_MAX - a && c <= INT64_MAX - a - b;
}

// a / b rounded up, for a >= 0 and b > 0, without overflow.
static inline int64_t karat_divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }

karat_status karat_plan_philox_block(karat_call *call);
karat_status karat_plan_fill(karat_call *call);
karat_status karat_plan_slice(karat_call *call);
karat_status karat_plan_sparse_validate(karat_call *call);
karat_status karat_plan_sparse_to_dense(karat_call *call);
karat_status karat_plan_sparse_reorder(karat_call *call);
karat_status karat_plan_pool(karat_call *call);
karat_status karat_plan_winograd_input(karat_call *call);
karat_status karat_plan_winograd_filter(karat_call *call);
karat_status karat_plan_winograd_output(karat_call *call);
karat_status karat_plan_winograd_conv2d(karat_call *call);
karat_status karat_plan_norm(karat_call *call);
karat_status karat_plan_cast(karat_call *call);
karat_status karat_plan_quantize(karat_call *call);
karat_status karat_plan_dequantize(karat_call *call);
karat_status karat_plan_matmul(karat_call *call);
karat_status karat_plan_quantized_matmul(karat_call *call);
karat_status karat_plan_conv2d(karat_call *call);
karat_status karat_plan_quantized_conv2d(karat_call *call);
karat_status karat_plan_softmax(karat_call *call);
karat_status karat_plan_activation(karat_call *call);
karat_status karat_plan_rope(karat_call *call);
karat_status karat_plan_attention(karat_call *call);
karat_status karat_plan_paged_attention(karat_call *call);

// The first input's type if that is float, and otherwise f32; or for matmul of integers, i32.
karat_dtype karat_default_cast_type(const karat_call *call);
karat_dtype karat_default_matmul_type(const karat_call *call);

// QUANT-8 on the inputs of these numbers. `k` gets the elements in a row.
karat_status karat_check_blocks(karat_call *call, karat_block_format format, int codes, int scales,
                                int64_t *k);
karat_status karat_check_tensor_scale(karat_call *call, karat_block_format format, int input);

#endif  // KARAT_REFERENCE_PLAN_H_
