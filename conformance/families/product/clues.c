// Most clues are that the result would be right if the call were a little different.
#include <math.h>

#include "conformance/cases/nibbles.h"
#include "conformance/families/product/product.h"

#define MOST_WORK 0x1p22
#define MOST_CHANGED 2

typedef struct other_call {
  karat_call call;
  void *copies[MOST_CHANGED];
  int copy_count;
} other_call;

// An input of the other call, with data that may be changed.
static karat_tensor *own(other_call *other, int input) {
  karat_tensor *tensor = karat_input(&other->call, input);
  tensor->data = other->copies[other->copy_count++] =
      g_memdup2(tensor->data, karat_byte_count(tensor));
  return tensor;
}

// `change` is false if it does not apply to the call.
static bool passes_if(const karat_failure *failure, bool (*change)(other_call *other)) {
  if (!failure->result || !karat_is_comparable(failure) ||
      failure->verdict->grade != KARAT_GRADE_FAIL ||
      (double)karat_element_count(failure->call->outputs) *
              (double)karat_product_of(failure->call).depth >
          MOST_WORK)
    return false;
  other_call other = {.call = *failure->call};
  const bool passes = change(&other) && karat_would_pass(failure, other.call, failure->result);
  for (int i = 0; i < other.copy_count; i++) g_free(other.copies[i]);
  return passes;
}

static bool without_bias(other_call *other) {
  const int bias = karat_product_of(&other->call).bias;
  if (bias >= 0) karat_omit_input(&other->call, bias);
  return bias >= 0;
}

static bool with_first_scales(other_call *other) {
  karat_call *call = &other->call;
  for (int input = 3; call->op == KARAT_MATMUL && input <= 4; input++) {
    int64_t *length = karat_input(call, input)->shape.at;
    *length = MIN(*length, 1);
  }
  return call->op == KARAT_MATMUL && (karat_has_input(call, 3) || karat_has_input(call, 4));
}

static bool without_scales(other_call *other) {
  const bool had = !karat_is_convolution(other->call.op) &&
                   (karat_has_input(&other->call, 3) ||
                    (other->call.op == KARAT_MATMUL && karat_has_input(&other->call, 4)));
  karat_omit_input(&other->call, 3);
  if (other->call.op == KARAT_MATMUL) karat_omit_input(&other->call, 4);
  return had;
}

static bool with_other_transposition(other_call *other) {
  karat_call *call = &other->call;
  int64_t *last = &call->inputs[1].shape.at[call->inputs[1].shape.length - 1];
  const int64_t before = last[-1];
  if (call->op != KARAT_MATMUL) return false;
  last[-1] = *last, *last = before;
  call->params.matmul.transpose_b ^= true;
  return true;
}

static bool shortened(other_call *other, bool rounds) {
  if (other->call.inputs[1].dtype != KARAT_F32) return false;
  for (int input = 0; input < 2; input++) {
    karat_tensor *tensor = own(other, input);
    for (int64_t i = 0; i < karat_element_count(tensor); i++) {
      const uint32_t bits = (uint32_t)karat_bits_at(tensor, i);
      karat_set_bits(tensor, i, (rounds ? karat_shift_rounding(bits, 13) : bits >> 13) << 13);
    }
  }
  return true;
}

static bool cut_to_tf32(other_call *other) { return shortened(other, false); }
static bool rounded_to_tf32(other_call *other) { return shortened(other, true); }

static bool reordered(other_call *other, bool as_gguf) {
  const karat_block_format format = other->call.params.matmul.format;
  if (other->call.op != KARAT_QUANTIZED_MATMUL || karat_blocks_of(format)->per_byte == 1)
    return false;
  karat_tensor *codes = &other->call.inputs[1];
  codes->data = other->copies[other->copy_count++] = karat_reorder_nibbles(format, codes, as_gguf);
  return true;
}

static bool with_swapped_nibbles(other_call *other) { return reordered(other, false); }
static bool in_gguf_order(other_call *other) { return reordered(other, true); }

static bool flipped(other_call *other) {
  if (!karat_is_convolution(other->call.op)) return false;
  const karat_layout layout = other->call.params.conv.layout;
  const karat_tensor weights = other->call.inputs[1];
  const karat_images filters = karat_images_of(layout, &weights);
  const int64_t taps = filters.size[0] * filters.size[1];
  karat_tensor *turned = own(other, 1);
  for (int64_t i = 0; i < karat_element_count(turned); i++) {
    const int64_t tap = i % taps, channel = i / taps % filters.channels,
                  filter = i / taps / filters.channels;
    karat_move(turned, karat_pixel_place(layout, &filters, filter, channel, tap), &weights,
               karat_pixel_place(layout, &filters, filter, channel, taps - 1 - tap));
  }
  return taps > 1;
}

