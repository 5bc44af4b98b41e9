// The contest on matrix products and convolutions.
#include <math.h>

#include "conformance/judge/comparison.h"
#include "conformance/planted/proof/rival_rules.h"

#define ANY "{f32,f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz,i8,u8}"

// Each has the 1,000 outputs that TOSA asks for.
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
    "weights=32x256x3x3 padding=1}",
    NULL};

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
  const karat_truths truths = {trial, g_new(double, count), .magnitudes = g_new(double, count)};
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

const karat_contest karat_product_contest = {
    "products",
    (const karat_op[]){KARAT_MATMUL, KARAT_CONV2D, -1},
    calls,
    (const karat_rival *const[]){&karat_ggml_rule, &karat_pytorch_rule, &karat_kernelbench_rule,
                                 &karat_tosa_rule, NULL},
    redraw,
    truths_of};
