// The matrix products and the convolutions. Their sizes depend on each other in ways that a
// declaration cannot say, so schedule.c lists their cases. The declarations give the types of a
// user's call, the dimensions that a finding shrinks, and most malformed calls.
#include "conformance/families/product/product.h"

#define INTO(a, b) "T=" a ",U=" b ",D=f32 T=" a ",U=" b ",D=f16 T=" a ",U=" b ",D=bf16 "
#define ALIKE(type) INTO(type, type)
#define SAME(input) \
  { input, .values = KARAT_SAME }

static const karat_declaration matmul = {
    .signature =
        "a:T[batch...,m,k]@transpose_a=false a:T[batch...,k,m]@transpose_a=true "
        "b:U[batch...,k,n]@transpose_b=false b:U[batch...,n,k]@transpose_b=true "
        "bias:D[n] a_scale:f32[m] b_scale:f32[n]",
    // clang-format off
    .types = ALIKE("f32") ALIKE("f16") ALIKE("bf16") ALIKE("f8_e4m3") ALIKE("f8_e5m2")
             ALIKE("f8_e4m3fnuz") ALIKE("f8_e5m2fnuz") INTO("i8", "i8") INTO("u8", "i8")
             "T=i8,U=i8,D=i32 T=u8,U=i8,D=i32",
    // clang-format on
    .dims = {{"batch", KARAT_BATCH, 0, 64, 1},
             {"m", KARAT_VECTOR, 0, 4096, 1},
             {"n", KARAT_VECTOR, 0, 4096, 1},
             {"k", KARAT_REDUCED, 0, 4096, 1}},
    .domains = {{"a", .values = "bell"},
                SAME("b"),
                SAME("bias"),
                SAME("a_scale"),
                SAME("b_scale"),
                {"dtype", .values = "D"}},
    .fill = karat_fill_product,
};

static const karat_declaration quantized_matmul = {
    .signature =
        "a:T[m,blocks*16]@format=nvfp4 a:T[m,blocks*32] "
        "b:f8_e4m3[n,blocks*32]@format=mxfp8 b:u8[n,blocks*8]@format=nvfp4 "
        "b:i8[n,blocks*32]@format=q8_0 b:u8[n,blocks*16] "
        "b_scales:f8_e8m0[n,blocks]@format=mxfp8 b_scales:f8_e8m0[n,blocks]@format=mxfp4 "
        "b_scales:f8_e4m3[n,blocks]@format=nvfp4 b_scales:f16[n,blocks] tensor_scale:f32[1] "
        "a_scales:f8_e8m0[m,blocks]@format=mxfp8 a_scales:f8_e8m0[m,blocks]@format=mxfp4 "
        "a_scales:f8_e4m3[m,blocks]@format=nvfp4 a_scales:f16[m,blocks]",
    .types = "f32 f16 bf16 f8_e4m3 u8 i8",
    .dims = {{"m", KARAT_BATCH, 0, 4096, 1},
             {"n", KARAT_VECTOR, 0, 4096, 1},
             {"blocks", KARAT_WINDOW, 0, 4096, 1}},
    .domains = {{"a", .values = "bell"},
                SAME("b"),
                SAME("b_scales"),
                SAME("tensor_scale"),
                SAME("a_scales"),
                {"format", .values = "nvfp4"}},
    .fill = karat_fill_product,
};

#define IMAGES                                                     \
  "input:T[n,c,h,w]@layout=NCHW weights:T[o,c,kh,kw]@layout=NCHW " \
  "input:T[n,h,w,c]@layout=NHWC weights:T[o,kh,kw,c]@layout=NHWC "
#define CONVOLUTION                                                          \
  .dims = {{"n", KARAT_BATCH, 0, 64, 1},    {"c", KARAT_BATCH, 0, 4096, 1},  \
           {"o", KARAT_BATCH, 0, 4096, 1},  {"h", KARAT_VECTOR, 0, 4096, 1}, \
           {"w", KARAT_VECTOR, 0, 4096, 1}, {"kh", KARAT_WINDOW, 1, 11, 1},  \
           {"kw", KARAT_WINDOW, 1, 11, 1}},                                  \
  .fill = karat_fill_product
#define GEOMETRY                                                                     \
  {"stride", "1", "0,1 1,0 -1,1 max,max"},                                           \
      {"dilation", "1", "0,1 1,0 1,-1 9,5 10,5 9,6 max,1 1,max"},                    \
      {"padding", "0", "-1,0,0,0 0,-1,0,0 0,0,-1,0 0,0,0,-1 max,0,0,0 0,1,0,max"}, { \
    "groups", "1", "0 -1 2 5 7 35 max"                                               \
  }

static const karat_declaration conv2d = {
    .signature = IMAGES "bias:T[o]",
    .types = "f32 f16 bf16",
    CONVOLUTION,
    .domains = {{"input", .values = "bell"}, SAME("weights"), SAME("bias"), GEOMETRY},
};

static const karat_declaration quantized_conv2d = {
    .signature = IMAGES "multiplier:f32[o] bias:i32[o]",
    .types = "i8",
    CONVOLUTION,
    .domains = {{"input", .values = "bits"},
                SAME("weights"),
                SAME("multiplier"),
                SAME("bias"),
                GEOMETRY,
                {"input_zero_point", "0", "-129 -128 127 128 4294967296"},
                {"output_zero_point", "0", "-129 -128 127 128"},
                {"rounding", .values = "float"}},
};

