#include "conformance/planted/proof/conventional.h"

#include <math.h>
#include <string.h>

#include "conformance/families/pool/recipe.h"
#include "conformance/families/random/recipe.h"
#include "conformance/families/slice/recipe.h"
#include "conformance/families/sparse/recipe.h"
#include "conformance/families/winograd/recipe.h"
#include "conformance/judge/comparison.h"
#include "conformance/planted/proof/plain_run.h"
#include "conformance/suite/registry.h"

#define TOLERANCE 1e-3
#define FLOATS "{f32,f16,bf16}"
#define FP8 "f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz"

// In each family: small, round, odd, large, and one with the options set.

// One list here has cases of every family.
static karat_sink *for_family(karat_sink *sink, karat_family family) {
  sink->family = karat_families()[family];
  return sink;
}

static void list_random(karat_sink *sink, karat_case fill) {
  const karat_list shapes[] = {KARAT_LIST(10), KARAT_LIST(32, 32), KARAT_LIST(7, 13),
                               KARAT_LIST(10000), KARAT_LIST(2, 3, 4, 5)};
  for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
    karat_emit_fill(sink, fill, shapes[i],
                    (karat_fill_state){.has_key = true, .key = 42 + i, .boundary = 128}, "seeded");
}

static void list_moves(karat_sink *sink, int64_t dtype) {
  const karat_list slices[][4] = {
      {KARAT_LIST(10), KARAT_LIST(2), KARAT_LIST(5), KARAT_LIST(2)},
      {KARAT_LIST(32, 32), KARAT_LIST(8, 0), KARAT_LIST(16, 32), KARAT_LIST(1, 1)},
      {KARAT_LIST(7, 13), KARAT_LIST(1, 2), KARAT_LIST(5, 9), KARAT_LIST(2, 3)},
      {KARAT_LIST(2, 16, 32, 32), KARAT_LIST(0, 4, 0, 8), KARAT_LIST(2, 8, 32, 16),
       KARAT_LIST(1, 1, 2, 1)},
      {KARAT_LIST(4, 5, 6), KARAT_LIST(1, 1, 1), KARAT_LIST(2, 3, -1), KARAT_LIST(1, 1, -1)}};
  for (size_t i = 0; i < G_N_ELEMENTS(slices); i++) {
    const karat_list *slice = slices[i];
    karat_emit_slice(for_family(sink, KARAT_FAMILY_SLICE),
                     karat_slice_case(KARAT_SLICE, dtype, slice[0]), slice[1], slice[2], 64);
    karat_list begin = slice[1], end = begin;
    for (int64_t dim = 0; dim < end.length; dim++) end.at[dim] += slice[2].at[dim];
    if (i == 4) begin.at[2] = -1;
    karat_emit_strided_slice(sink, karat_slice_case(KARAT_STRIDED_SLICE, dtype, slice[0]), begin,
                             end, slice[3]);

    const int64_t rows = (const int64_t[]){3, 64, 17, 1000, 20}[i];
    for (karat_op op = KARAT_SPARSE_VALIDATE; op <= KARAT_SPARSE_REORDER; op++)
      karat_emit_sparse(
          for_family(sink, KARAT_FAMILY_SPARSE), karat_sparse_case(op, dtype, slice[0]), rows,
          (karat_index_recipe){.disorder =
                                   op == KARAT_SPARSE_REORDER ? KARAT_SHUFFLED : KARAT_ASCENDING});
  }
  // A validator needs something to refuse.
  KARAT_EACH(kind, KARAT_THE_EXTENT, KARAT_REPEAT, KARAT_SWAP) {
    karat_emit_sparse(for_family(sink, KARAT_FAMILY_SPARSE),
                      karat_sparse_case(KARAT_SPARSE_VALIDATE, dtype, KARAT_LIST(10, 10)), 5,
                      (karat_index_recipe){.defects = {{(karat_defect_kind)kind, 2, 0}}});
  }
}

