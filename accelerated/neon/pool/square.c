// The usual windows of NCHW, unrolled: 2x2 and 3x3 at stride 2, and 4x4 at stride 4. LD2 and LD4
// deal a row out by column, which gives each tap of four neighbouring windows as one vector.
#include "accelerated/neon/pool/sweep.h"

SPECIALISED float32x4x2_t deal_two(karat_dtype dtype, const void *row) {
  if (dtype == KARAT_F32) return vld2q_f32(row);
  const uint16x4x2_t bits = vld2_u16(row);
  return (float32x4x2_t){{widen(dtype, bits.val[0]), widen(dtype, bits.val[1])}};
}

SPECIALISED float32x4x4_t deal_four(karat_dtype dtype, const void *row) {
  if (dtype == KARAT_F32) return vld4q_f32(row);
  const uint16x4x4_t bits = vld4_u16(row);
  return (float32x4x4_t){{widen(dtype, bits.val[0]), widen(dtype, bits.val[1]),
                          widen(dtype, bits.val[2]), widen(dtype, bits.val[3])}};
}

SPECIALISED void take_row(variant form, int side, tally *four, const char *row, int64_t place) {
  if (side == 4) {
    const float32x4x4_t columns = deal_four(form.dtype, row);
    UNROLLED for (int x = 0; x < 4; x++) take(form, four, columns.val[x], place + x);
    return;
  }
  const float32x4x2_t columns = deal_two(form.dtype, row);
  take(form, four, columns.val[0], place);
  take(form, four, columns.val[1], place + 1);
  // Starting from the third column instead would read one element past the last window.
  if (side == 3)
    take(form, four, deal_two(form.dtype, row + karat_dtype_size(form.dtype)).val[1], place + 2);
}

SPECIALISED void read_square(variant form, int side, windows from, tally *fours) {
  const size_t vector_step = karat_dtype_size(form.dtype) * LANES * (side == 4 ? 4 : 2);
  UNROLLED for (int y = 0; y < side; y++) {
    const char *row = from.first + y * from.rows.input;
    UNROLLED for (int i = 0; i < from.vectors; i++) {
      take_row(form, side, &fours[i], row + i * vector_step, y * from.rows.place);
    }
  }
}

SPECIALISED void read_2x2(variant form, windows from, tally *fours) {
  read_square(form, 2, from, fours);
}

SPECIALISED void read_3x3(variant form, windows from, tally *fours) {
  read_square(form, 3, from, fours);
}

SPECIALISED void read_4x4(variant form, windows from, tally *fours) {
  read_square(form, 4, from, fours);
}

void karat_neon_pool_2x2(const sheet *outputs) { sweep(outputs, read_2x2, 2, true); }
void karat_neon_pool_3x3(const sheet *outputs) { sweep(outputs, read_3x3, 2, true); }
void karat_neon_pool_4x4(const sheet *outputs) { sweep(outputs, read_4x4, 2, true); }
