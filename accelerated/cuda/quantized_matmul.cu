// quantized_matmul (PROD-5). The weights are decoded in registers, and never stored.
#include "accelerated/cuda/block_formats.cuh"
#include "accelerated/cuda/epilogue.cuh"
#include "accelerated/cuda/families.cuh"
#include "accelerated/cuda/product.cuh"

namespace karat_cuda {
namespace {

struct Side {
  Matrices<Untyped> factors;
  const void *scales;  // Null for floats.
  karat_block_format format;

  __device__ float scale(uint64_t line, uint64_t block, uint64_t blocks) const {
    return scales != nullptr ? block_scale(format, scales, line * blocks + block) : 1;
  }
};

struct Quantized {
  Extents extents;
  Side a, b;
  uint64_t blocks;
  unsigned block_bits;  // The logarithm of a block's length.
  Epilogue epilogue;
};

// Few rows, aligned for vectors. The blocks' own sums do not depend on each other, so each thread
// of a warp takes one block of a row and of a few columns. Then one thread for each column adds
// them in order.

constexpr unsigned kColumns = 4;

struct BlockSums {
  Pack<float, 2> at[kWarps][kColumns][kWarp + 1];  // A sum, and its scale.
};

// A block of `a` in registers, as floats.
template <typename Blocks>
struct FloatBlock {
  static constexpr int kLength = Blocks::kLength;
  Pack<float, kLength> values;

  __device__ FloatBlock(const Untyped &a, uint64_t block) {
    if (a.kind == Untyped::kF32) {
      values = load_run<kLength>(reinterpret_cast<const float *>(a.data) + block * kLength);
    } else if (a.bits == 16) {
      const auto bits =
          load_run<kLength>(reinterpret_cast<const uint16_t *>(a.data) + block * kLength);
      values = a.kind == Untyped::kF16 ? widen(F16{}, bits) : widen(BF16{}, bits);
    } else {
      values = Blocks::values(Blocks::codes_of(a.data, block));
    }
  }

  __device__ float dot(const typename Blocks::Codes &codes) const {
    const auto weights = Blocks::values(codes);
    float t = 0;
#pragma unroll
    for (int i = 0; i < kLength; i++) t = __fmaf_rn(values.at[i], weights.at[i], t);
    return t;
  }
};

// The same for codes of q8_0, whose products with integer codes are exact in any order.
template <typename Blocks>
struct ByteBlock {
  Pack<int32_t, 8> words;
  int32_t start = 0;

  __device__ ByteBlock(const Untyped &a, uint64_t block) {
    const auto codes = BlockFormat<KARAT_Q8_0>::codes_of(a.data, block);
    words = bits_as<decltype(words)>(codes);
    if constexpr (Blocks::kBits == 4) {
#pragma unroll
      for (int i = 0; i < 8; i++) {  // The even elements meet the low nibbles.
        words.at[i] = static_cast<int32_t>(
            __byte_perm(codes.at[i & ~1], codes.at[i | 1], i % 2 ? 0x7531 : 0x6420));
        start = __dp4a(words.at[i], static_cast<int32_t>(0xf8f8f8f8), start);  // Each code less 8.
      }
    }
  }

