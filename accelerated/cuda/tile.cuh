// A block's tile of sums, made from panels of both factors in shared memory. Each sum belongs to
// one thread, which takes its terms in order. Tensor cores sum in an order of their own, so they
// are not used.
//
// A Sum has the type Number, for both factors and sums, and `step(sum, x, w)`.
#ifndef KARAT_ACCELERATED_CUDA_TILE_CUH_
#define KARAT_ACCELERATED_CUDA_TILE_CUH_

#include "accelerated/cuda/factors.cuh"

namespace karat_cuda {

// PROD-2.
struct FusedSum {
  using Number = float;
  __device__ static float step(float sum, float x, float w) { return __fmaf_rn(x, w, sum); }
};

// PROD-3, four terms at a time.
struct ByteSum {
  using Number = int32_t;
  __device__ static int32_t step(int32_t sum, int32_t x, int32_t w) { return __dp4a(x, w, sum); }
};

// kDepth terms of kSide lines. The padding spreads a column over the banks, and keeps rows aligned.
template <typename Number, unsigned kSide, unsigned kDepth, bool kLineMajor = false>
struct Panel {
  static constexpr unsigned kPitch = (kLineMajor ? kDepth : kSide) + kQuad;
  Number cells[(kLineMajor ? kSide : kDepth) * kPitch];

  __device__ static unsigned index(unsigned line, unsigned term) {
    return kLineMajor ? line * kPitch + term : term * kPitch + line;
  }

  __device__ Number at(unsigned line, unsigned term) const { return cells[index(line, term)]; }

  __device__ Pack<Number, kQuad> quad(unsigned line, unsigned term) const {
    return load<kQuad>(cells + index(line, term));
  }

  __device__ void put(unsigned line, unsigned term, bool along_depth,
                      const Pack<Number, kQuad> &quad) {
    Number *to = cells + index(line, term);
    if (along_depth == kLineMajor) return store_shared(to, quad);
#pragma unroll
    for (unsigned i = 0; i < kQuad; i++, to += kPitch) *to = quad.at[i];
  }
};

// A thread's share of filling a panel from a Source.
template <typename Source, unsigned kSide, unsigned kDepth>
class Feeder {
 public:
  __device__ Feeder(const Source &source, uint64_t matrix, uint64_t first_line)
      : source_(source),
        line_(source.along_depth ? threadIdx.x / kPerLine : threadIdx.x % kPerTerm * kQuad),
        term_(source.along_depth ? threadIdx.x % kPerLine * kQuad : threadIdx.x / kPerTerm),
        place_(source.place(matrix, first_line + line_)) {
    if constexpr (kIsMatrices<Source>) place_.start += term_ * source.term_pitch;
  }

  // Matrices must be fetched in order from their first panel, since their place moves along.
  __device__ void fetch(uint64_t first) {
    if constexpr (kIsMatrices<Source>) {
      const uint64_t step = kApart * source_.term_pitch;
      if (source_.elements.wide && first + kDepth <= source_.depth) {
#pragma unroll
        for (Raw &raw : raw_) raw = source_.elements.packed(place_.start), place_.start += step;
        return;
      }
#pragma unroll
      for (unsigned i = 0; i < kQuads; i++, place_.start += step)
        raw_[i] = fetch_run(source_.elements, place_.start,
                            source_.count(place_, first + (term_ + i * kApart)));
    } else {
#pragma unroll
      for (unsigned i = 0; i < kQuads; i++)
        raw_[i] = source_.fetch(place_, first + (term_ + i * kApart));
    }
  }

  // `inspect` sees each quad on its way.
  template <typename Into, typename Inspect>
  __device__ void put(Into &panel, const Inspect &inspect) const {
#pragma unroll
    for (unsigned i = 0; i < kQuads; i++) {
      const auto quad = source_.widen(raw_[i]);
      inspect(quad);
      panel.put(line_, term_ + i * kApart, source_.along_depth, quad);
    }
  }

  template <typename Into>
  __device__ void put(Into &panel) const {
    put(panel, [](const auto & /*quad*/) {});
  }

 private:
  static constexpr unsigned kPerLine = kThreads / kSide, kPerTerm = kSide / kQuad;
  static constexpr unsigned kApart = kPerLine * kQuad, kQuads = kDepth / kApart;

