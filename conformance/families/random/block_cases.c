// Cases for philox_block.
#include "conformance/cases/formats.h"
#include "conformance/families/random/family.h"

// Row i has bit i of the key and counter set, or if the recipe is true, all the others.
static void fill_walking_bit(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)rng;
  for (int64_t row = 0; row < 192; row++) {
    for (int64_t word = 0; word < 6; word++) {
      const uint32_t bits = row / 32 == word ? 1u << row % 32 : 0;
      karat_set_bits(&call->inputs[word >= 2], word < 2 ? 2 * row + word : 4 * row + word - 2,
                     *(const bool *)self->recipe ? ~bits : bits);
    }
  }
}

// Row i has all ones in the words that the bits of i pick, and zeros in the rest.
static void fill_full_words(const karat_case *self, karat_call *call, karat_rng *rng) {
  (void)self, (void)rng;
  for (int64_t row = 0; row < 64; row++) {
    for (int64_t word = 0; word < 2; word++)
      karat_set_bits(&call->inputs[0], 2 * row + word, -(uint64_t)(row >> word & 1));
    for (int64_t word = 0; word < 4; word++)
      karat_set_bits(&call->inputs[1], 4 * row + word, -(uint64_t)(row >> (word + 2) & 1));
  }
}

static void emit_blocks(karat_sink *sink, karat_case blocks, int64_t rows, const char *data) {
  karat_case_input(&blocks, 0, KARAT_U32, KARAT_LIST(rows, 2));
  karat_case_input(&blocks, 1, KARAT_U32, KARAT_LIST(rows, 4));
  karat_emit(sink, &blocks, "u32/%" PRId64 "/%s", rows, data);
}

// K13: each input alone with another type, a dimension more or fewer, or a wrong extent.
static void list_misfits(karat_sink *sink, karat_case blocks, int64_t rows) {
  for (int input = 0; input < 2; input++) {
    const int64_t words = input ? 4 : 2;
    const karat_tensor misfits[] = {{.dtype = KARAT_I32, .shape = KARAT_LIST(rows, words)},
                                    {.dtype = KARAT_U64, .shape = KARAT_LIST(rows, words / 2)},
                                    {.dtype = KARAT_U32, .shape = KARAT_LIST(rows)},
                                    {.dtype = KARAT_U32, .shape = KARAT_LIST(rows, words, 1)},
                                    {.dtype = KARAT_U32, .shape = KARAT_LIST(rows + 1, words)},
                                    {.dtype = KARAT_U32, .shape = KARAT_LIST(rows, words - 1)},
                                    {.dtype = KARAT_U32, .shape = KARAT_LIST(rows, words + 1)}};
    for (size_t i = 0; i < G_N_ELEMENTS(misfits); i++) {
      karat_case_input(&blocks, 0, KARAT_U32, KARAT_LIST(rows, 2));
      karat_case_input(&blocks, 1, KARAT_U32, KARAT_LIST(rows, 4));
      blocks.call.inputs[input] = misfits[i];
      karat_emit(sink, &blocks, "%s/%" PRId64 "/%s_%s_%s",
                 karat_dtype_names[karat_call_type(&blocks.call)], rows,
                 karat_ops[blocks.call.op].inputs[input], karat_dtype_names[misfits[i].dtype],
                 KARAT_DIMS(misfits[i].shape));
    }
  }
}

void karat_list_block_cases(karat_sink *sink) {
  karat_case blocks;
  karat_case_init(&blocks, KARAT_PHILOX_BLOCK);
  for (int64_t rows = 0; rows <= 70; rows++) emit_blocks(sink, blocks, rows, "any");
  KARAT_EACH(rows, 255, 256, 257, 70001) emit_blocks(sink, blocks, rows, "any");

  karat_case other = blocks;
  other.fill = fill_full_words;
  emit_blocks(sink, other, 64, "full_words");
  other.fill = fill_walking_bit;
  KARAT_EACH(inverted, false, true) {
    other.recipe = &(bool){inverted};
    emit_blocks(sink, other, 192, inverted ? "walking_zero" : "walking_one");
  }
  other = blocks;
  for (int offsets = 0; offsets < 64; offsets++) {
    karat_case_offsets(&other, offsets / 8 * 4, offsets % 8 * 4);
    emit_blocks(sink, other, 19, "any");
  }

  const struct {
    karat_dtype dtype;
    int64_t key_words, rows, counter_words;
  } malformed[] = {
      {KARAT_I32, 2, 3, 4}, {KARAT_U32, 1, 3, 4}, {KARAT_U32, 2, 2, 4}, {KARAT_U32, 2, 3, 2}};
  for (size_t i = 0; i < G_N_ELEMENTS(malformed); i++) {
    karat_case_input(&blocks, 0, malformed[i].dtype, KARAT_LIST(3, malformed[i].key_words));
    karat_case_input(&blocks, 1, KARAT_U32,
                     KARAT_LIST(malformed[i].rows, malformed[i].counter_words));
    karat_emit(sink, &blocks, "%s/keys%s/counters%s", karat_dtype_names[malformed[i].dtype],
               KARAT_DIMS(blocks.call.inputs[0].shape), KARAT_DIMS(blocks.call.inputs[1].shape));
  }
  KARAT_EACH(rows, 0, 1, 3) list_misfits(sink, blocks, rows);
}
