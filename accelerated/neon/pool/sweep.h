// The loop that all of pooling's kernels share. A kernel supplies only how taps are loaded.
#ifndef KARAT_ACCELERATED_NEON_POOL_SWEEP_H_
#define KARAT_ACCELERATED_NEON_POOL_SWEEP_H_

#include "accelerated/neon/pool/tally.h"

#define MOST_VECTORS 4

// Some vectors of windows, the first of which starts at `first`.
typedef struct windows {
  series rows, columns;
  const spread *apart;
  const char *first;
  int vectors;
} windows;

// Calls take() for every tap, in the order of POOL-3, with a tally for each vector.
typedef void (*reader)(variant form, windows from, tally *fours);

// Pools so many vectors of a line, from lane `at` on. Several at a time hide the latency of their
// chains of additions. Only outputs that are not taken to be `adjacent` may fall short of a vector.
SPECIALISED void pool_vectors(variant form, const sheet *outputs, const spread *apart, reader read,
                              int vectors, bool adjacent, ptrdiff_t line, ptrdiff_t at) {
  const series lanes = outputs->lanes, lines = outputs->lines;
  const char *first = outputs->input + line * lines.input + at * lanes.input;
  tally fours[MOST_VECTORS];
  UNROLLED for (int i = 0; i < vectors; i++) fours[i] = empty_tally(form);
  read(form, (windows){outputs->rows, outputs->columns, apart, first, vectors}, fours);
  if (form.kind == AVERAGE) divide(outputs, fours, vectors);

  const ptrdiff_t step = adjacent ? 1 : lanes.output, target = line * lines.output + at * step;
  char *output = (char *)outputs->output + target * (ptrdiff_t)karat_dtype_size(form.dtype);
  UNROLLED for (ptrdiff_t i = 0; i < vectors; i++) {
    store_values(form.dtype, output + i * LANES * karat_dtype_size(form.dtype), apart, adjacent,
                 fours[i].value);
    if (form.kind != INDEXED_MAXIMUM) continue;
    store_indices(outputs->indices + target + i * LANES, apart, adjacent, &fours[i],
                  outputs->place + line * lines.place + (at + i * LANES) * lanes.place);
  }
}

SPECIALISED void sweep_vectors(variant form, const sheet *shared, reader read, int vectors,
                               bool adjacent) {
  const sheet outputs = *shared;  // No store can change a copy, so it stays in registers.
  const spread apart = spread_of(outputs.lanes);
  const ptrdiff_t width = (ptrdiff_t)vectors * LANES, count = outputs.lanes.count;
  const ptrdiff_t last = count > width ? count - width : 0;
  for (ptrdiff_t line = 0; line < outputs.lines.count; line++) {
    // If lanes are left over, a second round steps back to end with the line. That writes some
    // outputs twice, and leaves the inner loop a constant step.
    for (ptrdiff_t at = 0; at < count;) {
      at = at < last ? at : last;
      do {
        pool_vectors(form, &outputs, &apart, read, vectors, adjacent, line, at);
        at += width;
      } while (at <= last);
    }
  }
}

SPECIALISED void sweep_variant(variant form, const sheet *outputs, reader read, int vectors,
                               bool adjacent) {
  if (vectors > 1 && outputs->lanes.count >= (ptrdiff_t)vectors * LANES) {
    sweep_vectors(form, outputs, read, vectors, adjacent);
  } else {
    sweep_vectors(form, outputs, read, 1, adjacent);
  }
}

SPECIALISED void sweep_type(karat_dtype dtype, const sheet *outputs, reader read, int vectors,
                            bool adjacent) {
  if (outputs->form.kind == INDEXED_MAXIMUM) {
    // The indices give one vector enough to do.
    sweep_variant((variant){dtype, INDEXED_MAXIMUM}, outputs, read, 1, adjacent);
  } else if (outputs->form.kind == MAXIMUM) {
    sweep_variant((variant){dtype, MAXIMUM}, outputs, read, vectors, adjacent);
  } else {
    sweep_variant((variant){dtype, AVERAGE}, outputs, read, vectors, adjacent);
  }
}

// Pools a sheet, with its variant as a constant so that no loop tests for it.
SPECIALISED void sweep(const sheet *outputs, reader read, int vectors, bool adjacent) {
  if (outputs->form.dtype == KARAT_F32) {
    sweep_type(KARAT_F32, outputs, read, vectors, adjacent);
  } else if (outputs->form.dtype == KARAT_F16) {
    sweep_type(KARAT_F16, outputs, read, vectors, adjacent);
  } else {
    sweep_type(KARAT_BF16, outputs, read, vectors, adjacent);
  }
}

#endif  // KARAT_ACCELERATED_NEON_POOL_SWEEP_H_
