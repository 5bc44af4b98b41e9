// The rest of a Winograd convolution: the filter transform, and the sum over channels.

__constant float G[6][3] = G_ENTRIES;  // WINO-2.

// WINO-5 starts from +0, which turns a first product of -0 into +0.
float4 weighted(__constant float *entries, float4 a, float4 b, float4 c) {
  return 0.0f + entries[0] * a + entries[1] * b + entries[2] * c;
}

// WINO-5, four channels of one filter to a work item.
__kernel void transform_filter(karat_items items, karat_filter_arguments f, TENSOR(weights),
                               TENSOR(output)) {
  if (item_of(items) >= items.end) return;
  ulong filter = item_of(items);
  const long channel = 4 * split(&filter, f.packs);
  const int lanes = lanes_of(f.channels - channel);
  float4 g[9], t[3];
  for (int i = 0; i < 9; i++)
    g[i] = widen(load_bits(AT(element, weights) + (filter * 9 + i) * f.channels + channel, lanes));

  __global element *to =
      AT(element, output) + filter * f.filter_stride + channel * f.channel_stride;
  for (int r = 0; r < 6; r++) {
    for (int x = 0; x < 3; x++) t[x] = weighted(G[r], g[x], g[3 + x], g[6 + x]);
    for (int c = 0; c < 6; c++) {
      const element4 bits = narrow(weighted(G[c], t[0], t[1], t[2]));
      if (f.channel_stride == 1) {
        store_bits(to + (6 * r + c) * f.place_stride, bits, lanes);
      } else {
        store_apart(to + (6 * r + c) * f.place_stride, f.channel_stride, bits, lanes);
      }
    }
  }
}

// WINO-7: 36 products of a matrix [tiles, channels] and a matrix [channels, filters]. A work item
// keeps a block of sums in registers, and takes the channels in order. Its neighbours read the same
// tiles and the next filters. `fused` is a constant, so only one set of sums remains.
void sum_channels(karat_sum_arguments s, ulong item, const __global element *tiles,
                  const __global element *filters, __global element *output, bool fused) {
  const long filter = 4 * split(&item, s.packs);
  const long first = KARAT_TILES_PER_ITEM * split(&item, s.blocks), place = item;
  const int lanes = lanes_of(s.filters - filter);
  const int count = (int)min(s.tiles - first, (long)KARAT_TILES_PER_ITEM);
  tiles += (place * s.tiles + first) * s.channels;
  filters += place * s.channels * s.filters + filter;
  output += (place * s.tiles + first) * s.filters + filter;

  float4 wide[KARAT_TILES_PER_ITEM];
  value4 stored[KARAT_TILES_PER_ITEM];
  for (int t = 0; t < KARAT_TILES_PER_ITEM; t++) {
    wide[t] = 0.0f;
    stored[t] = (value4)(0);
  }
  for (long channel = 0; channel < s.channels; channel++) {
    const element4 u = load_bits(filters + channel * s.filters, lanes);
    for (int t = 0; t < KARAT_TILES_PER_ITEM; t++) {
      // A short block repeats its last tile, which saves a branch here.
      const element4 v = (element4)(tiles[min(t, count - 1) * s.channels + channel]);
      if (fused) {
        wide[t] = fma(widen(v), widen(u), wide[t]);
      } else {
        stored[t] = add(stored[t], mul(value_of(v).x, value_of(u)));
      }
    }
  }
  for (int t = 0; t < KARAT_TILES_PER_ITEM; t++) {
    if (t < count)
      store_bits(output + t * s.filters, fused ? narrow(wide[t]) : bits_of(stored[t]), lanes);
  }
}

#define SUM karat_items items, karat_sum_arguments s, TENSOR(tiles), TENSOR(filters), TENSOR(output)
#define BLOCK s, item_of(items), AT(element, tiles), AT(element, filters), AT(element, output)

__kernel void sum_in_f32(SUM) {
  if (item_of(items) < items.end) sum_channels(BLOCK, true);
}

#if TYPE == F16
__kernel void sum_in_f16(SUM) {
  if (item_of(items) < items.end) sum_channels(BLOCK, false);
}
#endif
