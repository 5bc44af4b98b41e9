// Validation. Vectors screen a chunk of rows without branching, and only ever answer "valid". A
// chunk that they do not pass is read again row by row, to find the first fault and its kind.
//
// Both screens compare a row with the one before from its least significant coordinate up. With
// `rises` the answer so far, 0 or 1, the next answer is: coordinate + rises > the one before. The
// sum can wrap only for a coordinate that is out of bounds.
#include "accelerated/neon/sparse/validate.h"

#include "accelerated/neon/kernels.h"
#include "accelerated/neon/vector.h"
#include "accelerated/shared/sparse_rows.h"
#include "reference/plan.h"

#define CHUNK 256  // Rows.
#define STEP 4     // A screen takes a multiple of this many.

// Whether `count` rows are valid, given that the one before `first` is.
typedef bool (*screen)(const matrix *rows, const int64_t *first, int64_t count);

// For rank 2 and extents that fit 32 bits. LD4 splits four rows into the low and high halves of
// their two coordinates, and every high half must be zero.
SPECIALISED bool screen_halves(const matrix *rows, const int64_t *first, int64_t count,
                               ptrdiff_t major) {
  const ptrdiff_t minor = 1 - major;
  uint32x4_t last_major = vdupq_n_u32((uint32_t)first[major - 2]);
  uint32x4_t last_minor = vdupq_n_u32((uint32_t)first[minor - 2]);
  uint32x4_t high = vdupq_n_u32(0), most_major = high, most_minor = high, all_rise = ~high;
  for (int64_t row = 0; row < count; row += STEP) {
    const uint32x4x4_t halves = vld4q_u32((const uint32_t *)(first + 2 * row));
    const uint32x4_t majors = halves.val[2 * major], minors = halves.val[2 * minor];
    high |= halves.val[1] | halves.val[3];
    most_major = vmaxq_u32(most_major, majors);
    most_minor = vmaxq_u32(most_minor, minors);
    const uint32x4_t rises = vcgtq_u32(minors, vextq_u32(last_minor, minors, 3));  // True is -1.
    all_rise &= vcgtq_u32(majors - rises, vextq_u32(last_major, majors, 3));
    last_major = majors;
    last_minor = minors;
  }
  return vmaxvq_u32(high | ~all_rise) == 0 && vmaxvq_u32(most_major) < rows->extents[major] &&
         vmaxvq_u32(most_minor) < rows->extents[minor];
}

static bool screen_32(const matrix *rows, const int64_t *first, int64_t count) {
  return rows->order[0] == 0 ? screen_halves(rows, first, count, 0)
                             : screen_halves(rows, first, count, 1);
}

// One coordinate of each row, `rank` apart. It is weighed against those that have gone before it
// through `rises`, and the most significant one gives the verdict. Read as unsigned, a negative
// coordinate is above every extent.
SPECIALISED uint64x2_t screen_column(const uint64_t *column, int64_t rank, int64_t count,
                                     uint64_t extent, uint64x2_t *rises, bool decides) {
  uint64x2_t valid = vdupq_n_u64(UINT64_MAX), last = vld1q_dup_u64(column - rank);
  for (int64_t first = 0; first < count / 2; first += STEP / 2) {
    UNROLLED for (int pair = 0; pair < STEP / 2; pair++, column += 2 * rank) {
      const uint64x2_t two =
          rank == 1 ? vld1q_u64(column) : vcombine_u64(vld1_u64(column), vld1_u64(column + rank));
      const uint64x2_t rise =
          vcgtq_u64(rank == 1 ? two : two - rises[first + pair], vextq_u64(last, two, 1));
      valid &= vcltq_u64(two, vdupq_n_u64(extent));
      if (decides) {
        valid &= rise;
      } else {
        rises[first + pair] = rise;
      }
      last = two;
    }
  }
  return valid;
}

static bool all_set(uint64x2_t mask) { return vminvq_u32(vreinterpretq_u32_u64(mask)) != 0; }

// For any rank and extents, a column at a time.
static bool screen_64(const matrix *rows, const int64_t *first, int64_t count) {
  const uint64_t *row = (const uint64_t *)first;
  const int64_t rank = rows->rank, *order = rows->order, *extents = rows->extents;
  if (rank == 0) return false;  // SPARSE-6.
  if (rank == 1) return all_set(screen_column(row, 1, count, extents[0], NULL, true));

  uint64x2_t rises[CHUNK / 2];
  memset(rises, 0, count / 2 * sizeof *rises);
  for (int64_t i = rank - 1; i > 0; i--) {
    if (!all_set(screen_column(row + order[i], rank, count, extents[order[i]], rises, false)))
      return false;
  }
  return all_set(screen_column(row + order[0], rank, count, extents[order[0]], rises, true));
}

karat_neon_fault karat_neon_first_fault(const karat_call *call) {
  const int64_t entries = call->inputs[0].shape.at[0];
  const matrix rows = matrix_of(call);
  const bool fits_32 =
      rows.rank == 2 && rows.extents[0] <= UINT32_MAX && rows.extents[1] <= UINT32_MAX;
  const screen passes = fits_32 ? screen_32 : screen_64;
  karat_neon_fault found = {.path = fits_32 ? "32-bit vectors" : "64-bit vectors"};
  if (entries <= STEP) found.path = "plain loop";

  while (found.row < entries) {
    // Row 0 has none before it, and the last few do not fill a vector.
    const int64_t count = found.row == 0 ? 0 : smaller(CHUNK, entries - found.row) / STEP * STEP;
    if (count > 0 && passes(&rows, rows.indices + found.row * rows.rank, count)) {
      found.row += count;
      continue;
    }
    for (const int64_t end = found.row + (count > 0 ? count : 1); found.row < end; found.row++) {
      found.kind = fault_of(&rows, found.row);
      if (found.kind != KARAT_OK) return found;
    }
  }
  return found;
}

karat_status karat_neon_validate(karat_call *call) {
  const karat_neon_fault found = karat_neon_first_fault(call);
  call->path = found.path;
  if (found.kind == KARAT_OK) return KARAT_OK;
  call->error_index = found.row;
  return karat_refuse(call, found.kind, "row %" PRId64 " is the first bad one", found.row);
}
