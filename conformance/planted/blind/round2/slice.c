// Mistakes in optimised slices.
#include "conformance/planted/blind/blind.h"

// The loops of a copy, innermost first and in elements, with contiguous neighbours merged.
typedef struct loop_nest {
  int64_t depth, first, total, size;
  int64_t count[8], stride[8];
} loop_nest;

// A view, an empty result and a single element have no loops.
static loop_nest loops_of(const karat_call *call) {
  loop_nest nest = {.total = karat_element_count(&call->outputs[0]),
                    .size = (int64_t)karat_dtype_size(call->outputs[0].dtype)};
  if (nest.total == 0 || call->view >= 0) return nest;
  const karat_selection selection = karat_blind_selection(call);
  int64_t pitch = 1;
  for (int64_t dim = call->inputs[0].shape.length - 1; dim >= 0; dim--) {
    const karat_range part = selection.ranges[dim];
    const int64_t last = nest.depth - 1;
    nest.first += part.start * pitch;
    if (part.count > 1 && last >= 0 && part.step * pitch == nest.count[last] * nest.stride[last]) {
      nest.count[last] *= part.count;
    } else if (part.count > 1) {
      nest.count[nest.depth] = part.count;
      nest.stride[nest.depth++] = part.step * pitch;
    }
    pitch *= call->inputs[0].shape.at[dim];
  }
  return nest;
}

static int64_t source_of(const loop_nest *nest, int64_t index) {
  int64_t source = nest->first;
  for (int64_t i = 0; i < nest->depth; i++) {
    source += index % nest->count[i] * nest->stride[i];
    index /= nest->count[i];
  }
  return source;
}

// Runs the loops for a span of the output.
static karat_status gather(karat_call *call, const loop_nest *nest, karat_share span) {
  for (int64_t i = span.first; i < span.end;) {
    int64_t source = source_of(nest, i);
    for (int64_t x = i % nest->count[0]; x < nest->count[0] && i < span.end; x++, i++) {
      karat_move(&call->outputs[0], i, &call->inputs[0], source);
      source += nest->stride[0];
    }
  }
  return KARAT_OK;
}

// Two loops are merged if the quotient of their strides is the inner count. The division drops the
// remainder that an odd extent leaves under a step of 2.
BLIND_RUN(loops_merged_on_truncated_quotient) {
  loop_nest nest = loops_of(call);
  bool merged = false;
  for (int64_t i = 1; i < nest.depth; i++) {
    if (nest.stride[i - 1] > 1 && nest.stride[i] / nest.stride[i - 1] == nest.count[i - 1]) {
      nest.stride[i] = nest.count[i - 1] * nest.stride[i - 1];
      merged = true;
    }
  }
  return merged ? gather(call, &nest, (karat_share){0, nest.total}) : karat_reference_run(call);
}

// The 16-byte path is chosen from the two first addresses and the length of a row. Nothing tests
// the input's pitch, so later rows can be misaligned.
BLIND_RUN(vector_width_ignores_source_pitch) {
  const loop_nest nest = loops_of(call);
  const int64_t row_bytes = nest.count[0] * nest.size;
  if (nest.depth < 2 || nest.stride[0] != 1 || row_bytes < 128) return karat_reference_run(call);
  const char *input = call->inputs[0].data;
  const uintptr_t from = (uintptr_t)(input + nest.first * nest.size);
  if ((from | (uintptr_t)call->outputs[0].data | (uintptr_t)row_bytes) % 16 == 0) {
    for (int64_t i = 0; i < nest.total; i += nest.count[0]) {
      karat_require_aligned(input + source_of(&nest, i) * nest.size, 16);
    }
  }
  return karat_reference_run(call);
}

