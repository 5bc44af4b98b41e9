// Products with a tensor near 2^31 or 2^32 elements or bytes, and the prefills of real models. Each
// falls into pieces that repeat, so that the reference computes only the first and the last.
#include "conformance/cases/huge.h"

#include "conformance/families/product/variants.h"

#define STEP 61
#define CUT \
  { .step = STEP }

static const karat_huge_layout by_rows = {.inputs = {CUT}, .outputs = {CUT}},
                               by_rows_of_codes = {.inputs = {CUT, [4] = CUT}, .outputs = {CUT}},
                               by_columns = {.inputs = {[1] = CUT},
                                             .outputs = {{.axis = 1, .step = STEP}}},
                               by_columns_of_codes = {.inputs = {[1] = CUT, CUT},
                                                      .outputs = {{.axis = 1, .step = STEP}}};

// False if it is too large for memory.
static bool emit(karat_sink *sink, karat_call call, const karat_huge_layout *layout, int kind) {
  karat_case made = {.call = call};
  if (!karat_case_make_huge(&made, layout)) return false;
  karat_emit_product(sink, made, karat_product_kinds(&call)[kind], -1, 0);
  return true;
}

static const karat_huge_layout *rows_of(const karat_call *call) {
  return call->op == KARAT_QUANTIZED_MATMUL && karat_has_input(call, 4) ? &by_rows_of_codes
                                                                        : &by_rows;
}

// The first extent of an input grows until it, or else the output, is at each limit in turn. Unless
// it is to meet all, it passes only the furthest that fits.
static void list_limits(karat_sink *sink, karat_call call, int input, bool of_output, bool all) {
  const bool blocks = call.op == KARAT_QUANTIZED_MATMUL;
  const karat_huge_layout *layout =
      input == 0 ? rows_of(&call) : (blocks ? &by_columns_of_codes : &by_columns);
  (void)karat_plan(&call);
  const karat_tensor *measured = of_output ? call.outputs : &call.inputs[input];
  const int64_t row = karat_element_count(measured) / measured->shape.at[0];
  karat_size_limit limits[8];
  for (int i = karat_size_limits_of(measured->dtype, limits); i-- > 0;) {
    for (int j = 0; j < KARAT_MAX_INPUTS; j++) {
      if (layout->inputs[j].step)
        karat_input(&call, j)->shape.at[0] = karat_rows_at(limits[i], row);
    }
    if ((all || limits[i].over) && emit(sink, call, layout, 0) && !all) return;
  }
}

static karat_call bare_call(const karat_variant *variant, karat_sizes sizes) {
  return karat_call_for(variant, sizes, KARAT_BARE, &(karat_rng){0});
}

static void list_matrices(karat_sink *sink, const karat_variant *variant, bool all) {
  const bool linear = variant->matmul.transpose_b || variant->op == KARAT_QUANTIZED_MATMUL;
  list_limits(sink, bare_call(variant, (karat_sizes){1, 2, 4096}), 0, false, all);
  list_limits(sink, bare_call(variant, (karat_sizes){1, 4096, 2}), 0, true, false);
  if (linear) list_limits(sink, bare_call(variant, (karat_sizes){1, 1, 4096}), 1, false, false);
  // The query and the down projection of Llama 3 8B, on a long prompt.
  const karat_call query = bare_call(variant, (karat_sizes){2048, 4096, 4096}),
                   down = bare_call(variant, (karat_sizes){512, 4096, 14336});
  (void)emit(sink, query, rows_of(&query), 1);
  (void)emit(sink, down, rows_of(&down), 0);
}

static void list_images(karat_sink *sink, const karat_variant *variant) {
  const bool pointwise = variant->filters == KARAT_POINTWISE;
  list_limits(sink, bare_call(variant, (karat_sizes){16, 1, pointwise ? 128 : 8}), 0, false, false);
  if (pointwise) list_limits(sink, bare_call(variant, (karat_sizes){16, 128, 1}), 0, true, false);
}

void karat_list_huge_products(karat_sink *sink) {
  for (const karat_op_def *def = sink->family->ops; def->rules.shape; def++) {
    int count;
    const karat_variant *variants = karat_variants_of(def->op, &count);
    for (int i = 0; i < count && karat_sink_wants_op(sink, def->op); i++) {
      const karat_variant *variant = &variants[i];
      if (karat_is_convolution(def->op)) {
        if (variant->filters == KARAT_POINTWISE || variant->filters == KARAT_DEPTHWISE)
          list_images(sink, variant);
      } else if (!variant->matmul.transpose_a &&
                 variant->share <= (def->op == KARAT_MATMUL ? 1 : 3)) {
        list_matrices(sink, variant, def->op == KARAT_MATMUL && variant->matmul.transpose_b);
      }
    }
  }
}
