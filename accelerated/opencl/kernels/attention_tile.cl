// A work group's steps for each block of keys, with barriers between them. In local memory, the
// lanes of a vector are eight rows of the tile. Keys and values go straight to registers.

#define TILE_VECTORS (KARAT_TILE_ROWS / KARAT_LANES)
#define SLICES (KARAT_GROUP_SIZE / TILE_VECTORS)  // The work items for one vector of rows.
#define PANEL_DEPTH KARAT_BLOCK_KEYS

// The weight of a key that takes no part. No exponential is -0.
#define NO_PART 0x80000000u

typedef struct {
  // For each of PANEL_DEPTH terms, the queries. Then for each key the scores, and then the weights.
  float8 panel[KARAT_BLOCK_KEYS][TILE_VECTORS];
  running slices[SLICES][TILE_VECTORS];
  float largest[KARAT_TILE_ROWS], sum[KARAT_TILE_ROWS];  // ATT-6's m and l.
  float kept[KARAT_TILE_ROWS], added[KARAT_TILE_ROWS];   // And its a and b.
  int first[KARAT_TILE_ROWS], end[KARAT_TILE_ROWS];      // The block's keys that a row sees.
  long query_rows[KARAT_TILE_ROWS], mask_rows[KARAT_TILE_ROWS], key_rows[KARAT_BLOCK_KEYS];
} tile_memory;

// What a work item knows of its tile.
typedef struct {
  const karat_attention_arguments *a;
  const operands *t;
  __local tile_memory *memory;
  int item;
  int rows;  // 0 if the work group has nothing to do.
  sequence of;
  long key_head, column;  // The band's first.
  key_range seen, own;    // By any row, and by the row `item`.
  long start;             // The block's first key.
} attention_tile;

int within_block(const attention_tile *s, long key) {
  return (int)clamp(key - s->start, 0L, (long)KARAT_BLOCK_KEYS);
}

// A tile of one vector, as in decoding, has loops of its own.
bool is_narrow(const attention_tile *s) { return s->rows <= KARAT_LANES; }

// ATT-8 and ATT-9: only keys that some row sees are looked up, or ever read.
void find_keys(const attention_tile *s) {
  if (s->item < KARAT_TILE_ROWS) {
    s->memory->first[s->item] = within_block(s, s->own.first);
    s->memory->end[s->item] = within_block(s, s->own.end);
  }
  for (int key = 2 * s->item; key < 2 * s->item + 2; key++) {
    if (key >= within_block(s, s->seen.first) && key < within_block(s, s->seen.end))
      s->memory->key_rows[key] = key_row(s->a, s->t, &s->of, s->key_head, s->start + key);
  }
}

void pack_queries(const attention_tile *s, long first) {
  const int height = is_narrow(s) ? KARAT_LANES : KARAT_TILE_ROWS, row = s->item & (height - 1);
  const int terms = s->rows > 0 ? (int)min(s->a->depth - first, (long)PANEL_DEPTH) : 0;
  for (int d = s->item / height * KARAT_LANES; d < terms;
       d += KARAT_GROUP_SIZE / height * KARAT_LANES) {
    float8 q = load(s->t->q, s->memory->query_rows[row] * s->a->depth + first + d,
                    lanes_within(terms - d));
    EACH_OF(i, KARAT_LANES) {
      ((__local float *)s->memory->panel[d + i])[row] = q.s0;
      q = q.s12345670;
    }
  }
}

