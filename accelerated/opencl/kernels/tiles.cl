// Products in tiles of 64 by 64 sums. A work group packs a panel of each factor into local memory,
// and each work item keeps 8 by 8 sums in registers. So a sum takes its terms in the spec's order.

#define PANEL_VECTORS (KARAT_GROUP_SIZE / KARAT_LANES)  // For each word of the lines.

// A work item packs its own line, unless it is the lines that are neighbours in memory.
void pack_panel(const karat_product_arguments *p, const karat_factor *f, const line *own,
                long first, int item, __local panel *to) {
  const int lane = item % KARAT_LANES, vector = item / KARAT_LANES;
  const long left = f->lines - (own->number - lane);
  if (left <= 0) return;  // No work item reads this vector.
  if (f->windows || f->line_pitch != 1 || p->bytes || p->block_length > 0) {
    pack_line(p, f, own, first, (__local float *)to->words + item,
              (__local float *)to->scales + item, KARAT_GROUP_SIZE);
    return;
  }
  for (int i = lane; i < words_from(p, first); i += KARAT_LANES) {
    to->words[i * PANEL_VECTORS + vector] =
        load(own->elements, own->start - lane + (first + i) * f->term_pitch, lanes_within(left));
  }
}

// PROD-2, for some words of the panels.
void add_floats(const __local float8 *rows, const __local float8 *columns, int words, uint8 *sums) {
  float8 t[KARAT_LANES];
  EACH_OF(i, KARAT_LANES) t[i] = as_float8(sums[i]);
  for (int word = 0; word < words * PANEL_VECTORS; word += PANEL_VECTORS) {
    const __local float *x = (const __local float *)(rows + word);
    EACH_OF(i, KARAT_LANES) t[i] = fma((float8)(x[i]), columns[word], t[i]);
  }
  EACH_OF(i, KARAT_LANES) sums[i] = as_uint8(t[i]);
}

// PROD-3, likewise.
void add_bytes(const __local uint8 *rows, const __local uint8 *columns, int words, uint zeros,
               uint8 *sums) {
  uint8 t[KARAT_LANES], excess = 0;
  EACH_OF(i, KARAT_LANES) t[i] = sums[i];
  for (int word = 0; word < words * PANEL_VECTORS; word += PANEL_VECTORS) {
    const __local uint *x = (const __local uint *)(rows + word);
    EACH_OF(i, KARAT_LANES) t[i] += dots_of_bytes(x[i], columns[word]);
    if (zeros != 0) excess += dots_of_bytes(zeros, columns[word]);
  }
  EACH_OF(i, KARAT_LANES) sums[i] = t[i] - excess;
}

// `sums` holds the bits of floats or of integers.
void add_words(const karat_product_arguments *p, const __local float8 *rows,
               const __local float8 *columns, int words, uint8 *sums) {
  if (p->bytes) {
    add_bytes((const __local uint8 *)rows, (const __local uint8 *)columns, words, zero_points(p),
              sums);
  } else {
    add_floats(rows, columns, words, sums);
  }
}

// `y` and `x` count vectors.
void multiply_panels(const karat_product_arguments *p, const __local panel *a,
                     const __local panel *b, int words, int y, int x, uint8 *sums) {
  const int per_block = words_per_block(p);
  if (per_block == 0) {
    add_words(p, a->words + y, b->words + x, words, sums);
    return;
  }
  for (int at = 0; at * per_block < words * PANEL_VECTORS; at += PANEL_VECTORS) {
    uint8 t[KARAT_LANES];
    EACH_OF(i, KARAT_LANES) t[i] = 0;
    add_words(p, a->words + at * per_block + y, b->words + at * per_block + x, per_block, t);
    const __local float *scales = (const __local float *)(a->scales + at + y);
    EACH_OF(i, KARAT_LANES) sums[i] = add_block(p, sums[i], t[i], scales[i] * b->scales[at + x]);
  }
}

void put_rows(const karat_product_arguments *p, const destination *to, output_run run,
              const uint8 *sums) {
  EACH_OF(i, KARAT_LANES) {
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
  EACH_OF(i, KARAT_LANES) sums[i] = 0;
  long first = 0;
  do {
    pack_panel(&p, &p.a, &row, first, item, panels);
    pack_panel(&p, &p.b, &column, first, item, panels + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (run.row < p.a.lines && run.lanes > 0)
      multiply_panels(&p, panels, panels + 1, words_from(&p, first), y, x, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    first += PANEL_WORDS * terms_per_word(&p);
  } while (first < p.depth);
  const destination to = DESTINATION;
  put_rows(&p, &to, run, sums);
}
