// The bound on normals (docs/spec/bounds.md). The other fills have none.
#include <math.h>

#include "conformance/families/random/family.h"
#include "conformance/judge/comparison.h"
#include "reference/random/philox.h"

_Static_assert(LDBL_MANT_DIG >= 64, "the truth about an f64 normal needs a wider type");

typedef struct candidate {
  long double truth, bound;
} candidate;

static karat_dtype arithmetic_of(const karat_comparison *comparison) {
  return comparison->got[0].dtype == KARAT_F64 ? KARAT_F64 : KARAT_F32;
}

// RAND-7 in real numbers, for position `i` of a block.
static candidate normal_at(karat_dtype type, const karat_block *block, int i) {
  const double first = fmax(karat_uniform(type, block, i & ~1), type == KARAT_F64 ? 1e-7 : 1e-7f);
  const long double angle = 6.283185307179586476925286766559L * karat_uniform(type, block, i | 1);
  long double radius, truth;
  if (type == KARAT_F64) {
    radius = sqrtl(-2 * logl(first));
    truth = radius * (i % 2 ? cosl(angle) : sinl(angle));
  } else {  // Ample for f32, and several times as fast.
    radius = sqrt(-2 * log(first));
    truth = radius * (i % 2 ? cos((double)angle) : sin((double)angle));
  }
  return (candidate){truth, karat_format_of(type)->roundoff * (13 * radius + 18 * fabsl(truth))};
}

static void judge_normals(karat_comparison *comparison, karat_stream stream, int64_t first,
                          int64_t end) {
  const karat_block block = karat_stream_next(&stream);
  for (int64_t i = first; i < end; i++) {
    if (!karat_needs_judging(comparison, 0, i)) continue;
    const candidate normal = normal_at(arithmetic_of(comparison), &block, (int)(i - first));
    karat_require_near(comparison, i, normal.truth, normal.bound);
  }
}

// Whether a candidate can have been kept as this element. The 16-bit types may round up to 2.
static bool can_be_kept(const karat_comparison *comparison, int64_t index, candidate normal) {
  const double size = fabs(karat_real_at(&comparison->got[0], index));
  const bool inside = size < 2 || (size == 2 && karat_dtype_size(comparison->got[0].dtype) == 2);
  return inside && fabsl(normal.truth) - normal.bound < 2 &&
         karat_is_near(comparison, index, normal.truth, normal.bound);
}

// RAND-10. A candidate within its bound of 2 may go either way, so this follows every sequence at
// once: bit n of `alive` says that some sequence has matched exactly n elements so far.
static void judge_truncated(karat_comparison *comparison, karat_stream stream, int64_t first,
                            int64_t end) {
  const karat_dtype type = arithmetic_of(comparison);
  const int count = (int)(end - first);
  int furthest = 0;
  candidate wanted = {0, 0};  // The last one that the furthest sequence was offered.
  for (unsigned alive = 1; alive;) {
    const karat_block block = karat_stream_next(&stream);
    for (int i = 0; i < karat_group_size(type); i++) {
      const candidate normal = normal_at(type, &block, i);
      unsigned next = fabsl(normal.truth) + normal.bound >= 2 ? alive : 0;
      for (int n = 0; n < count; n++) {
        if (!(alive >> n & 1)) continue;
        if (n >= furthest) furthest = n, wanted = normal;
        if (can_be_kept(comparison, first + n, normal)) next |= 2u << n;
      }
      if (next >> count & 1) return;
      alive = next;
    }
  }
  karat_reject(comparison, 0, first + furthest, "the next candidate is %.9Lg, and the bound %.3Lg",
               wanted.truth, wanted.bound);
}

bool karat_bound_random(karat_comparison *comparison) {
  const karat_call *call = comparison->call;
  const bool truncated = call->op == KARAT_RANDOM_TRUNCATED_NORMAL;
  if (comparison->output_count > 1) karat_require_exact(comparison, 1);

  const int64_t count = karat_element_count(&call->outputs[0]),
                size = karat_group_size(call->outputs[0].dtype);
  const uint32_t spacing = karat_group_spacing(call);
  for (int64_t first = 0; first < count; first += size) {
    const int64_t end = MIN(first + size, count);
    bool differs = false;
    for (int64_t i = first; i < end; i++) differs |= karat_needs_judging(comparison, 0, i);
    if (!differs) continue;
    const karat_stream stream =
        karat_stream_skip(karat_stream_of(call), (uint64_t)(first / size), spacing);
    (truncated ? judge_truncated : judge_normals)(comparison, stream, first, end);
  }
  return true;
}