static bool with_pads_exchanged(other_call *other) {
  int64_t *padding = other->call.params.conv.padding;
  const int64_t exchanged[] = {padding[2], padding[3], padding[0], padding[1]};
  if (!karat_is_convolution(other->call.op)) return false;
  memcpy(padding, exchanged, sizeof exchanged);
  return true;
}

static bool rounded_by(other_call *other, karat_rounding rounding) {
  if (other->call.op != KARAT_QUANTIZED_CONV2D) return false;
  other->call.params.conv.rounding = rounding;
  return true;
}

static bool rounded_in_f32(other_call *other) { return rounded_by(other, KARAT_ROUNDING_FLOAT); }
static bool rounded_once(other_call *other) { return rounded_by(other, KARAT_ROUNDING_SINGLE); }
static bool rounded_twice(other_call *other) { return rounded_by(other, KARAT_ROUNDING_DOUBLE); }

#define CLUE(change) \
  static bool passes_##change(const karat_failure *failure) { return passes_if(failure, change); }
CLUE(without_bias)
CLUE(without_scales)
CLUE(with_first_scales)
CLUE(with_other_transposition)
CLUE(cut_to_tf32)
CLUE(rounded_to_tf32)
CLUE(with_swapped_nibbles)
CLUE(in_gguf_order)
CLUE(flipped)
CLUE(with_pads_exchanged)
CLUE(rounded_in_f32)
CLUE(rounded_once)
CLUE(rounded_twice)

static bool is_tf32(const karat_failure *failure) {
  return passes_cut_to_tf32(failure) || passes_rounded_to_tf32(failure);
}

static bool reads_padding(const karat_failure *failure, int64_t element) {
  const karat_product product = karat_product_of(failure->call);
  const int64_t area = product.output.size[0] * product.output.size[1],
                pixel = failure->call->params.conv.layout == KARAT_NCHW
                            ? element
                            : element / product.output.channels;
  g_autofree int64_t *places = g_new(int64_t, product.depth + 1);
  karat_find_places(&product, KARAT_ROW, 0, pixel % area, places);
  for (int64_t i = 0; i < product.depth; i++) {
    if (places[i] == KARAT_PADDING) return true;
  }
  return false;
}

static bool is_wrong_at_borders(const karat_failure *failure) {
  return karat_is_convolution(failure->call->op) && karat_wrong_share(failure, 1, reads_padding);
}

static bool is_off_by_one(const karat_failure *failure, int64_t element) {
  const int8_t *expected = karat_expected_output(failure)->data,
               *got = karat_got_output(failure)->data;
  return ABS(expected[element] - got[element]) == 1;
}

static bool rounds_otherwise(const karat_failure *failure) {
  return failure->call->op == KARAT_QUANTIZED_CONV2D &&
         karat_wrong_share(failure, 1, is_off_by_one);
}

#define ROUNDING(name) "the result is right for rounding=" name ", which is not what the call has"

const karat_clue karat_product_clues[] = {
    {"PROD-2",
     "the result is right for factors of 11 bits, as in TF32; declare `operand_bits = 11` if that "
     "is meant",
     is_tf32, 80},
    {"PROD-4", "the bias is left out", passes_without_bias, 80},
    {"PROD-4", "the scales of the output are left out", passes_without_scales, 80},
    {"PROD-4", "the first element of a scale serves every row or column", passes_with_first_scales,
     80},
    {"PROD-1", "b is read as if transpose_b had the other value", passes_with_other_transposition,
     80},
    {"PROD-5",
     "the two codes in each byte of b are read in the wrong order; the low half comes first",
     passes_with_swapped_nibbles, 70},
    {"PROD-5",
     "the codes of b are read in GGUF's order, where a byte has one from each half of the block",
     passes_in_gguf_order, 70},
    {"PROD-6", "the filter is flipped", passes_flipped, 80},
    {"PROD-6", "the pads before the image and those after it are exchanged",
     passes_with_pads_exchanged, 80},
    {"PROD-9", ROUNDING("float"), passes_rounded_in_f32, 90},
    {"PROD-9", ROUNDING("single"), passes_rounded_once, 90},
    {"PROD-9", ROUNDING("double"), passes_rounded_twice, 90},
    {"PROD-9", "each wrong output is off by 1, so the sums are right and their rounding is not",
     rounds_otherwise, 90},
    {NULL, "only outputs whose window reaches the padding are wrong", is_wrong_at_borders, 95},
    {0},
};
