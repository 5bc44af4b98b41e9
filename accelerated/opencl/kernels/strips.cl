// Products with up to eight rows, as in decoding. The rows lie in local memory, as the lanes of one
// vector for each word. A work item takes a column, and decodes its weights in registers.

// Each row is packed by this many work items, one part after another.
#define STRIP_PARTS (KARAT_GROUP_SIZE / KARAT_LANES)

// PROD-2, for `count` terms.
float8 add_weights(const karat_product_arguments *p, const line *column, cursor *at,
                   const __local float8 *rows, int count, float8 sums) {
  for (int i = 0; i < count; i += KARAT_LANES) {
    float8 w = widen(p->b.type, next_terms(p, &p->b, column, at));
#pragma unroll
    for (int lane = 0; lane < KARAT_LANES; lane++, w = w.s12345670) {
      if (i + lane < count) sums = fma(rows[i + lane], (float8)(w.s0), sums);
    }
  }
  return sums;
}

// Adds the terms of one part, from `first` on, to the bits of the sums.
OUT_OF_LINE uint8 add_part(const karat_product_arguments *p, const line *column, long first,
                           const __local float8 *rows, const __local float8 *scales, uint8 sums) {
  const int words = words_from(p, first, PANEL_WORDS);
  cursor at = cursor_at(p, &p->b, first);
  if (p->sum == KARAT_SUM_FLOATS)
    return as_uint8(add_weights(p, column, &at, rows, words, as_float8(sums)));
  if (p->sum == KARAT_SUM_BLOCKS) {  // PROD-5.
    for (int i = 0; i < words; i += p->block_length, scales++) {
      const float8 t = add_weights(p, column, &at, rows + i, p->block_length, 0);
      sums = as_uint8(fma(t, *scales * scale_at(p, &p->b, column, first + i), as_float8(sums)));
    }
    return sums;
  }
  const __local uint8 *bytes = (const __local uint8 *)rows;
  const uint8 zeros = zero_points(p);
  for (int i = 0; i < words; i += 2) {
    const uint2 w = packed_bytes(&p->b, next_terms(p, &p->b, column, &at));
    sums += dots_of_bytes(w.x, bytes[i]) + dots_of_bytes(w.y, bytes[i + 1]) -
            (dots_of_bytes(w.x, zeros).s0 + dots_of_bytes(w.y, zeros).s0);
  }
  return sums;
}

OUT_OF_LINE uint8 add_strip(const karat_product_arguments *p, const line *column, long first,
                            const __local panel *rows, uint8 sums) {
  if (column->number >= p->b.lines) return sums;
  for (int part = 0; part < STRIP_PARTS && first < p->depth; part++) {
    sums = add_part(p, column, first, rows->words + part * PANEL_WORDS,
                    rows->scales + part * PANEL_BLOCKS, sums);
    first += PANEL_WORDS * terms_per_word(p);
  }
  return sums;
}

OUT_OF_LINE void put_column(const karat_product_arguments *p, const destination *to, output_run run,
                            uint8 sums) {
  if (run.column >= p->b.lines) return;
  for (; run.row < p->a.lines; run.row++, sums = sums.s12345670) put_sums(p, to, run, sums);
}

WHOLE_GROUPS __kernel void multiply_strips(PRODUCT) {
  __local panel rows;
  const int item = get_local_id(0), lane = item % KARAT_LANES, part = item / KARAT_LANES;
  const tile t = tile_of(&p, item_of(items), KARAT_LANES);
  const line row =
      line_of(&p.a, TYPED(a, p.a.type), TYPED(a_block_scales, p.scales_type), t.a_start, lane);
  const line column = line_of(&p.b, TYPED(b, p.b.type), TYPED(b_block_scales, p.scales_type),
                              t.b_start, t.column + item);
  const int part_terms = PANEL_WORDS * terms_per_word(&p);
  uint8 sums = 0;
  long first = 0;
  do {
    pack_line(&p, &p.a, &row, first + part * part_terms,
              (__local float *)(rows.words + part * PANEL_WORDS) + lane,
              (__local float *)(rows.scales + part * PANEL_BLOCKS) + lane, KARAT_LANES);
    barrier(CLK_LOCAL_MEM_FENCE);
    sums = add_strip(&p, &column, first, &rows, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    first += STRIP_PARTS * part_terms;
  } while (first < p.depth);
  const destination to = DESTINATION;
  const output_run run = {t.batch, 0, column.number, 1, true};
  put_column(&p, &to, run, sums);
}
