// Where an i32 bias takes a sum of integers past the end of i32, oneDNN saturates.
#include <dnnl.h>
#include <stdio.h>

int main(void) {
  int8_t a = 100, b = 100;
  int32_t bias = INT32_MAX, sum = 0;
  void *data[] = {&a, &b, &bias, &sum};
  const dnnl_dims_t dims[] = {{1, 1}, {1, 1}, {1, 1}, {1, 1}};
  dnnl_exec_arg_t arguments[] = {{.arg = DNNL_ARG_SRC},
                                 {.arg = DNNL_ARG_WEIGHTS},
                                 {.arg = DNNL_ARG_BIAS},
                                 {.arg = DNNL_ARG_DST}};
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  dnnl_memory_desc_t descs[4];
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  if (dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_stream_create(&stream, engine, dnnl_stream_default_flags))
    return 2;
  for (int i = 0; i < 4; i++) {
    if (dnnl_memory_desc_create_with_tag(&descs[i], 2, dims[i], i < 2 ? dnnl_s8 : dnnl_s32,
                                         dnnl_ab) ||
        dnnl_memory_create(&arguments[i].memory, descs[i], engine, data[i]))
      return 2;
  }
  if (dnnl_matmul_primitive_desc_create(&chosen, engine, descs[0], descs[1], descs[2], descs[3],
                                        NULL) ||
      dnnl_primitive_create(&primitive, chosen) ||
      dnnl_primitive_execute(primitive, stream, 4, arguments) || dnnl_stream_wait(stream))
    return 2;
  printf("100 * 100 + %d = %d\n", bias, sum);
  return sum < INT32_MAX - 127;
}
