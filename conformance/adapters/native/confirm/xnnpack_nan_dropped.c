// XNNPACK's maximum of a NaN and a number is the number, in one of the two orders.
#include <math.h>
#include <stdio.h>
#include <xnnpack.h>

int main(void) {
  const float input[4 + XNN_EXTRA_BYTES] = {NAN, 1, 1, NAN};
  float output[2];
  xnn_operator_t op;
  if (xnn_initialize(NULL) ||
      xnn_create_max_pooling2d_nhwc_f32(0, 0, 0, 0, 1, 2, 1, 2, 1, 1, 1, 1, 1, -INFINITY, INFINITY,
                                        0, &op) ||
      xnn_setup_max_pooling2d_nhwc_f32(op, 1, 1, 4, input, output, NULL) ||
      xnn_run_operator(op, NULL))
    return 2;
  printf("max(nan, 1) = %g, max(1, nan) = %g\n", output[0], output[1]);
  return !(output[0] == 1 || output[1] == 1);
}
