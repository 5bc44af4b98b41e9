// What every program starts with, after the macros of preamble.c and arguments.h.
#pragma OPENCL FP_CONTRACT OFF  // GEN-1.

// A kernel takes its items, its arguments, and then tensors. Each of those is a buffer and an
// offset in bytes, since OpenCL 1.2 has no pointer into a buffer. An absent one is null.
#define TENSOR(name) __global uchar *name##_buffer, ulong name##_offset
#define AT(type, name) ((__global type *)(name##_buffer + name##_offset))

// For a kernel whose work items share local memory. Its launches have only whole groups.
#define WHOLE_GROUPS __attribute__((reqd_work_group_size(KARAT_GROUP_SIZE, 1, 1)))

// An array stays in registers only if inlining and unrolling make all its indices constants.
#define INLINE static __attribute__((always_inline))
#define EACH_OF(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

// A launch is rounded up to whole work groups, so this may be `items.end` or more.
long item_of(karat_items items) { return items.first + get_global_id(0); }

// Divides `number` in place, and returns the remainder. The first guess is at most one too low.
ulong split(ulong *number, karat_divisor divisor) {
  const ulong guess = mul_hi(*number, divisor.reciprocal), rest = *number - guess * divisor.value;
  const bool low = rest >= divisor.value;
  *number = guess + low;
  return low ? rest - divisor.value : rest;
}

bool is_aligned(const __global void *address, uint bytes) {
  return ((uintptr_t)address & (bytes - 1)) == 0;
}

// One access of 1, 2, 4, 8 or 16 bytes. Integers keep the bits of a NaN (GEN-2).
void move(__global uchar *to, const __global uchar *from, long bytes) {
  if (bytes == 1) *to = *from;
  if (bytes == 2) *(__global ushort *)to = *(const __global ushort *)from;
  if (bytes == 4) *(__global uint *)to = *(const __global uint *)from;
  if (bytes == 8) *(__global ulong *)to = *(const __global ulong *)from;
  if (bytes == 16) *(__global uint4 *)to = *(const __global uint4 *)from;
}

typedef struct {
  long begin, end;
} piece;

// Cuts a run of bytes at aligned addresses. Only its first and last pieces can be short.
piece piece_of(const __global uchar *run, long bytes, long index) {
  const long begin = index * KARAT_PIECE - (long)((uintptr_t)run % KARAT_PIECE);
  const piece cut = {max(begin, 0L), min(begin + KARAT_PIECE, bytes)};
  return cut;
}
