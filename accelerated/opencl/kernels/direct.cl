// Convolutions whose groups have too few filters for a tile, such as depthwise ones. A work item
// sums a run of eight pixels for one filter, straight from global memory.

// A bit for each lane whose tap is in the image, if that of the first is in the column `x`.
uint lanes_inside(const karat_window_axis *across, ulong x, int lanes) {
  uint inside = 0;
  for (int i = 0; i < lanes; i++, x += across->stride) inside |= (uint)(x < across->extent) << i;
  return inside;
}

// PROD-7 and PROD-8. Returns the bits of the sums.
OUT_OF_LINE uint8 sum_windows(const karat_product_arguments *p, const line *first, tensor weights,
                              ulong filter, int lanes) {
  const karat_factor *a = &p->a, *b = &p->b;
  const ulong pitch = a->across.stride * a->across.pitch;
  uint8 sums = 0;
  for (ulong row = 0; row < a->down.taps.value; row++) {
    const ulong y = first->top + row * a->down.dilation;
    for (ulong column = 0; column < a->across.taps.value; column++) {
      const ulong x = first->left + column * a->across.dilation;
      const uint inside = y < a->down.extent ? lanes_inside(&a->across, x, lanes) : 0;
      ulong place = first->start + y * a->down.pitch + x * a->across.pitch;
      ulong weight = filter + row * b->down.pitch + column * b->across.pitch;
      for (ulong channel = 0; channel < p->channels.value; channel++) {
        const uint8 bits = inside == 0xff ? fetch(first->elements, place, pitch, KARAT_LANES)
                                          : gather(first->elements, place, pitch, inside);
        if (p->sum == KARAT_SUM_BYTES) {
          const int8 centred = signed_bytes(bits) - as_char((uchar)a->zero_point);
          const int8 products = centred * as_char(weights.start[weight]);
          sums += as_uint8(products & -((int8)(inside) >> LANE_NUMBERS & 1));
        } else {
          const float8 w = load_one(weights, weight);
          sums = as_uint8(fma(widen(a->type, bits), w, as_float8(sums)));
        }
        place += a->term_pitch;
        weight += b->term_pitch;
      }
    }
  }
  return sums;
}

__kernel void convolve_directly(PRODUCT) {
  if (item_of(items) >= items.end) return;
  ulong image = item_of(items), group = split(&image, p.direct.inner_filters);
  const long x = split(&image, p.direct.runs) * KARAT_LANES, y = split(&image, p.a.down.outputs);
  group += split(&image, p.direct.outer_filters);
  const ulong filter = group * p.b.line_pitch;
  const long column = split(&group, p.filters), width = p.a.across.outputs.value;

  const output_run run = {group, image * p.out.area.value + y * width + x, column,
                          lanes_within(width - x), false};
  const line first =
      line_of(&p.a, TYPED(a, p.a.type), tensor_at(0, 0), group * p.batches[0].a_pitch, run.row);
  const destination to = DESTINATION;
  put_sums(&p, &to, run, sum_windows(&p, &first, TYPED(b, p.b.type), filter, run.lanes));
}
