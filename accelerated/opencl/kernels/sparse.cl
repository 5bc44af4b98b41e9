// Checking, scattering and permuting sparse entries, a row or a coordinate to a work item.

// All sparse kernels begin with these parameters.
#define SPARSE karat_items items, karat_sparse_arguments sparse, TENSOR(table), TENSOR(indices)
#define TABLE AT(karat_sparse_table, table)
#define COMPARE(a, b) compare(AT(long, indices), sparse.rank, TABLE->order, a, b)

// Negative if row a is less than row b, and zero if they are equal.
int compare(const __global long *indices, long rank, const __global long *order, long a, long b) {
  for (int i = 0; i < rank; i++) {
    const long left = indices[a * rank + order[i]], right = indices[b * rank + order[i]];
    if (left != right) return left < right ? -1 : 1;
  }
  return 0;
}

// Rows that are in order already have no `sorted`.
long row_at(const __global long *sorted, long place) { return sorted ? sorted[place] : place; }

// Finds the first row with each kind of fault. A minimum does not depend on the order of the work
// items (GEN-8), and within a launch it fits the 32-bit atomics that every device has.
__kernel void check_rows(SPARSE) {
  const long row = item_of(items);
  if (row >= items.end) return;
  bool outside = false;
  // SPARSE-4. Without its sign, a negative coordinate is above every extent.
  for (int dim = 0; dim < sparse.rank; dim++)
    outside |= AT(ulong, indices)[row * sparse.rank + dim] >= (ulong)TABLE->shape[dim];
  const int rise = row == 0 ? 1 : COMPARE(row, row - 1);

  __global uint *faults = TABLE->first_faults;
  const uint place = (uint)(row - items.first);
  if (outside) atomic_min(&faults[KARAT_FAULT_BOUNDS], place);
  if (rise < 0) atomic_min(&faults[KARAT_FAULT_ORDER], place);    // SPARSE-5.
  if (rise == 0) atomic_min(&faults[KARAT_FAULT_REPEAT], place);  // SPARSE-6.
}

// SPARSE-7, 16 aligned bytes to a work item.
__kernel void fill_default(karat_items items, karat_sparse_arguments sparse, TENSOR(value),
                           TENSOR(output)) {
  if (item_of(items) >= items.end) return;
  __global uchar *dense = AT(uchar, output);
  const long bytes = sparse.value_bytes;
  const piece cut = piece_of(dense, sparse.dense_bytes, item_of(items));
  if (cut.end - cut.begin < KARAT_PIECE) {
    for (long i = cut.begin; i < cut.end; i += bytes) move(dense + i, AT(uchar, value), bytes);
    return;
  }
  *(__global uint4 *)(dense + cut.begin) = bytes == 1   ? as_uint4((uchar16)(*AT(uchar, value)))
                                           : bytes == 2 ? as_uint4((ushort8)(*AT(ushort, value)))
                                           : bytes == 4 ? (uint4)(*AT(uint, value))
                                                        : as_uint4((ulong2)(*AT(ulong, value)));
}

// In stable order, equal rows are neighbours and the last of them is the last duplicate (SPARSE-8).
// Only that one is written, so no two work items store to the same place.
__kernel void scatter_values(SPARSE, TENSOR(sorted), TENSOR(values), TENSOR(output)) {
  const long place = item_of(items);
  if (place >= items.end) return;
  const long row = row_at(AT(long, sorted), place);
  if (sparse.has_repeats && place + 1 < sparse.entries &&
      COMPARE(row, row_at(AT(long, sorted), place + 1)) == 0) {
    return;
  }
  long index = 0;
  for (int dim = 0; dim < sparse.rank; dim++)
    index = index * TABLE->shape[dim] + AT(long, indices)[row * sparse.rank + dim];
  move(AT(uchar, output) + index * sparse.value_bytes, AT(uchar, values) + row * sparse.value_bytes,
       sparse.value_bytes);
}

// SPARSE-9. The work item of a row's first coordinate takes its value too.
__kernel void permute_entries(SPARSE, TENSOR(sorted), TENSOR(values), TENSOR(output_indices),
                              TENSOR(output_values)) {
  const long item = item_of(items);
  if (item >= items.end) return;
  ulong place = item;
  const long dim = split(&place, sparse.columns), row = row_at(AT(long, sorted), place);
  if (sparse.rank > 0) AT(long, output_indices)[item] = AT(long, indices)[row * sparse.rank + dim];
  if (dim == 0) {
    move(AT(uchar, output_values) + place * sparse.value_bytes,
         AT(uchar, values) + row * sparse.value_bytes, sparse.value_bytes);
  }
}
