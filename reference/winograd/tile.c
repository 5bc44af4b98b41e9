#include "reference/winograd/tile.h"

#include "reference/element.h"
#include "reference/winograd/matrices.h"

// GEN-1: an f32 operation rounded to f16 is the f16 operation.
static float add(const karat_transforms *in, float a, float b) {
  return karat_round(in->type, a + b);
}
static float mul(const karat_transforms *in, float a, float b) {
  return karat_round(in->type, a * b);
}

karat_transforms karat_transforms_in(karat_dtype type) {
  karat_transforms in = {.type = type};
  for (int c = 0; c < 6; c++) {
    for (int r = 0; r < 6; r++) in.b.at[r][c] = karat_round(type, (float)karat_winograd_b[r][c]);
    for (int r = 0; r < 4; r++) in.a.at[r][c] = karat_round(type, (float)karat_winograd_a[r][c]);
  }
  return in;
}

// WINO-4's first pass, for one row of a matrix. Zero entries matter: they turn infinities into
// NaNs.
static void first_pass(const karat_transforms *in, const float row[6], const karat_tile *tile,
                       float sums[6]) {
  for (int x = 0; x < 6; x++) {
    sums[x] = mul(in, row[0], tile->at[0][x]);
    for (int y = 1; y < 6; y++) sums[x] = add(in, sums[x], mul(in, row[y], tile->at[y][x]));
  }
}

// WINO-4.
karat_tile karat_transform_input(const karat_transforms *in, const karat_tile *d) {
  const float(*b)[6] = in->b.at;
  karat_tile v;
  for (int r = 0; r < 6; r++) {
    float sums[6];
    first_pass(in, b[r], d, sums);
    v.at[r][0] = add(in, add(in, sums[0], mul(in, b[0][2], sums[2])), sums[4]);
    for (int c = 1; c <= 4; c++) {
      v.at[r][c] = mul(in, b[c][1], sums[1]);
      for (int x = 2; x <= 4; x++) v.at[r][c] = add(in, v.at[r][c], mul(in, b[c][x], sums[x]));
    }
    v.at[r][5] = add(in, add(in, sums[1], mul(in, b[5][3], sums[3])), sums[5]);
  }
  return v;
}

// WINO-5.
karat_tile karat_transform_filter(karat_dtype type, const karat_tile *g) {
  karat_tile u;
  for (int r = 0; r < 6; r++) {
    float sums[3] = {0.0f, 0.0f, 0.0f};
    for (int x = 0; x < 3; x++) {
      for (int y = 0; y < 3; y++) sums[x] += (float)karat_winograd_g[r][y] * g->at[y][x];
    }
    for (int c = 0; c < 6; c++) {
      float sum = 0.0f;
      for (int x = 0; x < 3; x++) sum += sums[x] * (float)karat_winograd_g[c][x];
      u.at[r][c] = karat_round(type, sum);
    }
  }
  return u;
}

// WINO-6.
karat_tile karat_transform_output(const karat_transforms *in, const karat_tile *m, float bias) {
  const float(*a)[6] = in->a.at;
  karat_tile y = {{{0}}};
  for (int r = 0; r < 4; r++) {
    float sums[6];
    first_pass(in, a[r], m, sums);
    const float sum12 = add(in, sums[1], sums[2]), difference12 = add(in, sums[1], -sums[2]);
    const float sum34 = add(in, sums[3], sums[4]), difference34 = add(in, sums[3], -sums[4]);
    const float row[4] = {
        add(in, add(in, sums[0], sum12), sum34),
        add(in, mul(in, difference12, a[1][1]), mul(in, difference34, a[1][3])),
        add(in, mul(in, sum12, a[2][1]), mul(in, sum34, a[2][3])),
        add(in, add(in, mul(in, difference12, a[3][1]), mul(in, difference34, a[3][3])), sums[5]),
    };
    for (int c = 0; c < 4; c++) y.at[r][c] = add(in, row[c], bias);
  }
  return y;
}
