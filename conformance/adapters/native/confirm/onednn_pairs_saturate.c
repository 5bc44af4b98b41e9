// Without VNNI, oneDNN adds each two products of integers in 16 bits, which saturate.
#include <dnnl.h>
#include <stdio.h>

int main(void) {
  const uint8_t a[2] = {255, 255};
  const int8_t b[2] = {127, 127};
  int32_t sum, none = 0;
  if (dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2) ||
      dnnl_gemm_u8s8s32('N', 'N', 'F', 1, 1, 2, 1, a, 2, 0, b, 1, 0, 0, &sum, 1, &none))
    return 2;
  printf("255 * 127 + 255 * 127 = %d\n", sum);
  return sum != INT16_MAX;
}
