// A library has a kernel for each regime of sizes, and each of those has its own epilogue and its
// own way with extreme values. So every regime meets every condition.
#include "conformance/families/product/variants.h"

#define MOST_OUTPUTS_IN_EACH_CONDITION 0x1p17

typedef struct condition {
  karat_extras extras;
  const char *floats, *blocks, *integers;  // The kind of data.
  int special, input;
} condition;

// There are 13, which no variant's share divides.
static const condition conditions[] = {
    {KARAT_BARE, "bell", "bell", "bits", -1, 0},
    {KARAT_FULL_SET, "integers", "integers", "bits", -1, 0},
    {KARAT_BARE, "cancel", "cancel", "positive", -1, 0},
    {KARAT_FULL_SET, "positive", "lowest_code", "extremes", -1, 0},
    {KARAT_BARE, "bell", "bell", "extremes", KARAT_INFINITY_IN_MIDDLE, 0},
    {KARAT_BARE, "sparse", "small_scales", "ties", KARAT_INFINITY_FIRST, 1},
    {KARAT_FULL_SET, "bell", "wide", "positive", KARAT_NAN_LAST, 0},
    {KARAT_FULL_SET, "thousands", "thousands", "ties", -1, 0},
    {KARAT_FULL_SET, "wide", "sparse", "large_bias", -1, 0},
    {KARAT_BARE, "subnormal_weights", "one_sided", "one_sided", -1, 0},
    {KARAT_BARE, "single", "positive", "integers", -1, 0},
    {KARAT_FULL_SET, "pruned", "pruned", "pruned", -1, 0},
    {KARAT_FULL_SET, "odd_scales", "odd_scales", "tenths", -1, 0}};

// Decoding; a small batch; whole and ragged tiles; long sums; and many rows, columns or both.
static const karat_sizes products[] = {
    {1, 64, 4096},   {1, 48, 2077},   {1, 320, 320},  {2, 24, 528},   {36, 40, 1024},
    {4, 96, 2080},   {8, 64, 1024},   {16, 128, 512}, {32, 128, 256}, {128, 128, 64},
    {136, 200, 72},  {256, 256, 32},  {32, 32, 4096}, {9, 4616, 32},  {8200, 8, 32},
    {1500, 384, 16}, {2176, 1152, 8}, {1, 152064, 32}};

static const karat_layer_sizes layers[] = {
    {1, {16, 16}, 32, 32, 1, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},  // Dense.
    {2, {23, 25}, 19, 21, 1, {3, 3}, {2, 2}, {1, 1}, {1, 1, 1, 1}},
    {1, {6, 6}, 264, 16, 1, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},
    {2, {16, 16}, 64, 64, 1, {1, 1}, {1, 1}, {1, 1}, {0, 0, 0, 0}},  // Pointwise.
    {3, {15, 15}, 72, 40, 1, {1, 1}, {2, 2}, {1, 1}, {0, 0, 0, 0}},
    {1, {28, 28}, 1, 1, 64, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},  // Depthwise.
    {2, {29, 28}, 1, 1, 40, {3, 3}, {2, 2}, {1, 1}, {1, 1, 1, 1}},
    {1, {14, 14}, 1, 1, 96, {5, 5}, {1, 1}, {1, 1}, {2, 2, 2, 2}},
    {1, {14, 14}, 1, 1, 48, {7, 7}, {1, 1}, {1, 1}, {3, 3, 3, 3}},
    {1, {14, 14}, 4, 4, 16, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},  // Grouped.
    {2, {13, 14}, 8, 8, 4, {3, 3}, {2, 2}, {1, 1}, {1, 1, 1, 1}},
    {1, {48, 48}, 3, 32, 1, {3, 3}, {2, 2}, {1, 1}, {1, 1, 1, 1}},  // Stems.
    {1, {40, 40}, 3, 16, 1, {7, 7}, {2, 2}, {1, 1}, {3, 3, 3, 3}},
    {1, {76, 76}, 3, 32, 1, {14, 14}, {14, 14}, {1, 1}, {0, 0, 0, 0}},  // Patches.
    {2, {32, 32}, 3, 48, 1, {4, 4}, {4, 4}, {1, 1}, {0, 0, 0, 0}},
    {1, {1, 1500}, 16, 16, 1, {1, 3}, {1, 1}, {1, 1}, {0, 1, 0, 1}},  // Signals.
    {2, {1, 300}, 1, 1, 64, {1, 4}, {1, 1}, {1, 1}, {0, 3, 0, 3}},
    {33, {3, 3}, 16, 16, 1, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},  // Small images; a large one.
    {1, {150, 160}, 2, 4, 1, {3, 3}, {1, 1}, {1, 1}, {1, 1, 1, 1}},
    {1, {21, 65}, 8, 8, 1, {3, 3}, {1, 1}, {18, 18}, {18, 18, 18, 18}},  // Wide windows.
    {1, {1, 700}, 8, 16, 1, {1, 3}, {1, 1}, {256, 256}, {0, 256, 0, 256}},
    {1, {9, 40}, 1, 1, 8, {13, 35}, {1, 1}, {1, 1}, {6, 17, 6, 17}},
};

