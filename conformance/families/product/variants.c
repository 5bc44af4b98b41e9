#include "conformance/families/product/variants.h"

#define RARE 7

static void add_matmuls(GArray *all, karat_dtype type, karat_dtype dtype, int plain, int linear) {
  for (int i = 0; i < 4; i++) {
    const karat_variant variant = {
        KARAT_MATMUL,
        type,
        {dtype, .transpose_a = i / 2, .transpose_b = i % 2},
        .share = i == 0 ? plain : (i == 1 ? linear : RARE * (1 + 2 * (linear == RARE)))};
    g_array_append_val(all, variant);
  }
}

static void list_matmuls(GArray *all) {
  KARAT_EACH(type, KARAT_F32, KARAT_F16, KARAT_BF16)
  add_matmuls(all, (karat_dtype)type, (karat_dtype)type, 1, 1);
  add_matmuls(all, KARAT_F16, KARAT_F32, 3, 3);
  add_matmuls(all, KARAT_BF16, KARAT_F32, 3, 3);
  add_matmuls(all, KARAT_F8_E4M3, KARAT_F32, 3, 1);
  add_matmuls(all, KARAT_F8_E4M3, KARAT_BF16, RARE, 3);
  add_matmuls(all, KARAT_F8_E4M3, KARAT_F16, RARE, RARE);
  KARAT_EACH(type, KARAT_F8_E5M2, KARAT_F8_E4M3FNUZ, KARAT_F8_E5M2FNUZ) {
    add_matmuls(all, (karat_dtype)type, KARAT_F32, RARE, 3);
    add_matmuls(all, (karat_dtype)type, KARAT_BF16, RARE, RARE);
  }
  add_matmuls(all, KARAT_I8, KARAT_I32, 1, 1);
  add_matmuls(all, KARAT_U8, KARAT_I32, 1, 3);
  KARAT_EACH(dtype, KARAT_F32, KARAT_F16, KARAT_BF16)
  add_matmuls(all, KARAT_I8, (karat_dtype)dtype, RARE, RARE);
  add_matmuls(all, KARAT_U8, KARAT_F32, RARE, RARE);
}