// ATT-4's dot products, of some vectors of rows with two keys that start at `places`.
INLINE void add_terms(const attention_tile *s, long2 places, int terms, int vectors, float8 *dots) {
  float8 even[TILE_VECTORS], odd[TILE_VECTORS];
  EACH_OF(i, vectors) even[i] = dots[i], odd[i] = dots[TILE_VECTORS + i];
  const __local tile_memory *memory = s->memory;
  for (int d = 0; d < terms; d += KARAT_LANES) {
    const int lanes = lanes_within(terms - d);
    float8 x = widen(s->t->k.type, fetch(s->t->k, places.x + d, 1, lanes));
    float8 y = widen(s->t->k.type, fetch(s->t->k, places.y + d, 1, lanes));
    for (int lane = 0; lane < lanes; lane++, x = x.s12345670, y = y.s12345670) {
      EACH_OF(i, vectors) {
        even[i] = fma(memory->panel[d + lane][i], (float8)(x.s0), even[i]);
        odd[i] = fma(memory->panel[d + lane][i], (float8)(y.s0), odd[i]);
      }
    }
  }
  EACH_OF(i, vectors) dots[i] = even[i], dots[TILE_VECTORS + i] = odd[i];
}

// A work item has the keys 2 * item and the next. If only one is seen, it takes that one twice.
void add_dots(const attention_tile *s, long first, float8 *dots) {
  const int even = max(2 * s->item, within_block(s, s->seen.first));
  const int odd = min(2 * s->item + 1, within_block(s, s->seen.end) - 1);
  if (even > odd) return;
  if (first == 0) EACH_OF(i, 2 * TILE_VECTORS) dots[i] = 0;
  const long2 places =
      (long2)(s->memory->key_rows[even], s->memory->key_rows[odd]) * s->a->depth + first;
  const int terms = (int)min(s->a->depth - first, (long)PANEL_DEPTH);
  if (is_narrow(s)) {
    add_terms(s, places, terms, 1, dots);
  } else {
    add_terms(s, places, terms, TILE_VECTORS, dots);
  }
}

// ATT-4. A key that a row does not see has the score -inf.
float8 scores_of(const attention_tile *s, int key, int vector, float8 dots) {
  const karat_attention_arguments *a = s->a;
  const int8 seen =
      (key >= vload8(vector, s->memory->first)) & (key < vload8(vector, s->memory->end));
  if (!any(seen)) return -INFINITY;
  float8 scores = dots * a->scale;
  if (a->softcap != 0.0f) scores = a->softcap * tanh_of(scores * a->inverse_softcap);
  if (s->t->mask.start) {
    const __local long *rows = s->memory->mask_rows + vector * KARAT_LANES;
    const long column = (s->start + key) * a->mask_pitches[3];
#define MASK_BITS(i) fetch_one(s->t->mask, rows[i] + column)
    scores += widen(a->type, (uint8)(EACH_LANE(MASK_BITS)));
  }
  return seen ? scores : (float8)(-INFINITY);
}

void put_scores(const attention_tile *s, const float8 *dots) {
  EACH_OF(i, 2) EACH_OF(vector, TILE_VECTORS) {
    const int key = 2 * s->item + i;
    if (vector * KARAT_LANES < s->rows)
      s->memory->panel[key][vector] = scores_of(s, key, vector, dots[i * TILE_VECTORS + vector]);
  }
}

// In the next two steps a work item takes a slice of one vector of rows: every 16th key.
void find_largest(const attention_tile *s) {
  const int vector = s->item % TILE_VECTORS, slice = s->item / TILE_VECTORS;
  if (vector * KARAT_LANES >= s->rows) return;
  float8 largest = -INFINITY;
  for (int key = slice; key < KARAT_BLOCK_KEYS; key += SLICES)
    largest = larger(largest, s->memory->panel[key][vector]);
  s->memory->slices[slice][vector].largest = largest;
}

float8 largest_in_block(const attention_tile *s, int vector) {
  float8 largest = -INFINITY;
  for (int i = 0; i < SLICES; i++) largest = larger(largest, s->memory->slices[i][vector].largest);
  return largest;
}

