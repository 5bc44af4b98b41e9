// XNNPACK's dilated maximum reads an element in place of each tap in the padding, and that element
// may lie outside the window, or outside the tensor.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <xnnpack.h>

// Of a row of two elements, with a window one row high. `dilation` is height, width.
static void pool(const float *input, int width, const int dilation[2], int left, int right,
                 float *output) {
  xnn_operator_t op;
  if (xnn_initialize(NULL) ||
      xnn_create_max_pooling2d_nhwc_f32(0, right, 0, left, 1, width, 1, 1, dilation[0], dilation[1],
                                        1, 1, 1, -INFINITY, INFINITY, 0, &op) ||
      xnn_setup_max_pooling2d_nhwc_f32(op, 1, 1, 2, input, output, NULL) ||
      xnn_run_operator(op, NULL))
    exit(2);
}

int main(void) {
  const float memory[4 + XNN_EXTRA_BYTES] = {1, 2, 98, 99};  // The last two are not in the tensor.
  float past[4], beside[2];
  pool(memory, 2, (int[]){1, 2}, 2, 2, past);
  printf("expected 1 2 1 2, got %g %g %g %g\n", past[0], past[1], past[2], past[3]);
  // Dilating a height of one should change nothing.
  pool(memory, 3, (int[]){2, 1}, 2, 0, beside);
  printf("expected 1 2, got %g %g\n", beside[0], beside[1]);
  return !(past[2] == 98 && past[3] == 99 && beside[0] == 2);
}
