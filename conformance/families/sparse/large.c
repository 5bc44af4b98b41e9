// K15: large sparse tensors, and the kinds of indices that they and a user's own calls get.
#include "conformance/cases/draw.h"
#include "conformance/families/sparse/recipe.h"
#include "conformance/generator/layers.h"

#define DRAWS 24

static bool validates(const karat_case *entries) {
  return entries->call.op == KARAT_SPARSE_VALIDATE || entries->call.params.sparse.validate_indices;
}

static karat_index_recipe with_defect(int64_t kind, int64_t row, int64_t axis) {
  return (karat_index_recipe){.clustered = true, .defects = {{(karat_defect_kind)kind, row, axis}}};
}

// The sound kinds come first. A call that validates takes only ascending rows as sound.
enum { SOUND_KINDS = 8, KINDS = 14 };

static void emit(karat_sink *sink, karat_case entries, int64_t rows, int64_t kind, karat_rng *rng) {
  static const karat_disorder disorders[SOUND_KINDS] = {
      KARAT_SHUFFLED, KARAT_DUPLICATES, KARAT_ASCENDING,  KARAT_DUPLICATES,
      KARAT_SHUFFLED, KARAT_ASCENDING,  KARAT_DESCENDING, KARAT_DUPLICATES};
  const int64_t rank = entries.call.params.sparse.shape.length;
  karat_index_recipe recipe = {.clustered = kind != 7};
  if (kind < SOUND_KINDS && !validates(&entries)) {
    recipe.disorder = disorders[kind];
    recipe.transposed = kind == 2;
    recipe.grouped = kind == 5;
  } else if (kind >= SOUND_KINDS) {
    if (rows < 4 || rank == 0) return;
    const karat_defect_kind defects[] = {KARAT_REPEAT,    KARAT_SWAP,      KARAT_THE_EXTENT,
                                         KARAT_MINUS_ONE, KARAT_PLUS_2_32, KARAT_RESTART};
    const int64_t any = karat_draw_between(rng, 1, rows - 2);
    const int64_t row = KARAT_DRAW(rng, any, any, rows / 2, rows - 1),
                  axis = karat_rng_below(rng, rank);
    recipe = with_defect(defects[kind - SOUND_KINDS], row, axis);
    // K11: a later thread finds a bad row too, and may find it sooner.
    if (row == any && karat_one_in(rng, 2))
      recipe.defects[1] = (karat_defect){
          (karat_defect_kind)KARAT_DRAW(rng, KARAT_REPEAT, KARAT_THE_EXTENT), rows - 1, 0};
  }
  if (entries.call.op != KARAT_SPARSE_VALIDATE && (kind == 3 || kind == 4 || kind == 5)) {
    const int64_t any = karat_rng_below(rng, KARAT_LANDMARK_COUNT);
    karat_emit_sparse_with_landmarks(
        sink, entries, rows, recipe,
        (karat_landmark)(kind == 3 ? KARAT_NO_BITS : (kind == 4 ? KARAT_SIGN_BIT : any)));
  } else {
    karat_emit_sparse(sink, entries, rows, recipe);
  }
}

static karat_case case_of(karat_op op, int64_t dtype, karat_list shape, bool unchecked) {
  return op == KARAT_SPARSE_TO_DENSE && unchecked ? karat_unchecked_case(dtype, shape)
                                                  : karat_sparse_case(op, dtype, shape);
}

void karat_vary_sparse(karat_sink *sink, const karat_call *planned) {
  const karat_sparse_params *params = &planned->params.sparse;
  karat_case entries =
      case_of(planned->op, karat_call_type(planned), params->shape, !params->validate_indices);
  entries.call.params = planned->params;
  const int64_t rows = planned->inputs[0].shape.at[0];
  karat_rng rng = karat_rng_for(planned->op, 0, 0);
  for (int kind = 0; kind < KINDS; kind++) emit(sink, entries, rows, kind, &rng);
  for (karat_disorder disorder = 0; disorder < KARAT_DISORDER_COUNT; disorder++)
    karat_emit_sparse(sink, entries, rows, (karat_index_recipe){.disorder = disorder});
}

