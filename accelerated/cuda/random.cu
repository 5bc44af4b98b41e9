// Philox fills of bits, ranged integers and uniforms.
//
// The output is cut into chunks of 16 bytes: one block, or two for the 16-bit types. A chunk
// depends only on its number, so the stream is the same for every launch shape. Where the output is
// aligned to 16 bytes, each whole chunk is one store. Otherwise, and for a ragged last chunk, the
// stores are as wide as the address allows.
#include "accelerated/cuda/cuda.h"
#include "accelerated/cuda/runtime.cuh"
#include "reference/random/constants.h"

namespace {

constexpr int kThreadsPerBlock = 256;

struct Fill {
  const uint64_t *key, *counter;
  uint8_t *output;
  uint64_t *output_counter;  // May be null.
  uint64_t count, bytes;
};

struct Stream {
  uint64_t key, low, high;
};

__device__ uint32_t low_word(uint64_t value) { return static_cast<uint32_t>(value); }
__device__ uint32_t high_word(uint64_t value) { return static_cast<uint32_t>(value >> 32); }
__device__ uint64_t joined(uint32_t low, uint32_t high) {
  return low | static_cast<uint64_t>(high) << 32;
}

__device__ uint4 words_of(uint64_t first, uint64_t second) {
  return make_uint4(low_word(first), high_word(first), low_word(second), high_word(second));
}

// RAND-1 and RAND-2: block C + number.
__device__ uint4 philox(const Stream &stream, uint64_t number) {
  const uint64_t low = stream.low + number, high = stream.high + (low < number);
  uint32_t c0 = low_word(low), c1 = high_word(low), c2 = low_word(high), c3 = high_word(high);
#pragma unroll
  for (uint32_t round = 0; round < KARAT_PHILOX_ROUNDS; round++) {
    const uint64_t p = static_cast<uint64_t>(KARAT_PHILOX_MULTIPLIER_0) * c0;
    const uint64_t q = static_cast<uint64_t>(KARAT_PHILOX_MULTIPLIER_1) * c2;
    c0 = high_word(q) ^ c1 ^ (low_word(stream.key) + round * KARAT_PHILOX_KEY_STEP_0);
    c2 = high_word(p) ^ c3 ^ (high_word(stream.key) + round * KARAT_PHILOX_KEY_STEP_1);
    c1 = low_word(q);
    c3 = low_word(p);
  }
  return make_uint4(c0, c1, c2, c3);
}

// Each distribution gives the four words of a chunk, by its number.

// RAND-4. The device is little-endian, so a block is its own chunk at either width.
struct Bits {
  __device__ uint4 chunk(const Stream &stream, uint64_t number) const {
    return philox(stream, number);
  }
};

__device__ uint32_t high_product(uint32_t a, uint32_t b) { return __umulhi(a, b); }
__device__ uint64_t high_product(uint64_t a, uint64_t b) { return __umul64hi(a, b); }

// RAND-5 without a division, which GPUs lack: the quotient by a reciprocal is at most 1 too small.
template <typename Word>
struct Ranged {
  Word minval, range, reciprocal;

  explicit Ranged(const karat_random_params &params)
      : minval(static_cast<Word>(params.minval)),
        range(static_cast<Word>(params.maxval) - minval),
        reciprocal(range ? ~Word{0} / range : 0) {}

  __device__ Word value(Word bits) const {
    const Word rest = bits - high_product(bits, reciprocal) * range;
    return minval + (rest >= range ? rest - range : rest);
  }

  __device__ uint4 chunk(const Stream &stream, uint64_t number) const {
    const uint4 block = philox(stream, number);
    if constexpr (sizeof(Word) == 8) {
      return words_of(value(joined(block.x, block.y)), value(joined(block.z, block.w)));
    } else {
      return make_uint4(value(block.x), value(block.y), value(block.z), value(block.w));
    }
  }
};

// RAND-6: the low bits become the fraction of a number in [1, 2), and taking 1 away is exact.
template <int kBits>
__device__ uint32_t uniform_f32(uint32_t word) {
  return __float_as_uint(
      __uint_as_float(0x3f800000 | (word & ((1u << kBits) - 1)) << (23 - kBits)) - 1.0f);
}

struct UniformF32 {
  __device__ uint4 chunk(const Stream &stream, uint64_t number) const {
    const uint4 block = philox(stream, number);
    return make_uint4(uniform_f32<23>(block.x), uniform_f32<23>(block.y), uniform_f32<23>(block.z),
                      uniform_f32<23>(block.w));
  }
};

struct UniformF64 {
  __device__ static uint64_t value(uint32_t high, uint32_t low) {
    const double above_one =
        __longlong_as_double(static_cast<long long>(joined(low, 0x3ff00000 | (high & 0xfffff))));
    return static_cast<uint64_t>(__double_as_longlong(above_one - 1.0));
  }

  __device__ uint4 chunk(const Stream &stream, uint64_t number) const {
    const uint4 block = philox(stream, number);
    return words_of(value(block.x, block.y), value(block.z, block.w));
  }
};

// Each value is zero or a normal number of the type, so narrowing only moves bits.
template <karat_dtype kType>
struct Uniform16 {
  __device__ static uint32_t value(uint32_t word) {
    if constexpr (kType == KARAT_BF16) return uniform_f32<7>(word) >> 16;
    const uint32_t wide = uniform_f32<10>(word);
    return wide ? (wide >> 13) - ((127 - 15) << 10) : 0;
  }

  __device__ static uint32_t pair(uint32_t first, uint32_t second) {
    return value(first) | value(second) << 16;
  }

