// The host's side of kernels/tiles.cl and kernels/strips.cl.
#include "accelerated/opencl/product.h"

#include "reference/plan.h"

karat_launch karat_opencl_product_launch(const karat_call *call) {
  return (karat_launch){.tensors = {[KARAT_PRODUCT_A] = karat_address_of(&call->inputs[0]),
                                    [KARAT_PRODUCT_B] = karat_address_of(&call->inputs[1]),
                                    [KARAT_PRODUCT_OUTPUT] = karat_address_of(&call->outputs[0])}};
}

karat_status karat_opencl_multiply(karat_call *call, karat_product_arguments p,
                                   karat_launch launch) {
  const int64_t row_tiles = karat_divide_up(p.a.lines, KARAT_GROUP_SIZE);
  const int64_t column_tiles = karat_divide_up(p.b.lines, KARAT_GROUP_SIZE);
  p.row_tiles = karat_divisor_of((uint64_t)row_tiles);
  p.column_tiles = karat_divisor_of((uint64_t)column_tiles);
  launch.items.end = row_tiles * column_tiles * KARAT_GROUP_SIZE;
  for (karat_batch_axis *axis = p.batches; axis < p.batches + KARAT_BATCH_AXES; axis++) {
    if (axis->extent.value == 0) axis->extent = karat_divisor_of(1);
    launch.items.end *= (int64_t)axis->extent.value;
  }

  static const char *const paths[2][2][2] = {
      {{"tiles", "tiles, bytes"}, {"tiles, blocks", "tiles, blocks of bytes"}},
      {{"strips", "strips, bytes"}, {"strips, blocks", "strips, blocks of bytes"}}};
  const bool few_rows = p.a.lines <= KARAT_LANES;
  launch.kernel = few_rows ? "multiply_strips" : "multiply_tiles";
  launch.arguments = &p;
  launch.arguments_size = sizeof p;
  launch.whole_groups = true;
  return karat_opencl_enqueue_only(call, paths[few_rows][p.block_length > 0][p.bytes], launch);
}