static void draw(karat_sink *sink, karat_op op, int64_t dtype, int64_t size, karat_rng *rng) {
  const int64_t rows = karat_draw_large_shape(rng, KARAT_LIST(1), size).at[0];
  const bool dense = op == KARAT_SPARSE_TO_DENSE;
  karat_list least = KARAT_LIST(4, 4, 4, 4, 4);
  least.length = KARAT_DRAW(rng, 1, 2, 2, 2, 2, 3, 3, 4, 5);
  // Keys that fit 32 bits, 53 or 64 only just, or not at all.
  const int64_t places = dense ? size * KARAT_DRAW(rng, 4, 8, 16)
                               : INT64_C(1) << KARAT_DRAW(rng, 24, 28, 31, 33, 40, 48, 55);
  karat_list shape = karat_draw_large_shape(rng, least, MAX(places, 4 * size));
  if (!dense && karat_one_in(rng, 6)) shape.at[shape.length - 1] = INT64_MAX;
  karat_case entries = case_of(op, dtype, shape, karat_one_in(rng, 2));
  karat_list *order = &entries.call.params.sparse.order;
  if (!dense && karat_one_in(rng, 3)) {
    const int64_t turn = karat_rng_below(rng, shape.length);
    for (int64_t i = 0; i < shape.length; i++)
      order->at[i] = (shape.length + turn - i) % shape.length;
  }
  const int64_t kind = op == KARAT_SPARSE_VALIDATE && !karat_one_in(rng, 4)
                           ? karat_draw_between(rng, SOUND_KINDS, KINDS - 1)
                           : karat_rng_below(rng, karat_one_in(rng, 2) ? SOUND_KINDS : KINDS);
  emit(sink, entries, rows, kind, rng);
}

void karat_draw_large_sparse(karat_sink *sink, karat_op op, karat_rng *rng) {
  const int64_t dtype =
      KARAT_DRAW(rng, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F32, KARAT_F64, KARAT_I64);
  draw(sink, op, dtype, karat_draw_elements(rng, 12, 18), rng);
}

static void list_layers(karat_sink *sink, karat_op op, karat_rng *rng) {
  size_t count;
  const karat_layer *layers = karat_layers_of(&karat_sparse_family, &count);
  for (int64_t i = 0; i < (int64_t)count; i++) {
    const karat_call *model = &layers[i].call;
    karat_list shape = model->params.sparse.shape;
    const int64_t rows = model->inputs[0].shape.at[0];
    if (op == KARAT_SPARSE_TO_DENSE && model->op != op) continue;
    karat_sink_names_layer(sink, layers[i].name);
    emit(sink, case_of(op, karat_call_type(model), shape, false), rows, i % 4, rng);
    if (op == KARAT_SPARSE_REORDER && i % 2 == 0)
      emit(sink, case_of(op, KARAT_F32, shape, false), rows / 4, 5, rng);
    for (int64_t dim = 0; dim < shape.length; dim++) shape.at[dim] += shape.at[dim] % 2 ? -2 : 1;
    g_autofree char *name = g_strconcat("near_", layers[i].name, NULL);
    karat_sink_names_layer(sink, name);
    emit(sink,
         case_of(op, model->inputs[1].dtype == KARAT_F32 ? KARAT_F16 : KARAT_F32, shape, true),
         rows / 2 + 1, op == KARAT_SPARSE_VALIDATE ? SOUND_KINDS + i % 6 : (i + 1) % 4, rng);
  }
  karat_sink_names_layer(sink, NULL);
}

