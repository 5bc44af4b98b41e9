// The bounds on Winograd (docs/spec/bounds.md): each element by itself, then all of them together.
#include <math.h>

#include "conformance/families/winograd/estimate.h"
#include "conformance/families/winograd/family.h"
#include "conformance/families/winograd/patches.h"
#include "conformance/families/winograd/whole_tensor.h"

#define RMS_FACTOR 4
#define DEVIATIONS_OF_ONE 6
#define DEVIATIONS_OF_ALL 2
#define DENSE_SAMPLE 64

// Sums over the finite elements of the tiles that are not tainted.
typedef struct noise {
  double count;
  double port, reference;  // Of squared errors.
  double reference_fourth, reference_worst;
  double variance, direct_variance;
  double tainted_worst;  // Of the reference in the other tiles, whose errors may dwarf these.
} noise;

static double error_of(const karat_tensor *output, const karat_estimate *estimates, int64_t i) {
  return karat_real_at(output, i) - estimates[i].truth;
}

static noise measure(const karat_comparison *comparison, const karat_estimate *estimates,
                     int64_t count) {
  noise sums = {0};
  for (int64_t i = 0; i < count; i++) {
    const double ours = error_of(&comparison->call->outputs[0], estimates, i),
                 theirs = error_of(&comparison->got[0], estimates, i);
    if (!isfinite(ours) || !isfinite(theirs)) continue;
    if (estimates[i].taint == KARAT_OWN_TILE) {
      sums.tainted_worst = fmax(sums.tainted_worst, fabs(ours));
      continue;
    }
    sums.count++;
    sums.port += theirs * theirs;
    sums.reference += ours * ours;
    sums.reference_fourth += ours * ours * ours * ours;
    sums.reference_worst = fmax(sums.reference_worst, fabs(ours));
    sums.variance += estimates[i].variance;
    sums.direct_variance += estimates[i].direct_variance;
  }
  return sums;
}

// Whether nine in ten elements are normal numbers that differ from their neighbour. With flushing
// they must be large enough for few of their transforms to be subnormal.
static bool is_varied(const karat_tensor *tensor, bool flushes) {
  const double least = karat_format_of(tensor->dtype)->smallest_normal * (flushes ? 0x1p8 : 1);
  const int64_t count = karat_element_count(tensor);
  int64_t varied = 0;
  for (int64_t i = 0; i < count; i++) {
    const double value = karat_real_at(tensor, i);
    varied += fabs(value) >= least && value != karat_real_at(tensor, (i + 1) % count);
  }
  return 10 * varied >= 9 * count;
}

// Whether the reference's RMS error is a fair yardstick: made of many like errors, on varied data.
static bool is_dense(const karat_call *call, const noise *sums, bool flushes) {
  if (sums->reference == 0 ||
      sums->reference * sums->reference < DENSE_SAMPLE * sums->reference_fourth)
    return false;
  return is_varied(&call->inputs[0], flushes) &&
         (call->op != KARAT_WINOGRAD_CONV2D || is_varied(&call->inputs[1], flushes));
}

static void judge_element(karat_comparison *comparison, int64_t index,
                          const karat_estimate *estimate, const noise *sums) {
  const double got = karat_real_at(&comparison->got[0], index);
  const bool tainted = estimate->taint == KARAT_OWN_TILE;
  double bound = estimate->bound;
  if (comparison->call->op == KARAT_WINOGRAD_CONV2D) {
    const double reference = fmax(sums->reference_worst, tainted ? sums->tainted_worst : 0);
    bound = fmin(bound, fmax(DEVIATIONS_OF_ONE * sqrt(estimate->variance), RMS_FACTOR * reference));
  }
  const bool truly_finite =
      fabs(estimate->truth) <= 2 * karat_format_of(comparison->got[0].dtype)->largest;
  if (tainted && !truly_finite) {
    if (isfinite(got)) karat_reject(comparison, 0, index, "the true value is %g", estimate->truth);
  } else if (estimate->taint != KARAT_CLEAN && (!isfinite(got) || isinf(estimate->bound))) {
    comparison->unjudged++;
  } else {
    // Sums and products never make an infinity finite again, so this output has met no overflow.
    karat_require_near(comparison, index, estimate->truth, bound);
  }
}

