// For each output of a Winograd call: its true value, and how far from it a legitimate one can be
// (docs/spec/bounds.md).
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_ESTIMATE_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_ESTIMATE_H_

#include <math.h>

#include "conformance/families/winograd/algebra.h"
#include "conformance/judge/comparison.h"

// Whose tile around an output has a non-finite input or a possible overflow.
typedef enum karat_taint { KARAT_CLEAN, KARAT_OTHER_TILE, KARAT_OWN_TILE } karat_taint;

typedef struct karat_estimate {
  double truth;
  double bound;  // The worst error of a finite result; infinite if nothing is known of it.
  // The most that the variance of the error can be if roundings are independent: for any admitted
  // algorithm, and in a convolution for the direct one.
  double variance, direct_variance;
  double drift;  // The error that may lean the same way in every output, however varied the data.
  karat_taint taint;
} karat_estimate;

// The arithmetic of a transform.
typedef struct karat_arithmetic {
  double roundoff, largest;
  double entry_roundings;  // How far off a matrix entry may be.
  double floor;            // A rounding is off by at most roundoff * (magnitude + floor).
  double stray;            // For karat_algorithm_of().
} karat_arithmetic;

karat_arithmetic karat_arithmetic_in(karat_dtype type, bool flushes);

// The roundings on any path through both passes of a transform.
static inline double karat_roundings(const karat_arithmetic *arithmetic, const karat_matrix *m) {
  return 2 * (m->columns + arithmetic->entry_roundings);
}

// What the rounded entries of the matrices, and the rounding of values that many outputs use, may
// add to the drift of a sum whose terms have this sum of squares.
static inline double karat_shared_error(const karat_arithmetic *arithmetic, double square) {
  return arithmetic->entry_roundings * arithmetic->roundoff * sqrt(square);
}

// The share that each factor of a convolution's products may lose, by its `operand_bits`.
static inline double karat_factor_error(const karat_comparison *comparison) {
  const int64_t bits = comparison->narrowing.operand_bits;
  return comparison->call->op == KARAT_WINOGRAD_CONV2D && bits > 0 &&
                 bits < karat_format_of(comparison->got[0].dtype)->precision
             ? ldexp(1, 1 - (int)bits)
             : 0;
}

// The bias of an element of the output, or 0 if the operation has none.
static inline double karat_bias_at(const karat_call *call, int64_t index) {
  if (call->op != KARAT_WINOGRAD_OUTPUT && call->op != KARAT_WINOGRAD_CONV2D) return 0;
  return karat_real_at(&call->inputs[karat_ops[call->op].input_count - 1],
                       index % call->outputs[0].shape.at[3]);
}

// A square of one channel of an [outer, rows, columns, channels] tensor, with zeros outside it.
// Unless all of it is zero, its magnitudes include the floor.
karat_grid karat_load_grid(const karat_tensor *tensor, int64_t outer, int64_t top, int64_t left,
                           int64_t channel, int size, double floor);

// Each fills one estimate for each element of the output, which is not empty.
void karat_estimate_stage(const karat_comparison *comparison, karat_estimate *estimates);
void karat_estimate_convolution(const karat_comparison *comparison, karat_estimate *estimates);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_ESTIMATE_H_
