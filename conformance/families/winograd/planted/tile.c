#include <math.h>

#include "conformance/families/winograd/planted/kernel.h"
#include "conformance/planted/machine.h"
#include "conformance/planted/planted.h"
#include "reference/element.h"
#include "reference/winograd/matrices.h"

// clang-format off
// What TFLite's GPU delegate computes at run time: A, and B without and with a fused multiply-add.
static const uint32_t tflite_a[4][6] = {
    {0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000, 0},
    {0, 0x3f3504f3, 0xbf3504f3, 0x3fb504f3, 0xbfb504f3, 0},
    {0, 0x3effffff, 0x3effffff, 0x3fffffff, 0x3fffffff, 0},
    {0, 0x3eb504f3, 0xbeb504f3, 0x403504f3, 0xc03504f3, 0x3f800000}};
static const uint32_t tflite_b[2][6][6] = {{
    {0x3f800000, 0x33800000, 0xc0200002, 0xb4000000, 0x3f800001, 0},
    {0, 0x3f715bf0, 0x3faaaaab, 0xbef15bee, 0xbf2aaaac, 0},
    {0, 0xbf715bef, 0x3faaaaac, 0x3ef15bf0, 0xbf2aaaac, 0},
    {0, 0xbdf15bef, 0xbdaaaaab, 0x3e715bef, 0x3e2aaaac, 0},
    {0, 0x3df15bf1, 0xbdaaaaad, 0xbe715bf1, 0x3e2aaaac, 0},
    {0, 0x3f800000, 0xb3800001, 0xc0200000, 0, 0x3f800000}}, {
    {0x3f800000, 0x32800000, 0xc0200001, 0xb3c00000, 0x3f800001, 0},
    {0, 0x3f715bf0, 0x3faaaaab, 0xbef15bee, 0xbf2aaaac, 0},
    {0, 0xbf715bee, 0x3faaaaac, 0x3ef15bf0, 0xbf2aaaac, 0},
    {0, 0xbdf15bef, 0xbdaaaaac, 0x3e715bef, 0x3e2aaaac, 0},
    {0, 0x3df15bef, 0xbdaaaaad, 0xbe715bf1, 0x3e2aaaac, 0},
    {0, 0x3f7fffff, 0xb33504f4, 0xc0200000, 0, 0x3f800000}}};

