// Writes the table of docs/evidence.md that scores Karat's verdict and those of other projects, on
// the same calls and the same planted products. With --check it fails if that table is out of date.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "conformance/base/resources.h"
#include "conformance/diagnosis/known_faults.h"
#include "conformance/judge/comparison.h"
#include "conformance/planted/proof/plain_run.h"
#include "conformance/planted/proof/rival_rules.h"
#include "conformance/suite/conventions.h"

#define PAGE "docs/evidence.md"
#define START "<!-- rivals -->\n"
#define END "<!-- end of rivals -->"
#define PRECISION_CLASS 7
#define ANY "{f32,f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz,i8,u8}"

// Every rule gets these. Each has the 1,000 outputs that TOSA asks for.
static const char *const calls[] = {
    "matmul " ANY
    " {a=64x64 b=64x64,a=35x131 b=131x37 bias=37,a=131x35 b=131x37 transpose_a=true,"
    "a=1x256 b=1024x256 transpose_b=true,a=2x3x4x40 b=2x1x40x48,a=32x259 b=259x32 dtype=f32,"
    "a=33x64 b=48x64 bias=48 a_scale=33 b_scale=48 transpose_b=true dtype=bf16}",
    "matmul {f32,f16,bf16,f8_e4m3,i8} a=16x4099 b=64x4099 bias=64 transpose_b=true",
    "conv2d {f32,f16,bf16} {input=1x16x10x10 weights=16x16x3x3 padding=1,"
    "input=2x3x25x23 weights=5x3x3x5 bias=5 stride=2x1 padding=0x1x2x2,input=1x8x8x35 "
    "weights=19x3x3x35 bias=19 padding=1 layout=NHWC,"
    "input=1x12x12x8 weights=16x3x3x1 bias=16 dilation=2 padding=2 groups=8 layout=NHWC,"
    "input=1x32x16x16 weights=24x16x1x1 bias=24 stride=2 groups=2,input=1x256x6x6 "
    "weights=32x256x3x3 padding=1}"};

typedef struct contest {
  const karat_rival *rival;  // NULL for Karat.
  GArray *calls;
} contest;

// TOSA's numbering of a term, which for an image repeats with the kernel.
static int64_t term_of(const karat_product *product, int input, int64_t place) {
  const karat_call *call = product->call;
  if (call->op == KARAT_MATMUL) {
    const bool adjacent =
        input ? call->params.matmul.transpose_b : !call->params.matmul.transpose_a;
    return (adjacent ? place : place / product->lines[input]) % product->depth;
  }
  const karat_images *images = input ? &product->filters : &product->input;
  const int64_t *kernel = product->filters.size, area = images->size[0] * images->size[1],
                channels = product->filters.channels;
  const bool planar = call->params.conv.layout == KARAT_NCHW;
  const int64_t pixel = (planar ? place : place / images->channels) % area,
                channel = (planar ? place / area : place) % channels;
  return (pixel / images->size[1] % kernel[0] * kernel[1] + pixel % images->size[1] % kernel[1]) *
             channels +
         channel;
}