  __device__ uint4 chunk(const Stream &stream, uint64_t number) const {
    const uint4 a = philox(stream, 2 * number), b = philox(stream, 2 * number + 1);
    return make_uint4(pair(a.x, a.y), pair(a.z, a.w), pair(b.x, b.y), pair(b.z, b.w));
  }
};

// The first bytes of a chunk, in the smallest unit that any element is made of.
__device__ void store_halves(uint8_t *to, const uint4 &chunk, uint64_t bytes) {
  const uint32_t words[4] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
  for (uint64_t i = 0; i < 8; i++) {
    if (2 * i < bytes)
      reinterpret_cast<uint16_t *>(to)[i] = static_cast<uint16_t>(words[i / 2] >> (i % 2 * 16));
  }
}

template <int kAlignment>
__device__ void store_chunk(uint8_t *to, const uint4 &chunk) {
  if constexpr (kAlignment == 16) {
    *reinterpret_cast<uint4 *>(to) = chunk;
  } else if constexpr (kAlignment == 8) {
    reinterpret_cast<uint2 *>(to)[0] = make_uint2(chunk.x, chunk.y);
    reinterpret_cast<uint2 *>(to)[1] = make_uint2(chunk.z, chunk.w);
  } else if constexpr (kAlignment == 4) {
    uint32_t *words = reinterpret_cast<uint32_t *>(to);
    words[0] = chunk.x;
    words[1] = chunk.y;
    words[2] = chunk.z;
    words[3] = chunk.w;
  } else {
    store_halves(to, chunk, 16);
  }
}

// With T threads, thread t takes chunks t, t + T, t + 2T and so on (RAND-3).
template <int kAlignment, typename Distribution>
__global__ void fill_chunks(Fill fill, Distribution distribution) {
  const Stream stream = {fill.key[0], fill.counter[0], fill.counter[1]};
  const uint64_t threads = static_cast<uint64_t>(gridDim.x) * blockDim.x;
  const uint64_t thread = static_cast<uint64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  const uint64_t whole = fill.bytes / 16;

  uint64_t number = thread;
  for (; number < whole; number += threads)
    store_chunk<kAlignment>(fill.output + 16 * number, distribution.chunk(stream, number));
  if (number == whole && fill.bytes % 16 != 0)
    store_halves(fill.output + 16 * whole, distribution.chunk(stream, whole), fill.bytes % 16);

  if (thread == 0 && fill.output_counter != nullptr) {  // RAND-11.
    const uint64_t blocks = fill.count * KARAT_RESERVED_PER_VALUE, low = stream.low + blocks;
    fill.output_counter[0] = low;
    fill.output_counter[1] =
        stream.high + __umul64hi(fill.count, KARAT_RESERVED_PER_VALUE) + (low < blocks);
  }
}

// As many blocks as the device holds at once: more would only repeat each thread's set-up.
cudaError_t count_blocks(uint64_t bytes, unsigned *blocks) {
  int device = 0, processors = 0, threads = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  if (error == cudaSuccess)
    error = cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device);
  const uint64_t resident =
      static_cast<uint64_t>(processors) * static_cast<uint64_t>(threads / kThreadsPerBlock);
  const uint64_t needed = bytes / 16 / kThreadsPerBlock + 1;
  *blocks = static_cast<unsigned>(needed < resident ? needed : resident);
  return error;
}

template <typename Distribution>
karat_status launch(karat_call *call, Distribution distribution) {
  const karat_tensor *output = &call->outputs[0];
  const Fill fill = {static_cast<const uint64_t *>(call->inputs[0].data),
                     static_cast<const uint64_t *>(call->inputs[1].data),
                     static_cast<uint8_t *>(output->data),
                     static_cast<uint64_t *>(call->outputs[1].data),
                     static_cast<uint64_t>(karat_element_count(output)),
                     karat_byte_count(output)};
  const struct {
    uintptr_t alignment;
    const char *path;
    void (*kernel)(Fill, Distribution);
  } widths[] = {{16, "16-byte stores", fill_chunks<16, Distribution>},
                {8, "8-byte stores", fill_chunks<8, Distribution>},
                {4, "4-byte stores", fill_chunks<4, Distribution>},
                {1, "2-byte stores", fill_chunks<2, Distribution>}};
  const auto *width = widths;
  while (reinterpret_cast<uintptr_t>(fill.output) % width->alignment != 0) width++;
  call->path = width->path;

  unsigned blocks = 0;
  cudaError_t error = count_blocks(fill.bytes, &blocks);
  if (error == cudaSuccess) {
    const auto kernel = width->kernel;
    KARAT_LAUNCH(kernel, blocks, kThreadsPerBlock, fill, distribution);
    error = cudaGetLastError();
  }
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  return karat_cuda_status(error, call->note);
}

}  // namespace

karat_status karat_cuda_fill(karat_call *call) {
  const karat_random_params &params = call->params.random;
  if (call->op == KARAT_RANDOM_BITS) return launch(call, Bits{});
  if (call->op == KARAT_RANDOM_INT) {
    return params.dtype == KARAT_I32 ? launch(call, Ranged<uint32_t>(params))
                                     : launch(call, Ranged<uint64_t>(params));
  }
  if (call->op != KARAT_RANDOM_UNIFORM) return KARAT_UNSUPPORTED;
  switch (params.dtype) {
    case KARAT_F16:
      return launch(call, Uniform16<KARAT_F16>{});
    case KARAT_BF16:
      return launch(call, Uniform16<KARAT_BF16>{});
    case KARAT_F32:
      return launch(call, UniformF32{});
    default:
      return launch(call, UniformF64{});
  }
}
