// XNNPACK clamps every result, and with limits of -inf and inf a NaN comes out as one of them.
#include <math.h>
#include <stdio.h>
#include <xnnpack.h>

int main(void) {
  const float input[2 + XNN_EXTRA_BYTES] = {NAN, NAN};
  float maximum, average;
  xnn_operator_t op;
  if (xnn_initialize(NULL) ||
      xnn_create_max_pooling2d_nhwc_f32(0, 0, 0, 0, 1, 2, 1, 2, 1, 1, 1, 1, 1, -INFINITY, INFINITY,
                                        0, &op) ||
      xnn_setup_max_pooling2d_nhwc_f32(op, 1, 1, 2, input, &maximum, NULL) ||
      xnn_run_operator(op, NULL) ||
      xnn_create_average_pooling2d_nhwc_f32(0, 0, 0, 0, 1, 2, 1, 2, 1, 1, 1, -INFINITY, INFINITY, 0,
                                            &op) ||
      xnn_setup_average_pooling2d_nhwc_f32(op, 1, 1, 2, input, &average, NULL) ||
      xnn_run_operator(op, NULL))
    return 2;
  printf("max(nan, nan) = %g, average(nan, nan) = %g\n", maximum, average);
  return !(isinf(maximum) && isinf(average));
}
