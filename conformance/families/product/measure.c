// Finds how many bits a port's products keep, from calls in which one sum has a few chosen terms
// and every other element is zero.
#include <math.h>

#include "conformance/cases/formats.h"
#include "conformance/families/product/operand.h"

#define SMALL \
  0x1p-12f  // The accumulator's last place is looked for from here up, within f16's range.
#define MOST_TERMS 3

typedef struct term {
  int64_t position;  // Among the sum's terms that are not padding. -1 is the last.
  float row, column;
} term;

typedef struct bench {
  karat_call call;  // With data of its own.
  karat_product product;
  karat_spot spot;
  const karat_tried_port *port;
  GArray *places[2];
  bool broken;  // The port has given no answer.
} bench;

static void clear_inputs(bench *work) {
  for (int i = 0; i < karat_ops[work->call.op].input_count; i++) {
    karat_tensor *input = karat_input(&work->call, i);
    memset(input->data, 0, karat_byte_count(input));
    for (int64_t j = 0; i >= 3 && input->dtype == KARAT_F32 && j < karat_element_count(input); j++)
      karat_store(input, j, 1);
  }
  // Weights in a block format are all 1, and the row has the whole of each term.
  const karat_operand weights = karat_operand_of(&work->product, KARAT_COLUMN);
  for (int64_t i = 0; weights.scales && i < weights.count; i++)
    karat_put_whole(&weights, i, 1, -weights.least);
}

static double sum_of(bench *work, const term terms[MOST_TERMS]) {
  clear_inputs(work);
  for (const term *each = terms; each < terms + MOST_TERMS && each->row != 0; each++) {
    const int64_t position = each->position < 0 ? work->places[0]->len - 1 : each->position;
    karat_store(work->call.inputs, g_array_index(work->places[0], int64_t, position),
                work->product.block ? each->row * each->column : each->row);
    if (!work->product.block)
      karat_store(&work->call.inputs[1], g_array_index(work->places[1], int64_t, position),
                  each->column);
  }
  karat_tensor output;
  work->broken = work->broken || !work->port->compute(work->port->context, &work->call, &output);
  if (work->broken) return NAN;
  const double sum = karat_load(&output, karat_output_place(&work->product, work->spot));
  g_free(output.data);
  return sum;
}

// Both factors are within the range of every type.
static term term_of(int64_t position, float value) {
  const float column = ldexpf(1, ilogbf(value) / 2);
  return (term){position, value / column, column};
}

// What comes of a small term that is added to a large one, which is then taken away.
static double left_of(bench *work, int bits, int64_t position, float small) {
  const float large = ldexpf(SMALL, bits);
  return sum_of(
      work, (term[MOST_TERMS]){term_of(0, large), term_of(position, small), term_of(-1, -large)});
}

// 24 if it keeps them all, and 0 if the port's sums make no sense. A kernel has several
// accumulators, so the small term is tried in the places where it may meet the large one.
static int measure_accumulator(bench *work, int64_t *where) {
  const int64_t count = work->places[0]->len,
                positions[] = {1, 4, 8, 16, 32, 64, 128, count / 2, count - 2};
  int kept = 24;
  for (size_t i = 0; i < G_N_ELEMENTS(positions); i++) {
    if (positions[i] < 1 || positions[i] > count - 2) continue;
    if (left_of(work, 1, positions[i], SMALL) != SMALL) return 0;
    for (; left_of(work, kept - 1, positions[i], SMALL) != SMALL && !work->broken; kept--)
      *where = positions[i];
  }
  return work->broken ? 0 : kept;
}

static double product_with_one(bench *work, karat_side side, float factor) {
  return sum_of(work, (term[MOST_TERMS]){
                          {0, side == KARAT_ROW ? factor : 1, side == KARAT_ROW ? 1 : factor}});
}

// Only as many bits can be seen as the output has.
static int measure_operands(bench *work, int most, karat_side *narrowest) {
  int kept = most;
  for (karat_side side = KARAT_ROW; side <= (work->product.block ? KARAT_ROW : KARAT_COLUMN);
       side++) {
    for (; kept > 1 &&
           product_with_one(work, side, 1 + ldexpf(1, 1 - kept)) != 1 + ldexp(1, 1 - kept);
         kept--)
      *narrowest = side;
  }
  return kept;
}

static bool flushes(bench *work) {
  const karat_dtype type = work->call.inputs[0].dtype;
  const float subnormal = (float)karat_format_of(type)->smallest_normal / 2,
              factor = work->product.block ? 1 : 64;
  return karat_round(work->call.outputs[0].dtype, subnormal * factor) != 0 &&
         sum_of(work, (term[MOST_TERMS]){{0, subnormal, factor}}) == 0;
}

