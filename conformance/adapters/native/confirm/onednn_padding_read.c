// In AVX2, oneDNN's convolution of i8 reads past a row that has much padding on its right.
#include <dnnl.h>
#include <stdio.h>

int main(void) {
  int8_t input[128], weight = 2, output[128] = {0};
  for (int i = 0; i < 128; i++) input[i] = i < 22 ? 1 : 9;  // The row has 22 pixels.
  const dnnl_dims_t ones = {1, 1, 1, 1}, row = {1, 1, 1, 22}, padded = {1, 1, 1, 55}, left = {0, 1},
                    right = {0, 32};
  dnnl_exec_arg_t arguments[] = {{.arg = DNNL_ARG_SRC},
                                 {.arg = DNNL_ARG_WEIGHTS},
                                 {.arg = DNNL_ARG_DST}},
                  moved[] = {{.arg = DNNL_ARG_FROM}, {.arg = DNNL_ARG_TO}};
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t descs[4];
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  if (dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2) || dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags) ||
      dnnl_memory_desc_create_with_tag(&descs[0], 4, ones, dnnl_s8, dnnl_nhwc) ||
      dnnl_memory_desc_create_with_tag(&descs[1], 4, ones, dnnl_s8, dnnl_format_tag_any) ||
      dnnl_memory_desc_create_with_tag(&descs[2], 4, row, dnnl_s8, dnnl_nhwc) ||
      dnnl_memory_desc_create_with_tag(&descs[3], 4, padded, dnnl_s8, dnnl_nhwc) ||
      dnnl_convolution_forward_primitive_desc_create(
          &chosen, engine, dnnl_forward_inference, dnnl_convolution_direct, descs[2], descs[1],
          NULL, descs[3], ones, NULL, left, right, NULL) ||
      dnnl_primitive_create(&primitive, chosen))
    return 2;
  const_dnnl_memory_desc_t packed = dnnl_primitive_desc_query_md(chosen, dnnl_query_weights_md, 0);
  dnnl_primitive_t reorder;
  if (dnnl_memory_create(&moved[0].memory, descs[0], engine, &weight) ||
      dnnl_memory_create(&moved[1].memory, packed, engine, DNNL_MEMORY_ALLOCATE) ||
      dnnl_reorder_primitive_desc_create(&chosen, descs[0], engine, packed, engine, NULL) ||
      dnnl_primitive_create(&reorder, chosen) || dnnl_primitive_execute(reorder, stream, 2, moved))
    return 2;
  arguments[1].memory = moved[1].memory;
  if (dnnl_memory_create(&arguments[0].memory, descs[2], engine, input) ||
      dnnl_memory_create(&arguments[2].memory, descs[3], engine, output) ||
      dnnl_primitive_execute(primitive, stream, 3, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("the first output that has only padding is %d\n", output[23]);
  return output[23] != 18;
}
