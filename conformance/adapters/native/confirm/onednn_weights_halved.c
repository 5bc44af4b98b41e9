// Without VNNI, oneDNN halves the weights of a convolution of i8 as it reorders them, and doubles
// the sum.
#include <dnnl.h>
#include <stdio.h>

int main(void) {
  int8_t input[64] = {1}, weight = 3, output[64] = {0};
  const dnnl_dims_t ones = {1, 1, 1, 1}, none = {0};
  dnnl_exec_arg_t arguments[] = {{.arg = DNNL_ARG_SRC},
                                 {.arg = DNNL_ARG_WEIGHTS},
                                 {.arg = DNNL_ARG_DST}},
                  moved[] = {{.arg = DNNL_ARG_FROM}, {.arg = DNNL_ARG_TO}};
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t descs[2];
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  if (dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx2) || dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags) ||
      dnnl_memory_desc_create_with_tag(&descs[0], 4, ones, dnnl_s8, dnnl_nhwc) ||
      dnnl_memory_desc_create_with_tag(&descs[1], 4, ones, dnnl_s8, dnnl_format_tag_any) ||
      dnnl_convolution_forward_primitive_desc_create(
          &chosen, engine, dnnl_forward_inference, dnnl_convolution_direct, descs[0], descs[1],
          NULL, descs[0], ones, NULL, none, none, NULL) ||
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
  if (dnnl_memory_create(&arguments[0].memory, descs[0], engine, input) ||
      dnnl_memory_create(&arguments[2].memory, descs[0], engine, output) ||
      dnnl_primitive_execute(primitive, stream, 3, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("1 * 3 = %d\n", output[0]);
  return output[0] != 4;
}
