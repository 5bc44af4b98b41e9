// Adding and multiplying in the storage type (WINO-1), four lanes at a time.

#if TYPE == F16 && NATIVE_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half value;
typedef half4 value4;

value4 value_of(element4 bits) { return as_half4(bits); }
element4 bits_of(value4 values) { return as_ushort4(values); }
value4 rounded(value4 values) { return values; }
#else
// An f32 operation, rounded to half, is the half operation (GEN-1). Its operands and result are far
// above the subnormals of f32.
typedef float value;
typedef float4 value4;

value4 value_of(element4 bits) { return widen(bits); }
element4 bits_of(value4 values) { return narrow(values); }
value4 rounded(value4 values) { return widen(narrow(values)); }
#endif

value4 add(value4 a, value4 b) { return rounded(a + b); }
value4 mul(value a, value4 b) { return rounded(a * b); }

value4 load(const __global element *from, int lanes) { return value_of(load_bits(from, lanes)); }
void store(__global element *to, value4 values, int lanes) {
  store_bits(to, bits_of(values), lanes);
}

#if TYPE == F16 && NATIVE_HALF
// For probe.c: a * b + c on the first three packs, into a pack of its own for each work item.
__kernel void probe_half(__global element *packs) {
  const value4 product = mul(load(packs, 4).x, load(packs + 4, 4));
  store(packs + 4 * (3 + get_global_id(0)), add(product, load(packs + 8, 4)), 4);
}
#endif
