// Slices as copies of rows of bytes (SLICE-1). Neighbouring work items write neighbouring memory.

// From the first selected element, in bytes.
long start_of_row(karat_slice_arguments slice, ulong row) {
  long start = 0;
  // A constant bound lets the compiler unroll this, and keep the arguments where they are.
  for (int dim = 0; dim < KARAT_SLICE_MAX_RANK; dim++) {
    if (dim < slice.rank) start += (long)split(&row, slice.counts[dim]) * slice.strides[dim];
  }
  return start;
}

// One access for each work item, of the widest unit that every row allows on both sides.
__kernel void copy_units(karat_items items, karat_slice_arguments slice, TENSOR(input),
                         TENSOR(output)) {
  const long item = item_of(items);
  if (item >= items.end) return;
  ulong row = item;
  const long unit = split(&row, slice.items_per_row);
  move(AT(uchar, output) + item * slice.unit_bytes,
       AT(uchar, input) + start_of_row(slice, row) + unit * slice.unit_bytes, slice.unit_bytes);
}

// For long rows that are not aligned: stores of 16 aligned bytes, whatever the loads have to be.
__kernel void copy_pieces(karat_items items, karat_slice_arguments slice, TENSOR(input),
                          TENSOR(output)) {
  if (item_of(items) >= items.end) return;
  ulong row = item_of(items);
  const long index = split(&row, slice.items_per_row);
  __global uchar *to = AT(uchar, output) + row * slice.row_bytes;
  const __global uchar *from = AT(uchar, input) + start_of_row(slice, row);
  const piece cut = piece_of(to, slice.row_bytes, index);
  if (cut.end - cut.begin < KARAT_PIECE) {
    for (long i = cut.begin; i < cut.end; i += slice.unit_bytes)
      move(to + i, from + i, slice.unit_bytes);
    return;
  }
  from += cut.begin;
  *(__global uint4 *)(to + cut.begin) =
      is_aligned(from, 16)  ? *(const __global uint4 *)from
      : is_aligned(from, 4) ? vload4(0, (const __global uint *)from)
      : is_aligned(from, 2) ? as_uint4(vload8(0, (const __global ushort *)from))
                            : as_uint4(vload16(0, from));
}
