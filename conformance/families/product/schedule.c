// The sizes and the data that each variant of a product meets. All three sizes change at once, so
// that few cases give each of them every tail.
#include "conformance/cases/crop.h"
#include "conformance/families/product/variants.h"

#define LONGEST_TAIL 130
#define MOST_SMALL_ELEMENTS 0x1p17
#define MOST_SMALL_WORK 0x1p22
#define MOST_TERMS 65537  // So many products of 8-bit integers stay within 32 bits.
#define DRAWN_LARGE_CASES 12
#define SPARSE_KIND 5  // Among those of floating-point sums.

typedef struct schedule {
  karat_sink *sink;
  const karat_variant *variant;
  int index;       // Of the variant.
  int64_t number;  // Of the next case.
  bool large;      // Whether those are the ones to be sent, or the rest.
  karat_rng rng;   // For the next case.
} schedule;

// False if the variant leaves the next case to others.
static bool take_turn(schedule *work, int share) {
  work->rng = karat_rng_for(work->variant->op, work->index, work->number);
  return (work->number++ + work->index) % share == 0;
}

bool karat_is_large_product(const karat_call *call) {
  karat_call planned = *call;
  return karat_plan(&planned) == KARAT_OK &&
         (karat_elements_of(call) > MOST_SMALL_ELEMENTS ||
          (double)karat_element_count(planned.outputs) * (double)karat_product_of(&planned).depth >
              MOST_SMALL_WORK);
}

static const char *draw_kind(const karat_call *call, karat_rng *rng) {
  const char *const *kinds = karat_product_kinds(call);
  const int64_t any = karat_rng_below(rng, g_strv_length((char **)kinds));
  return kinds[KARAT_DRAW(rng, 0, 0, 0, 1, 1, 2, any)];
}

// `kind` is an index, or -1 for one that is drawn.
static void emit(schedule *work, karat_sizes sizes, karat_extras extras, int kind, int special) {
  const karat_case made = {.call = karat_call_for(work->variant, sizes, extras, &work->rng)};
  if (karat_is_large_product(&made.call) != work->large) return;
  karat_emit_product(
      work->sink, made,
      kind < 0 ? draw_kind(&made.call, &work->rng) : karat_product_kinds(&made.call)[kind], special,
      special % 3);
}

// Blocks and taps make sums longer, so those products have fewer rows.
static karat_sizes fitted(const karat_variant *variant, karat_sizes sizes) {
  if (variant->op == KARAT_MATMUL) return sizes;
  sizes.rows = (sizes.rows - 1) % 41 + 1;
  if (variant->op == KARAT_QUANTIZED_MATMUL) {
    sizes.depth *= 8;
  } else if (variant->filters == KARAT_DENSE || variant->filters == KARAT_GROUPED) {
    const int64_t most = variant->filters == KARAT_DENSE ? 67 : 19;
    sizes.columns = (sizes.columns - 1) % most + 1;
    sizes.depth = (sizes.depth - 1) % most + 1;
  }
  return sizes;
}

static int64_t draw_round(karat_rng *rng, int64_t most) {
  const int64_t drawn = KARAT_DRAW(rng, 8, 16, 16, 32, 64), step = MIN(drawn, most);
  return step * karat_draw_between(rng, 1, most / step);
}

static void list_tails(schedule *work) {
  const int share = work->variant->share;
  for (int64_t i = 0; i < LONGEST_TAIL; i++) {
    const karat_sizes sizes = {i + 1, (37 * i + 11) % LONGEST_TAIL + 1,
                               (59 * i + 71) % LONGEST_TAIL + 1};
    if (take_turn(work, share)) emit(work, fitted(work->variant, sizes), KARAT_DRAWN, -1, -1);
  }
  // Decoding has a kernel for each small number of rows, and some kernels take only round sizes.
  const int64_t most = karat_is_convolution(work->variant->op) ? 64 : 256;
  for (int64_t i = 0; i < 56; i++) {
    if (!take_turn(work, MIN(share, 3))) continue;
    karat_sizes sizes = {i < 32 ? i % 16 + 1 : draw_round(&work->rng, most / 2), .depth = 0};
    sizes.columns = draw_round(&work->rng, most);
    sizes.depth = draw_round(&work->rng, i < 32 ? 2 * most : most);
    if (i >= 16 && i < 32) {
      sizes.columns += karat_draw_between(&work->rng, -7, 7);
      sizes.depth += karat_draw_between(&work->rng, -7, 7);
    }
    if (i >= 52) sizes.columns = i - 51;
    emit(work, sizes, KARAT_DRAWN, -1, -1);
  }
}

