// Eight elements at a time, of a type that is known only at run time: their bits in memory, and
// their values in f32. All work items have the same types, so they take the same branches.

typedef struct {
  __global uchar *start;  // Null if the call leaves the tensor out.
  int type;
} tensor;

tensor tensor_at(__global uchar *start, long type) {
  const tensor made = {start, (int)type};
  return made;
}
#define TYPED(name, type) tensor_at(AT(uchar, name), type)

#define LANE_NUMBERS (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)

// The lanes of a vector that starts with `left` elements to go.
int lanes_within(long left) { return left < 0 ? 0 : left < KARAT_LANES ? (int)left : KARAT_LANES; }

bool has_words(tensor of) { return of.type == F32 || of.type == KARAT_I32; }
bool has_halves(tensor of) { return of.type == F16 || of.type == BF16; }

uint fetch_one(tensor from, ulong place) {
  if (has_words(from)) return ((__global uint *)from.start)[place];
  return has_halves(from) ? ((__global ushort *)from.start)[place] : from.start[place];
}

// The lanes that have a bit in `wanted`. The others are 0, and are never read (GEN-3).
uint8 gather(tensor from, ulong place, ulong pitch, uint wanted) {
#define LANE(type, i) \
  (wanted >> i & 1 ? (uint)((__global type *)from.start)[place + i * pitch] : 0u)
#define WORD(i) LANE(uint, i)
#define HALF_WORD(i) LANE(ushort, i)
#define BYTE(i) LANE(uchar, i)
  if (has_words(from)) return (uint8)(EACH_LANE(WORD));
  return has_halves(from) ? (uint8)(EACH_LANE(HALF_WORD)) : (uint8)(EACH_LANE(BYTE));
}

// Codes of 4 bits come only in whole vectors (QUANT-4). vload8 needs only an element's alignment
// (GEN-5).
uint8 fetch(tensor from, ulong place, ulong pitch, int lanes) {
  if (lanes < KARAT_LANES || pitch != 1) return gather(from, place, pitch, (1u << lanes) - 1);
  if (has_words(from)) return vload8(0, (__global uint *)from.start + place);
  if (has_halves(from)) return convert_uint8(vload8(0, (__global ushort *)from.start + place));
  if (from.type < KARAT_E2M1) return convert_uint8(vload8(0, from.start + place));
  return (uint8)(as_uint(vload4(0, from.start + place / 2))) >> as_uint8(4 * LANE_NUMBERS) & 15u;
}

void scatter(tensor to, ulong place, ulong pitch, int lanes, uint8 bits) {
  for (int i = 0; i < lanes; i++, place += pitch, bits = bits.s12345670) {
    if (has_words(to)) {
      ((__global uint *)to.start)[place] = bits.s0;
    } else if (has_halves(to)) {
      ((__global ushort *)to.start)[place] = (ushort)bits.s0;
    } else {
      to.start[place] = (uchar)bits.s0;
    }
  }
}

void put_bits(tensor to, ulong place, ulong pitch, int lanes, uint8 bits) {
  if (lanes < KARAT_LANES || pitch != 1) {
    scatter(to, place, pitch, lanes, bits);
  } else if (has_words(to)) {
    vstore8(bits, 0, (__global uint *)to.start + place);
  } else if (has_halves(to)) {
    vstore8(convert_ushort8(bits), 0, (__global ushort *)to.start + place);
  } else if (to.type < KARAT_E2M1) {
    vstore8(convert_uchar8(bits), 0, to.start + place);
  } else {
    vstore4(convert_uchar4(bits.even | bits.odd << 4), 0, to.start + place / 2);
  }
}

int8 signed_bytes(uint8 bits) { return as_int8(bits << 24) >> 24; }

// A code becomes the number that its block's scale multiplies (QUANT-7).
float8 widen_codes(int type, uint8 bits) {
  if (type == KARAT_I8) return convert_float8(signed_bytes(bits));
  if (type == KARAT_Q4) return convert_float8(as_int8(bits) - 8);
  if (type != KARAT_F8_E8M0) return widen_minifloat(minifloat_of(type), bits);
  return bits == 0xffu ? (float8)(NAN) : bits == 0u ? (float8)(0x1p-127f) : as_float8(bits << 23);
}

float8 widen(int type, uint8 bits) {
  if (type == F32) return as_float8(bits);
  if (type == BF16) return as_float8(bits << 16);
  if (type != F16) return widen_codes(type, bits);
  const ushort8 halves = convert_ushort8(bits);
  return vload_half8(0, (const __private half *)&halves);
}

// To nearest even (GEN-1). A NaN's payload could carry into the sign of a bf16, so it is replaced.
uint8 narrow(int type, float8 values) {
  const uint8 bits = as_uint8(values);
  if (type == F32) return bits;
  if (type == BF16)
    return values != values ? (uint8)(0x7fc0) : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
  if (type != F16) return narrow_minifloat(minifloat_of(type), values);
  ushort8 halves;
  vstore_half8_rte(values, 0, (__private half *)&halves);
  return convert_uint8(halves);
}

float8 load(tensor from, ulong place, int lanes) {
  return widen(from.type, fetch(from, place, 1, lanes));
}

float load_one(tensor from, ulong place) {
  return widen(from.type, (uint8)(fetch_one(from, place))).s0;
}

void store(tensor to, ulong place, int lanes, float8 values) {
  put_bits(to, place, 1, lanes, narrow(to.type, values));
}

// A NaN stays one.
float8 limited(float8 values, float least, float most) {
  return values < least ? (float8)(least) : values > most ? (float8)(most) : values;
}

// The larger of each pair, passing over the NaNs of `next`.
float8 larger(float8 best, float8 next) { return next > best ? next : best; }

float largest_lane(float8 values) {
  values = larger(values, values.s45670123);
  values = larger(values, values.s23016745);
  return larger(values, values.s10325476).s0;
}