// Integers keep their random bits, and scales their values.
static void redraw(const karat_rival *rival, karat_call *planned, int trial, karat_rng *rng) {
  const karat_product product = karat_product_of(planned);
  for (int input = 0; input < 3 && karat_is_real(planned->inputs[0].dtype); input++) {
    for (int64_t place = 0; place < karat_element_count(&planned->inputs[input]); place++) {
      const karat_draw_site site = {&product, trial, input, place,
                                    input < 2 ? term_of(&product, input, place) : 0};
      karat_store(&planned->inputs[input], place, (float)rival->draw(&site, rng));
    }
  }
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the analyzer does not know g_autofree.
static karat_truths *truths_of(const karat_call *planned, int trial) {
  const karat_product product = karat_product_of(planned);
  const int64_t count = karat_element_count(planned->outputs), depth = product.depth;
  const karat_dtype type = planned->inputs[0].dtype;
  const double least = karat_is_real(type) ? karat_format_of(type)->smallest_normal : 0;
  const karat_truths truths = {trial, g_new(double, count), g_new(double, count)};
  g_autofree int64_t *places = g_new(int64_t, depth);
  g_autofree float *x = g_new(float, depth), *w = g_new(float, depth);
  for (int64_t i = 0; i < count; i++) {
    const karat_spot spot = {i / product.lines[0] / product.lines[1],
                             i / product.lines[1] % product.lines[0], i % product.lines[1]};
    if (spot.column == 0) {
      karat_find_places(&product, KARAT_ROW, spot.batch, spot.row, places);
      karat_load_factors(&product, KARAT_ROW, places, x);
    }
    karat_find_places(&product, KARAT_COLUMN, spot.batch, spot.column, places);
    karat_load_factors(&product, KARAT_COLUMN, places, w);
    double sum = 0, magnitude = 0;
    for (int64_t j = 0; j < depth; j++) {
      sum += (double)x[j] * w[j];
      magnitude += MAX(fabsf(x[j]), least) * MAX(fabsf(w[j]), least);
    }
    const double scale = (double)karat_output_scale(&product, KARAT_ROW, spot) *
                         karat_output_scale(&product, KARAT_COLUMN, spot),
                 bias = karat_bias_of(&product, spot);
    truths.values[karat_output_place(&product, spot)] = sum * scale + bias;
    truths.magnitudes[karat_output_place(&product, spot)] = magnitude * scale + fabs(bias);
  }
  return g_memdup2(&truths, sizeof truths);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// A rival leaves out a trial in which it would fail the reference, as its users would.
static bool add_trials(const karat_case *usual, void *context) {
  const contest *work = context;
  karat_rng rng = karat_rng_from(usual->id);
  for (int trial = 0;
       trial < (karat_is_real(usual->call.inputs[0].dtype) ? work->rival->trials : 1); trial++) {
    karat_call call;
    karat_case_build(usual, &call);
    (void)karat_plan(&call);
    redraw(work->rival, &call, trial, &rng);
    karat_add_plain_call(work->calls, call, truths_of(&call, trial));
    const karat_plain_call *added =
        &g_array_index(work->calls, karat_plain_call, work->calls->len - 1);
    if (call.outputs[0].dtype != KARAT_I32 && !work->rival->accepts(&added->call, added->context))
      work->calls->len--;
  }
  return false;
}

// Karat gets its own kinds of data on those calls, and none of its placements.
static bool add_kind(const karat_case *each, void *context) {
  const contest *work = context;
  if (each->has_offsets) return true;
  karat_call call;
  karat_case_build(each, &call);
  karat_add_plain_call(work->calls, call, NULL);
  return true;
}

static const karat_rival *judging;

static bool accepts(const karat_kernel *kernel, const karat_plain_call *one,
                    const karat_call *ran) {
  if (ran->outputs[0].dtype == KARAT_I32)
    return memcmp(one->call.outputs[0].data, ran->outputs[0].data,
                  karat_byte_count(ran->outputs)) == 0;
  if (judging) return judging->accepts(ran, one->context);
  const karat_result result = {.view = KARAT_COPY, .output_count = 1, .outputs = {ran->outputs[0]}};
  karat_allowances allowances = karat_allowances_for(kernel, -1);
  allowances.undiagnosed = true;
  g_auto(karat_verdict) verdict = karat_judge(&one->call, KARAT_OK, &result, allowances);
  return verdict.grade <= KARAT_GRADE_BOUNDED;
}

typedef enum column {
  ALL_FAULTS,
  OF_PRECISION,
  PLAIN_VARIANTS,
  DECLARED_VARIANTS,
  COLUMN_COUNT
} column;

static bool declares_anything(const karat_change *variant) {
  g_autoptr(karat_session) session = karat_open_planted(variant);
  const karat_kernel *kernel = &karat_session_port(session)->kernels[KARAT_MATMUL];
  return kernel->operand_bits || kernel->accumulator_bits || kernel->flushes_subnormals;
}

// A bit for each column that counts it. Faults that any kernel can have are in none.
static unsigned columns_of(const karat_change *change) {
  if (change == karat_changes || change->kind == KARAT_HUGE_FAULT ||
      karat_change_touches(change, KARAT_CAST) ||
      !(karat_change_touches(change, KARAT_MATMUL) || karat_change_touches(change, KARAT_CONV2D)))
    return 0;
  if (change->kind == KARAT_VARIANT)
    return 1u << (declares_anything(change) ? DECLARED_VARIANTS : PLAIN_VARIANTS);
  return 1u << ALL_FAULTS |
         (unsigned)(change->kind == KARAT_FAULT && change->class_number == PRECISION_CLASS)
             << OF_PRECISION;
}

static void append_row(GString *table, const karat_rival *rival, const unsigned *columns) {
  contest work = {rival, g_array_new(false, false, sizeof(karat_plain_call))};
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
    karat_walk_typed_calls(calls[i], rival ? add_trials : add_kind, &work);
  judging = rival;
  int failed[COLUMN_COUNT] = {0}, counted[COLUMN_COUNT] = {0};
  for (karat_change_id id = 0; id < KARAT_CHANGE_COUNT; id++) {
    const bool fails =
        columns[id] && karat_fails_plain_calls(&karat_changes[id], work.calls, accepts);
    if (columns[id] && fails == (karat_changes[id].kind == KARAT_VARIANT))
      printf("%s %s %s\n", rival ? rival->name : "Karat", fails ? "fails" : "misses",
             karat_changes[id].name);
    for (column each = 0; each < COLUMN_COUNT; each++) {
      counted[each] += (int)(columns[id] >> each & 1);
      failed[each] += fails && columns[id] >> each & 1;
    }
    (void)fflush(stdout);
  }
  g_string_append_printf(
      table, "| %s | %s", rival ? rival->name : "Karat",
      rival ? rival->rule : "[Its bounds](spec/bounds.md#products), on its kinds of data");
  for (column each = 0; each < COLUMN_COUNT; each++)
    g_string_append_printf(table, " | %d of %d", failed[each], counted[each]);
  g_string_append(table, " |\n");
  for (guint i = 0; i < work.calls->len; i++)
    karat_call_release(&g_array_index(work.calls, karat_plain_call, i).call);
  g_array_unref(work.calls);
}

static char *page_with_table(const char *page) {
  static unsigned columns[KARAT_CHANGE_COUNT];
  for (karat_change_id id = 0; id < KARAT_CHANGE_COUNT; id++)
    columns[id] = columns_of(&karat_changes[id]);
  const char *start = strstr(page, START), *end = strstr(page, END);
  if (!start || !end) g_error(PAGE " has lost the marks round its table of rivals");
  GString *text = g_string_new_len(page, start - page + (gssize)strlen(START));
  g_string_append(text,
                  "\n| Test | Its rule | Faults caught | Those of precision | False alarms | On "
                  "declared arithmetic |\n"
                  "|---|---|---|---|---|---|\n");
  append_row(text, NULL, columns);
  for (const karat_rival *rival = karat_rivals; rival->name; rival++)
    append_row(text, rival, columns);
  g_string_append_printf(text, "\n%s", end);
  return g_string_free(text, false);
}

int main(int argc, char **argv) {
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});  // Some faults crash.
  const char *root = g_getenv("BUILD_WORKSPACE_DIRECTORY");
  const bool checks = argc == 2 && strcmp(argv[1], "--check") == 0;
  g_autofree char *path = checks ? karat_resource(PAGE)
                                 : g_build_filename(root ? root : ".", PAGE, NULL),
                  *page = NULL;
  g_autoptr(GError) error = NULL;
  if (g_file_get_contents(path, &page, NULL, &error)) {
    g_autofree char *wanted = page_with_table(page);
    if (!checks) {
      g_file_set_contents(path, wanted, -1, &error);
    } else if (strcmp(page, wanted) != 0) {
      (void)KARAT_FAIL(&error,
                       PAGE " is out of date: tools/bazel run //conformance/planted:rivals");
    }
  }
  if (error) printf("%s\n", error->message);
  return error != NULL;
}
