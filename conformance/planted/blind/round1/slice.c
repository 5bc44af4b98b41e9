// Faults of optimised slices.
#include "conformance/planted/blind/blind.h"

// A slice as nested loops, in bytes. Dimensions with a count of 1 are gone and contiguous ones are
// merged, but there are at least two. The last is the row.
typedef struct nest {
  int rank;
  int64_t element, start, count[10], pitch[10];
  int64_t rows, length, row_bytes, bytes;
  bool contiguous;
} nest;

// Returns false if there is nothing to copy.
static bool nest_of(const karat_call *call, nest *n) {
  *n = (nest){.rank = 1, .count = {1}, .bytes = (int64_t)karat_byte_count(&call->outputs[0])};
  if (n->bytes == 0 || call->view >= 0) return false;
  const karat_selection selection = karat_blind_selection(call);
  const karat_range *ranges = selection.ranges;
  n->element = (int64_t)karat_dtype_size(call->inputs[0].dtype);
  int64_t stride = (int64_t)karat_byte_count(&call->inputs[0]);
  for (int64_t d = 0; d < call->inputs[0].shape.length; d++) {
    stride /= call->inputs[0].shape.at[d];
    n->start += ranges[d].start * stride;
    if (ranges[d].count == 1) continue;
    const int64_t pitch = ranges[d].step * stride;
    if (n->pitch[n->rank - 1] != pitch * ranges[d].count) n->count[n->rank++] = 1;
    n->count[n->rank - 1] *= ranges[d].count;
    n->pitch[n->rank - 1] = pitch;
  }
  if (n->rank == 1) return false;
  n->length = n->count[n->rank - 1];
  n->row_bytes = n->length * n->element;
  n->rows = n->bytes / n->row_bytes;
  n->contiguous = n->pitch[n->rank - 1] == n->element;
  return true;
}

static int64_t row_offset(const nest *n, int64_t row) {
  int64_t offset = n->start;
  for (int d = n->rank - 2; d > 0; d--) {
    offset += row % n->count[d] * n->pitch[d];
    row /= n->count[d];
  }
  return offset;
}

static void copy_bytes(karat_call *call, int64_t to, int64_t from, int64_t bytes) {
  memcpy((char *)call->outputs[0].data + to, (const char *)call->inputs[0].data + from,
         (size_t)bytes);
}

// Copies the first so many bytes of every contiguous row.
static karat_status copy_rows(karat_call *call, const nest *n, int64_t bytes) {
  for (int64_t row = 0; row < n->rows; row++) {
    copy_bytes(call, row * n->row_bytes, row_offset(n, row), bytes);
  }
  return KARAT_OK;
}

// Outputs of 8 MiB or more use streaming stores, after a head that aligns each row to 64 bytes. The
// tail's length is taken from the whole row instead of from what the head left, so the end of a row
// may stay unwritten.
BLIND_RUN(streamed_row_tail_ignores_head) {
  nest n;
  if (!nest_of(call, &n) || !n.contiguous || n.bytes < 8 << 20 || n.row_bytes < 256) {
    return karat_reference_run(call);
  }
  for (int64_t row = 0; row < n.rows; row++) {
    const int64_t to = row * n.row_bytes, from = row_offset(&n, row), tail = n.row_bytes % 64;
    const int64_t head =
        (int64_t)((64 - ((uintptr_t)call->outputs[0].data + (size_t)to) % 64) % 64);
    copy_bytes(call, to, from, head + (n.row_bytes - head) / 64 * 64);
    copy_bytes(call, to + n.row_bytes - tail, from + n.row_bytes - tail, tail);
  }
  return KARAT_OK;
}

// The path for a step of 2 loads two vectors and keeps their even lanes. A row of whole vectors
// therefore reads one element past its last, which for the odd half lies past the tensor.
BLIND_RUN(deinterleave_reads_past_odd_half) {
  nest n;
  if (nest_of(call, &n) && n.pitch[n.rank - 1] == 2 * n.element && n.row_bytes % 64 == 0) {
    for (int64_t row = 0; row < n.rows; row++) {
      const int64_t last_lane = row_offset(&n, row) + 2 * n.row_bytes - n.element;
      karat_touch((const char *)call->inputs[0].data + last_lane, (size_t)n.element);
    }
  }
  return karat_reference_run(call);
}

