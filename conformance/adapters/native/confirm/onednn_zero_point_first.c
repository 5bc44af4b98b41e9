// oneDNN adds the output's zero point before it rounds, so an odd one turns a tie the other way.
#include <dnnl.h>
#include <stdio.h>

int main(void) {
  int8_t one = 1, output = 0;
  float scale = 0.5f;
  int32_t zero_point = 1;
  void *data[] = {&one, &one, &output, &scale, &zero_point};
  const dnnl_data_type_t types[] = {dnnl_s8, dnnl_s8, dnnl_s8, dnnl_f32, dnnl_s32};
  const dnnl_dims_t ones = {1, 1, 1, 1}, none = {0};
  dnnl_exec_arg_t arguments[] = {{.arg = DNNL_ARG_SRC},
                                 {.arg = DNNL_ARG_WEIGHTS},
                                 {.arg = DNNL_ARG_DST},
                                 {.arg = DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS},
                                 {.arg = DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_DST}};
  dnnl_primitive_attr_t attributes;
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t descs[5];
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  if (dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags))
    return 2;
  for (int i = 0; i < 5; i++) {
    if (dnnl_memory_desc_create_with_strides(&descs[i], i < 3 ? 4 : 1, ones, types[i], NULL) ||
        dnnl_memory_create(&arguments[i].memory, descs[i], engine, data[i]))
      return 2;
  }
  if (dnnl_primitive_attr_create(&attributes) ||
      dnnl_primitive_attr_set_scales_mask(attributes, DNNL_ARG_WEIGHTS, 0) ||
      dnnl_primitive_attr_set_zero_points_mask(attributes, DNNL_ARG_DST, 0) ||
      dnnl_convolution_forward_primitive_desc_create(
          &chosen, engine, dnnl_forward_inference, dnnl_convolution_direct, descs[0], descs[1],
          NULL, descs[0], ones, NULL, none, none, attributes) ||
      dnnl_primitive_create(&primitive, chosen) ||
      dnnl_primitive_execute(primitive, stream, 5, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("round(0.5) + 1 = %d\n", output);
  return output != 2;
}