static void judge_noise(karat_comparison *comparison, const noise *sums) {
  const karat_call *call = comparison->call;
  const double port = sqrt(sums->port / sums->count),
               reference = sqrt(sums->reference / sums->count);
  // The reference keeps all of its factors' bits, so it is no yardstick for a kernel that does not.
  const bool dense =
      is_dense(call, sums, comparison->flushes) && karat_factor_error(comparison) == 0;
  // In f32 the worst case of one transform is sharp enough, and TFLite's matrices exceed the
  // factor.
  if (call->op != KARAT_WINOGRAD_CONV2D && (!dense || call->outputs[0].dtype == KARAT_F32)) return;
  // Direct convolution's sums are nine times as long, which shows where terms have one sign.
  const double variance = dense ? sums->direct_variance : sums->variance;
  const double limit =
      fmax(RMS_FACTOR * reference, DEVIATIONS_OF_ALL * sqrt(variance / sums->count));
  if (port <= limit) return;
  comparison->too_noisy = true;
  g_string_append_printf(
      comparison->lines,
      "the RMS error is %.3g, above the limit of %.3g; the reference's is %.3g\n", port, limit,
      reference);
}

// Errors of f32 are 2^-13 of those of half, and its matrices may be a few roundings off.
static void recognise_wider_arithmetic(karat_comparison *comparison,
                                       const karat_estimate *estimates, int64_t count) {
  const karat_op op = comparison->call->op;
  if (comparison->got[0].dtype != KARAT_F16 ||
      (op != KARAT_WINOGRAD_INPUT && op != KARAT_WINOGRAD_OUTPUT))
    return;
  int64_t differing = 0;
  for (int64_t i = 0; i < count; i++) {
    if (estimates[i].taint != KARAT_CLEAN) continue;
    if (!karat_is_near(comparison, i, estimates[i].truth, estimates[i].bound * 0x1p-12)) return;
    differing += !karat_is_exact(comparison, 0, i);
  }
  if (differing == 0) return;
  comparison->cause =
      "every output is the true value rounded once, as if computed in f32 and not in half";
  comparison->cause_rule = "WINO-1";
}

static void judge_all(karat_comparison *comparison) {
  const int64_t count = karat_element_count(&comparison->got[0]);
  g_autofree karat_estimate *estimates = g_new(karat_estimate, count);
  (comparison->call->op == KARAT_WINOGRAD_CONV2D ? karat_estimate_convolution
                                                 : karat_estimate_stage)(comparison, estimates);
  const noise sums = measure(comparison, estimates, count);
  for (int64_t i = 0; i < count; i++) {
    if (karat_needs_judging(comparison, 0, i)) judge_element(comparison, i, &estimates[i], &sums);
  }
  if (sums.count > 0 && comparison->wrong[0] == 0) judge_noise(comparison, &sums);
  // The worst case of one transform in f32, as the filter's always is, leaves a bug no room.
  const karat_op op = comparison->call->op;
  if (op == KARAT_WINOGRAD_CONV2D ||
      (op != KARAT_WINOGRAD_FILTER && comparison->got[0].dtype == KARAT_F16))
    karat_judge_whole_tensor(comparison, estimates);
  recognise_wider_arithmetic(comparison, estimates, count);
}

bool karat_bound_winograd(karat_comparison *comparison) {
  if (karat_is_judged_in_patches(comparison)) {
    karat_judge_patches(comparison, judge_all);
  } else if (karat_element_count(&comparison->got[0]) > 0) {
    judge_all(comparison);
  }
  return true;
}
