// Products in tiles of 64 by 64 sums. A work group packs a panel of each factor into local memory,
// and each work item keeps 8 by 8 sums in registers. So a sum takes its terms in the spec's order.

#define PANEL_VECTORS (KARAT_GROUP_SIZE / KARAT_LANES)  // For each word of the lines.

// A work item packs its own line, unless it is the lines that are neighbours in memory.
OUT_OF_LINE void pack_panel(const karat_product_arguments *p, const karat_factor *f,
                            const line *own, long first, int item, __local panel *to) {
  const int lane = item % KARAT_LANES, vector = item / KARAT_LANES;
  const long left = f->lines - (own->number - lane);
  if (left <= 0) return;  // No work item reads this vector.
  if (f->windows || f->line_pitch != 1 || p->sum != KARAT_SUM_FLOATS) {
    pack_line(p, f, own, first, (__local float *)to->words + item,
              (__local float *)to->scales + item, KARAT_GROUP_SIZE);
    return;
  }
  for (int i = lane; i < words_from(p, first, PANEL_WORDS); i += KARAT_LANES) {
    to->words[i * PANEL_VECTORS + vector] =
        load(own->elements, own->start - lane + (first + i) * f->term_pitch, lanes_within(left));
  }
}

#define EACH_ROW(i) _Pragma("unroll") for (int i = 0; i < KARAT_LANES; i++)

// PROD-2, for the words from `first` to `end`.
void add_outer_products(const __local float *rows, const __local float8 *columns, int first,
                        int end, float8 *sums) {
  for (int word = first; word < end; word++) {
    const float8 w = columns[word * PANEL_VECTORS];
    EACH_ROW(i) sums[i] = fma((float8)(rows[word * KARAT_GROUP_SIZE + i]), w, sums[i]);
  }
}

// `sums` holds the bits of floats or of integers. `y` and `x` count vectors.
OUT_OF_LINE void multiply_panels(const karat_product_arguments *p, const __local panel *a,
                                 const __local panel *b, int words, int y, int x, uint8 *sums) {
  const __local float *rows = (const __local float *)(a->words + y);
  float8 t[KARAT_LANES];
  if (p->sum == KARAT_SUM_FLOATS) {
    EACH_ROW(i) t[i] = as_float8(sums[i]);
    add_outer_products(rows, b->words + x, 0, words, t);
    EACH_ROW(i) sums[i] = as_uint8(t[i]);
  } else if (p->sum == KARAT_SUM_BLOCKS) {  // PROD-5.
    for (int block = 0, first = 0; first < words; block++, first += p->block_length) {
      EACH_ROW(i) t[i] = 0;
      add_outer_products(rows, b->words + x, first, first + p->block_length, t);
      const int at = block * PANEL_VECTORS;
      const __local float *scales = (const __local float *)(a->scales + at + y);
      EACH_ROW(i) sums[i] = as_uint8(fma(t[i], scales[i] * b->scales[at + x], as_float8(sums[i])));
    }
  } else {
    uint8 dots[KARAT_LANES], excess = 0;
    EACH_ROW(i) dots[i] = sums[i];
    for (int word = 0; word < words; word++) {
      const uint8 w = ((const __local uint8 *)b->words)[word * PANEL_VECTORS + x];
      const __local uint *bytes = (const __local uint *)rows + word * KARAT_GROUP_SIZE;
      EACH_ROW(i) dots[i] += dots_of_bytes(bytes[i], w);
      excess += dots_of_bytes(zero_points(p), w);
    }
    EACH_ROW(i) sums[i] = dots[i] - excess;
  }
}

OUT_OF_LINE void put_rows(const karat_product_arguments *p, const destination *to, output_run run,
                          const uint8 *sums) {
  EACH_ROW(i) {
    if (run.row < p->a.lines && run.lanes > 0) put_sums(p, to, run, sums[i]);
    run.row++;
  }
}

WHOLE_GROUPS __kernel void multiply_tiles(PRODUCT) {
  __local panel panels[2];
  const int item = get_local_id(0), y = item / PANEL_VECTORS, x = item % PANEL_VECTORS;
  const tile t = tile_of(&p, item_of(items), KARAT_GROUP_SIZE);
  const line row = line_of(&p.a, TYPED(a, p.a.type), TYPED(a_block_scales, p.scales_type),
                           t.a_start, t.row + item);
  const line column = line_of(&p.b, TYPED(b, p.b.type), TYPED(b_block_scales, p.scales_type),
                              t.b_start, t.column + item);
  const long left = t.column + x * KARAT_LANES;
  const output_run run = {t.batch, t.row + y * KARAT_LANES, left, lanes_within(p.b.lines - left),
                          true};
  uint8 sums[KARAT_LANES];
  EACH_ROW(i) sums[i] = 0;
  long first = 0;
  do {
    pack_panel(&p, &p.a, &row, first, item, panels);
    pack_panel(&p, &p.b, &column, first, item, panels + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (run.row < p.a.lines && run.lanes > 0)
      multiply_panels(&p, panels, panels + 1, words_from(&p, first, PANEL_WORDS), y, x, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    first += PANEL_WORDS * terms_per_word(&p);
  } while (first < p.depth);
  const destination to = DESTINATION;
  put_rows(&p, &to, run, sums);
}