static void list_data(schedule *work) {
  static const karat_sizes sizes[] = {{16, 32, 128}, {13, 21, 71}, {1, 16, 512}};
  const karat_call typical = karat_call_for(work->variant, *sizes, KARAT_BARE, &work->rng);
  const int kinds = (int)g_strv_length((char **)karat_product_kinds(&typical)),
            share = work->variant->share;
  for (int i = 0; i < 3; i++) {
    for (int kind = 0; kind < kinds; kind++) {
      if (take_turn(work, i == 0 && (kind < 3 || share <= 5) ? 1 : share))
        emit(work, sizes[i], i == 1 ? KARAT_DRAWN : KARAT_BARE, kind, -1);
    }
  }
  for (int kind = 0; kind < kinds; kind++) {
    if (take_turn(work, kind < 2 ? 1 : share))
      emit(work, sizes[kind % 2], KARAT_FULL_SET, kind, -1);
  }
  // Zeros in the rows meet a NaN and an infinity in the weights.
  KARAT_EACH(special, KARAT_NAN_LAST, KARAT_INFINITY_IN_TAIL) {
    if (!karat_has_integer_sums(&typical) && take_turn(work, MIN(share, 3)))
      emit(work, sizes[0], KARAT_BARE, SPARSE_KIND, (int)special);
  }
  for (int special = 0; !karat_has_integer_sums(&typical) && special < KARAT_SPECIAL_COUNT;
       special++) {
    if (take_turn(work, share))
      emit(work, sizes[special / 2 % 2], special % 3 == 2 ? KARAT_FULL_SET : KARAT_BARE, 0,
           special);
  }
}

static void list_corners(schedule *work) {
  const int share = work->variant->share;
  for (int i = 0; i < 7; i++) {
    const karat_sizes sizes = {i & 1 ? 5 : 0, i & 2 ? 8 : 0, i & 4 ? 32 : 0};
    if (take_turn(work, i == 3 ? 1 : share))
      emit(work, sizes, i % 3 ? KARAT_BARE : KARAT_FULL_SET, 0, -1);
  }
  for (int i = 0; i < 20 && work->variant->op != KARAT_QUANTIZED_MATMUL; i++) {
    if (take_turn(work, share))
      emit(work, (karat_sizes){i % 4 ? i % 4 : 19, i % 2 ? 16 : 11, i % 3 ? 32 : 23}, KARAT_BATCHED,
           -1, -1);
  }
}

// Long sums with few outputs, where kernels split them; and many rows or columns, where a grid or a
// narrow index runs out.
static void list_thresholds(schedule *work) {
  const karat_variant *variant = work->variant;
  const bool convolves = karat_is_convolution(variant->op);
  const int64_t deepest = convolves && variant->filters != KARAT_POINTWISE ? 4097 : MOST_TERMS,
                step = variant->op == KARAT_QUANTIZED_MATMUL ? 32 : 1;
  for (int64_t power = 256; power < MOST_TERMS; power *= 2) {
    KARAT_EACH(side, -1, 0, 1) {
      const int64_t few = side ? 3 : (power > 8192 ? 8 : 16);
      if (power < deepest && take_turn(work, variant->share))
        emit(work, (karat_sizes){1 + (power + side) % 3, few, power + side * step}, KARAT_DRAWN,
             side ? 1 : 1 + (int)(g_bit_storage((gulong)power) % 2), -1);
      if (power != 256 && power != 4096 && (power != 65536 || side < 1)) continue;
      if (take_turn(work, variant->share))
        emit(work, (karat_sizes){power + side, few, few}, KARAT_BARE, 0, -1);
      if (take_turn(work, variant->share))
        emit(work, (karat_sizes){1 + (side != 0), power + side, few},
             side > 0 ? KARAT_FULL_SET : KARAT_BARE, 0, -1);
    }
  }
}

