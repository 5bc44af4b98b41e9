// A stable merge sort of the numbers of the rows (SPARSE-9). Every pass has a work item for each
// KARAT_ROWS_PER_ITEM rows, however long the runs are.

// Makes the first runs, by insertion.
__kernel void sort_runs(SPARSE, TENSOR(sorted)) {
  if (item_of(items) >= items.end) return;
  const long first = item_of(items) * KARAT_ROWS_PER_ITEM;
  const int count = (int)min(sparse.entries - first, (long)KARAT_ROWS_PER_ITEM);
  int run[KARAT_ROWS_PER_ITEM];
  for (int i = 0; i < count; i++) {
    int place = i;
    for (; place > 0 && COMPARE(first + i, first + run[place - 1]) < 0; place--)
      run[place] = run[place - 1];
    run[place] = i;
  }
  for (int i = 0; i < count; i++) AT(long, sorted)[first + i] = first + run[i];
}

// Merges the runs in pairs. A binary search finds how much of either run comes before this work
// item's share of the result. On a tie the left run goes first, which keeps the sort stable.
__kernel void merge_runs(SPARSE, TENSOR(runs), TENSOR(merged)) {
  if (item_of(items) >= items.end) return;
  const __global long *rows = AT(long, runs);
  const long first = item_of(items) * KARAT_ROWS_PER_ITEM, begin = first & -(2 * sparse.run);
  const long middle = min(begin + sparse.run, sparse.entries);
  const long end = min(middle + sparse.run, sparse.entries);

  // The places in the two runs always add up to this.
  const long both = first + middle;
  long left = max(begin, both - end), beyond = min(first, middle);
  while (left < beyond) {
    const long probe = left + (beyond - left) / 2;
    if (COMPARE(rows[both - probe - 1], rows[probe]) < 0) {
      beyond = probe;
    } else {
      left = probe + 1;
    }
  }

  long right = both - left;
  for (long place = first; place < min(first + KARAT_ROWS_PER_ITEM, end); place++) {
    const bool from_right = left == middle || (right < end && COMPARE(rows[right], rows[left]) < 0);
    AT(long, merged)[place] = rows[from_right ? right++ : left++];
  }
}
