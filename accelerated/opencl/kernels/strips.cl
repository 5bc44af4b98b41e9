// Products with up to eight rows, as in decoding. The rows lie in local memory, as the lanes of one
// vector for each word. A work item takes a column, and decodes its weights in registers.

// Each row is packed by this many work items, one part after another.
#define STRIP_PARTS (KARAT_GROUP_SIZE / KARAT_LANES)

// PROD-2 or PROD-3, for the column's next words. `sums` holds the bits of floats or of integers.
uint8 add_weights(const karat_product_arguments *p, const line *column, cursor *at,
                  const __local float8 *rows, int words, uint8 sums) {
  if (p->bytes) {
    const __local uint8 *bytes = (const __local uint8 *)rows;
    const uint8 zeros = zero_points(p);
    for (int i = 0; i < words; i += 2) {
      const uint2 w = packed_bytes(&p->b, next_terms(p, &p->b, column, at));
      sums += dots_of_bytes(w.x, bytes[i]) + dots_of_bytes(w.y, bytes[i + 1]);
      if (zeros.s0 != 0) sums -= dots_of_bytes(w.x, zeros).s0 + dots_of_bytes(w.y, zeros).s0;
    }
    return sums;
  }
  for (int i = 0; i < words; i += KARAT_LANES) {
    float8 w = widen(p->b.type, next_terms(p, &p->b, column, at));
    EACH_OF(lane, KARAT_LANES) {
      if (i + lane < words) sums = as_uint8(fma(rows[i + lane], (float8)(w.s0), as_float8(sums)));
      w = w.s12345670;
    }
  }
  return sums;
}

// Adds the terms of one part, from `first` on.
uint8 add_part(const karat_product_arguments *p, const line *column, long first,
               const __local float8 *rows, const __local float8 *scales, uint8 sums) {
  const int words = words_from(p, first), per_block = words_per_block(p);
  cursor at = cursor_at(p, &p->b, first);
  if (per_block == 0) return add_weights(p, column, &at, rows, words, sums);
  for (int i = 0; i < words; i += per_block, scales++) {
    const float scale = scale_at(p, &p->b, column, at.term);
    sums = add_block(p, sums, add_weights(p, column, &at, rows + i, per_block, 0), *scales * scale);
  }
  return sums;
}

uint8 add_strip(const karat_product_arguments *p, const line *column, long first,
                const __local panel *rows, uint8 sums) {
  if (column->number >= p->b.lines) return sums;
  for (int part = 0; part < STRIP_PARTS && first < p->depth; part++) {
    sums = add_part(p, column, first, rows->words + part * PANEL_WORDS,
                    rows->scales + part * PANEL_BLOCKS, sums);
    first += PANEL_WORDS * terms_per_word(p);
  }
  return sums;
}

void put_column(const karat_product_arguments *p, const destination *to, output_run run,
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