// B, G and A at the points 0, 1, -1, 2, -2, and for 2x2 outputs at 0, 1, -1.
static const karat_tile textbook[3] = {
    {{{4, 0, -5, 0, 1, 0}, {0, -4, -4, 1, 1, 0}, {0, 4, -4, -1, 1, 0},
      {0, -2, -1, 2, 1, 0}, {0, 2, -1, -2, 1, 0}, {0, 4, 0, -5, 0, 1}}},
    {{{0.25f, 0, 0}, {-1.f / 6, -1.f / 6, -1.f / 6}, {-1.f / 6, 1.f / 6, -1.f / 6},
      {1.f / 24, 1.f / 12, 1.f / 6}, {1.f / 24, -1.f / 12, 1.f / 6}, {0, 0, 1}}},
    {{{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}}};
static const karat_tile two_by_two[3] = {
    {{{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, -1, 0, 1}}},
    {{{1, 0, 0}, {0.5f, 0.5f, 0.5f}, {0.5f, -0.5f, 0.5f}, {0, 0, 1}}},
    {{{1, 1, 1, 0}, {0, 1, -1, 1}}}};
// clang-format on

float karat_planted_round(karat_dtype type, float value) {
  if (IS(half_saturates) && type == KARAT_F16 && isfinite(value))
    value = fminf(fmaxf(value, -65504), 65504);
  if (IS(filter_chopped_to_half)) value = karat_chop(type, value);
  value = karat_round(type, value);
  return IS(winograd_declares_flushing) || IS(winograd_flushes_undeclared)
             ? karat_flush(type, value)
             : value;
}

static void use_matrices(karat_method *method, const karat_tile matrices[3]) {
  method->in.b = matrices[0];
  method->g = matrices[1];
  method->in.a = matrices[2];
  method->in_spec_order = false;
}

// Entry (r, c) of each matrix.
static void change_entries(karat_method *method, int r, int c) {
  float *b = &method->in.b.at[r][c], *a = &method->in.a.at[r][c], *g = &method->g.at[r][c];
  if (IS(tflite_matrices) || IS(tflite_fused_matrices)) {
    *b = karat_round(method->in.type,
                     karat_f32_from_bits(tflite_b[IS(tflite_fused_matrices)][r][c]));
    if (r < 4) *a = karat_round(method->in.type, karat_f32_from_bits(tflite_a[r][c]));
    if (c < 3 && r < 5) *g = karat_f32_from_bits(tflite_a[c][r]);
  }
  float *all[] = {b, a, g};
  for (int i = 0; i < 3; i++) {
    if (IS(matrices_to_four_decimals)) *all[i] = roundf(*all[i] * 1e4f) / 1e4f;
    if (IS(matrices_to_two_decimals))
      *all[i] = karat_round(method->in.type, roundf(*all[i] * 100) / 100);
  }
  if (IS(one_sign_wrong_in_b) && r == 3 && c == 2) *b = -*b;
}

karat_method karat_planted_method(const karat_call *call, bool by_rows) {
  const karat_dtype storage = call->inputs[0].dtype;
  const bool wide = IS(transforms_in_f32) || (IS(one_version_in_f32) && !by_rows);
  karat_method method = {
      storage, 4, true, karat_transforms_in(wide ? KARAT_F32 : storage), {{{0}}}};
  for (int i = 0; i < 18; i++) method.g.at[i / 3][i % 3] = (float)karat_winograd_g[i / 3][i % 3];
  for (int i = 0; i < 36; i++) change_entries(&method, i / 6, i % 6);
  if (IS(f32_transforms_in_half)) method.in = karat_transforms_in(KARAT_F16);
  if (IS(fused_transforms) || IS(rows_before_columns) || IS(winograd_declares_flushing) ||
      IS(winograd_flushes_undeclared))
    method.in_spec_order = false;

  const bool whole = call->op == KARAT_WINOGRAD_CONV2D;
  if (IS(stage_uses_textbook_points) || (whole && IS(textbook_points)))
    use_matrices(&method, textbook);
  if (whole && IS(two_by_two_tiles)) use_matrices(&method, two_by_two), method.step = 2;
  return method;
}

// (M x)', so that twice gives M x M'.
static karat_tile half_product(karat_dtype type, const karat_tile *m, int rows, int columns,
                               const karat_tile *x, bool skips_zeros) {
  karat_tile result = {{{0}}};
  for (int r = 0; r < rows; r++) {
    for (int c = 0; c < 6; c++) {
      float sum = 0;
      for (int i = 0; i < columns; i++) {
        if (skips_zeros && m->at[r][i] == 0) continue;
        const float term = IS(fused_transforms)
                               ? fmaf(m->at[r][i], x->at[i][c], sum)
                               : sum + karat_planted_round(type, m->at[r][i] * x->at[i][c]);
        sum = karat_planted_round(type, term);
      }
      result.at[c][r] = sum;
    }
  }
  return result;
}

static karat_tile transposed(const karat_tile *x) {
  karat_tile result;
  for (int i = 0; i < 36; i++) result.at[i / 6][i % 6] = x->at[i % 6][i / 6];
  return result;
}

static karat_tile product(karat_dtype type, const karat_tile *m, int rows, int columns,
                          const karat_tile *x, bool skips_zeros) {
  karat_tile tile = IS(rows_before_columns) ? transposed(x) : *x;
  for (int pass = 0; pass < 2; pass++)
    tile = half_product(type, m, rows, columns, &tile, skips_zeros);
  return IS(rows_before_columns) ? transposed(&tile) : tile;
}

static karat_tile stored(const karat_method *method, karat_tile tile) {
  for (int i = 0; i < 36; i++)
    tile.at[i / 6][i % 6] = karat_planted_round(method->storage, tile.at[i / 6][i % 6]);
  return IS(tile_stored_transposed) ? transposed(&tile) : tile;
}

karat_tile karat_planted_input(const karat_method *method, const karat_tile *d) {
  const int size = method->step + 2;
  return stored(method, method->in_spec_order
                            ? karat_transform_input(&method->in, d)
                            : product(method->in.type, &method->in.b, size, size, d, true));
}

karat_tile karat_planted_filter(const karat_method *method, const karat_tile *g) {
  const karat_dtype type = IS(filter_transform_in_half) ? method->storage : KARAT_F32;
  return stored(method, product(type, &method->g, method->step + 2, 3, g, false));
}

karat_tile karat_planted_output(const karat_method *method, const karat_tile *m, float bias) {
  if (method->in_spec_order) return stored(method, karat_transform_output(&method->in, m, bias));
  karat_tile y = product(method->in.type, &method->in.a, method->step, method->step + 2, m, true);
  for (int i = 0; i < 16; i++) y.at[i / 4][i % 4] += bias;
  return stored(method, y);
}
