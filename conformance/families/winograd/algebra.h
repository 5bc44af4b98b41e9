// Winograd algorithms in float64, carrying what an analysis of their rounding errors needs.
#ifndef KARAT_CONFORMANCE_FAMILIES_WINOGRAD_ALGEBRA_H_
#define KARAT_CONFORMANCE_FAMILIES_WINOGRAD_ALGEBRA_H_

#include <stdbool.h>

#define KARAT_LARGEST_TILE 6

// A sum of products, taken three ways.
typedef struct karat_sum {
  double value;
  double magnitude;  // With every term made positive: it scales the worst error.
  double square;     // With every term squared: it scales the variance of the likely error.
} karat_sum;

typedef struct karat_grid {
  karat_sum at[KARAT_LARGEST_TILE][KARAT_LARGEST_TILE];
} karat_grid;

typedef struct karat_matrix {
  int rows, columns;
  karat_grid entries;
} karat_matrix;

// A * ((G g G') . (B d B')) * A', on tiles of b.rows inputs and a.rows outputs a side.
typedef struct karat_algorithm {
  karat_matrix b, g, a;
} karat_algorithm;

// After these two come the textbook's F(2x2, 3x3) and F(4x4, 3x3).
enum { KARAT_SPEC_ALGORITHM, KARAT_DIRECT_ALGORITHM, KARAT_ALGORITHM_COUNT = 4 };

// `stray` is the magnitude to assume for the three entries of B that TFLite gets slightly off zero.
karat_algorithm karat_algorithm_of(int index, double stray);

// A number that is known to within a rounding error of `floor`.
static inline karat_sum karat_term(double value, double floor) {
  return (karat_sum){value, (value < 0 ? -value : value) + floor, value * value + floor * floor};
}

static inline void karat_add_product(karat_sum *sum, karat_sum a, karat_sum b) {
  sum->value += a.value * b.value;
  sum->magnitude += a.magnitude * b.magnitude;
  sum->square += a.square * b.square;
}

// M x M'. Each pass adds `floor` to its magnitudes, to cover underflow. A zero entry of M passes
// over even a non-finite x.
karat_grid karat_transform(const karat_matrix *m, const karat_grid *x, double floor);

// The largest magnitude in the first rows and columns; infinite if any is not finite.
double karat_peak(const karat_grid *grid, int size);

#endif  // KARAT_CONFORMANCE_FAMILIES_WINOGRAD_ALGEBRA_H_