// Copies of 256 rows or more keep their table of row offsets. Its key has the input's size, the
// counts and the pitches but not the start, so the second part of a split repeats the first.
BLIND_RUN(row_table_cache_ignores_start) {
  static nest kept;
  static size_t kept_input_bytes;
  nest n;
  if (!nest_of(call, &n) || !n.contiguous || n.rows < 256) return karat_reference_run(call);
  if (kept_input_bytes != karat_byte_count(&call->inputs[0]) ||
      memcmp(kept.count, n.count, sizeof n.count) != 0 ||
      memcmp(kept.pitch, n.pitch, sizeof n.pitch) != 0) {
    kept = n;
    kept_input_bytes = karat_byte_count(&call->inputs[0]);
  }
  return copy_rows(call, &kept, kept.row_bytes);
}

// The gather for short rows finds an element's row with a reciprocal in f32. Some millions of
// elements in, the row is off by one and the column falls outside it.
BLIND_RUN(gather_finds_row_by_f32_reciprocal) {
  nest n;
  const karat_status status = karat_reference_run(call);
  if (!nest_of(call, &n) || n.row_bytes >= 512 || n.rows < 1024) return status;
  const float reciprocal = 1.0f / (float)n.length;
  const int64_t last = (int64_t)karat_byte_count(&call->inputs[0]) - n.element;
  for (int64_t i = 0; i < n.rows * n.length; i++) {
    const int64_t row = (int64_t)(((float)i + 0.5f) * reciprocal), column = i - row * n.length;
    if (column >= 0 && column < n.length) continue;
    const int64_t from = row_offset(&n, row) + column * n.pitch[n.rank - 1];
    if (from >= 0 && from <= last) copy_bytes(call, i * n.element, from, n.element);
  }
  return status;
}

// With fewer rows than threads, each long row is cut into a piece for every thread. The piece's
// size is rounded down before it is rounded up to cache lines, which sometimes loses the remainder.
BLIND_RUN(split_row_pieces_fall_short) {
  nest n;
  const int64_t threads = karat_thread_count(call);
  if (!nest_of(call, &n) || !n.contiguous || n.rows >= threads || n.row_bytes < 128 << 10) {
    return karat_reference_run(call);
  }
  const int64_t covered = (n.row_bytes / threads + 63) / 64 * 64 * threads;
  return copy_rows(call, &n, covered < n.row_bytes ? covered : n.row_bytes);
}

// The shuffle that turns BGR into RGB takes 16 pixels at a time, and assumes that each line of
// pixels follows the last. A crop in the same slice makes the lines drift.
BLIND_RUN(channel_flip_ignores_line_pitch) {
  nest n;
  if (!nest_of(call, &n) || n.rank < 4 || n.length != 3 || n.pitch[n.rank - 1] != -n.element ||
      n.pitch[n.rank - 2] != 3 * n.element || n.count[n.rank - 2] < 16 || n.pitch[n.rank - 3] < 0) {
    return karat_reference_run(call);
  }
  n.pitch[n.rank - 3] = n.count[n.rank - 2] * n.row_bytes;
  for (int64_t i = 0; i < 3 * n.rows; i++) {
    copy_bytes(call, i * n.element, row_offset(&n, i / 3) - i % 3 * n.element, n.element);
  }
  return KARAT_OK;
}

// Two-dimensional copies go to a copy engine, whose descriptor holds the gap between rows as a
// 16-bit count of 32-byte units. A gap of 2 MiB or more wraps.
BLIND_RUN(copy_descriptor_gap_is_16_bits) {
  nest n;
  if (!nest_of(call, &n) || !n.contiguous || n.rank != 3 || n.row_bytes % 32 != 0 ||
      n.pitch[1] % 32 != 0 || n.pitch[1] < n.row_bytes) {
    return karat_reference_run(call);
  }
  const uint16_t gap = (uint16_t)((n.pitch[1] - n.row_bytes) / 32);
  n.pitch[1] = n.row_bytes + (int64_t)gap * 32;
  return copy_rows(call, &n, n.row_bytes);
}

// Large copies of short rows move four rows a turn, and step from the first by the nearest pitch.
// A turn that straddles two planes goes on below the first plane's crop.
BLIND_RUN(four_row_turn_runs_past_plane) {
  nest n;
  const karat_status status = karat_reference_run(call);
  if (!nest_of(call, &n) || !n.contiguous || n.rank < 4 || n.bytes < 64 << 10 || n.row_bytes < 32 ||
      n.row_bytes > 256 || n.count[n.rank - 2] < 16) {
    return status;
  }
  const int64_t last = (int64_t)karat_byte_count(&call->inputs[0]) - n.row_bytes;
  for (int64_t row = 0; row < n.rows / 4 * 4; row++) {
    const int64_t from = row_offset(&n, row / 4 * 4) + row % 4 * n.pitch[n.rank - 2];
    if (from >= 0 && from <= last) copy_bytes(call, row * n.row_bytes, from, n.row_bytes);
  }
  return status;
}
