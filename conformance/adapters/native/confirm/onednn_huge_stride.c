// oneDNN accepts a pooling with a stride of 2^31 - 1, and then cannot make its kernel.
#include <dnnl.h>
#include <dnnl_debug.h>
#include <stdio.h>

int main(void) {
  const dnnl_dims_t dims = {1, 3, 1, 1}, window = {1, 1}, stride = {1, INT32_MAX}, none = {0, 0};
  dnnl_engine_t engine;
  dnnl_memory_desc_t image;
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_t primitive;
  if (dnnl_engine_create(&engine, dnnl_cpu, 0) ||
      dnnl_memory_desc_create_with_tag(&image, 4, dims, dnnl_f32, dnnl_nhwc) ||
      dnnl_pooling_forward_primitive_desc_create(&chosen, engine, dnnl_forward_inference,
                                                 dnnl_pooling_avg_exclude_padding, image, image,
                                                 stride, window, none, none, none, NULL))
    return 2;
  const dnnl_status_t status = dnnl_primitive_create(&primitive, chosen);
  puts(dnnl_status2str(status));
  return status != dnnl_runtime_error;
}