  const Source &source_;
  const unsigned line_, term_;
  typename Source::Place place_;
  Raw raw_[kQuads];
};

// A tile is kDown by kAcross parts of 64 by 64 sums. A thread has 4 by 4 sums in each part.
constexpr unsigned kPart = 64, kTileDepth = 16;
static_assert(kPart * kPart == kThreads * kQuad * kQuad);

template <typename Sum, unsigned kDown, unsigned kAcross>
struct Tile {
  using Number = typename Sum::Number;
  static constexpr unsigned kHeight = kDown * kPart, kWidth = kAcross * kPart;
  static constexpr unsigned kRows = kDown * kQuad, kColumns = kAcross * kQuad;  // A thread's.
  using RowPanel = Panel<Number, kHeight, kTileDepth>;
  using ColumnPanel = Panel<Number, kWidth, kTileDepth>;

  // One pair is filled while slower threads still read the other.
  struct Panels {
    RowPanel rows[2];
    ColumnPanel columns[2];
  };

  const unsigned y, x;  // Of the thread's first sum.
  Number sums[kRows][kColumns] = {};

  // A warp's threads lie `lanes` across. With 8, they read the least from the panels.
  __device__ explicit Tile(unsigned lanes = 8)
      : y((lanes == 8 ? threadIdx.x / 64 * 4 + threadIdx.x / 8 % 4 : threadIdx.x / 16) * kQuad),
        x((lanes == 8 ? threadIdx.x / 32 % 2 * 8 + threadIdx.x % 8 : threadIdx.x % 16) * kQuad) {}

  // How far a thread's row or column number i lies from its first.
  __device__ static unsigned offset(unsigned i) { return i / kQuad * kPart + i % kQuad; }

  // Calls `visit(i, j)` for each of the thread's sums.
  template <typename Visit>
  __device__ static void for_each(const Visit &visit) {
#pragma unroll
    for (unsigned i = 0; i < kRows; i++) {
#pragma unroll
      for (unsigned j = 0; j < kColumns; j++) visit(i, j);
    }
  }

  // Calls `take(i, j, x, w)` with each product's factors, for the first terms of two panels.
  template <typename Take>
  __device__ void for_each_product(const RowPanel &rows, const ColumnPanel &columns, unsigned terms,
                                   const Take &take) const {
    const auto take_term = [&](unsigned term) {
      Pack<Number, kQuad> v[kDown], u[kAcross];
#pragma unroll
      for (unsigned part = 0; part < kDown; part++) v[part] = rows.quad(part * kPart + y, term);
#pragma unroll
      for (unsigned part = 0; part < kAcross; part++)
        u[part] = columns.quad(part * kPart + x, term);
      for_each([&](unsigned i, unsigned j) {
        take(i, j, v[i / kQuad].at[i % kQuad], u[j / kQuad].at[j % kQuad]);
      });
    };
    if (terms == kTileDepth) {
#pragma unroll
      for (unsigned term = 0; term < kTileDepth; term++) take_term(term);
    } else {
#pragma unroll 1
      for (unsigned term = 0; term < terms; term++) take_term(term);
    }
  }

  __device__ void add_products(const RowPanel &rows, const ColumnPanel &columns, unsigned terms) {
    for_each_product(rows, columns, terms, [&](unsigned i, unsigned j, Number v, Number u) {
      sums[i][j] = Sum::step(sums[i][j], v, u);
    });
  }

  // Takes both factors through the panels, and calls `use(rows, columns, first, terms)` for each
  // pair. The next is fetched meanwhile. A barrier must come before the panels are used again.
  template <typename Rows, typename Columns, typename Use>
  __device__ static void sweep(Panels &panels, Feeder<Rows, kHeight, kTileDepth> rows,
                               Feeder<Columns, kWidth, kTileDepth> columns, uint64_t depth,
                               const Use &use) {
    rows.fetch(0);
    columns.fetch(0);
    unsigned turn = 0;
#pragma unroll 1
    for (uint64_t first = 0; first < depth; first += kTileDepth) {
      rows.put(panels.rows[turn]);
      columns.put(panels.columns[turn]);
      __syncthreads();  // The panels are full.
      if (first + kTileDepth < depth) {
        rows.fetch(first + kTileDepth);
        columns.fetch(first + kTileDepth);
      }
      use(panels.rows[turn], panels.columns[turn], first, count_within(first, kTileDepth, depth));
      turn ^= 1;
    }
  }
};

}  // namespace karat_cuda

#endif  // KARAT_ACCELERATED_CUDA_TILE_CUH_