static void list_quantized_matmuls(GArray *all) {
  for (karat_block_format format = KARAT_MXFP8; format <= KARAT_Q4_0; format++) {
    const karat_dtype codes = karat_blocks_of(format)->codes;
    const karat_dtype types[][3] = {
        {KARAT_F32, KARAT_F32, 3},    {KARAT_F16, KARAT_F16, 3},     {KARAT_BF16, KARAT_BF16, 3},
        {KARAT_F16, KARAT_F32, RARE}, {KARAT_BF16, KARAT_F32, RARE}, {codes, KARAT_F32, 3},
        {codes, KARAT_BF16, RARE},    {codes, KARAT_F16, RARE},      {KARAT_I8, KARAT_F32, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(types) - (format != KARAT_Q4_0); i++) {
      const karat_variant variant = {KARAT_QUANTIZED_MATMUL,
                                     types[i][0],
                                     {types[i][1], .format = format},
                                     .share = types[i][2]};
      g_array_append_val(all, variant);
    }
  }
}

static void list_convolutions(GArray *all, karat_op op) {
  for (int i = 0; i < 3 * 2 * 4; i++) {
    const karat_variant variant = {op,
                                   op == KARAT_CONV2D ? i / 8 : KARAT_I8,
                                   .layout = i / 4 % 2,
                                   .filters = (karat_filters)(i % 4),
                                   .rounding = op == KARAT_CONV2D ? 0 : i / 8,
                                   .share = i % 4 == KARAT_GROUPED ? 5 : 3};
    g_array_append_val(all, variant);
  }
}

static void *list_variants(void *number) {
  const karat_op op = GPOINTER_TO_INT(number);
  GArray *all = g_array_new(false, false, sizeof(karat_variant));
  if (karat_is_convolution(op)) {
    list_convolutions(all, op);
  } else {
    (op == KARAT_MATMUL ? list_matmuls : list_quantized_matmuls)(all);
  }
  return all;
}

const karat_variant *karat_variants_of(karat_op op, int *count) {
  static GOnce once[KARAT_OP_COUNT];
  const GArray *all = g_once(&once[op], list_variants, GINT_TO_POINTER(op));
  *count = (int)all->len;
  return (const karat_variant *)all->data;
}

static bool wants(karat_extras extras, int64_t odds, karat_rng *rng) {
  return extras == KARAT_FULL_SET || (extras != KARAT_BARE && karat_one_in(rng, odds));
}

static void set_input(karat_call *call, int input, bool present, karat_dtype dtype,
                      karat_list shape) {
  *karat_input(call, input) = (karat_tensor){dtype, .shape = shape};
  if (!present) karat_omit_input(call, input);
}

// Both have one; only one has; and each is repeated along some dimension, as for grouped heads.
static void draw_batches(karat_list batches[2], karat_rng *rng) {
  static const karat_list forms[][2] = {
      {{1, {3}}, {1, {3}}},       {{1, {2}}, {1, {2}}},
      {{2, {2, 3}}, {2, {2, 3}}}, {{1, {3}}, {0}},
      {{2, {2, 2}}, {0}},         {{0}, {1, {3}}},
      {{1, {1}}, {1, {1}}},       {{1, {3}}, {1, {1}}},
      {{1, {1}}, {1, {2}}},       {{2, {2, 2}}, {2, {2, 1}}},
      {{2, {2, 3}}, {1, {3}}},    {{2, {3, 1}}, {2, {1, 2}}},
      {{1, {2}}, {2, {3, 1}}},    {{3, {2, 1, 2}}, {3, {2, 2, 1}}}};
  memcpy(batches, forms[karat_rng_below(rng, G_N_ELEMENTS(forms))], sizeof *forms);
}

static void make_matmul(karat_call *call, karat_sizes sizes, karat_extras extras, karat_rng *rng) {
  const karat_matmul_params *params = &call->params.matmul;
  const karat_dtype type = call->inputs[0].dtype;
  const bool small = (double)sizes.rows * (double)sizes.columns * (double)sizes.depth < 0x1p18;
  karat_list shapes[2] = {{0}, {0}};
  if (extras == KARAT_BATCHED || (extras == KARAT_DRAWN && small && karat_one_in(rng, 8)))
    draw_batches(shapes, rng);
  for (int i = 0; i < 2; i++) {
    const int64_t lines = i ? sizes.columns : sizes.rows;
    const bool last = i ? params->transpose_b : !params->transpose_a;  // Whether k is.
    shapes[i].at[shapes[i].length++] = last ? lines : sizes.depth;
    shapes[i].at[shapes[i].length++] = last ? sizes.depth : lines;
    set_input(call, i, true, i && type == KARAT_U8 ? KARAT_I8 : type, shapes[i]);
  }
  set_input(call, 2, wants(extras, 4, rng), params->dtype, KARAT_LIST(sizes.columns));
  // Types of 8 bits mostly come with both scales, for the whole tensor or for each line.
  const bool scaled =
      params->dtype != KARAT_I32 && wants(extras, karat_is_float(type) ? 12 : 2, rng);
  const int64_t forms = extras == KARAT_FULL_SET ? 3 : KARAT_DRAW(rng, 0, 0, 3, 3, 1, 2),
                alone = extras == KARAT_FULL_SET ? 2 : karat_rng_below(rng, 12);
  set_input(call, 3, scaled && alone != 0, KARAT_F32, KARAT_LIST(forms & 1 ? sizes.rows : 1));
  set_input(call, 4, scaled && alone != 1, KARAT_F32, KARAT_LIST(forms & 2 ? sizes.columns : 1));
}

static void make_quantized_matmul(karat_call *call, karat_sizes sizes, karat_extras extras,
                                  karat_rng *rng) {
  const karat_block_format format = call->params.matmul.format;
  const karat_blocks *of_b = karat_blocks_of(format),
                     *of_a = karat_blocks_of(karat_format_of_a(call));
  const karat_dtype type = call->inputs[0].dtype;
  const bool codes = !karat_is_float(type);
  const int64_t blocks = (sizes.depth + of_b->length - 1) / of_b->length, k = blocks * of_b->length;
  set_input(call, 0, true, type, KARAT_LIST(sizes.rows, codes ? k / of_a->per_byte : k));
  set_input(call, 1, true, of_b->codes, KARAT_LIST(sizes.columns, k / of_b->per_byte));
  set_input(call, 2, true, of_b->scales, KARAT_LIST(sizes.columns, blocks));
  set_input(call, 3, format == KARAT_NVFP4 && wants(extras, 2, rng), KARAT_F32, KARAT_LIST(1));
  set_input(call, 4, codes, of_a->scales, KARAT_LIST(sizes.rows, blocks));
}

// Mostly the same on both axes and on both sides, as in real layers.
static void draw_geometry(karat_conv_params *params, int64_t kernel[2], bool pointwise, bool usual,
                          karat_rng *rng) {
  const bool square = usual || !karat_one_in(rng, 4);
  const int64_t padding = usual ? 0 : karat_rng_below(rng, pointwise ? 24 : 8);
  for (int axis = 0; axis < 2; axis++) {
    if (axis == 0 || !square) {
      kernel[axis] = pointwise ? 1 : (usual ? 3 : KARAT_DRAW(rng, 3, 3, 3, 3, 3, 5, 5, 7, 2, 4, 1));
      params->stride[axis] = usual ? 1 : KARAT_DRAW(rng, 1, 1, 1, 1, 2, 2, 2, 3);
      params->dilation[axis] = usual ? 1 : KARAT_DRAW(rng, 1, 1, 1, 1, 1, 1, 2, 3);
    } else {
      kernel[1] = kernel[0], params->stride[1] = params->stride[0],
      params->dilation[1] = params->dilation[0];
    }
    // As much on both sides as keeps the size; as TensorFlow's SAME has it; any; or none.
    const int64_t span = (kernel[axis] - 1) * params->dilation[axis],
                  total = MAX(span + 1 - params->stride[axis], 0);
    for (int side = axis; side < 4; side += 2) {
      if (padding < 4) params->padding[side] = span / 2;
      if (padding == 4) params->padding[side] = (total + side / 2) / 2;
      if (padding == 5) params->padding[side] = karat_rng_below(rng, span + 3);
    }
  }
}

static void make_convolution(const karat_variant *variant, karat_call *call, karat_sizes sizes,
                             karat_extras extras, karat_rng *rng) {
  karat_conv_params *params = &call->params.conv;
  const bool usual =
      extras == KARAT_BARE || extras == KARAT_FULL_SET || MAX(sizes.depth, sizes.columns) > 1024;
  karat_images filters = {sizes.columns, .channels = sizes.depth};
  draw_geometry(params, filters.size, variant->filters == KARAT_POINTWISE, usual, rng);
  if (variant->filters == KARAT_GROUPED) params->groups = karat_draw_between(rng, 2, 4);
  if (variant->filters == KARAT_DEPTHWISE && sizes.depth > 0) {
    params->groups = sizes.depth;
    const int64_t multiplier = usual ? 1 : KARAT_DRAW(rng, 1, 1, 1, 1, 2, 3);
    filters.count = MIN(sizes.columns, multiplier);
    filters.channels = 1;
  }
  filters.count *= params->groups;
  karat_images input = {1, .channels = filters.channels * params->groups};
  if (extras == KARAT_BATCHED || (!usual && karat_one_in(rng, 6)))
    input.count = karat_draw_between(rng, 2, 5);
  if (sizes.rows == 0) input.count = 0;
  // Many rows make a square image. A stride may leave pixels over.
  int64_t output[] = {usual ? 2 : karat_draw_between(rng, 1, 4), MAX(sizes.rows, 1)};
  while (output[1] > 130 && output[1] % 2 == 0 && output[0] < output[1])
    output[0] *= 2, output[1] /= 2;
  for (int axis = 0; axis < 2; axis++) {
    const int64_t spare = karat_rng_below(rng, params->stride[axis]);
    input.size[axis] = MAX((output[axis] - 1) * params->stride[axis] +
                               (filters.size[axis] - 1) * params->dilation[axis] + 1 + spare -
                               params->padding[axis] - params->padding[axis + 2],
                           1);
  }
  set_input(call, 0, true, variant->type, karat_shape_of_images(params->layout, input));
  set_input(call, 1, true, variant->type, karat_shape_of_images(params->layout, filters));
  const bool quantized = call->op == KARAT_QUANTIZED_CONV2D;
  if (quantized) set_input(call, 2, true, KARAT_F32, KARAT_LIST(filters.count));
  set_input(call, 2 + quantized, wants(extras, 2, rng), quantized ? KARAT_I32 : variant->type,
            KARAT_LIST(filters.count));
  if (!quantized || extras == KARAT_BARE || karat_one_in(rng, 4)) return;
  params->input_zero_point = KARAT_DRAW(rng, -128, -128, 127, 0, 5, -3, 64, -77);
  params->output_zero_point = KARAT_DRAW(rng, -128, 127, 0, 0, 1, -7, 20, 33);
}

karat_call karat_call_for(const karat_variant *variant, karat_sizes sizes, karat_extras extras,
                          karat_rng *rng) {
  karat_call call;
  karat_call_init(&call, variant->op);
  call.inputs[0].dtype = variant->type;
  if (karat_is_convolution(variant->op)) {
    call.params.conv.layout = variant->layout;
    call.params.conv.rounding = variant->rounding;
    make_convolution(variant, &call, sizes, extras, rng);
  } else {
    call.params.matmul = variant->matmul;
    (variant->op == KARAT_MATMUL ? make_matmul : make_quantized_matmul)(&call, sizes, extras, rng);
  }
  return call;
}

karat_call karat_call_of_layer(const karat_variant *variant, const karat_layer_sizes *layer,
                               karat_extras extras, karat_rng *rng) {
  karat_variant dense = *variant;
  dense.filters = KARAT_DENSE;
  const karat_images input = {layer->images, .channels = layer->channels * layer->groups,
                              .size = {layer->size[0], layer->size[1]}},
                     filters = {layer->filters * layer->groups, .channels = layer->channels,
                                .size = {layer->kernel[0], layer->kernel[1]}};
  karat_call call = karat_call_for(&dense, (karat_sizes){1, filters.count, 1}, extras, rng);
  karat_conv_params *params = &call.params.conv;
  params->groups = layer->groups;
  memcpy(params->stride, layer->stride, sizeof layer->stride);
  memcpy(params->dilation, layer->dilation, sizeof layer->dilation);
  memcpy(params->padding, layer->padding, sizeof layer->padding);
  call.inputs[0].shape = karat_shape_of_images(params->layout, input);
  call.inputs[1].shape = karat_shape_of_images(params->layout, filters);
  return call;
}
