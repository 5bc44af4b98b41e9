// Where the factors of a product come from. A line is a row of the first side or a column of the
// second, and its terms are numbered in the order of the sum.
//
// A Source has `place(matrix, line)`, `fetch(place, term)` and `widen(raw)`. If it is
// `along_depth`, a quad is four terms of that line, and otherwise that term of four lines. Terms
// past the last are zeros, and lines past the last may be anything.
#ifndef KARAT_ACCELERATED_CUDA_FACTORS_CUH_
#define KARAT_ACCELERATED_CUDA_FACTORS_CUH_

#include "accelerated/cuda/quads.cuh"
#include "accelerated/cuda/queue.cuh"

namespace karat_cuda {

template <typename Storage>
struct Matrices {
  Storage elements;
  bool along_depth;
  uint64_t lines, depth;
  uint64_t matrix_pitch, line_pitch, term_pitch;

  struct Place {
    uint64_t start;
    unsigned lines;
  };

  // Dense matrices, one after another.
  Matrices(const Storage &storage, bool terms_adjacent, uint64_t line_count, uint64_t term_count)
      : elements(storage),
        along_depth(terms_adjacent),
        lines(line_count),
        depth(term_count),
        matrix_pitch(lines * depth),
        line_pitch(along_depth ? depth : 1),
        term_pitch(along_depth ? 1 : lines) {}

  __device__ Place place(uint64_t matrix, uint64_t line) const {
    const uint64_t first = line < lines ? line : 0;
    return {matrix * matrix_pitch + first * line_pitch, count_within(first, kQuad, lines)};
  }

  // How much of a quad there is.
  __device__ unsigned count(const Place &place, uint64_t term) const {
    return along_depth ? count_within(term, kQuad, depth) : term < depth ? place.lines : 0;
  }

  __device__ Raw fetch(const Place &place, uint64_t term) const {
    return fetch_run(elements, place.start + term * term_pitch, count(place, term));
  }

  __device__ auto widen(const Raw &raw) const { return elements.widen(raw); }
};

template <typename Source>
constexpr bool kIsMatrices = false;
template <typename Storage>
constexpr bool kIsMatrices<Matrices<Storage>> = true;

template <typename Storage>
Matrices<Storage> matrices_of(const karat_tensor &tensor, bool along_depth, uint64_t lines,
                              uint64_t depth) {
  return {Storage(tensor, along_depth ? depth : lines), along_depth, lines, depth};
}

struct I8 {
  using Stored = uint8_t;
  __device__ static int32_t widen(uint8_t bits) { return static_cast<int8_t>(bits); }
};

// A source of bytes, taken as one whose terms are words of four, as dp4a wants them.
template <typename Bytes>
struct Words {
  using Place = typename Bytes::Place;
  Bytes bytes;
  uint32_t flipped;  // In every word.
  bool along_depth;

  explicit Words(const Bytes &source, bool is_unsigned = false)
      : bytes(source), flipped(is_unsigned ? 0x80808080 : 0), along_depth(source.along_depth) {}

  __device__ Place place(uint64_t matrix, uint64_t line) const { return bytes.place(matrix, line); }

  __device__ Raw fetch(const Place &place, uint64_t word) const {
    Raw words;
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++) {
      const Raw raw = bytes.fetch(place, kQuad * word + (along_depth ? kQuad * i : i));
      words.at[i] = raw.at[0];
      if (!bytes.elements.wide) words.at[i] |= raw.at[1] << 8 | raw.at[2] << 16 | raw.at[3] << 24;
    }
    return words;
  }

  __device__ Pack<int32_t, kQuad> widen(Raw raw) const {
    if (!along_depth) {  // Each word has one term of four lines.
      const uint32_t low[] = {__byte_perm(raw.at[0], raw.at[1], 0x5140),
                              __byte_perm(raw.at[2], raw.at[3], 0x5140)};
      const uint32_t high[] = {__byte_perm(raw.at[0], raw.at[1], 0x7362),
                               __byte_perm(raw.at[2], raw.at[3], 0x7362)};
      raw = {{__byte_perm(low[0], low[1], 0x5410), __byte_perm(low[0], low[1], 0x7632),
              __byte_perm(high[0], high[1], 0x5410), __byte_perm(high[0], high[1], 0x7632)}};
    }
#pragma unroll
    for (uint32_t &word : raw.at) word ^= flipped;
    return bits_as<Pack<int32_t, kQuad>>(raw);
  }
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_FACTORS_CUH_
