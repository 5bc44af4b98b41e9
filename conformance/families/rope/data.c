// The tables and the positions. Those are written last, and may then poison the tables.
#include <math.h>

#include "conformance/cases/draw.h"
#include "conformance/families/rope/rope.h"
#include "reference/numerics/exponentials.h"

// Each row is the one before, turned once more in f64. That takes no function of the C library, so
// it is the same on every machine.
static void write_angles(karat_call *call, double size, karat_rng *rng) {
  static const float log2_bases[] = {13.287712f, 18.931568f, 19.931568f};  // 1e4, 5e5 and 1e6.
  const float log2_base = log2_bases[karat_rng_below(rng, G_N_ELEMENTS(log2_bases))];
  const int64_t rows = call->inputs[KARAT_COS].shape.at[0],
                pairs = call->inputs[KARAT_COS].shape.at[1];
  float *cosines = call->inputs[KARAT_COS].data, *sines = call->inputs[KARAT_SIN].data;
  struct {
    double cosine, sine, step_cosine, step_sine;
  } *turns = g_malloc0_n((gsize)pairs, sizeof *turns);
  for (int64_t i = 0; i < pairs; i++) {
    karat_sincos_f64(karat_exp2_f32(-log2_base * (float)i / (float)pairs), &turns[i].step_sine,
                     &turns[i].step_cosine);
    turns[i].cosine = size;
  }
  for (int64_t row = 0; row < rows; row++) {
    for (int64_t i = 0; i < pairs; i++) {
      const double cosine = turns[i].cosine, sine = turns[i].sine;
      cosines[row * pairs + i] = (float)cosine, sines[row * pairs + i] = (float)sine;
      turns[i].cosine = cosine * turns[i].step_cosine - sine * turns[i].step_sine;
      turns[i].sine = sine * turns[i].step_cosine + cosine * turns[i].step_sine;
    }
  }
  g_free(turns);
}

// `poisoned` leaves a NaN in the first element, as a mark for when the positions are known.
static void write_tables(karat_call *call, const char *kind, karat_rng *rng) {
  if (g_str_equal(kind, "bell")) {
    karat_write_data(&call->inputs[KARAT_COS], kind, rng);
    karat_write_data(&call->inputs[KARAT_SIN], kind, rng);
    return;
  }
  write_angles(call, g_str_equal(kind, "scaled") ? 1.3465735902799727 : 1, rng);  // As in YaRN.
  if (g_str_equal(kind, "poisoned")) *(float *)call->inputs[KARAT_SIN].data = NAN;
}

// ROPE-1: no other row matters.
static void poison_unused_rows(karat_call *call) {
  const int64_t rows = call->inputs[KARAT_COS].shape.at[0],
                pairs = call->inputs[KARAT_COS].shape.at[1];
  const int32_t *positions = call->inputs[KARAT_POSITIONS].data;
  float *cosines = call->inputs[KARAT_COS].data, *sines = call->inputs[KARAT_SIN].data;
  if (pairs == 0 || !isnan(sines[0])) return;
  sines[0] = 0;
  bool *used = g_new0(bool, rows);
  for (int64_t i = 0; i < karat_element_count(&call->inputs[KARAT_POSITIONS]); i++)
    used[positions[i]] = true;
  for (int64_t i = 0; i < rows * pairs; i++) {
    if (!used[i / pairs]) cosines[i] = sines[i] = NAN;
  }
  g_free(used);
}

static void write_sequence(int32_t *positions, int64_t tokens, int64_t rows, const char *kind,
                           karat_rng *rng) {
  const int64_t last = MAX(rows - tokens, 0), padding = karat_rng_below(rng, tokens);
  const bool packed = g_str_equal(kind, "packed"), scattered = g_str_equal(kind, "scattered"),
             padded = g_str_equal(kind, "padded");
  int64_t next = karat_draw_between(rng, 0, last);
  if (packed || padded || g_str_equal(kind, "from_zero")) next = 0;
  if (g_str_equal(kind, "last")) next = last;
  for (int64_t i = 0; i < tokens; i++, next++) {
    // Several sequences in one row; the siblings of a tree of drafts; and padding on the left.
    if (packed && karat_one_in(rng, tokens / 3 + 2)) next = 0;
    if (scattered) next = karat_one_in(rng, 8) && i > 0 ? next - 1 : karat_rng_below(rng, rows);
    if (padded && i <= padding) next = 0;
    positions[i] = (int32_t)(next % rows);
  }
}

bool karat_fill_rope(karat_call *call, int input, const char *kind, karat_rng *rng) {
  if (input == KARAT_COS) write_tables(call, kind, rng);
  if (input != KARAT_POSITIONS) return input > 0;
  const int64_t *extents = call->inputs[input].shape.at;
  for (int64_t i = 0; i < extents[0]; i++)
    write_sequence((int32_t *)call->inputs[input].data + i * extents[1], extents[1],
                   call->inputs[KARAT_COS].shape.at[0], kind, rng);
  poison_unused_rows(call);
  return true;
}

void karat_mend_rope(karat_call *call) {
  uint32_t *positions = call->inputs[KARAT_POSITIONS].data;
  const int64_t count = karat_element_count(&call->inputs[KARAT_POSITIONS]);
  for (int64_t i = 0; i < count; i++)
    positions[i] = (uint32_t)((positions[i] & INT32_MAX) % call->inputs[KARAT_COS].shape.at[0]);
}
