// With AVX-512, oneDNN's GELU of infinity is a NaN.
#include <dnnl.h>
#include <math.h>
#include <stdio.h>

int main(void) {
  float input[1] = {INFINITY}, output[1];
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t row;
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t arguments[2] = {{.arg = DNNL_ARG_SRC}, {.arg = DNNL_ARG_DST}};
  if (dnnl_set_max_cpu_isa(dnnl_cpu_isa_avx512_core)) return 2;
  if (dnnl_get_effective_cpu_isa() != dnnl_cpu_isa_avx512_core)
    return puts("not tried, for want of AVX-512") < 0;
  if (dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags) ||
      dnnl_memory_desc_create_with_tag(&row, 1, (dnnl_dims_t){1}, dnnl_f32, dnnl_x) ||
      dnnl_memory_create(&arguments[0].memory, row, engine, input) ||
      dnnl_memory_create(&arguments[1].memory, row, engine, output) ||
      dnnl_eltwise_forward_primitive_desc_create(&chosen, engine, dnnl_forward_inference,
                                                 dnnl_eltwise_gelu_erf, row, row, 0, 0, NULL) ||
      dnnl_primitive_create(&primitive, chosen) ||
      dnnl_primitive_execute(primitive, stream, 2, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("gelu(inf) = %g\n", output[0]);
  return !isnan(output[0]);
}
