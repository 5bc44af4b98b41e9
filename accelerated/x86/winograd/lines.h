// The transforms of one row or column of a tile, with the spec's bits. Two products that differ
// only in sign are computed once. A term with a zero coefficient can only make a NaN or set the
// sign of a zero, wherever it stands in a sum, so such terms are gathered where they cost least.
#ifndef KARAT_ACCELERATED_X86_WINOGRAD_LINES_H_
#define KARAT_ACCELERATED_X86_WINOGRAD_LINES_H_

#include "accelerated/x86/elements.h"
#include "reference/winograd/matrices.h"

// With `half`, each operation is that of f16 (GEN-1).
SPECIALISED floats rounded(bool half, floats value) { return half ? round_to_half(value) : value; }

SPECIALISED floats scaled(bool half, double coefficient, floats value) {
  return rounded(half, rounded(half, splat((float)coefficient)) * value);
}

// sum + 0 * value. That product is exact, so fusing it changes nothing.
static inline floats plus_nought(floats sum, floats value) { return fused(splat(0), value, sum); }

#define ADD(a, b) rounded(half, (a) + (b))
#define SUB(a, b) rounded(half, (a) - (b))
#define B(row, column, value) scaled(half, karat_winograd_b[row][column], value)
#define A(row, column, value) scaled(half, karat_winograd_a[row][column], value)

// WINO-4. Only the first pass has the zero terms.
SPECIALISED void input_line(bool half, bool first_pass, const floats d[6], floats v[6]) {
  v[0] = ADD(ADD(d[0], B(0, 2, d[2])), d[4]);
  v[5] = ADD(ADD(d[1], B(5, 3, d[3])), d[5]);
  const floats noughts = plus_nought(0 * d[0], d[5]);
  UNROLLED for (int r = 1; r <= 3; r += 2) {
    const floats p1 = B(r, 1, d[1]), p3 = B(r, 3, d[3]), p4 = B(r, 4, d[4]);
    const floats p2 = first_pass ? B(r, 2, d[2]) + noughts : B(r, 2, d[2]);
    v[r] = ADD(ADD(ADD(p1, p2), p3), p4);
    v[r + 1] = ADD(SUB(SUB(p2, p1), p3), p4);
  }
  if (!first_pass) return;
  v[0] = plus_nought(plus_nought(plus_nought(v[0], d[1]), d[3]), d[5]);
  v[5] = plus_nought(plus_nought(plus_nought(v[5], d[0]), d[2]), d[4]);
}

// WINO-5, either pass. A sum that starts from +0 is never -0, so its zero terms can only make a
// NaN.
SPECIALISED void filter_line(const floats g[3], floats u[6]) {
  const floats first = splat(0) + g[0];
  u[0] = plus_nought(plus_nought(first, g[1]), g[2]);
  UNROLLED for (int r = 1; r <= 3; r += 2) {
    const floats p1 = (float)karat_winograd_g[r][1] * g[1],
                 p2 = (float)karat_winograd_g[r][2] * g[2];
    u[r] = first + p1 + p2;
    u[r + 1] = first - p1 + p2;
  }
  u[5] = plus_nought(plus_nought(splat(0) + g[2], first), g[1]);
}

// WINO-6's first pass.
SPECIALISED void output_column(bool half, const floats m[6], floats y[4]) {
  const floats noughts = plus_nought(0 * m[0], m[5]);
  y[0] = plus_nought(ADD(ADD(ADD(ADD(m[0], m[1]), m[2]), m[3]), m[4]), m[5]);
  y[1] = SUB(ADD(SUB(A(1, 1, m[1]), A(1, 1, m[2])), A(1, 3, m[3])), A(1, 3, m[4])) + noughts;
  y[2] = ADD(ADD(ADD(A(2, 1, m[1]), A(2, 1, m[2])), A(2, 3, m[3])), A(2, 3, m[4])) + noughts;
  y[3] = SUB(ADD(SUB(A(3, 1, m[1]), A(3, 1, m[2])), A(3, 3, m[3])), A(3, 3, m[4]));
  y[3] = plus_nought(ADD(y[3], m[5]), m[0]);
}

SPECIALISED void output_row(bool half, const floats s[6], floats bias, floats y[4]) {
  const floats sum12 = ADD(s[1], s[2]), difference12 = SUB(s[1], s[2]);
  const floats sum34 = ADD(s[3], s[4]), difference34 = SUB(s[3], s[4]);
  y[0] = ADD(ADD(ADD(s[0], sum12), sum34), bias);
  y[1] = ADD(ADD(A(1, 1, difference12), A(1, 3, difference34)), bias);
  y[2] = ADD(ADD(A(2, 1, sum12), A(2, 3, sum34)), bias);
  y[3] = ADD(ADD(ADD(A(3, 1, difference12), A(3, 3, difference34)), s[5]), bias);
}

#undef ADD
#undef SUB
#undef A
#undef B

#endif  // KARAT_ACCELERATED_X86_WINOGRAD_LINES_H_
