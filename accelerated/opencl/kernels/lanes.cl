// Four elements of the program's TYPE at a time: their bits in memory, and their values in f32.
// Nothing here needs cl_khr_fp16.

#if TYPE == F16 || TYPE == BF16
typedef ushort element;
typedef ushort4 element4;
#define convert_element4 convert_ushort4
#else  // An f64 is stored as two of these.
typedef uint element;
typedef uint4 element4;
#define convert_element4 convert_uint4
#endif

// The lanes of a pack that starts with `left` elements to go.
int lanes_of(long left) { return (int)min(left, 4L); }

// Spare lanes are never read or written (GEN-3). vload4 needs only an element's alignment (GEN-5).
element4 load_bits(const __global element *from, int lanes) {
  if (lanes == 4) return vload4(0, from);
  element4 bits = (element4)(from[0]);
  if (lanes > 1) bits.y = from[1];
  if (lanes > 2) bits.z = from[2];
  return bits;
}

void store_apart(__global element *to, long stride, element4 bits, int lanes) {
  to[0] = bits.x;
  if (lanes > 1) to[stride] = bits.y;
  if (lanes > 2) to[2 * stride] = bits.z;
  if (lanes > 3) to[3 * stride] = bits.w;
}

void store_bits(__global element *to, element4 bits, int lanes) {
  if (lanes == 4) {
    vstore4(bits, 0, to);
  } else {
    store_apart(to, 1, bits, lanes);
  }
}

#if TYPE == F16
float4 widen(element4 bits) { return vload_half4(0, (const __private half *)&bits); }

element4 narrow(float4 values) {
  element4 bits;
  vstore_half4_rte(values, 0, (__private half *)&bits);
  return bits;
}
#elif TYPE == BF16
float4 widen(element4 bits) { return as_float4(convert_uint4(bits) << 16); }

// To nearest even (GEN-1). A NaN's payload could carry into its sign, so it is replaced.
element4 narrow(float4 values) {
  const uint4 bits = as_uint4(values), rounded = (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
  return convert_element4(select(rounded, (uint4)(0x7fc0), isnan(values)));
}
#else
float4 widen(element4 bits) { return as_float4(bits); }
element4 narrow(float4 values) { return as_uint4(values); }
#endif
