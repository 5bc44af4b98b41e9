// A selection as items, which are its longest contiguous runs of bytes, and as few axes as can step
// through them.
#ifndef KARAT_ACCELERATED_SHARED_SLICE_WALK_H_
#define KARAT_ACCELERATED_SHARED_SLICE_WALK_H_

#include "reference/slice/selection.h"

typedef struct axis {
  int64_t count, step;  // The step is in bytes.
} axis;

typedef struct walk {
  int64_t offset, item;  // In bytes: where the first item is, and how long each one is.
  int rank;
  axis axes[KARAT_SLICE_MAX_RANK];  // From the innermost.
} walk;

// SLICE-1, for a selection that is not empty.
static inline walk walk_of(const karat_tensor *input, const karat_selection *selection) {
  int64_t pitch = (int64_t)karat_dtype_size(input->dtype);
  walk items = {.item = pitch, .axes = {{.count = 1}}};
  for (int64_t dim = input->shape.length - 1; dim >= 0; pitch *= input->shape.at[dim--]) {
    const karat_range range = selection->ranges[dim];
    items.offset += range.start * pitch;
    if (range.count == 1) continue;  // Its step may be vast.
    const int64_t step = range.step * pitch;
    axis *inner = items.rank > 0 ? &items.axes[items.rank - 1] : NULL;
    if (!inner && step == items.item) {
      items.item *= range.count;
    } else if (inner && step == inner->count * inner->step) {
      inner->count *= range.count;
    } else {
      items.axes[items.rank++] = (axis){range.count, step};
    }
  }
  return items;
}

// Moves to the next line as an odometer would. False after the last.
static inline bool next_line(walk *items, int64_t position[KARAT_SLICE_MAX_RANK]) {
  for (int i = 1; i < items->rank; i++) {
    items->offset += items->axes[i].step;
    if (++position[i] < items->axes[i].count) return true;
    items->offset -= items->axes[i].count * items->axes[i].step;
    position[i] = 0;
  }
  return false;
}

#endif  // KARAT_ACCELERATED_SHARED_SLICE_WALK_H_
