#include "conformance/driver/placements.h"

// Larger cases leave the optional outputs out of one placement, instead of repeating all of them.
#define MAX_ELEMENTS_REPEATED 65536

karat_placements karat_placements_for(const karat_case *tested, const karat_call *planned,
                                      const karat_kernel *kernel) {
  // Canaries come first, since they can say where a stray write went without killing the worker.
  // As floats of any size the poisons are a NaN, a huge number and a negative one.
  karat_placements placements = {3,
                                 {{.edge = KARAT_BETWEEN_CANARIES, .poison = 0xff},
                                  {.edge = KARAT_AT_END_GUARD, .poison = 0x7b},
                                  {.edge = KARAT_AT_START_GUARD, .poison = 0xc7}}};
  karat_rng rng = karat_rng_from(tested->id);
  rng.state = ~rng.state;  // Not the stream that the inputs come from.
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    placements.at[0].input_offsets[i] =
        tested->has_offsets ? tested->source_offset : (uint8_t)karat_rng_below(&rng, 64);
    placements.at[0].output_offsets[i] =
        tested->has_offsets ? tested->destination_offset : (uint8_t)karat_rng_below(&rng, 64);
  }

  const karat_op_info *op = &karat_ops[tested->call.op];
  if (!planned || !kernel->optional_outputs || op->required_outputs == op->output_count)
    return placements;
  // Kernels often take another path when they need not write these.
  const int repeats = karat_element_count(&planned->outputs[0]) <= MAX_ELEMENTS_REPEATED ? 3 : 0;
  for (int i = 0; i < repeats; i++) placements.at[placements.count++] = placements.at[i];
  for (int i = 0; i < (repeats ? 3 : 2); i++) placements.at[i].optional_outputs = true;
  return placements;
}

// As the worker rounds it.
static size_t actual_offset(size_t offset, const karat_tensor *tensor, const karat_kernel *kernel) {
  const size_t alignment = MAX(karat_dtype_size(tensor->dtype), kernel->alignment);
  return offset / alignment * alignment;
}

char *karat_describe_placement(const karat_placement *placement, const karat_call *call,
                               const karat_kernel *kernel) {
  const karat_op_info *op = &karat_ops[call->op];
  const int outputs = placement->optional_outputs ? op->output_count : op->required_outputs;
  GString *text = g_string_new(NULL);
  if (placement->edge == KARAT_BETWEEN_CANARIES) {
    g_string_append(text, "bytes past an aligned address:");
    for (int i = 0; i < op->input_count; i++) {
      g_string_append_printf(text, " %s +%zu", op->inputs[i],
                             actual_offset(placement->input_offsets[i], &call->inputs[i], kernel));
    }
    for (int i = 0; i < outputs; i++) {
      g_string_append_printf(
          text, " %s +%zu", op->outputs[i],
          actual_offset(placement->output_offsets[i], &call->outputs[i], kernel));
    }
  } else {
    g_string_append(text, placement->edge == KARAT_AT_END_GUARD
                              ? "each tensor ends where its memory ends"
                              : "each tensor starts where its memory starts");
  }
  if (kernel->optional_outputs && outputs < op->output_count)
    g_string_append_printf(text, "; no %s", op->outputs[outputs]);
  return g_string_free(text, false);
}
