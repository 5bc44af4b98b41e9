// rope. A work item turns eight pairs of one head, or copies eight of the elements after the pairs.

__kernel void turn_pairs(karat_items items, karat_rope_arguments r, TENSOR(input), TENSOR(cosines),
                         TENSOR(sines), TENSOR(positions), TENSOR(output)) {
  if (item_of(items) >= items.end) return;
  const tensor from = TYPED(input, r.type), to = TYPED(output, r.type);
  ulong number = item_of(items);
  const long item = split(&number, r.items), head = number * r.depth;
  if (item >= r.turning_items) {  // ROPE-4.
    const long first = 2 * r.pairs + (item - r.turning_items) * KARAT_LANES;
    const int lanes = lanes_within(r.depth - first);
    put_bits(to, head + first, 1, lanes, fetch(from, head + first, 1, lanes));
    return;
  }

  // ROPE-1.
  const long token = split(&number, r.tokens), pair = item * KARAT_LANES;
  split(&number, r.heads);
  const long entry = AT(int, positions)[number * r.tokens.value + token] * r.pairs + pair;
  const int pairs = lanes_within(r.pairs - pair);
  const float8 c = load(TYPED(cosines, F32), entry, pairs);
  const float8 s = load(TYPED(sines, F32), entry, pairs);

  // ROPE-2: either way, the pairs fill two vectors.
  const long low = head + (r.interleaved ? 2 * pair : pair);
  const long high = low + (r.interleaved ? KARAT_LANES : r.pairs);
  const int low_lanes = r.interleaved ? lanes_within(2 * pairs) : pairs;
  const int high_lanes = 2 * pairs - low_lanes;
  float16 both = (float16)(load(from, low, low_lanes), load(from, high, high_lanes));
  const float8 x = r.interleaved ? both.even : both.lo, y = r.interleaved ? both.odd : both.hi;

  both = (float16)(fma(x, c, -(y * s)), fma(y, c, x * s));  // ROPE-3.
  if (r.interleaved) both = both.s08192a3b4c5d6e7f;
  store(to, low, low_lanes, both.lo);
  store(to, high, high_lanes, both.hi);
}