// GEN-12. A library chooses how to split a long sum from the number of rows.
static void list_batches(schedule *work) {
  const karat_variant *variant = work->variant;
  const bool convolves = karat_is_convolution(variant->op);
  if (!work->large || variant->matmul.transpose_a || variant->share > 3) return;
  for (int i = 0; i < 2; i++) {
    if (!take_turn(work, convolves || variant->share > 1 ? 2 : 1)) continue;
    const karat_sizes sizes = convolves
                                  ? (karat_sizes){3, 16, variant->filters == KARAT_DENSE ? 32 : 256}
                              : i ? (karat_sizes){40, 16, 4096}
                                  : (karat_sizes){260, 16, 1024};
    karat_case made = {.call = karat_call_for(variant, sizes, KARAT_BARE, &work->rng),
                       .batched_inputs = 1};
    if (convolves) made.call.inputs[0].shape.at[0] = 40;
    if (variant->op == KARAT_QUANTIZED_MATMUL && karat_has_input(&made.call, 4))
      made.batched_inputs |= 1 << 4;
    karat_emit_product(work->sink, made, karat_has_integer_sums(&made.call) ? "bits" : "mirrored",
                       -1, 0);
  }
}

// Several tiles in every direction.
static karat_sizes draw_large_sizes(const karat_variant *variant, karat_rng *rng) {
  static const int most_work[] = {
      [KARAT_DENSE] = 20, [KARAT_POINTWISE] = 22, [KARAT_DEPTHWISE] = 16, [KARAT_GROUPED] = 18};
  const bool convolves = karat_is_convolution(variant->op),
             depthwise = convolves && variant->filters == KARAT_DEPTHWISE;
  const int most = convolves ? most_work[variant->filters] : 24;
  const int64_t work = karat_draw_elements(rng, most - 2, most);
  const karat_list drawn = karat_draw_large_shape(
      rng,
      depthwise ? KARAT_LIST(16, 16) : (convolves ? KARAT_LIST(24, 16, 16) : KARAT_LIST(8, 64, 64)),
      work);
  return (karat_sizes){drawn.at[0], drawn.at[1],
                       MIN(drawn.at[drawn.length - 1], convolves ? 1024 : MOST_TERMS)};
}

static void list_variant(schedule *work) {
  list_tails(work);
  list_data(work);
  list_corners(work);
  list_thresholds(work);
  for (int i = 0; i < DRAWN_LARGE_CASES; i++) {
    if (take_turn(work, work->variant->share))
      emit(work, draw_large_sizes(work->variant, &work->rng), KARAT_DRAWN, -1, -1);
  }
  list_batches(work);
  karat_list_regimes(work->sink, work->variant, work->index, work->large);
  karat_list_special_paths(work->sink, work->variant, work->index, work->large);
  if (work->large) karat_list_combinations(work->sink, work->variant, work->index);
}

static void list_all(karat_sink *sink, bool large) {
  for (const karat_op_def *def = sink->family->ops; def->rules.shape; def++) {
    int count;
    const karat_variant *variants = karat_variants_of(def->op, &count);
    for (int i = 0; i < count && karat_sink_wants_op(sink, def->op); i++)
      list_variant(&(schedule){sink, &variants[i], i, .large = large});
  }
}

void karat_list_products(karat_sink *sink) { list_all(sink, false); }

void karat_list_large_products(karat_sink *sink) {
  list_all(sink, true);
  karat_list_product_layers(sink);
}

