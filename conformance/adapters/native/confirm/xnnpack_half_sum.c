// XNNPACK sums an f16 average in f16, so the average of two large numbers overflows. It needs AVX2.
#include <math.h>
#include <stdio.h>
#include <xnnpack.h>

enum { HALF_32768 = 0x7800, HALF_INFINITY = 0x7c00 };

int main(void) {
  const uint16_t input[2 + XNN_EXTRA_BYTES] = {HALF_32768, HALF_32768};
  uint16_t average;
  xnn_operator_t op;
  if (xnn_initialize(NULL) ||
      xnn_create_global_average_pooling_nwc_f16(1, 1, 1, -INFINITY, INFINITY, 0, &op) ||
      xnn_setup_global_average_pooling_nwc_f16(op, 1, 2, input, &average, NULL) ||
      xnn_run_operator(op, NULL))
    return 2;
  printf("average(32768, 32768) has the bits %#x, and 32768 has %#x\n", average, HALF_32768);
  return average != HALF_INFINITY;
}
