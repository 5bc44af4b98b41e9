#include "conformance/driver/placements.h"

#include <string.h>

#include "conformance/cases/crop.h"
#include "conformance/cases/huge.h"
#include "conformance/suite/registry.h"
#include "conformance/wire/strides.h"

// Larger cases leave the optional outputs out of one placement, instead of repeating all of them.
#define MAX_ELEMENTS_REPEATED 65536

#define MAX_ELEMENTS_STRIDED 0x1p22  // Of all of a call's tensors.

// The narrowest vectors. An address that suits them does not count as misaligned.
#define VECTOR_BYTES 16

static bool is_long_fill(const karat_call *planned) {
  return karat_def_of(planned->op)->is_fill && karat_element_count(&planned->outputs[0]) > 1000000;
}

// A shrunk case keeps the placements in which its base failed.
static uint64_t seed_of(const karat_case *tested) {
  const char *tag = strstr(tested->id, KARAT_SHRUNK_TAG);
  g_autofree char *base_id =
      g_strndup(tested->id, tag ? (gsize)(tag - tested->id) : strlen(tested->id));
  return karat_rng_from(base_id).state;
}

static uint8_t offset_of_input(const karat_case *tested, int input, karat_rng *rng) {
  if (!tested->has_offsets) return (uint8_t)karat_rng_below(rng, 64);
  return !tested->offset_inputs || tested->offset_inputs >> input & 1 ? tested->source_offset : 0;
}

static karat_placements dense_placements(const karat_case *tested, const karat_call *planned,
                                         const karat_kernel *kernel, bool no_guard_pages) {
  // Canaries come first, since they can say where a stray write went without killing the worker.
  // As floats of any size the poisons are a NaN, a huge number and a negative one. The most threads
  // come first too, for a port that sizes something by them on first use.
  karat_placements placements = {
      no_guard_pages ? 1 : 3,
      {{.edge = KARAT_BETWEEN_CANARIES, .poison = 0xff, .threads = KARAT_MAX_THREADS},
       {.edge = KARAT_AT_END_GUARD, .poison = 0x7b, .threads = 1},
       {.edge = KARAT_AT_START_GUARD, .poison = 0xc7}}};
  karat_rng rng = {~seed_of(tested)};  // Not the stream that the inputs come from.
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    placements.at[0].input_offsets[i] = offset_of_input(tested, i, &rng);
    placements.at[0].output_offsets[i] =
        tested->has_offsets ? tested->destination_offset : (uint8_t)karat_rng_below(&rng, 64);
  }
  placements.at[2].threads = (uint8_t)(2 + karat_rng_below(&rng, KARAT_MAX_THREADS - 2));
  if (tested->threads) placements.at[2].threads = tested->threads;
  placements.at[0].thread_order = (karat_thread_order)karat_rng_below(&rng, 3);
  placements.at[2].thread_order = (placements.at[0].thread_order + 1) % 3;

  if (tested->timed) {
    return (karat_placements){1,
                              {{.poison = 0xff,
                                .input_offsets = {tested->source_offset},
                                .output_offsets = {tested->destination_offset},
                                .threads = tested->threads,
                                .timed = true}}};
  }

  // One run of a cut case takes long enough. It is aligned, as fast paths want.
  if (tested->huge_layout && !tested->huge_layout->touch) {
    return (karat_placements){
        1,
        {{.poison = 0xff,
          .optional_outputs = kernel->optional_outputs && tested->huge_layout->finish}}};
  }

  // A long fill has no long input to read past, and canaries see what it writes past its output.
  // A case with one guard has that after its tensors if the first placement is aligned, and
  // otherwise the aligned one before them.
  if (!no_guard_pages && planned && (is_long_fill(planned) || tested->one_guard)) {
    const bool aligned =
        tested->has_offsets && !tested->source_offset && !tested->destination_offset;
    if (is_long_fill(planned) || !aligned || tested->threads) placements.at[1] = placements.at[2];
    placements.count = 2;
  }

  const karat_op_info *op = &karat_ops[tested->call.op];
  if (!planned || !kernel->optional_outputs || op->required_outputs == op->output_count)
    return placements;
  // Kernels often take another path when they need not write these.
  const int count = placements.count;
  const bool repeated = karat_element_count(&planned->outputs[0]) <= MAX_ELEMENTS_REPEATED;
  for (int i = 0; repeated && i < count; i++) placements.at[placements.count++] = placements.at[i];
  // A large case mostly has them first, since only a whole result can be checked by its golden.
  const int64_t later = count - 1 - karat_rng_below(&rng, MAX(count - 1, 1));
  const bool first = !karat_def_of(tested->call.op)->is_fill && karat_rng_below(&rng, 5) == 0;
  const int64_t without = repeated || count == 1 ? -1 : (first ? 0 : later);
  for (int i = 0; i < count; i++) placements.at[i].optional_outputs = i != without;
  return placements;
}

