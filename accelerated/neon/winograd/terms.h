// Sums of products with the entries of WINO-2's matrices. The file that includes this defines the
// type `vector`; `add`, `subtract` and `multiply`, each of which rounds once; and `constant`.
//
// The entries are known when this is compiled. So an entry of 1 costs no multiplication, and rows
// whose entries differ only in sign share their products. Zeros stay, since 0 * infinity is a NaN.
#ifndef KARAT_ACCELERATED_NEON_WINOGRAD_TERMS_H_
#define KARAT_ACCELERATED_NEON_WINOGRAD_TERMS_H_

#include "accelerated/neon/vector.h"
#include "reference/winograd/matrices.h"

SPECIALISED vector times(double entry, vector x) {
  return entry == 1 ? x : multiply(constant(entry), x);
}

SPECIALISED vector plus_times(vector sum, double entry, vector x) {
  return entry < 0 ? subtract(sum, times(-entry, x)) : add(sum, times(entry, x));
}

// From left to right, starting with the first product.
SPECIALISED vector dot(const double *entries, const vector *xs, int count) {
  vector sum = times(entries[0], xs[0]);
  UNROLLED for (int i = 1; i < count; i++) sum = plus_times(sum, entries[i], xs[i]);
  return sum;
}

#endif  // KARAT_ACCELERATED_NEON_WINOGRAD_TERMS_H_