// With a stride, a pad can change while every shape stays the same.
static void list_typical(karat_sink *sink, karat_sizes sizes, int most_share) {
  for (const karat_op_def *def = sink->family->ops; def->rules.shape; def++) {
    int count;
    const karat_variant *variants = karat_variants_of(def->op, &count);
    for (int i = 0; i < count; i++) {
      const bool convolves = karat_is_convolution(def->op);
      if (variants[i].share > (convolves ? 3 : most_share) || variants[i].filters != KARAT_DENSE)
        continue;
      karat_rng rng = karat_rng_for(def->op, i, -1);
      karat_case made = {
          .call = karat_call_for(&variants[i], sizes, i % 2 ? KARAT_FULL_SET : KARAT_BARE, &rng)};
      if (convolves && i / 8 % 2 == (most_share > 1))
        made.call.params.conv.stride[0] = made.call.params.conv.stride[1] = 2;
      karat_emit_product(sink, made, karat_product_kinds(&made.call)[0], -1, 0);
      // What an earlier call leaves in a buffer may be multiplied by zero, unless it is infinite.
      if (most_share == 1 || variants[i].share > 1 || !karat_is_float(variants[i].type)) continue;
      made.call = karat_call_for(&variants[i], (karat_sizes){5, 16, 47}, KARAT_BARE, &rng);
      karat_emit_product(sink, made, "bell", KARAT_INFINITY_LAST, 0);
    }
  }
}

void karat_list_typical_products(karat_sink *sink) {
  list_typical(sink, (karat_sizes){6, 10, 14}, 3);
}

void karat_list_typical_large_products(karat_sink *sink) {
  list_typical(sink, (karat_sizes){24, 64, 96}, 1);
  // One row more then needs another tile, though it may keep the plan that was tuned for these.
  list_typical(sink, (karat_sizes){96, 64, 128}, 1);
}

// The most used kernels are drawn most often.
static const karat_variant *draw_variant(karat_op op, karat_rng *rng) {
  int count;
  const karat_variant *variants = karat_variants_of(op, &count);
  for (;;) {
    const karat_variant *drawn = &variants[karat_rng_below(rng, count)];
    if (karat_one_in(rng, drawn->share)) return drawn;
  }
}

static void emit_fresh(karat_sink *sink, karat_call call, karat_rng *rng) {
  const char *kind = draw_kind(&call, rng);
  const int special = (int)karat_rng_below(rng, INT64_C(6) * KARAT_SPECIAL_COUNT);
  karat_emit_product(sink, (karat_case){.call = call}, kind,
                     special < KARAT_SPECIAL_COUNT ? special : -1, (int)karat_rng_below(rng, 3));
}

void karat_draw_product(karat_sink *sink, karat_op op, karat_rng *rng) {
  const karat_variant *variant = draw_variant(op, rng);
  const karat_list drawn = karat_draw_shape(rng, 3, karat_is_convolution(op) ? 1 << 12 : 1 << 16);
  const int64_t longer = op == KARAT_QUANTIZED_MATMUL ? 8 : 1;
  karat_call call = karat_call_for(
      variant, (karat_sizes){drawn.at[0], drawn.at[1], MIN(drawn.at[2] * longer, MOST_TERMS)},
      KARAT_DRAWN, rng);
  if (karat_one_in(rng, 12)) {
    karat_list *shape = &call.inputs[karat_rng_below(rng, 2)].shape;
    shape->at[karat_rng_below(rng, shape->length)]++;
  }
  emit_fresh(sink, call, rng);
}

void karat_draw_large_product(karat_sink *sink, karat_op op, karat_rng *rng) {
  const karat_variant *variant = draw_variant(op, rng);
  const karat_sizes sizes = draw_large_sizes(variant, rng);
  emit_fresh(sink, karat_call_for(variant, sizes, KARAT_DRAWN, rng), rng);
}

void karat_vary_product(karat_sink *sink, const karat_call *planned) {
  const karat_case made = {.call = *planned};
  const char *const *kinds = karat_product_kinds(planned);
  for (const char *const *kind = kinds; *kind; kind++) karat_emit_product(sink, made, *kind, -1, 0);
  karat_emit_product(sink, made, KARAT_PATCHWORK, -1, 0);
  for (int special = 0; special < KARAT_SPECIAL_COUNT; special += 3)
    karat_emit_product(sink, made, *kinds, special, special % 2);
}
