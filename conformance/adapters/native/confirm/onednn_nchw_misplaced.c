// With AVX-512, an i8 convolution in NCHW can take a kernel that writes its output as NHWC.
#include <dnnl.h>
#include <stdio.h>

int main(void) {
  int8_t input[] = {2, 4}, weights[] = {2, 4}, output[] = {-1, -1, -1, -1};
  void *data[] = {input, weights, output};
  const dnnl_dims_t dims[] = {{1, 1, 2, 1}, {2, 1, 1, 1}, {1, 2, 1, 2}}, stride = {2, 1},
                    none = {0}, after = {0, 1};
  dnnl_exec_arg_t arguments[] = {
      {.arg = DNNL_ARG_SRC}, {.arg = DNNL_ARG_WEIGHTS}, {.arg = DNNL_ARG_DST}};
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t descs[3], any;
  dnnl_primitive_desc_t chosen, moving;
  dnnl_primitive_t primitive, reorder;
  if (dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx512_core_vnni)) return 2;
  if (dnnl_get_effective_cpu_isa() != dnnl_cpu_isa_avx512_core_vnni)
    return puts("not tried, for want of AVX-512 with VNNI") < 0;
  if (dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags))
    return 2;
  for (int i = 0; i < 3; i++) {
    if (dnnl_memory_desc_create_with_tag(&descs[i], 4, dims[i], dnnl_s8, dnnl_nchw) ||
        dnnl_memory_create(&arguments[i].memory, descs[i], engine, data[i]))
      return 2;
  }
  if (dnnl_memory_desc_create_with_tag(&any, 4, dims[1], dnnl_s8, dnnl_format_tag_any) ||
      dnnl_convolution_forward_primitive_desc_create(&chosen, engine, dnnl_forward_inference,
                                                     dnnl_convolution_direct, descs[0], any, NULL,
                                                     descs[2], stride, NULL, none, after, NULL))
    return 2;
  const_dnnl_memory_desc_t packed = dnnl_primitive_desc_query_md(chosen, dnnl_query_weights_md, 0);
  dnnl_exec_arg_t moved[] = {{DNNL_ARG_FROM, arguments[1].memory}, {.arg = DNNL_ARG_TO}};
  if (dnnl_memory_create(&moved[1].memory, packed, engine, DNNL_MEMORY_ALLOCATE) ||
      dnnl_reorder_primitive_desc_create(&moving, descs[1], engine, packed, engine, NULL) ||
      dnnl_primitive_create(&reorder, moving) || dnnl_primitive_execute(reorder, stream, 2, moved))
    return 2;
  arguments[1].memory = moved[1].memory;
  if (dnnl_primitive_create(&primitive, chosen) ||
      dnnl_primitive_execute(primitive, stream, 3, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("4 0 8 0 comes out as %d %d %d %d\n", output[0], output[1], output[2], output[3]);
  return output[2] == 8;
}