static void list_cases(karat_sink *sink) {
  KARAT_EACH(rows, 1, 16, 13, 1000, 100) {
    const karat_case blocks = karat_blocks_case(rows);
    karat_emit(for_family(sink, KARAT_FAMILY_RANDOM), &blocks, "u32/%" PRId64, rows);
  }
  karat_for_each_fill(sink, list_random);
  KARAT_EACH(dtype, KARAT_SIZED_TYPES, KARAT_BF16, KARAT_I64) list_moves(sink, dtype);
  // Images, channels, the side, and for pooling the kernel, stride and pad; then filters.
  static const int64_t shapes[5][7] = {{1, 1, 4, 2, 2, 0, 1},
                                       {2, 16, 32, 2, 2, 0, 16},
                                       {2, 3, 13, 3, 2, 1, 5},
                                       {1, 64, 28, 3, 2, 1, 32},
                                       {2, 8, 7, 3, 1, 1, 8}};
  for (int variant = 0; variant < 60; variant++) {
    const int64_t *shape = shapes[variant % 5], pad = shape[5];
    const karat_pool_axis axis = {shape[2], shape[3], shape[4], 1, pad, pad};
    karat_emit_pooling(
        for_family(sink, KARAT_FAMILY_POOL),
        (karat_pooling){KARAT_MAX_POOL2D + variant / 30, variant / 10 % 3, variant / 5 % 2,
                        shape[0], shape[1], axis, axis, .ceil_mode = variant % 5 == 4,
                        .count_include_pad = variant % 5 == 4});
    const int64_t side = MIN(shape[2], 14) + 2 * pad - 2;
    karat_emit_convolution(
        for_family(sink, KARAT_FAMILY_WINOGRAD),
        (karat_convolution){KARAT_WINOGRAD_INPUT + variant / 15, variant / 5 % 3, shape[0], side,
                            side, shape[1], shape[6], .padding = {pad, pad, pad, pad}});
  }
}

static bool all_close(const karat_tensor *expected, const karat_tensor *got) {
  if (!karat_lists_equal(&expected->shape, &got->shape)) return false;
  if (!karat_is_real(expected->dtype))
    return memcmp(expected->data, got->data, karat_byte_count(got)) == 0;
  for (int64_t i = 0; i < karat_element_count(got); i++) {
    const double wanted = karat_real_at(expected, i);
    if (karat_bits_at(got, i) != karat_bits_at(expected, i) &&
        !(fabs(karat_real_at(got, i) - wanted) <= TOLERANCE + TOLERANCE * fabs(wanted)))
      return false;
  }
  return true;
}

static void fill_normal(karat_tensor *tensor, karat_rng *rng) {
  if (tensor->dtype != KARAT_F64) {
    karat_fill_pattern(tensor, KARAT_BELL, rng);
    return;
  }
  float value;
  for (int64_t i = 0; i < karat_element_count(tensor); i++) {
    karat_set_pattern(&(karat_tensor){.dtype = KARAT_F32, .data = &value}, 0, KARAT_BELL, rng);
    ((double *)tensor->data)[i] = value;
  }
}

static bool expect(const karat_case *listed, void *all) {
  karat_call call;
  karat_case_build(listed, &call);
  karat_rng rng = karat_rng_from(listed->id);
  // The first kind of data of a cast or of an operation on rows is more than a bell.
  const karat_op_info *op = &karat_ops[call.op];
  const int plain = op->moves_data ? op->input_count
                                   : call.op == KARAT_CAST || call.op == KARAT_QUANTIZE ||
                                         call.op == KARAT_RMS_NORM ||
                                         (call.op >= KARAT_LAYER_NORM && call.op <= KARAT_ROPE);
  for (int i = 0; i < plain; i++) {
    if (karat_is_real(call.inputs[i].dtype)) fill_normal(&call.inputs[i], &rng);
  }
  karat_add_plain_call(all, call, NULL);
  return listed->origin != KARAT_OWN_CALL;  // Its usual data is enough.
}

