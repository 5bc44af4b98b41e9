// Pooling. A work item takes one window: of four neighbouring channels in NHWC, and of one plane in
// NCHW, where its neighbours take the next windows of the row.

// One output's taps along one axis (POOL-3).
typedef struct {
  long first, count;  // Those inside the image.
  long padded_count;  // Those inside the padded image.
} taps;

// How many taps lie less than this far from the first.
long taps_within(karat_pool_axis axis, long distance) {
  if (distance <= 0) return 0;
  ulong steps = distance - 1;
  split(&steps, axis.dilation);
  return min((long)steps + 1, axis.kernel_size);
}

// Padding is counted and never visited, since a kernel may be far larger than the image.
taps taps_of(karat_pool_axis axis, long output) {
  const long origin = output * axis.stride - axis.before, dilation = axis.dilation.value;
  taps found = {origin, axis.kernel_size, axis.kernel_size};
  if (origin >= 0 && dilation * (axis.kernel_size - 1) < axis.extent - origin) return found;
  const long skipped = taps_within(axis, -origin);
  found.first += skipped * dilation;
  found.count = taps_within(axis, axis.extent - origin) - skipped;
  found.padded_count = taps_within(axis, axis.extent + axis.after - origin);
  return found;
}

typedef struct {
  taps rows, columns;
  long plane, output;  // The first lane's elements: of place 0 in the input, and in the output.
  int lanes;
} window;

// `packed` is a constant, so the kernels for one channel keep nothing of the other lanes.
window window_of(karat_pool_arguments pool, ulong item, bool packed) {
  window own;
  const long channel = packed ? 4 * split(&item, pool.packs) : 0;
  own.lanes = packed ? lanes_of(pool.channels - channel) : 1;
  own.output = item * pool.channels + channel;
  own.columns = taps_of(pool.x, split(&item, pool.x.outputs));
  own.rows = taps_of(pool.y, split(&item, pool.y.outputs));
  own.plane = item * pool.y.extent * pool.x.extent * pool.channels + channel;
  if (own.columns.count == 0) own.rows.count = 0;  // An empty image may have any number of rows.
  return own;
}

// y * W + x (POOL-5).
long place_of(karat_pool_arguments pool, window own, long row, long column) {
  return (own.rows.first + row * pool.y.dilation.value) * pool.x.extent + own.columns.first +
         column * pool.x.dilation.value;
}

// The maximum compares integers, so it is exact even where subnormals are flushed. An element's
// bits go to the top of a word.
#define SPARE_BITS (TYPE == F32 ? 0 : 16)
#define INFINITE_BITS (TYPE == F16 ? 0x7c000000 : 0x7f800000)

// Turns sign and magnitude into two's complement, with -0 below +0, and back.
int4 flipped(int4 bits) { return bits ^ (bits >> 31 & INT_MAX); }

// POOL-4. All NaNs have the one greatest key, which is itself the bits of a NaN.
int4 key_of(element4 stored) {
  const int4 bits = as_int4(convert_uint4(stored) << SPARE_BITS);
  return select(flipped(bits), (int4)(INT_MAX), (bits & INT_MAX) > INFINITE_BITS);
}

void maximum(karat_pool_arguments pool, window own, const __global element *input,
             __global element *output, __global long *indices) {
  // POOL-8. Only a greater key replaces these, so a window of -inf keeps its first place (POOL-5).
  int4 best = flipped((int4)(INT_MIN | INFINITE_BITS));
  long4 places = own.rows.count > 0 ? place_of(pool, own, 0, 0) : -1;
  for (long row = 0; row < own.rows.count; row++) {
    for (long column = 0; column < own.columns.count; column++) {
      const long place = place_of(pool, own, row, column);
      const int4 key = key_of(load_bits(input + own.plane + place * pool.channels, own.lanes));
      if (indices) places = select(places, (long4)(place), convert_long4(key > best));
      best = max(best, key);
    }
  }
  store_bits(output + own.output, convert_element4(as_uint4(flipped(best)) >> SPARE_BITS),
             own.lanes);
  if (!indices) return;
  indices += own.output;
  if (own.lanes == 4) {
    vstore4(places, 0, indices);
    return;
  }
  indices[0] = places.x;
  if (own.lanes > 1) indices[1] = places.y;
  if (own.lanes > 2) indices[2] = places.z;
}

// POOL-6. Its order of summation leaves nothing within a window to do in parallel.
void average(karat_pool_arguments pool, window own, const __global element *input,
             __global element *output) {
  float4 sum = 0.0f;
  for (long row = 0; row < own.rows.count; row++) {
    for (long column = 0; column < own.columns.count; column++) {
      const long place = place_of(pool, own, row, column);
      sum += widen(load_bits(input + own.plane + place * pool.channels, own.lanes));
    }
  }
  // POOL-7. Without an element the sum is +0, and stays so (POOL-8).
  const long count = pool.count_include_pad ? own.rows.padded_count * own.columns.padded_count
                                            : own.rows.count * own.columns.count;
  const float divisor = convert_float_rte(max(count, 1L));
  sum.x = exact_divide(sum.x, divisor);
  if (own.lanes > 1) sum.y = exact_divide(sum.y, divisor);
  if (own.lanes > 2) sum.z = exact_divide(sum.z, divisor);
  if (own.lanes > 3) sum.w = exact_divide(sum.w, divisor);
  store_bits(output + own.output, narrow(sum), own.lanes);
}

#define POOL karat_items items, karat_pool_arguments pool, TENSOR(input), TENSOR(output)
#define WINDOW(packed) \
  pool, window_of(pool, item_of(items), packed), AT(element, input), AT(element, output)

__kernel void max_by_plane(POOL, TENSOR(indices)) {
  if (item_of(items) < items.end) maximum(WINDOW(false), AT(long, indices));
}

__kernel void max_by_pack(POOL, TENSOR(indices)) {
  if (item_of(items) < items.end) maximum(WINDOW(true), AT(long, indices));
}

__kernel void average_by_plane(POOL) {
  if (item_of(items) < items.end) average(WINDOW(false));
}

__kernel void average_by_pack(POOL) {
  if (item_of(items) < items.end) average(WINDOW(true));
}