// K11: two rows that only a comparison across the shares of two threads tells apart. The shares may
// be equal ones of the rows or of the pairs, rounded either way, or have a fixed size.
static void list_seams(karat_sink *sink, karat_op op) {
  const bool dense = op == KARAT_SPARSE_TO_DENSE, sorts = op == KARAT_SPARSE_REORDER;
  const int64_t kind = sorts ? KARAT_SWAP : KARAT_REPEAT;
  karat_case entries = case_of(op, KARAT_F32, KARAT_LIST(509, dense ? 503 : 1000003), false);
  KARAT_EACH(rows, 32769, 2 * KARAT_EVEN_SHARES, 70003) {
    KARAT_EACH(threads, 2, 3, 8) {
      for (int64_t past = 0; past < (rows % 2 ? 2 : 1); past++) {
        entries.threads = (uint8_t)threads;
        if (threads != 3 || op == KARAT_SPARSE_VALIDATE)
          karat_emit_sparse(sink, entries, rows, with_defect(kind, rows / threads + past, 0));
      }
    }
  }
  entries.threads = 0;
  KARAT_EACH(seam, 8192, 16384, 32768, 65536) {
    for (int64_t past = 0; past < 2; past++) {
      const int64_t rows = MAX(seam + 4099, 66000);
      karat_emit_sparse(sink, entries, rows,
                        with_defect(past && !dense ? KARAT_SWAP : kind, seam + past, 0));
      if (op == KARAT_SPARSE_VALIDATE)
        karat_emit_sparse(sink, entries, rows,
                          with_defect(past ? kind : KARAT_SWAP, seam + past, 0));
    }
  }
}

// K1 and K3: more rows than 18 and 20 bits count; and dense outputs that are written past the
// cache, or have more elements than f32 can count.
static void list_longest(karat_sink *sink, karat_op op, karat_rng *rng) {
  if (op == KARAT_SPARSE_VALIDATE) {
    const karat_case entries = case_of(op, KARAT_I64, KARAT_LIST(138493, 26744), false);
    emit(sink, entries, 270001, 0, rng);
    karat_emit_sparse(sink, entries, 1048592, with_defect(KARAT_REPEAT, 1048592 / 2, 0));
    karat_emit_sparse(sink, entries, 1048592, with_defect(KARAT_THE_EXTENT, 1048591, 1));
    return;
  }
  KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64) {
    const int64_t width = 4099 / (int64_t)karat_dtype_size((karat_dtype)dtype) | 1;
    // In the first two, more rows than 16 bits count share each leading coordinate.
    const int64_t height = dtype == KARAT_F32 ? 3 : (dtype == KARAT_U8 ? 1 : 1027);
    emit(sink, case_of(op, dtype, KARAT_LIST(height, 1027 / height * width), true),
         dtype == KARAT_F32 ? 270001 : 70001, 1, rng);
    if (op != KARAT_SPARSE_TO_DENSE) continue;
    karat_sink_streams(sink, true);
    emit(sink, case_of(op, dtype, KARAT_LIST(width / 100 * KARAT_EVEN_SHARES + 1), false), 4099, 4,
         rng);
    karat_sink_streams(sink, false);
    if (dtype == KARAT_U8)
      emit(sink, case_of(op, dtype, KARAT_LIST(337, 50257), true), 20011, 0, rng);
  }
}

void karat_list_large_sparse(karat_sink *sink) {
  for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++) {
    if (!karat_sink_wants_op(sink, op)) continue;
    KARAT_EACH(dtype, KARAT_U8, KARAT_F16, KARAT_F32, KARAT_F64, KARAT_I64) {
      for (int number = 0; number < (dtype == KARAT_F32 ? 2 * DRAWS : DRAWS); number++) {
        karat_rng rng = karat_rng_for(op, dtype, number);
        draw(sink, op, dtype, number % 8 == 7 ? 1 << 16 : 1 << (12 + number % 3), &rng);
      }
    }
    karat_rng rng = karat_rng_for(op, -1, 0);
    list_layers(sink, op, &rng);
    list_seams(sink, op);
    list_longest(sink, op, &rng);
  }
}
