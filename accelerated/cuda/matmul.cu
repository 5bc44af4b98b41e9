// matmul. f32 has kernels of its own, and the narrower floating-point types share theirs.
#include "accelerated/cuda/epilogue.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/product.cuh"

namespace karat_cuda {
namespace {

Broadcast broadcast_of(const karat_call *call, uint64_t *batches) {
  Broadcast broadcast;
  for (int64_t place = 3; place <= call->outputs[0].shape.length; place++) {
    const uint64_t extent = extent_from_end(call->outputs[0], place);
    if (extent == 1) continue;
    for (int side = 0; side < 2; side++)
      broadcast.repeated[side] |= uint64_t{extent_from_end(call->inputs[side], place) == 1}
                                  << broadcast.rank;
    broadcast.extents[broadcast.rank++] = Divisor(extent);
    *batches *= extent;
  }
  return broadcast;
}

template <typename Sum, typename Source>
using Matmul = Product<Sum, Source, Source, Epilogue>;

}  // namespace

void enqueue_matmul(Queue &queue, karat_call *call) {
  const karat_matmul_params &params = call->params.matmul;
  const karat_tensor &a = call->inputs[0], &b = call->inputs[1], &output = call->outputs[0];
  Extents extents = {1, extent_from_end(output, 2), extent_from_end(output, 1),
                     extent_from_end(a, params.transpose_a ? 2 : 1)};
  const Broadcast broadcast = broadcast_of(call, &extents.batches);
  Epilogue epilogue(output, extents.rows, extents.columns);
  epilogue.bias = input_of(call, 2);
  epilogue.row_scales = Scales(call, 3);
  epilogue.column_scales = Scales(call, 4);

  const auto sides = [&](auto storage) {
    using Storage = decltype(storage);
    return std::make_pair(
        matrices_of<Storage>(a, !params.transpose_a, extents.rows, extents.depth),
        matrices_of<Storage>(b, params.transpose_b, extents.columns, extents.depth));
  };
  const auto floats = [&](auto storage) {
    const auto [rows, columns] = sides(storage);
    return launch_product(queue, Matmul<FusedSum, Matrices<decltype(storage)>>{
                                     extents, rows, columns, epilogue, 0, broadcast});
  };
  if (b.dtype != KARAT_I8) {
    call->path = b.dtype == KARAT_F32 ? floats(Typed<F32>(b, 0)) : floats(Untyped(b, 0));
    return;
  }
  // A u8 with its top bit flipped is an i8 whose zero point is -128.
  const auto [rows, columns] = sides(Typed<I8>(b, 0));
  const Words signed_rows(rows, a.dtype == KARAT_U8);
  extents.depth = divide_up(extents.depth, kQuad);
  call->path = launch_product(queue, Matmul<ByteSum, Words<Matrices<Typed<I8>>>>{
                                         extents, signed_rows, Words(columns), epilogue,
                                         static_cast<int32_t>(signed_rows.flipped), broadcast});
}

}  // namespace karat_cuda
