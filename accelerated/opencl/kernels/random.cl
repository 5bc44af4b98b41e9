// The random fills. Work item g makes group g (RAND-3) and writes it with one store, so the stream
// does not depend on the launch.

// RAND-1.
uint4 philox(uint2 key, uint4 c) {
  for (int r = 0; r < KARAT_PHILOX_ROUNDS; r++) {
    const ulong p = (ulong)KARAT_PHILOX_MULTIPLIER_0 * c.x;
    const ulong q = (ulong)KARAT_PHILOX_MULTIPLIER_1 * c.z;
    c = (uint4)((uint)(q >> 32) ^ c.y ^ key.x, (uint)q, (uint)(p >> 32) ^ c.w ^ key.y, (uint)p);
    key += (uint2)(KARAT_PHILOX_KEY_STEP_0, KARAT_PHILOX_KEY_STEP_1);
  }
  return c;
}

// RAND-2: counter + count * step, in 128 bits.
ulong2 advanced(ulong2 counter, ulong count, ulong step) {
  const ulong low = counter.x + count * step;
  return (ulong2)(low, counter.y + mul_hi(count, step) + (low < counter.x));
}

typedef struct {
  long group;
  uint2 key;
  ulong2 counter;
} stream;

// Readies a work item's stream, and returns whether it has a group to make. Groups start `spacing`
// blocks apart. An empty fill still has the work item 0, for RAND-11.
bool begin(stream *own, karat_items items, karat_fill_arguments fill, const __global uint *key,
           const __global ulong *counter, __global ulong *next_counter, ulong spacing) {
  const ulong2 first = vload2(0, counter);
  own->group = item_of(items);
  own->key = vload2(0, key);
  own->counter = advanced(first, own->group, spacing);
  if (own->group == 0 && next_counter)
    vstore2(advanced(first, fill.values, KARAT_RESERVED_PER_VALUE), 0, next_counter);
  return own->group < items.end && 4 * own->group < fill.length;
}

uint4 next_block(stream *own) {
  const uint4 block = philox(own->key, as_uint4(own->counter));
  own->counter = advanced(own->counter, 1, 1);
  return block;
}

// Some compilers split vstore4, since they cannot know that it is aligned.
void store_group(__global element *output, karat_fill_arguments fill, long group, element4 bits) {
  const int lanes = lanes_of(fill.length - 4 * group);
  if (lanes == 4 && is_aligned(output, sizeof bits)) {
    ((__global element4 *)output)[group] = bits;
  } else {
    store_bits(output + 4 * group, bits, lanes);
  }
}

// All fills have the same parameters.
#define FILL                                                                                  \
  karat_items items, karat_fill_arguments fill, TENSOR(key), TENSOR(counter), TENSOR(output), \
      TENSOR(next_counter)
#define BEGIN(own, spacing) \
  begin(own, items, fill, AT(uint, key), AT(ulong, counter), AT(ulong, next_counter), spacing)
#define STORE(own, bits) store_group(AT(element, output), fill, (own)->group, bits)

__kernel void fill_uniform(FILL) {
  stream own;
  if (!BEGIN(&own, 1)) return;
  const uint4 block = next_block(&own);
  const int bits = TYPE == F16 ? 10 : TYPE == BF16 ? 7 : FRACTION_BITS;  // RAND-6.
  real values[GROUP];
  for (int j = 0; j < GROUP; j++) values[j] = uniform_of(block, j, bits);
  STORE(&own, packed(values));
}

__kernel void fill_normal(FILL) {
  stream own;
  if (!BEGIN(&own, 1)) return;
  real values[GROUP];
  normals_of(next_block(&own), values);
  STORE(&own, packed(values));
}

// RAND-10. Kept values are shifted in, since an index known only at run time would take them out of
// registers.
__kernel void fill_truncated_normal(FILL) {
  stream own;
  if (!BEGIN(&own, KARAT_RESERVED_PER_VALUE * GROUP / 4)) return;
  real values[GROUP] = {0}, candidates[GROUP];
  for (int kept = 0; kept < GROUP;) {
    normals_of(next_block(&own), candidates);
    for (int j = 0; j < GROUP; j++) {
      if (kept == GROUP || fabs(candidates[j]) >= 2) continue;
      for (int i = 1; i < GROUP; i++) values[i - 1] = values[i];
      values[GROUP - 1] = candidates[j];
      kept++;
    }
  }
  STORE(&own, packed(values));
}

// The integers need only words of 32 bits, so they go with f32.
#if TYPE == F32
__kernel void philox_block(karat_items items, karat_fill_arguments fill, TENSOR(keys),
                           TENSOR(counters), TENSOR(output)) {
  const long row = item_of(items);
  if (row >= items.end) return;
  const uint4 block = philox(vload2(row, AT(uint, keys)), vload4(row, AT(uint, counters)));
  store_group(AT(uint, output), fill, row, block);
}

// RAND-4. The device is little-endian, so values of 64 bits are the same bytes.
__kernel void fill_bits(FILL) {
  stream own;
  if (BEGIN(&own, 1)) STORE(&own, next_block(&own));
}

// RAND-5. The high half of a reciprocal is the reciprocal for 32 bits.
__kernel void fill_int(FILL) {
  stream own;
  if (!BEGIN(&own, 1)) return;
  uint4 bits = next_block(&own);
  if (fill.wide) {
    ulong first = as_ulong2(bits).x, second = as_ulong2(bits).y;
    const ulong2 rest = (ulong2)(split(&first, fill.range), split(&second, fill.range));
    bits = as_uint4(rest + (ulong)fill.minval);
  } else {
    const uint4 range = (uint)fill.range.value, reciprocal = (uint)(fill.range.reciprocal >> 32);
    const uint4 rest = bits - mul_hi(bits, reciprocal) * range;
    bits = select(rest, rest - range, rest >= range) + (uint)fill.minval;
  }
  STORE(&own, bits);
}
#endif
