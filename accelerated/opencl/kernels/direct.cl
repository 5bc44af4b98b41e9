// Convolutions whose groups have too few filters for a tile, such as depthwise ones. A work item
// sums a run of eight pixels in one row, straight from global memory.

typedef struct {
  long filter;  // Or the number of a vector of them.
  long row;     // The first pixel, as a row of the product.
  int pixels;
} pixel_run;

pixel_run run_of(const karat_product_arguments *p, ulong number) {
  const long inner = split(&number, p->direct.inner_filters), width = p->a.across.outputs.value;
  const long x = split(&number, p->direct.runs) * KARAT_LANES,
             y = split(&number, p->a.down.outputs);
  const long outer = split(&number, p->direct.outer_filters);
  const pixel_run run = {inner + outer, number * p->out.area.value + y * width + x,
                         lanes_within(width - x)};
  return run;
}

// One tap of a run.
typedef struct {
  ulong input, weight;  // Places, for the first pixel and channel.
  uint inside;          // A bit for each pixel whose tap is in the image.
} run_tap;

run_tap tap_of(const karat_product_arguments *p, const line *first, int pixels, ulong row,
               ulong column) {
  const karat_window_axis *down = &p->a.down, *across = &p->a.across;
  const ulong y = first->top + row * down->dilation, x = first->left + column * across->dilation;
  run_tap tap = {first->start + y * down->pitch + x * across->pitch,
                 row * p->b.down.pitch + column * p->b.across.pitch, 0};
  for (int i = 0; i < pixels && y < down->extent; i++)
    tap.inside |= (uint)(x + i * across->stride < across->extent) << i;
  return tap;
}

// The bits of the floats or the integers that are multiplied.
uint8 factors_of(const karat_product_arguments *p, uint8 bits) {
  return p->bytes ? as_uint8(signed_bytes(bits)) : as_uint8(widen(p->a.type, bits));
}

// PROD-7 or PROD-8, on such bits. Padding must have those of the zero point.
uint8 add_product(const karat_product_arguments *p, uint8 sums, uint8 x, uint8 w) {
  if (p->bytes) return sums + (x - (uint)as_char((uchar)p->a.zero_point)) * w;
  return as_uint8(fma(as_float8(x), as_float8(w), as_float8(sums)));
}

// The lanes are the pixels, for one filter.
__kernel void convolve_pixels(PRODUCT) {
  if (item_of(items) >= items.end) return;
  const pixel_run run = run_of(&p, item_of(items));
  ulong group = run.filter;
  const long member = split(&group, p.filters);
  const line first =
      line_of(&p.a, TYPED(a, p.a.type), tensor_at(0, 0), group * p.batches[0].a_pitch, run.row);
  const ulong pitch = p.a.across.stride * p.a.across.pitch;
  uint8 sums = 0;
  for (ulong row = 0; row < p.a.down.taps.value; row++) {
    for (ulong column = 0; column < p.a.across.taps.value; column++) {
      const run_tap tap = tap_of(&p, &first, run.pixels, row, column);
      const int8 inside = ((int8)(tap.inside) >> LANE_NUMBERS & 1) != 0;
      for (ulong channel = 0; channel < p.channels.value; channel++) {
        const ulong place = tap.input + channel * p.a.term_pitch;
        const uint8 x = tap.inside == 0xff ? fetch(first.elements, place, pitch, KARAT_LANES)
                                           : gather(first.elements, place, pitch, tap.inside);
        const uint8 w = fetch_one(TYPED(b, p.b.type), run.filter * p.b.line_pitch + tap.weight +
                                                          channel * p.b.term_pitch);
        sums = add_product(&p, sums, factors_of(&p, inside ? x : (uint8)(p.a.zero_point)),
                           factors_of(&p, w));
      }
    }
  }
  const destination to = DESTINATION;
  const output_run outputs = {group, run.row, member, run.pixels, false};
  put_sums(&p, &to, outputs, sums);
}

// In NHWC, with one channel and one filter in a group. The lanes are eight groups, and a tap's
// weights serve all the pixels.
__kernel void convolve_channels(PRODUCT) {
  if (item_of(items) >= items.end) return;
  const pixel_run run = run_of(&p, item_of(items));
  const long channel = run.filter * KARAT_LANES;
  const int lanes = lanes_within(p.batches[0].extent.value - channel);
  const line first = line_of(&p.a, TYPED(a, p.a.type), tensor_at(0, 0), channel, run.row);
  const ulong pitch = p.a.across.stride * p.a.across.pitch;
  uint8 sums[KARAT_LANES];
  EACH_OF(i, KARAT_LANES) sums[i] = 0;
  for (ulong row = 0; row < p.a.down.taps.value; row++) {
    for (ulong column = 0; column < p.a.across.taps.value; column++) {
      const run_tap tap = tap_of(&p, &first, run.pixels, row, column);
      const uint8 w = factors_of(
          &p,
          fetch(TYPED(b, p.b.type), channel * p.b.line_pitch + tap.weight, p.b.line_pitch, lanes));
      EACH_OF(i, KARAT_LANES) {
        const uint8 x = tap.inside >> i & 1 ? fetch(first.elements, tap.input + i * pitch, 1, lanes)
                                            : (uint8)(p.a.zero_point);
        sums[i] = add_product(&p, sums[i], factors_of(&p, x), w);
      }
    }
  }
  const destination to = DESTINATION;
  EACH_OF(i, KARAT_LANES) {
    const output_run outputs = {0, run.row + i, channel, lanes, true};
    if (i < run.pixels) put_sums(&p, &to, outputs, sums[i]);
  }
}
