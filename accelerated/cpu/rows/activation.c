// activation, on the tensor as one long row.
#define GROUP (VECTOR == 64 ? INT64_C(128) : INT64_C(32))  // Two vectors would be too few chains.

#include "accelerated/cpu/exponentials.h"
#include "accelerated/cpu/kernels.h"
#include "accelerated/cpu/rows/groups.h"
#include "reference/plan.h"

// ACT-2.
SPECIALISED void gelu(floats x[PARTS]) {
  floats sizes[PARTS], tails[PARTS];
  UNROLLED for (int i = 0; i < PARTS; i++) sizes[i] = magnitude(x[i]);
  POLYNOMIALS(karat_tail_f32_terms, PARTS, sizes, tails);
  UNROLLED for (int i = 0; i < PARTS; i++) tails[i] = fused(tails[i], sizes[i], splat(-1));
  exp2_each(PARTS, tails);
  UNROLLED for (int i = 0; i < PARTS; i++) {
    const floats tail = only(magnitude(x[i]) <= 6, tails[i]);
    x[i] *= by_sign((ints)x[i], tail, 1 - tail);  // Either factor leaves -0 as it is.
  }
}

// ACT-3.
SPECIALISED void weigh_by_sigmoid(bool cubic, floats x[PARTS]) {
  floats e[PARTS];
  UNROLLED for (int i = 0; i < PARTS; i++) {
    const floats square = x[i] * x[i];
    floats factor = splat(LOG2E);
    if (cubic) POLYNOMIALS(karat_cubic_f32_terms, 1, &square, &factor);
    e[i] = (floats)((words)(x[i] * factor) | 0x80000000);
  }
  exp2_each(PARTS, e);
  UNROLLED for (int i = 0; i < PARTS; i++) x[i] =
      by_sign((ints)x[i], x[i] * e[i], x[i]) / (1 + e[i]);
}

SPECIALISED void activate_group(group each, karat_function function, const char *input,
                                const char *up, char *output) {
  floats x[PARTS], factors[PARTS];
  load_group(each, input, x);
  if (function == KARAT_GELU) {
    gelu(x);
  } else {
    weigh_by_sigmoid(function == KARAT_GELU_TANH, x);
  }
  if (up) {
    load_group(each, up, factors);
    UNROLLED for (int i = 0; i < PARTS; i++) x[i] *= factors[i];
  }
  store_group(each, output, x);
}

SPECIALISED void activate(karat_dtype dtype, const karat_call *call, int64_t first, int64_t end) {
  const int64_t offset = first * size_of(dtype), length = end - first;
  const char *input = (const char *)call->inputs[0].data + offset, *up = optional_data(call, 1);
  char *output = (char *)call->outputs[0].data + offset;
  if (up) up += offset;
  UNROLLED for (karat_function function = KARAT_GELU; function <= KARAT_SILU; function++) {
    if (function == call->params.activation.function)
      FOR_GROUPS(dtype, length, activate_group, function, input, up, output);
  }
}

static void activate_groups(const void *shared, int64_t first, int64_t end, int thread) {
  (void)thread;
  const karat_call *call = shared;
  WITH_FLOAT_TYPE(call->inputs[0].dtype, activate, call, first * GROUP,
                  smaller(end * GROUP, karat_element_count(call->inputs)));
}

karat_status ISA(karat_cpu_activation)(karat_call *call) {
  const int64_t count = karat_element_count(call->inputs);
  call->path = count ? "vectors" : "empty";
  karat_cpu_share(call, karat_divide_up(count, GROUP), 16.0 * (double)count, activate_groups, call);
  return KARAT_OK;
}