// ATT-5. A slice has two of the 32 parts, which the first step of the tree adds.
void weigh_keys(const attention_tile *s) {
  const int vector = s->item % TILE_VECTORS, slice = s->item / TILE_VECTORS;
  if (vector * KARAT_LANES >= s->rows) return;
  const float8 largest = largest_in_block(s, vector);
  float8 parts[2] = {0, 0};
  for (int first = slice; first < within_block(s, s->seen.end); first += 2 * SLICES) {
    EACH_OF(i, 2) {
      __local float8 *score = &s->memory->panel[first + i * SLICES][vector];
      *score = *score == -INFINITY ? as_float8((uint8)(NO_PART)) : exp_of(*score - largest);
      parts[i] += *score;
    }
  }
  s->memory->slices[slice][vector].sum = parts[0] + parts[1];
}

// The rest of the tree, and ATT-6's m and l.
void merge_sums(const attention_tile *s) {
  const int vector = s->item;
  if (vector * KARAT_LANES >= s->rows) return;
  __local tile_memory *memory = s->memory;
  for (int h = SLICES / 2; h > 0; h /= 2) {
    for (int i = 0; i < h; i++) memory->slices[i][vector].sum += memory->slices[i + h][vector].sum;
  }
  const running block = {largest_in_block(s, vector), memory->slices[0][vector].sum};
  running total = {vload8(vector, memory->largest), vload8(vector, memory->sum)};
  const merging by = merge_block(&total, block);
  vstore8(total.largest, vector, memory->largest);
  vstore8(total.sum, vector, memory->sum);
  vstore8(by.kept, vector, memory->kept);
  vstore8(by.added, vector, memory->added);
}

// For the values, a work item takes eight columns of a quarter of the rows.
int rows_per_item(const attention_tile *s) {
  return is_narrow(s) ? KARAT_LANES / TILE_VECTORS : KARAT_LANES;
}
int first_row_of(const attention_tile *s) { return s->item / SLICES * rows_per_item(s); }
long first_column_of(const attention_tile *s) { return s->column + s->item % SLICES * KARAT_LANES; }

// ATT-5's o'. Unless `careful`, a key that takes no part has the weight 0.
INLINE void weigh_values(const attention_tile *s, int rows, bool careful, float8 *sums) {
  const long column = first_column_of(s), pitch = s->a->value_depth;
  const int row = first_row_of(s), lanes = lanes_within(pitch - column);
  const int end = within_block(s, s->seen.end);
  const tensor values = s->t->v;
  const __local tile_memory *memory = s->memory;
  EACH_OF(i, KARAT_LANES) sums[i] = 0;
  for (int key = within_block(s, s->seen.first); key < end; key++) {
    const __local float *weights = (const __local float *)memory->panel[key] + row;
    const float8 v =
        widen(values.type, fetch(values, memory->key_rows[key] * pitch + column, 1, lanes));
    EACH_OF(i, rows) {
      if (!careful || as_uint(weights[i]) != NO_PART)
        sums[i] = fma((float8)(weights[i]), v, sums[i]);
    }
  }
}

// ATT-6's o. It allows a weight of 0 only for a finite value, and any other would leave a NaN.
INLINE void merge_values(const attention_tile *s, int rows, float8 *totals) {
  float8 sums[KARAT_LANES];
  weigh_values(s, rows, false, sums);
  float8 all_rows = 0;
  EACH_OF(i, rows) all_rows += sums[i];
  if (any(isnan(all_rows))) weigh_values(s, rows, true, sums);
  const int row = first_row_of(s);
  EACH_OF(i, rows) {
    totals[i] =
        fma(sums[i], (float8)(s->memory->added[row + i]), totals[i] * s->memory->kept[row + i]);
  }
}

void add_values(const attention_tile *s, float8 *totals) {
  if (first_row_of(s) >= s->rows || first_column_of(s) >= s->a->value_depth) return;
  if (is_narrow(s)) {
    merge_values(s, KARAT_LANES / TILE_VECTORS, totals);
  } else {
    merge_values(s, KARAT_LANES, totals);
  }
}
