#include "conformance/generator/circumstances.h"

#include "conformance/cases/crop.h"
#include "conformance/cases/draw.h"

#define MOST_ELEMENTS_WITH_BOTH_GUARDS 0x1p18
#define MOST_ELEMENTS_REPEATED 0x1p21  // A longer case is not worth an earlier call.

void karat_draw_circumstances(karat_case *self, bool is_fill, const char *seed) {
  karat_rng rng = karat_rng_from(seed);
  const double elements = karat_elements_of(&self->call);
  self->one_guard = elements > MOST_ELEMENTS_WITH_BOTH_GUARDS;
  // Without offsets each tensor gets any. 16 and 32 suit a vector, but not a cache line.
  const int64_t memory = karat_rng_below(&rng, 8), offset = KARAT_DRAW(&rng, 8, 16, 32, 56);
  if (memory >= 3)
    karat_case_offsets(self, memory == 3 ? (int)offset : 0, memory == 4 ? (int)offset : 0);

  // A port keeps something from one call for the next where that saves much: above all, weights.
  const karat_op_info *op = &karat_ops[self->call.op];
  const bool has_weights = karat_input_named(self->call.op, "weights") >= 0;
  const int64_t input = karat_rng_below(&rng, op->input_count);
  const bool all = karat_one_in(&rng, 2) || !karat_has_input(&self->call, (int)input);
  if (!self->earlier && !self->changed_inputs && elements <= MOST_ELEMENTS_REPEATED &&
      karat_one_in(&rng, has_weights || is_fill ? 1 : 3))
    self->changed_inputs = all ? KARAT_ALL_INPUTS : (uint8_t)(1 << input);
}

void karat_set_thorough_circumstances(karat_case *self) { karat_case_offsets(self, 46, 14); }

bool karat_set_circumstances(karat_case *self, int number) {
  static const int offsets[][2] = {{0, 0}, {0, 8}, {8, 0}, {32, 16}};
  const int alignments = (int)G_N_ELEMENTS(offsets), input = number - 1 - alignments;
  self->changed_inputs =
      input < 0 || !karat_has_input(&self->call, input) ? KARAT_ALL_INPUTS : (uint8_t)(1 << input);
  self->has_offsets = false;
  if (number > 0) {
    const int *pair = offsets[input < 0 ? number - 1 : 0];
    karat_case_offsets(self, pair[0], pair[1]);
  }
  return input < karat_ops[self->call.op].input_count;
}

void karat_append_earlier_call(GString *id, const karat_case *self) {
  if (!self->changed_inputs) return;
  g_string_append_printf(
      id, "/after_other_%s",
      self->changed_inputs == KARAT_ALL_INPUTS
          ? "data"
          : karat_ops[self->call.op].inputs[g_bit_nth_lsf(self->changed_inputs, -1)]);
}