static const char *const errors[KARAT_STATUS_COUNT] = {
    [KARAT_BAD_ARGUMENT] = "PROD-10", [KARAT_OUTPUT_TOO_SMALL] = "PROD-11"};

static bool is_batched(const karat_call *call) {
  return MAX(call->inputs[0].shape.length, call->inputs[1].shape.length) > 2;
}

static bool broadcasts(const karat_call *call) {
  const karat_list *a = &call->inputs[0].shape, *b = &call->inputs[1].shape;
  return a->length != b->length ||
         (a->length > 2 && memcmp(a->at, b->at, (size_t)(a->length - 2) * sizeof *a->at) != 0);
}

static karat_images filters_of(const karat_call *call) {
  return karat_images_of(call->params.conv.layout, &call->inputs[1]);
}

static bool is_depthwise(const karat_call *call) {
  return call->params.conv.groups > 1 && filters_of(call).channels == 1;
}

static bool is_pointwise(const karat_call *call) {
  return filters_of(call).size[0] == 1 && filters_of(call).size[1] == 1;
}

static bool is_oblong(const karat_call *call) {
  return filters_of(call).size[0] != filters_of(call).size[1];
}

static const karat_flag matmul_flags[] = {
    {"there is a batch", is_batched}, {"a batch is broadcast", broadcasts}, {0}};
static const karat_flag conv_flags[] = {{"it is depthwise", is_depthwise},
                                        {"the kernel is 1x1", is_pointwise},
                                        {"the kernel is not square", is_oblong},
                                        {0}};

static const char *rule_of_sums(const karat_call *call) {
  return karat_has_integer_sums(call) ? "PROD-3" : "PROD-2";
}

#define RULES(shape, output) \
  shape, {output}, .layout = (shape), .errors = errors, .bound = karat_product_bound

static const karat_op_def ops[] = {
    {KARAT_MATMUL,
     "matmul",
     {RULES("PROD-1", "PROD-2"), .rule_of = rule_of_sums},
     .declaration = &matmul,
     .flags = matmul_flags},
    {KARAT_QUANTIZED_MATMUL,
     "matmul",
     {RULES("PROD-5", "PROD-5")},
     .declaration = &quantized_matmul},
    {KARAT_CONV2D,
     "conv",
     {RULES("PROD-6", "PROD-7")},
     .declaration = &conv2d,
     .flags = conv_flags},
    {KARAT_QUANTIZED_CONV2D,
     "conv",
     {RULES("PROD-6", "PROD-8")},
     .declaration = &quantized_conv2d,
     .flags = conv_flags},
    {0},
};

static void imply_scales(karat_block_format format, const karat_tensor *codes,
                         karat_tensor *scales) {
  const karat_blocks *blocks = karat_blocks_of(format);
  const int64_t *at = codes->shape.at;
  karat_imply(scales, blocks->scales,
              codes->shape.length == 2
                  ? KARAT_LIST(at[0], at[1] / (blocks->length / blocks->per_byte))
                  : KARAT_LIST(0, 0));
}

void karat_complete_product(karat_call *call) {
  if (call->op == KARAT_QUANTIZED_CONV2D)
    karat_imply(&call->inputs[2], KARAT_F32, KARAT_LIST(call->inputs[1].shape.at[0]));
  if (call->op != KARAT_QUANTIZED_MATMUL) return;
  imply_scales(call->params.matmul.format, &call->inputs[1], &call->inputs[2]);
  if (!karat_is_float(call->inputs[0].dtype))
    imply_scales(karat_format_of_a(call), call->inputs, karat_input(call, 4));
}

static double terms_of(const karat_call *planned) {
  return (double)MAX(karat_product_of(planned).depth, 1);
}

static double reach_of(const karat_call *planned) {
  if (!karat_is_convolution(planned->op)) return 0;
  const int64_t *padding = planned->params.conv.padding;
  const karat_images input = karat_images_of(planned->params.conv.layout, planned->inputs);
  return MAX((double)input.size[0] + (double)padding[0] + (double)padding[2],
             (double)input.size[1] + (double)padding[1] + (double)padding[3]);
}

static const karat_axes *axes(const karat_call *call, bool of_output) {
  enum { LAST = KARAT_LAST_DIM, BEFORE = KARAT_BEFORE_LAST_DIM };
  static const karat_axes a = {2, {{"m", "row", BEFORE}, {"k", "term", LAST}}},
                          transposed = {2, {{"m", "row", LAST}, {"k", "term", BEFORE}}},
                          output = {2, {{"rows", "row", BEFORE}, {"columns", "column", LAST}}};
  if (karat_is_convolution(call->op))
    return call->params.conv.layout == KARAT_NHWC ? &karat_nhwc_axes : &karat_nchw_axes;
  if (of_output) return &output;
  return call->params.matmul.transpose_a ? &transposed : &a;
}

const karat_family_def karat_product_family = {
    .id = KARAT_FAMILY_PRODUCT,
    .ops = ops,
    .lists = {karat_list_products, karat_list_misfit_products},
    .list_large = karat_list_large_products,
    .list_huge = karat_list_huge_products,
    .list_typical = karat_list_typical_products,
    .list_typical_large = karat_list_typical_large_products,
    .draw = karat_draw_product,
    .draw_large = karat_draw_large_product,
    .vary = karat_vary_product,
    .layers = karat_product_layers,
    .complete = karat_complete_product,
    .terms = terms_of,
    .reach = reach_of,
    .axes = axes,
    .clues = karat_product_clues,
    .conventions = karat_product_conventions,
    .measure = karat_measure_product};
