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

template <typename Storage>
const char *launch_matmul(Queue &queue, const karat_call *call) {
  const karat_matmul_params &params = call->params.matmul;
  const karat_tensor &a = call->inputs[0], &b = call->inputs[1], &output = call->outputs[0];
  Extents extents = {1, extent_from_end(output, 2), extent_from_end(output, 1),
                     extent_from_end(a, params.transpose_a ? 2 : 1)};
  const Broadcast broadcast = broadcast_of(call, &extents.batches);
  Epilogue epilogue(output, extents.rows, extents.columns);
  epilogue.bias = input_of(call, 2);
  epilogue.row_scales = Scales(call, 3);
  epilogue.column_scales = Scales(call, 4);

  using Source = Matrices<Storage>;
  const Source rows = matrices_of<Storage>(a, !params.transpose_a, extents.rows, extents.depth);
  const Source columns =
      matrices_of<Storage>(b, params.transpose_b, extents.columns, extents.depth);
  if constexpr (std::is_same_v<Storage, Typed<I8>>) {
    // A u8 with its top bit flipped is an i8 whose zero point is -128.
    const Words signed_rows(rows, a.dtype == KARAT_U8);
    extents.depth = divide_up(extents.depth, kQuad);
    return launch_product(queue, Product<ByteSum, Words<Source>, Words<Source>, Epilogue>{
                                     extents, signed_rows, Words(columns), epilogue,
                                     static_cast<int32_t>(signed_rows.flipped), broadcast});
  } else {
    return launch_product(queue, Product<FusedSum, Source, Source, Epilogue>{
                                     extents, rows, columns, epilogue, 0, broadcast});
  }
}

}  // namespace

void enqueue_matmul(Queue &queue, karat_call *call) {
  const karat_dtype dtype = call->inputs[1].dtype;
  call->path = dtype == KARAT_I8    ? launch_matmul<Typed<I8>>(queue, call)
               : dtype == KARAT_F32 ? launch_matmul<Typed<F32>>(queue, call)
                                    : launch_matmul<Untyped>(queue, call);
}

}  // namespace karat_cuda
