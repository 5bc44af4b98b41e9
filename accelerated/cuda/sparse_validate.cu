// SPARSE-3 in parallel. A row is judged from itself and the one before, and a thread stops at its
// first bad one. The least of those is the first of all, whatever the order of the threads.
#include "accelerated/cuda/access.cuh"
#include "accelerated/cuda/sparse_rows.cuh"

namespace karat_cuda {
namespace {

// A row's number, above two bits for its fault. atomicMin wants this type.
using Finding = unsigned long long;
constexpr Finding kNothing = ~Finding{0};

enum Fault { kOutOfBounds, kOutOfOrder, kRepeated, kSound };

// As unsigned numbers, negative coordinates are out of bounds too (SPARSE-4). And if the row before
// has one, that row is the earlier fault, so comparisons need no sign either.
struct AnyRank {
  __device__ static Fault judge(const Rows &rows, uint64_t row, bool compare) {
    const int64_t *coordinates = rows.at(row);
    bool inside = true;
    Fault fault = compare ? kRepeated : kSound;
#pragma unroll 4
    for (int i = rows.rank - 1; i >= 0;
         i--) {  // The most significant difference has the last word.
      const int dim = rows.order[i];
      const auto now = static_cast<uint64_t>(coordinates[dim]);
      const auto before = compare ? static_cast<uint64_t>(coordinates[dim - rows.rank]) : now;
      inside &= now < rows.shape[dim];
      if (now != before) fault = now < before ? kOutOfOrder : kSound;
    }
    return inside ? fault : kOutOfBounds;
  }
};

// A row of a matrix is one load. The row before is the neighbouring thread's, and so in the cache.
struct AlignedPairs {
  __device__ static Fault judge(const Rows &rows, uint64_t row, bool compare) {
    const auto *pairs = reinterpret_cast<const uint64_t *>(rows.indices);
    const auto now = load<2>(pairs + 2 * row), before = load<2>(pairs + 2 * (row - compare));
    const bool by_column =
        rows.order[0] == 1 ? now.at[1] != before.at[1] : now.at[0] == before.at[0];
    const uint64_t a = by_column ? now.at[1] : now.at[0],
                   b = by_column ? before.at[1] : before.at[0];
    if (now.at[0] >= rows.shape[0] || now.at[1] >= rows.shape[1]) return kOutOfBounds;
    if (!compare || a > b) return kSound;
    return a < b ? kOutOfOrder : kRepeated;
  }
};

template <typename Judge>
__global__ void __launch_bounds__(kThreads)
    validate_rows(const __grid_constant__ Rows rows, bool ordered, Finding *first) {
  for (uint64_t row = thread_number(); row < rows.count; row += thread_count()) {
    const Fault fault = Judge::judge(rows, row, ordered && row > 0);
    if (fault == kSound) continue;
    atomicMin(first, Finding{row} << 2 | fault);
    return;
  }
}

}  // namespace

Verdict find_first_bad_row(Queue &queue, karat_call *call, Checks checks) {
  const Rows rows(call);
  if (rows.count == 0) return {KARAT_OK, 0};
  const bool pairs = rows.rank == 2 && is_aligned(rows.indices, kWidest);
  call->path = pairs ? "16-byte rows" : "any rank";

  auto *on_device = static_cast<Finding *>(call->scratch.data);
  Finding first = kNothing;
  queue.check(cudaMemsetAsync(on_device, 0xff, sizeof first, queue.stream()));
  queue.launch(pairs ? validate_rows<AlignedPairs> : validate_rows<AnyRank>, rows.count, rows,
               checks == Checks::kBoundsAndOrder, on_device);
  queue.check(
      cudaMemcpyAsync(&first, on_device, sizeof first, cudaMemcpyDeviceToHost, queue.stream()));
  if (!queue.check(cudaStreamSynchronize(queue.stream()))) return {KARAT_FAILED, 0};
  if (first == kNothing) return {KARAT_OK, 0};
  const karat_status statuses[] = {KARAT_OUT_OF_BOUNDS, KARAT_OUT_OF_ORDER, KARAT_REPEATED};
  return {statuses[first & 3], static_cast<int64_t>(first >> 2)};
}

}  // namespace karat_cuda