// The dense placements of released cases are fixed, so whatever is drawn here has a stream of its
// own.
karat_placements karat_placements_for(const karat_case *tested, const karat_call *planned,
                                      const karat_kernel *kernel, bool no_guard_pages) {
  karat_placements all = dense_placements(tested, planned, kernel, no_guard_pages);
  if (!planned || tested->timed || tested->huge_layout) return all;
  karat_rng rng = {seed_of(tested) ^ UINT64_C(0x5555555555555555)};
  const uint32_t strides = (uint32_t)karat_rng_next(&rng) | 1;
  karat_placement further =
      karat_rng_below(&rng, 2)
          ? all.at[0]
          : (karat_placement){
                .poison = 0xff, .threads = 1, .optional_outputs = all.at[0].optional_outputs};
  for (int i = KARAT_MAX_TENSORS; i < karat_ops[planned->op].input_count; i++)
    all.at[0].input_offsets[i] = offset_of_input(tested, i, &rng);
  all.at[all.count - 1].shared_input = tested->shared_input;
  if (!karat_has_elements(planned)) return all;
  if (kernel->strided && karat_elements_of(planned) <= MAX_ELEMENTS_STRIDED) {
    all.at[all.count] = further;
    all.at[all.count].poison = 0x7b;  // The gaps of inputs hold NaNs, which must not look like it.
    all.at[all.count++].strides = strides;
  }
  further.in_place = true;
  if (kernel->in_place && karat_ops[planned->op].in_place) all.at[all.count++] = further;
  return all;
}

const char *karat_rule_of_placement(const karat_placement *placement) {
  return placement->strides ? "GEN-10" : (placement->in_place ? "GEN-11" : NULL);
}

void karat_add_rules_of_placements(karat_case *tested, const karat_placements *placements) {
  for (int i = 0; i < placements->count; i++) {
    const char *rule = karat_rule_of_placement(&placements->at[i]);
    if (rule) karat_case_tests(tested, rule);
  }
}

// As the worker rounds it.
static size_t actual_offset(size_t offset, const karat_tensor *tensor, const karat_kernel *kernel) {
  const size_t alignment = MAX(karat_dtype_size(tensor->dtype), kernel->alignment);
  return offset / alignment * alignment;
}

const char *const karat_aspect_names[KARAT_ASPECT_COUNT] = {
    "a misaligned input",     "a misaligned output",    "one thread",
    "several threads",        "the optional output",    "no optional output",
    "a guard after tensors",  "a guard before tensors", "strides",
    "the output on the input"};

// Beside the guard after it, a tensor's size decides where it starts.
static bool is_misaligned(karat_edge edge, size_t offset, const karat_tensor *tensor,
                          const karat_kernel *kernel) {
  if (edge == KARAT_AT_END_GUARD) offset = -(karat_byte_count(tensor) + kernel->overread_bytes);
  return edge != KARAT_AT_START_GUARD && karat_element_count(tensor) > 0 &&
         actual_offset(offset, tensor, kernel) % VECTOR_BYTES != 0;
}

