// oneDNN's maximum passes over a NaN.
#include <dnnl.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  float input[2] = {1, NAN}, maximum;
  const dnnl_dims_t window = {1, 2}, none = {0, 0};
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t from, to;
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t arguments[2] = {{.arg = DNNL_ARG_SRC}, {.arg = DNNL_ARG_DST}};
  if (dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags) ||
      dnnl_memory_desc_create_with_tag(&from, 4, (dnnl_dims_t){1, 1, 1, 2}, dnnl_f32, dnnl_nchw) ||
      dnnl_memory_desc_create_with_tag(&to, 4, (dnnl_dims_t){1, 1, 1, 1}, dnnl_f32, dnnl_nchw) ||
      dnnl_memory_create(&arguments[0].memory, from, engine, input) ||
      dnnl_memory_create(&arguments[1].memory, to, engine, &maximum) ||
      dnnl_pooling_forward_primitive_desc_create(&chosen, engine, dnnl_forward_inference,
                                                 dnnl_pooling_max, from, to, window, window, none,
                                                 none, none, NULL) ||
      dnnl_primitive_create(&primitive, chosen) ||
      dnnl_primitive_execute(primitive, stream, 2, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("max(%g, %g) = %.9g\n", input[0], input[1], maximum);
  return maximum != 1;
}