static const char *kind_in(const condition *met, const karat_call *call) {
  if (!karat_has_integer_sums(call))
    return call->op == KARAT_QUANTIZED_MATMUL ? met->blocks : met->floats;
  if (call->op != KARAT_MATMUL) return met->integers;
  // Those two are about requantisation.
  if (g_str_equal(met->integers, "tenths")) return "wrapping";
  return g_str_equal(met->integers, "ties") ? "integers" : met->integers;
}

// A library may inspect a whole tensor, and take another path if all of it has some form.
static void list_uniform_data(karat_sink *sink, const karat_variant *variant, bool large) {
  static const karat_sizes sizes[] = {{1, 64, 1024}, {32, 64, 128}};
  static const int usual_layers[] = {0, 3, 5};
  const bool convolves = karat_is_convolution(variant->op);
  const char *const kinds[] = {"two_of_four", "dead_blocks", "plain_epilogue"};
  for (int i = 0; i < (convolves ? 9 : 6); i++) {
    karat_rng rng = {(uint64_t)i};
    const karat_extras extras = i % 3 == 2 ? KARAT_FULL_SET : KARAT_BARE;
    const karat_case made = {
        .call = convolves ? karat_call_of_layer(variant, &layers[usual_layers[i / 3]], extras, &rng)
                          : karat_call_for(variant, sizes[i / 3], extras, &rng)};
    if (karat_is_large_product(&made.call) == large)
      karat_emit_product(sink, made, kinds[i % 3], -1, 0);
  }
}

void karat_list_regimes(karat_sink *sink, const karat_variant *variant, int index, bool large) {
  const bool convolves = karat_is_convolution(variant->op);
  if (variant->filters != KARAT_DENSE) return;
  const int count = (int)G_N_ELEMENTS(conditions);
  const int regimes = (int)(convolves ? G_N_ELEMENTS(layers) : G_N_ELEMENTS(products));
  for (int i = 0; i < regimes * count; i++) {
    if (!convolves && (i + index) % variant->share != 0) continue;
    const condition *met = &conditions[i % count];
    karat_rng rng = karat_rng_for(variant->op, index, -2 - i);
    const karat_call call =
        convolves ? karat_call_of_layer(variant, &layers[i / count], met->extras, &rng)
                  : karat_call_for(variant, products[i / count], met->extras, &rng);
    const karat_sizes *sizes = &products[convolves ? 0 : i / count];
    const bool slow = (double)(sizes->rows * sizes->columns) > MOST_OUTPUTS_IN_EACH_CONDITION;
    if (karat_is_large_product(&call) == large && !(slow && i % count > 1))
      karat_emit_product(sink, (karat_case){.call = call}, kind_in(met, &call), met->special,
                         met->input);
  }
  if (variant->share <= 3) list_uniform_data(sink, variant, large);
}