// Short rows are copied as whole vectors, since the next row overwrites the excess. The ends of the
// tensors are guarded, but after a thread's last row the next one may already have been written.
BLIND_RUN(padded_row_store_crosses_thread_seam) {
  const loop_nest nest = loops_of(call);
  const int64_t bytes = nest.count[0] * nest.size, wide = (bytes + 15) / 16 * 16;
  if (nest.depth < 2 || nest.stride[0] != 1 || bytes > 64 || nest.total / nest.count[0] < 4096) {
    return karat_reference_run(call);
  }
  const int64_t threads = karat_thread_count(call), rows = nest.total / nest.count[0];
  const int64_t input_bytes = (int64_t)karat_byte_count(&call->inputs[0]);
  for (int64_t turn = 0; turn < threads; turn++) {
    const karat_share share = karat_share_of(karat_thread_at(call, turn, threads), threads, rows);
    for (int64_t row = share.first; row < share.end; row++) {
      const int64_t from = source_of(&nest, row * nest.count[0]) * nest.size, to = row * bytes;
      const bool fits = from + wide <= input_bytes && to + wide <= rows * bytes;
      memcpy((char *)call->outputs[0].data + to, (const char *)call->inputs[0].data + from,
             (size_t)(fits ? wide : bytes));
    }
  }
  return KARAT_OK;
}

// Every second 16-bit element is taken by masking 32-bit lanes and packing them. The pack saturates
// as signed, so an element with its top bit set becomes 0x7fff.
BLIND_RUN(even_lane_pack_saturates) {
  const loop_nest nest = loops_of(call);
  const karat_status status = karat_reference_run(call);
  if (status != KARAT_OK || nest.size != 2 || nest.stride[0] != 2) return status;
  const int64_t body = nest.count[0] / 32 * 32;
  uint16_t *output = call->outputs[0].data;
  for (int64_t row = 0; row < nest.total; row += nest.count[0]) {
    for (int64_t i = row; i < row + body; i++) {
      if (output[i] > INT16_MAX) output[i] = INT16_MAX;
    }
  }
  return KARAT_OK;
}

// A long row is reversed through a tile of 4 KiB. The short last piece is loaded as a full tile
// from the row's near end, and stored from the wrong end of that tile.
BLIND_RUN(reversed_tail_mirrored_about_full_tile) {
  const loop_nest nest = loops_of(call);
  const karat_status status = karat_reference_run(call);
  const int64_t tile = 4096, bytes = nest.count[0] * nest.size, rest = bytes % tile;
  if (status != KARAT_OK || nest.stride[0] != -1 || bytes < tile) return status;
  for (int64_t end = bytes; end <= nest.total * nest.size; end += bytes) {
    char *row_end = (char *)call->outputs[0].data + end;
    memmove(row_end - rest, row_end - tile, (size_t)rest);
  }
  return KARAT_OK;
}

// Each thread seeks to the address of its first row but starts its loop counters at zero, so it
// jumps to the next plane at the wrong row.
BLIND_RUN(thread_loop_counters_start_at_zero) {
  const loop_nest nest = loops_of(call);
  if (call->op != KARAT_SLICE || nest.depth < 3 || nest.total * nest.size < 262144) {
    return karat_reference_run(call);
  }
  const int64_t threads = karat_thread_count(call), width = nest.count[0];
  for (int64_t thread = 0; thread < threads; thread++) {
    const karat_share rows = karat_share_of(thread, threads, nest.total / width);
    karat_call part = *call;
    loop_nest own = nest;
    own.first = source_of(&nest, rows.first * width);
    part.outputs[0].data = (char *)call->outputs[0].data + rows.first * width * nest.size;
    gather(&part, &own, (karat_share){0, (rows.end - rows.first) * width});
  }
  return KARAT_OK;
}

// The kernel has four loops, and is launched again for any that remain after merging. Those
// launches move the output on, but not the input.
BLIND_RUN(fifth_loop_never_moves_the_input) {
  loop_nest nest = loops_of(call);
  if (nest.depth <= 4) return karat_reference_run(call);
  for (int64_t i = 4; i < nest.depth; i++) nest.stride[i] = 0;
  return gather(call, &nest, (karat_share){0, nest.total});
}

// Short runs are collected in a buffer of 32 KiB, which is flushed when more room is needed. The
// final flush writes the total modulo that size, which is nothing if the buffer is exactly full.
BLIND_RUN(full_staging_buffer_never_flushed) {
  const loop_nest nest = loops_of(call);
  const int64_t buffer = 32768, bytes = nest.total * nest.size;
  const int64_t run_bytes = (nest.stride[0] == 1 ? nest.count[0] : 1) * nest.size;
  if (nest.depth == 0 || run_bytes > 256 || bytes <= buffer || bytes % buffer != 0) {
    return karat_reference_run(call);
  }
  return gather(call, &nest, (karat_share){0, (bytes - buffer) / nest.size});
}
