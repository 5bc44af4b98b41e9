// The factors of a product: where a line's terms lie, and how they are packed into local memory.

// A word of a panel is one f32 or four i8. A work item packs this many at a time, of one line.
#define PANEL_WORDS 32
#define PANEL_BLOCKS 4  // The most that so many words hold.

typedef struct {
  float8 words[PANEL_WORDS * KARAT_GROUP_SIZE / KARAT_LANES];
  float8 scales[PANEL_BLOCKS * KARAT_GROUP_SIZE / KARAT_LANES];
} panel;

int terms_per_word(const karat_product_arguments *p) { return p->bytes ? 4 : 1; }

// The words for the terms from `first` on that fit a panel.
int words_from(const karat_product_arguments *p, long first) {
  const long left = max(p->depth - first, 0L);
  return (int)min(p->bytes ? (left + 3) / 4 : left, (long)PANEL_WORDS);
}

// 0 without a block format.
int words_per_block(const karat_product_arguments *p) {
  return (int)(p->bytes ? p->block_length / 4 : p->block_length);
}

// A work group's part of the output.
typedef struct {
  long batch, row, column;
  ulong a_start, b_start;  // Of the batch.
} tile;

tile tile_of(const karat_product_arguments *p, long item, int height) {
  ulong number = item / KARAT_GROUP_SIZE;
  tile made = {0};
  made.column = split(&number, p->column_tiles) * KARAT_GROUP_SIZE;
  made.row = split(&number, p->row_tiles) * height;
  made.batch = number;
  for (int i = 0; i < KARAT_BATCH_AXES; i++) {
    const ulong index = split(&number, p->batches[i].extent);
    made.a_start += index * p->batches[i].a_pitch;
    made.b_start += index * p->batches[i].b_pitch;
  }
  return made;
}

typedef struct {
  tensor elements, scales;
  long number;
  ulong start;      // For a window, that of its image.
  ulong top, left;  // Of a window.
} line;

line line_of(const karat_factor *f, tensor elements, tensor scales, ulong batch_start,
             long number) {
  line made = {elements, scales, number, batch_start, 0, 0};
  ulong image = number;
  if (f->windows) {
    made.left = split(&image, f->across.outputs) * f->across.stride - f->across.before;
    made.top = split(&image, f->down.outputs) * f->down.stride - f->down.before;
  }
  made.start += image * f->line_pitch;
  return made;
}

// The next term of a line. In a window it has a tap and a channel (PROD-7).
typedef struct {
  long term;
  ulong row, column, channel;
} cursor;

cursor cursor_at(const karat_product_arguments *p, const karat_factor *f, long term) {
  cursor at = {term, term, 0, 0};
  if (f->windows) {
    at.channel = split(&at.row, p->channels);
    at.column = split(&at.row, f->across.taps);
  }
  return at;
}

// Steps over some channels of one tap. Returns whether it is in the image, and the first one's
// place.
bool take_channels(const karat_product_arguments *p, const karat_factor *f, const line *of,
                   cursor *at, int count, ulong *place) {
  const ulong y = of->top + at->row * f->down.dilation;
  const ulong x = of->left + at->column * f->across.dilation;
  *place = of->start + y * f->down.pitch + x * f->across.pitch + at->channel * f->term_pitch;
  at->channel += count;
  if (at->channel == p->channels.value) {
    at->channel = 0;
    at->column = at->column + 1 < f->across.taps.value ? at->column + 1 : 0;
    at->row += at->column == 0;
  }
  return y < f->down.extent && x < f->across.extent;
}

// The bits of eight terms. Padding has the zero point's (PROD-8). Past its end, a line of `b` has
// 0.
uint8 next_terms(const karat_product_arguments *p, const karat_factor *f, const line *of,
                 cursor *at) {
  const int lanes = of->number < f->lines ? lanes_within(p->depth - at->term) : 0;
  ulong place = of->start + (ulong)at->term * f->term_pitch;
  at->term += KARAT_LANES;
  uint8 bits = f->zero_point;
  if (!f->windows || at->channel + lanes <= p->channels.value) {
    if (f->windows && !take_channels(p, f, of, at, lanes, &place)) return bits;
    return fetch(of->elements, place, f->term_pitch, lanes);
  }
  for (int i = 0; i < KARAT_LANES; i++, bits = bits.s12345670) {
    if (i < lanes && take_channels(p, f, of, at, 1, &place))
      bits.s0 = fetch_one(of->elements, place);
  }
  return bits;
}

// The low bytes of eight lanes, as i8.
uint2 packed_bytes(const karat_factor *f, uint8 bits) {
  return as_uint2(convert_uchar8(bits - f->offset));
}

// That of the block with this term, or 1 (PROD-5).
float scale_at(const karat_product_arguments *p, const karat_factor *f, const line *of, long term) {
  if (!of->scales.start || of->number >= f->lines || term >= p->depth) return 1;
  const ulong place = of->start + term;
  return load_one(of->scales, p->block_length == 16 ? place / 16 : place / 32);
}

// Packs a line from the term `first` on, into words and scales that are `pitch` apart.
void pack_line(const karat_product_arguments *p, const karat_factor *f, const line *of, long first,
               __local float *words, __local float *scales, int pitch) {
  const int count = words_from(p, first);
  if (count == 0) return;
  cursor at = cursor_at(p, f, first);
  for (int i = 0; i < count;) {
    const uint8 bits = next_terms(p, f, of, &at);
    if (p->bytes) {
      const uint2 bytes = packed_bytes(f, bits);
      ((__local uint *)words)[i++ * pitch] = bytes.x;
      ((__local uint *)words)[i++ * pitch] = bytes.y;
    } else {
      float8 values = widen(f->type, bits);
      EACH_OF(lane, KARAT_LANES) {
        words[i++ * pitch] = values.s0;
        values = values.s12345670;
      }
    }
  }
  for (int block = 0; p->block_length > 0 && block * words_per_block(p) < count; block++)
    scales[block * pitch] = scale_at(p, f, of, first + block * p->block_length);
}

// The dot product of four i8, where it is an instruction. A compiler may define the macro of an
// extension that its device lacks, so both must have it.
#if KHR_DOT_PRODUCT && defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
#define DOT_OF_BYTES(a, b) dot_4x8packed_ss_int(a, b)
#elif ARM_DOT_PRODUCT && defined(cl_arm_integer_dot_product_int8)
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#define DOT_OF_BYTES(a, b) arm_dot(as_char4(a), as_char4(b))
#endif

// PROD-3: the dot product of one word with each of eight. Unsigned sums wrap.
uint8 dots_of_bytes(uint word, uint8 words) {
#ifdef DOT_OF_BYTES
#define DOT(i) DOT_OF_BYTES(word, words.s##i)
  return as_uint8((int8)(EACH_LANE(DOT)));
#else
  const int4 bytes = convert_int4(as_char4(word));
  return as_uint8(bytes.x * signed_bytes(words) + bytes.y * signed_bytes(words >> 8) +
                  bytes.z * signed_bytes(words >> 16) + bytes.w * (as_int8(words) >> 24));
#endif
}

// Its dot product with the weights is what the zero point of `a` takes from a sum.
uint zero_points(const karat_product_arguments *p) { return p->a.zero_point * 0x01010101u; }

// PROD-5, on the bits of the sums so far and of those of one block.
uint8 add_block(const karat_product_arguments *p, uint8 sums, uint8 block, float8 scales) {
  const float8 t = p->bytes ? convert_float8(as_int8(block)) : as_float8(block);
  return as_uint8(fma(t, scales, as_float8(sums)));
}