static bool truncates_output(bench *work, int kept) {
  const int precision = karat_format_of(work->call.outputs[0].dtype)->precision;
  return precision + 2 <= kept &&
         sum_of(work, (term[MOST_TERMS]){term_of(0, 2), term_of(1, ldexpf(3, -precision))}) == 2;
}

static const char *like(int bits, bool of_sum, bool cuts) {
  if (bits == 11) return of_sum ? ", as f16 does" : ", as TF32 does";
  if (bits == 8) return ", as bf16 does";
  return bits == 14 && of_sum && cuts ? ", as the fp8 units of Ada and Hopper do" : "";
}

static bool is_news(int measured, int most, int64_t declared) {
  return measured > 1 && measured < (declared ? MIN(declared, most) : most);
}

static void describe(bench *work, GString *text) {
  const karat_kernel *kernel = work->port->kernel;
  int64_t where = 1;
  const int in_sum =
      product_with_one(work, KARAT_ROW, 1.5f) == 1.5 ? measure_accumulator(work, &where) : 0;
  if (in_sum == 0) return;
  karat_side side = KARAT_ROW;
  const int most = MIN(MIN(karat_format_of(work->call.inputs[0].dtype)->precision,
                           karat_format_of(work->call.outputs[0].dtype)->precision),
                       in_sum),
            of_operand = measure_operands(work, most, &side);
  bool cuts =
      of_operand < most && product_with_one(work, side, 1 + ldexpf(3, -1 - of_operand)) == 1;
  if (is_news(of_operand, most, kernel->operand_bits))
    g_string_append_printf(text,
                           "it keeps %d bits of each operand%s, and %s;\ndeclare `operand_bits = "
                           "%d` if that is meant\n",
                           of_operand, like(of_operand, false, cuts),
                           cuts ? "cuts the rest off" : "rounds the rest", of_operand);
  if (is_news(in_sum, 24, kernel->accumulator_bits)) {
    cuts = left_of(work, in_sum, where, 1.5f * SMALL) == 0;
    g_string_append_printf(text,
                           "it keeps %d bits while summing%s, and %s;\ndeclare `accumulator_bits = "
                           "%d` if that is meant\n",
                           in_sum, like(in_sum, true, cuts),
                           cuts ? "cuts the rest off" : "rounds the rest", in_sum);
  }
  if (!kernel->flushes_subnormals && flushes(work))
    g_string_append(
        text,
        "it takes a subnormal factor as zero;\ndeclare `flushes_subnormals` if that is meant\n");
  if (truncates_output(work, in_sum))
    g_string_append(text, "it cuts the sum off to store it, and must round it to nearest\n");
}

// The sum of an output in the middle, which in a convolution meets the least padding.
static void choose_sum(bench *work) {
  const karat_product *product = &work->product;
  const int64_t *size = product->output.size;
  work->spot.row = karat_is_convolution(work->call.op) ? size[0] / 2 * size[1] + size[1] / 2 : 0;
  g_autofree int64_t *row = g_new(int64_t, product->depth + 1),
                     *column = g_new(int64_t, product->depth + 1);
  karat_find_places(product, KARAT_ROW, 0, work->spot.row, row);
  karat_find_places(product, KARAT_COLUMN, 0, 0, column);
  for (int64_t i = 0; i < product->depth; i++) {
    if (row[i] == KARAT_PADDING) continue;
    g_array_append_val(work->places[0], row[i]);
    g_array_append_val(work->places[1], column[i]);
  }
}

char *karat_measure_product(const karat_call *failed, const karat_tried_port *port) {
  g_autoptr(GArray) of_row = g_array_new(false, false, sizeof(int64_t)),
                    of_column = g_array_new(false, false, sizeof(int64_t));
  bench work = {*failed, .port = port, .places = {of_row, of_column}};
  work.product = karat_product_of(&work.call);
  if (karat_has_integer_sums(failed) || work.product.scales[KARAT_ROW] ||
      !karat_has_elements(failed))
    return NULL;
  choose_sum(&work);
  // With fewer terms, a narrow sum cannot be told from narrow operands.
  if (of_row->len < MOST_TERMS) return NULL;
  work.call.outputs[0].data = NULL;
  for (int i = 0; i < karat_ops[failed->op].input_count; i++)
    karat_input(&work.call, i)->data = g_malloc(karat_byte_count(karat_input(failed, i)) + 1);
  GString *text = g_string_new(NULL);
  describe(&work, text);
  karat_call_release(&work.call);
  char *lines = g_string_free(text, text->len == 0 || work.broken);
  return lines ? g_strchomp(lines) : NULL;
}
