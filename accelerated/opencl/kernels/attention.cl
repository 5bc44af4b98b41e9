// attention and paged_attention. Only the weights of one block of keys exist at a time. With few
// queries, each block is a split with a work group of its own, and a second kernel merges those.

bool has_splits(const karat_attention_arguments *a) { return a->splits.value > 1; }

// The rows of a sequence and a key head count through the group's heads, and then the queries.
long query_of(const attention_tile *s, ulong row, long *head) {
  *head = s->key_head * s->a->group.value + split(&row, s->a->group);
  return row;
}

// A row past the last repeats that one, and is not written.
void begin_row(attention_tile *s, long top) {
  const karat_attention_arguments *a = s->a;
  long head;
  const long query = query_of(s, top + min(s->item, s->rows - 1), &head);
  s->own = visible_keys(a, &s->of, query);
  s->memory->query_rows[s->item] = query_row(a, &s->of, head, query);
  s->memory->mask_rows[s->item] =
      s->of.number * a->mask_pitches[0] + head * a->mask_pitches[1] + query * a->mask_pitches[2];
  const float sink = has_splits(a) ? -INFINITY : sink_of(s->t, head);
  s->memory->largest[s->item] = sink;
  s->memory->sum[s->item] = sum_of_sink(sink);
}

void begin_tile(attention_tile *s, ulong number) {
  const karat_attention_arguments *a = s->a;
  const long block = split(&number, a->splits);
  s->column = split(&number, a->bands) * KARAT_BAND_COLUMNS;
  s->key_head = split(&number, a->key_heads);
  s->of = find_sequence(a, s->t, number, true);
  const long top = (number - first_slot_of(a, s->t, s->of.number)) * KARAT_TILE_ROWS;
  s->rows = (int)clamp(s->of.queries * (long)a->group.value - top, 0L, (long)KARAT_TILE_ROWS);
  if (s->rows == 0) return;

  long head;
  s->seen.first = visible_keys(a, &s->of, query_of(s, top, &head)).first;
  s->seen.end = visible_keys(a, &s->of, query_of(s, top + s->rows - 1, &head)).end;
  s->start = (has_splits(a) ? block : s->seen.first / KARAT_BLOCK_KEYS) * KARAT_BLOCK_KEYS;
  if (has_splits(a) && within_block(s, s->seen.first) >= within_block(s, s->seen.end)) s->rows = 0;
  if (s->rows > 0 && s->item < KARAT_TILE_ROWS) begin_row(s, top);
}

void put_split(const attention_tile *s, int row, long column, float8 values) {
  const ulong place = split_place(s->a, s->memory->query_rows[row], s->start / KARAT_BLOCK_KEYS);
  __global float *result = s->t->splits + place;
  if (column == 0) vstore2((float2)(s->memory->largest[row], s->memory->sum[row]), 0, result);
  store(tensor_at((__global uchar *)(result + KARAT_SPLIT_HEADER), F32), column,
        lanes_within(s->a->value_depth - column), values);
}

void end_tile(const attention_tile *s, const float8 *totals) {
  const long column = first_column_of(s);
  if (column > 0 && column >= s->a->value_depth) return;
  const __local tile_memory *memory = s->memory;
  EACH_OF(i, KARAT_LANES) {
    const int row = first_row_of(s) + i;
    if (i >= rows_per_item(s) || row >= s->rows) continue;
    if (has_splits(s->a)) {
      put_split(s, row, column, totals[i]);
    } else {
      put_outputs(s->a, s->t, memory->query_rows[row], column, memory->largest[row],
                  memory->sum[row], totals[i]);
    }
  }
}

// Steps to the next block, if there is one.
bool next_block(attention_tile *s) {
  const bool more = !has_splits(s->a) && s->start + KARAT_BLOCK_KEYS < s->seen.end;
  if (more) s->start += KARAT_BLOCK_KEYS;
  return more;
}

WHOLE_GROUPS __kernel void attend_tiles(ATTENTION) {
  __local tile_memory memory;
  const operands t = OPERANDS;
  attention_tile s = {&a, &t, &memory, get_local_id(0)};
  begin_tile(&s, item_of(items) / KARAT_GROUP_SIZE);
  float8 dots[2 * TILE_VECTORS], totals[KARAT_LANES];
  EACH_OF(i, KARAT_LANES) dots[i] = totals[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  do {
    find_keys(&s);
    long first = 0;
    do {
      pack_queries(&s, first);
      barrier(CLK_LOCAL_MEM_FENCE);
      add_dots(&s, first, dots);
      barrier(CLK_LOCAL_MEM_FENCE);
      first += PANEL_DEPTH;
    } while (first < a.depth);
    put_scores(&s, dots);
    barrier(CLK_LOCAL_MEM_FENCE);
    find_largest(&s);
    barrier(CLK_LOCAL_MEM_FENCE);
    weigh_keys(&s);
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_sums(&s);
    barrier(CLK_LOCAL_MEM_FENCE);
    add_values(&s, totals);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (next_block(&s));
  end_tile(&s, totals);
}

// ATT-6, for eight outputs of a row. All lanes have the same m and l.
__kernel void merge_splits(ATTENTION) {
  if (item_of(items) >= items.end) return;
  const operands t = OPERANDS;
  ulong token = item_of(items);
  const long column = split(&token, a.vectors) * KARAT_LANES, head = split(&token, a.heads);
  const sequence of = find_sequence(&a, &t, token, false);
  const long query = token - of.first_token, row = query_row(&a, &of, head, query);
  const key_range seen = visible_keys(&a, &of, query);

  const float sink = sink_of(&t, head);
  running total = {(float8)(sink), (float8)(sum_of_sink(sink))};
  float8 values = 0;
  for (long key = seen.first; key < seen.end; key = (key | (KARAT_BLOCK_KEYS - 1)) + 1) {
    const ulong place = split_place(&a, row, key / KARAT_BLOCK_KEYS);
    const running block = {(float8)(t.splits[place]), (float8)(t.splits[place + 1])};
    const merging by = merge_block(&total, block);
    const float8 sums = load(TYPED(splits, F32), place + KARAT_SPLIT_HEADER + column,
                             lanes_within(a.value_depth - column));
    values = fma(sums, by.added, values * by.kept);
  }
  put_outputs(&a, &t, row, column, total.largest.s0, total.sum.s0, values);
}
