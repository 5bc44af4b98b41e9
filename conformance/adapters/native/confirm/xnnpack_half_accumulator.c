// XNNPACK's f16 convolution has one accumulator in f16, which stalls at 2048 when it adds ones. It
// needs AVX2.
#include <math.h>
#include <stdio.h>
#include <xnnpack.h>

enum { CHANNELS = 512, HALF_1 = 0x3c00, HALF_2048 = 0x6800, HALF_4608 = 0x6c80 };

int main(void) {
  static uint16_t ones[9 * CHANNELS + XNN_EXTRA_BYTES];
  for (int i = 0; i < 9 * CHANNELS; i++) ones[i] = HALF_1;
  uint16_t sum;
  xnn_operator_t op;
  if (xnn_initialize(NULL) ||
      xnn_create_convolution2d_nhwc_f16(0, 0, 0, 0, 3, 3, 1, 1, 1, 1, 1, CHANNELS, 1, CHANNELS, 1,
                                        ones, NULL, -INFINITY, INFINITY, 0, &op) ||
      xnn_setup_convolution2d_nhwc_f16(op, 1, 3, 3, ones, &sum, NULL) || xnn_run_operator(op, NULL))
    return 2;
  printf("the sum of 4608 ones has the bits %#x, and 4608 has %#x\n", sum, HALF_4608);
  return sum != HALF_2048;
}
