#include "conformance/generator/rows.h"

#include "conformance/cases/draw.h"
#include "conformance/cases/huge.h"

enum { ROWS, WIDTH };

#define DRAWN_CASES 180    // For each element type.
#define FIRST_VARIANT 100  // Apart from the numbers of the other lists.
#define USUAL_ELEMENTS (1 << 16)

typedef struct lister {
  karat_sink *sink;
  const karat_schema *schema;
  int type;
  karat_rng rng;
} lister;

// Each optional input is there in most cases, as in most models.
static karat_setting draw_options(lister *work) {
  const karat_schema *schema = work->schema;
  karat_setting setting = karat_draw_setting(schema, &work->rng);
  setting.type = work->type;
  setting.axes = 1;
  setting.data[0] = KARAT_PATCHWORK;
  for (int i = 1; i < schema->info->input_count; i++)
    setting.data[i] = karat_one_in(&work->rng, 4) ? NULL : schema->data[i][0];
  return setting;
}

static void emit(lister *work, int64_t rows, int64_t width) {
  karat_setting setting = draw_options(work);
  setting.sizes[ROWS] = rows, setting.sizes[WIDTH] = width;
  if (rows % 2 == 0 && karat_one_in(&work->rng, 3)) setting.axes = 2, setting.sizes[ROWS] /= 2;
  if (rows % 6 == 0 && karat_one_in(&work->rng, 2))
    setting.axes = 3, setting.sizes[ROWS] = rows / 6;
  karat_emit_setting(work->sink, &setting);
}

static int64_t draw_width(karat_rng *rng) {
  const int64_t tile = INT64_C(8) << karat_rng_below(rng, 10),
                whole = tile * karat_draw_between(rng, 1, 16), any = karat_rng_below(rng, tile),
                few = karat_draw_between(rng, 1, 7);
  return whole + KARAT_DRAW(rng, 0, 0, 0, any / 8 * 8, any / 4 * 4, any / 2 * 2, any, few, -few);
}

// Enough to meet most kinds of row, unless the case is about a small batch.
static int64_t draw_rows(int64_t width, karat_rng *rng) {
  const int64_t most = MAX(USUAL_ELEMENTS / width, width > 32768 ? 5 : 12),
                some = karat_draw_between(rng, most / 2, most), few = karat_draw_between(rng, 2, 8);
  return KARAT_DRAW(rng, 1, few, some, some, some, INT64_C(1) << (g_bit_storage((gulong)some) - 1));
}

static void list_long_batches(lister *work, int share) {
  static const int64_t shapes[][2] = {
      {66001, 3},  {70000, 8},  {65536, 16}, {33000, 32}, {16390, 64},  {8200, 128},  {4100, 100},
      {4099, 256}, {2049, 197}, {2050, 512}, {1025, 768}, {1027, 1024}, {515, 2048},  {260, 4096},
      {257, 4100}, {130, 8192}, {67, 16384}, {34, 32768}, {513, 1500},  {1031, 4096}, {17, 70001}};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    if ((int)i % share == work->type / 3 || (share > 1 && i < 8))
      emit(work, shapes[i][0], shapes[i][1]);
  }
}

// More rows than a GPU has processors, at the widths of real models. The combinations of one
// element type take turns. One tensor of each is so large that a quick division of its index fails.
static void list_prefills(lister *work, const int64_t *widths, int share) {
  for (const int64_t *width = widths; *width; width++) {
    const int64_t rows = KARAT_DRAW(&work->rng, 256, 257, 272, 300);
    if (*width > 512 && *width <= 8192 && (width - widths) % share == work->type / 3)
      emit(work, rows, *width);
  }
  if (work->type == 0) emit(work, 1030, 14336);
}

// A library chooses how to split a row from the number of rows.
static void list_batches(lister *work, uint8_t batched_inputs) {
  static const int64_t shapes[][2] = {{260, 1100}, {34, 8200}};
  karat_setting setting = karat_usual_setting(work->schema);
  setting.type = work->type;
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
    setting.sizes[ROWS] = shapes[i][0], setting.sizes[WIDTH] = shapes[i][1];
    karat_emit_case(work->sink,
                    (karat_case){.call = karat_call_of(&setting), .batched_inputs = batched_inputs},
                    setting.data);
  }
}

void karat_list_rows(karat_sink *sink, const karat_schema *schema, const int64_t *widths,
                     uint8_t batched_inputs) {
  // The combinations that have one element type share its cases.
  const int types = (int)g_strv_length(schema->types), share = types / 3;
  for (int type = 0; type < types; type++) {
    lister work = {sink, schema, type, karat_rng_for(schema->op, FIRST_VARIANT, type)};
    for (const int64_t *width = widths; *width; width++) {
      if (*width <= 32768 || (width - widths) % share == type / 3 || karat_one_in(&work.rng, 2))
        emit(&work, draw_rows(*width, &work.rng), *width);
      if (*width <= 16384 / share) emit(&work, karat_draw_between(&work.rng, 17, 24), *width);
    }
    list_prefills(&work, widths, share);
    for (int i = 0; i < DRAWN_CASES / share; i++) {
      const int64_t width = draw_width(&work.rng);
      emit(&work, draw_rows(width, &work.rng), width);
    }
    list_long_batches(&work, share);
    list_batches(&work, batched_inputs);
  }
}

void karat_list_huge_rows(karat_sink *sink, const karat_schema *schema, uint8_t batched_inputs) {
  static const karat_huge_layout first = {.inputs = {{.step = 61}}, .outputs = {{.step = 61}}},
                                 both = {.inputs = {{.step = 61}, {.step = 61}},
                                         .outputs = {{.step = 61}}};
  karat_setting setting = karat_usual_setting(schema);
  setting.sizes[WIDTH] = 4096;
  for (setting.type = 0; setting.type < 3; setting.type++) {
    karat_size_limit limits[8];
    const int count = karat_size_limits_of(karat_call_of(&setting).inputs[0].dtype, limits);
    for (int i = 0; i < count; i++) {
      setting.sizes[ROWS] = karat_rows_at(limits[i], setting.sizes[WIDTH]);
      const karat_call whole = karat_call_of(&setting);
      // Three tensors of about 2^32 bytes do not fit in memory, and two do.
      const bool second = batched_inputs & 2, fits = karat_byte_count(whole.inputs) < 3u << 30;
      const karat_setting chosen = second && !fits ? karat_without_optional(setting) : setting;
      const karat_call call = karat_call_of(&chosen);
      karat_emit_call(sink, &call, chosen.data, second && fits ? &both : &first);
    }
  }
}

const karat_axes *karat_axes_of_rows(const karat_call *call, bool of_output) {
  static const karat_axes rows = {
      2,
      {{"first extent", "index of the first dimension", 0}, {"width", "column", KARAT_LAST_DIM}}};
  (void)call, (void)of_output;
  return &rows;
}