  __device__ float dot(const typename Blocks::Codes &codes) const {
    int32_t t = start;
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const uint32_t word = Blocks::kBits == 4 ? codes.at[i / 2] >> i % 2 * 4 & 0x0f0f0f0f
                                               : codes.at[i % Blocks::kWords];
      t = __dp4a(words.at[i], static_cast<int32_t>(word), t);
    }
    return static_cast<float>(t);
  }
};

template <typename Blocks, typename RowBlock>
__global__ void __launch_bounds__(kThreads, 2)
    multiply_blocks(const __grid_constant__ Quantized call, Divisor rows, uint64_t items) {
  auto &sums = shared_memory<BlockSums>().at[threadIdx.x / kWarp];
  const unsigned lane = lane_number();
  for (uint64_t item = warp_number(); item < items; item += warp_count()) {
    const auto [group, row] = rows.divide(item);
    const unsigned columns = count_within(group * kColumns, kColumns, call.extents.columns);
    float s = 0;
    for (uint64_t first = 0; first < call.blocks; first += kWarp) {
      const unsigned count = count_within(first, kWarp, call.blocks);
      if (lane < count) {
        typename Blocks::Codes codes[kColumns];
        float scales[kColumns];
#pragma unroll
        for (unsigned j = 0; j < kColumns; j++) {
          const uint64_t block =
              (group * kColumns + (j < columns ? j : 0)) * call.blocks + first + lane;
          codes[j] = Blocks::codes_of(call.b.factors.elements.data, block);
          scales[j] = block_scale(Blocks::kName, call.b.scales, block);
        }
        const RowBlock a(call.a.factors.elements, row * call.blocks + first + lane);
        const float scale = call.a.scale(row, first + lane, call.blocks);
#pragma unroll
        for (unsigned j = 0; j < kColumns; j++)
          store_shared(sums[j][lane].at, Pack<float, 2>{{a.dot(codes[j]), scale * scales[j]}});
      }
      __syncwarp();
      if (lane < columns) {
#pragma unroll 8
        for (unsigned i = 0; i < count; i++) {
          const auto sum = load<2>(sums[lane][i].at);
          s = __fmaf_rn(sum.at[0], sum.at[1], s);
        }
      }
      __syncwarp();
    }
    if (lane < columns) call.epilogue.put(0, row, group * kColumns + lane, filled<1>(s));
  }
}

// Any other call. A tile holds the sums of the current block, and a second the sums so far.

using Shape = Tile<FusedSum, 1, 2>;

struct ScaledMemory {
  TileMemory<Shape> tile;
  float scales[Shape::kHeight + Shape::kWidth];
};

__global__ void __launch_bounds__(kThreads, 2)
    multiply_scaled_tiles(const __grid_constant__ Quantized call,
                          const __grid_constant__ Tiling tiling) {
  ScaledMemory &memory = shared_memory<ScaledMemory>();
  const bool scales_rows = threadIdx.x < Shape::kHeight;
  for (uint64_t number = blockIdx.x; number < tiling.count; number += gridDim.x) {
    const Tiling::Corner corner = tiling.corner(number, Shape::kHeight, Shape::kWidth);
    const Side &side = scales_rows ? call.a : call.b;
    const uint64_t line =
        scales_rows ? corner.row + threadIdx.x : corner.column + (threadIdx.x - Shape::kHeight);
    const bool has_scale =
        threadIdx.x < Shape::kHeight + Shape::kWidth && line < side.factors.lines;
    Shape t, s;
    const bool has_sums =
        corner.row + t.y < call.extents.rows && corner.column + t.x < call.extents.columns;
    const auto use = [&](const auto &rows, const auto &columns, uint64_t first,
                         unsigned /*terms*/) {
      const uint64_t block = first >> call.block_bits;
      const bool ends_block = (first + kTileDepth) >> call.block_bits != block;
      if (ends_block && has_scale)
        memory.scales[threadIdx.x] = side.scale(line, block, call.blocks);
      if (has_sums) t.add_products(rows, columns, kTileDepth);
      if (!ends_block) return;
      __syncthreads();  // The scales are there.
      if (!has_sums) return;
      const auto a = load<kQuad>(memory.scales + t.y);
      const Pack<float, kQuad> b[] = {load<kQuad>(memory.scales + Shape::kHeight + t.x),
                                      load<kQuad>(memory.scales + Shape::kHeight + kPart + t.x)};
      Shape::for_each([&](unsigned i, unsigned j) {
        s.sums[i][j] = __fmaf_rn(t.sums[i][j], a.at[i] * b[j / kQuad].at[j % kQuad], s.sums[i][j]);
        t.sums[i][j] = 0;
      });
    };
    Shape::sweep<Matrices<Untyped>, Matrices<Untyped>>(
        memory.tile.panels, {call.a.factors, 0, corner.row}, {call.b.factors, 0, corner.column},
        call.extents.depth, use);
    write_tile(s, call.epilogue, call.extents, corner);
  }
}

Side side_of(const karat_tensor &codes, const void *scales, karat_block_format format,
             uint64_t depth) {
  Side side = {matrices_of<Untyped>(codes, true, extent_from_end(codes, 2), depth), scales, format};
  side.factors.elements.take_as(format);
  return side;
}

}  // namespace

void enqueue_quantized_matmul(Queue &queue, karat_call *call) {
  const karat_block_format format = call->params.matmul.format;
  const karat_tensor &a = call->inputs[0], &b = call->inputs[1], &output = call->outputs[0];
  const unsigned block_bits = format == KARAT_NVFP4 ? 4 : 5;
  const uint64_t blocks = extent_from_end(call->inputs[2], 1), depth = blocks << block_bits;
  const Extents extents = {1, extent_from_end(output, 2), extent_from_end(output, 1), depth};
  Quantized all = {extents,
                   side_of(a, input_of(call, 4), format, depth),
                   side_of(b, call->inputs[2].data, format, depth),
                   blocks,
                   block_bits,
                   Epilogue(output, extents.rows, extents.columns)};
  all.epilogue.row_scales = Scales(call, 3);
  if (extents.rows > 16 || !are_aligned({a.data, b.data}, kWidest)) {
    const Tiling tiling(extents, Shape::kHeight, Shape::kWidth);
    call->path = "scaled tiles";
    return queue.launch_blocks(multiply_scaled_tiles, tiling.count, sizeof(ScaledMemory), all,
                               tiling);
  }
  const uint64_t items = extents.rows * divide_up(extents.columns, kColumns);
  call->path = a.dtype == KARAT_I8 ? "blocks of bytes" : "blocks";
  with_block_format(format, [&](auto block_format) {
    using Blocks = decltype(block_format);
    auto kernel = multiply_blocks<Blocks, FloatBlock<Blocks>>;
    if constexpr (Blocks::kName >= KARAT_Q8_0) {
      if (a.dtype == KARAT_I8) kernel = multiply_blocks<Blocks, ByteBlock<Blocks>>;
    }
    queue.launch_blocks(kernel, warp_blocks(items), sizeof(BlockSums), all, Divisor(extents.rows),
                        items);
  });
}

}  // namespace karat_cuda