unsigned karat_aspects_of(const karat_placement *placement, const karat_call *planned,
                          const karat_kernel *kernel) {
  const karat_op_info *op = &karat_ops[planned->op];
  const karat_edge edge = placement->edge;
  unsigned aspects = 0;
  if (is_misaligned(edge, placement->input_offsets[0], planned->inputs, kernel))
    aspects |= 1u << KARAT_MISALIGNED_INPUT;
  if (op->output_count > 0 &&
      is_misaligned(edge, placement->output_offsets[0], planned->outputs, kernel))
    aspects |= 1u << KARAT_MISALIGNED_OUTPUT;
  if (placement->threads)
    aspects |= 1u << (placement->threads == 1 ? KARAT_ONE_THREAD : KARAT_SEVERAL_THREADS);
  if (op->output_count > op->required_outputs)
    aspects |= 1u << (placement->optional_outputs ? KARAT_WITH_OPTIONAL : KARAT_WITHOUT_OPTIONAL);
  if (edge != KARAT_BETWEEN_CANARIES)
    aspects |= 1u << (edge == KARAT_AT_END_GUARD ? KARAT_END_GUARD : KARAT_START_GUARD);
  if (placement->strides) aspects |= 1u << KARAT_WITH_STRIDES;
  if (placement->in_place) aspects |= 1u << KARAT_IN_PLACE;
  return aspects;
}

static void append_strides(GString *text, const karat_placement *placement, const karat_call *call,
                           int outputs) {
  const karat_op_info *op = &karat_ops[call->op];
  const char *before = "; strides:";
  for (int i = 0; i < op->input_count + outputs; i++) {
    const int output = i - op->input_count;
    const karat_tensor *tensor = output < 0 ? karat_input(call, i) : &call->outputs[output];
    karat_strides strides;
    if (!karat_draw_strides(placement->strides, output < 0 ? i : KARAT_MAX_INPUTS + output, tensor,
                            &strides))
      continue;
    karat_list list = tensor->shape;
    memcpy(list.at, strides.of, (size_t)list.length * sizeof *list.at);
    g_string_append_printf(text, "%s %s %s", before,
                           output < 0 ? op->inputs[i] : op->outputs[output], KARAT_ITEMS(list));
    before = "";
  }
}

char *karat_describe_placement(const karat_placement *placement, const karat_call *call,
                               const karat_kernel *kernel) {
  const karat_op_info *op = &karat_ops[call->op];
  const int outputs = placement->optional_outputs ? op->output_count : op->required_outputs;
  GString *text = g_string_new(NULL);
  if (placement->edge == KARAT_BETWEEN_CANARIES) {
    g_string_append(text, "bytes past an aligned address:");
    for (int i = placement->in_place; i < op->input_count; i++) {
      if (!karat_has_input(call, i)) continue;
      g_string_append_printf(
          text, " %s +%zu", op->inputs[i],
          actual_offset(placement->input_offsets[i], karat_input(call, i), kernel));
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
  append_strides(text, placement, call, outputs);
  if (placement->in_place)
    g_string_append_printf(text, "; %s lies on %s", op->outputs[0], op->inputs[0]);
  if (placement->shared_input)
    g_string_append_printf(text, "; %s lies on %s", op->inputs[placement->shared_input],
                           op->inputs[placement->shared_input - 1]);
  if (kernel->optional_outputs && outputs < op->output_count)
    g_string_append_printf(text, "; no %s", op->outputs[outputs]);
  return g_string_free(text, false);
}

char *karat_describe_threads(const karat_placement *placement) {
  static const char *const orders[] = {"in order", "in reverse", "shuffled"};
  return placement->threads == 1
             ? g_strdup("1")
             : g_strdup_printf("%d, %s", placement->threads, orders[placement->thread_order]);
}