// The same five kinds of shape, for the families that have no recipes.
static void list_typed_calls(GArray *all) {
  static const char *const calls[] = {
      "rms_norm " FLOATS " input={2x8,32x64,7x131,64x1024} epsilon=1e-5",
      "rms_norm " FLOATS " input=2x3x96 weight=96 epsilon=1e-6",
      "layer_norm " FLOATS " input={2x8,32x64,7x131,64x1024} epsilon=1e-5",
      "layer_norm " FLOATS " input=2x3x96 weight=96 bias=96 epsilon=1e-5",
      "softmax " FLOATS " input={2x8,32x64,7x131,64x1024,2x3x96 scale=0.125 log=true}",
      "activation " FLOATS
      " input={2x8,32x64,7x131,64x1024,2x3x96 up=2x3x96} function={gelu,gelu_tanh,silu}",
      "rope " FLOATS
      " input={1x1x2x8 cos=4x4,2x4x16x64 cos=64x32,1x3x7x80 cos=33x10,1x8x64x128 cos=512x64,"
      "2x2x5x64 cos=16x32 interleaved=true}",
      "attention " FLOATS
      " {q=1x1x2x8 k=1x1x4x8,q=1x2x32x64 k=1x2x32x64 causal=top_left,q=2x3x7x40 k=2x3x19x40,"
      "q=1x4x1x128 k=1x2x512x128,q=2x4x5x64 k=2x2x37x64 mask=2x1x5x37 key_lengths=2 "
      "causal=bottom_right} scale=0.125",
      "paged_attention " FLOATS
      " {q=1x1x8 k=2x4x1x8 page_table=1x2,q=4x4x64 k=16x16x4x64 page_table=4x4,"
      "q=21x3x40 k=11x8x1x40 page_table=3x3,q=2x4x128 k=64x16x2x128 page_table=2x32,"
      "q=10x4x64 k=8x16x2x64 page_table=2x3 sinks=4 window=20 softcap=30} scale=0.125 "
      "causal=bottom_right",
      "cast {f32,f16,bf16," FP8 "} input={10,1024,91,10000} dtype={f32,f16,bf16," FP8 "}",
      "cast " FLOATS " input=2x3x40 dtype={f16," FP8 "} saturate=true",
      "quantize " FLOATS " input={1x32,32x64,7x96,64x1024} format={mxfp8,mxfp4,nvfp4,q8_0,q4_0}",
      "quantize " FLOATS " input=8x128 format={mxfp8,mxfp4} scale_rule={ceil,even,rceil}",
      "quantize " FLOATS " input=8x128 tensor_scale=1 format=nvfp4",
      "dequantize u8 input={1x16,32x32,7x48,64x512} format={mxfp4,nvfp4,q4_0} dtype=" FLOATS,
      "dequantize u8 input=8x64 tensor_scale=1 format=nvfp4 dtype=" FLOATS,
      "dequantize i8 input={1x32,32x64,7x96,64x1024} format=q8_0 dtype=" FLOATS,
      "dequantize f8_e4m3 input={1x32,32x64,7x96,64x1024} format=mxfp8 dtype=" FLOATS,
      "matmul {f32,f16,bf16,i8,u8," FP8
      "} {a=2x3 b=3x4,a=32x32 b=32x32,a=7x13 b=13x19,a=64x256 b=256x64}",
      "matmul {f32,f16,bf16,i8,u8," FP8 "} a=2x8x24 b=2x20x24 bias=20 transpose_b=true",
      "quantized_matmul " FLOATS " a={1,16,7}x192 b=20x96 format={mxfp4,nvfp4,q4_0}",
      "quantized_matmul " FLOATS " a={1,16,7}x192 b=20x192 format={mxfp8,q8_0}",
      "quantized_matmul i8 a={1,16,7}x192 b=20x{96 format=q4_0,192 format=q8_0}",
      "{conv2d f32,conv2d f16,conv2d bf16,quantized_conv2d i8 rounding=float,quantized_conv2d i8 "
      "rounding=single,"
      "quantized_conv2d i8 rounding=double} {input=1x1x4x4 weights=1x1x3x3,"
      "input=1x16x16x16 weights=16x16x3x3 padding=1,input=2x3x13x13 weights=5x3x3x3 bias=5 "
      "stride=2,"
      "input=1x14x14x32 weights=32x3x3x32 padding=1 layout=NHWC,"
      "input=1x9x9x8 weights=8x3x3x1 bias=8 dilation=2 padding=2 groups=8 layout=NHWC}"};
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) karat_walk_typed_calls(calls[i], expect, all);
}

static bool accepts(const karat_kernel *kernel, const karat_plain_call *one,
                    const karat_call *ran) {
  (void)kernel;
  for (int i = 0; i < karat_ops[ran->op].output_count; i++) {
    if (!all_close(&one->call.outputs[i], &ran->outputs[i])) return false;
  }
  return true;
}

bool karat_fails_conventional_test(const karat_change *change) {
  static GArray *all;
  if (!all) {
    all = g_array_new(false, false, sizeof(karat_plain_call));
    list_cases(&(karat_sink){
        .choice = &(karat_choice){.depth = KARAT_FULL}, .visit = expect, .context = all});
    list_typed_calls(all);
  }
  return karat_fails_plain_calls(change, all, accepts);
}
