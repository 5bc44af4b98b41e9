#include "reference/product/terms.h"

static int64_t from_end(const karat_tensor *tensor, int64_t place) {
  return tensor->shape.at[tensor->shape.length - place];
}

static void describe_convolution(karat_product *product) {
  const karat_call *call = product->call;
  const karat_conv_params *params = &call->params.conv;
  const karat_images filters = karat_images_of(params->layout, &call->inputs[1]),
                     output = karat_images_of(params->layout, &call->outputs[0]);
  product->input = karat_images_of(params->layout, &call->inputs[0]);
  product->filters = filters;
  product->output = output;
  product->batches = params->groups;
  product->lines[KARAT_ROW] = output.count * output.size[0] * output.size[1];
  product->lines[KARAT_COLUMN] = filters.count / params->groups;
  product->depth = filters.size[0] * filters.size[1] * filters.channels;
  product->bias = call->op == KARAT_CONV2D ? 2 : 3;
}

static void describe_blocks(karat_product *product) {
  const karat_call *call = product->call;
  const karat_blocks *blocks = karat_blocks_of(call->params.matmul.format);
  product->depth = call->inputs[1].shape.at[1] * blocks->per_byte;
  product->block = blocks->length;
  product->scales[KARAT_ROW] = karat_has_input(call, 4) ? karat_input(call, 4) : NULL;
  product->scales[KARAT_COLUMN] = &call->inputs[2];
  product->formats[KARAT_ROW] = karat_format_of_a(call);
  product->formats[KARAT_COLUMN] = call->params.matmul.format;
}

karat_product karat_product_of(const karat_call *planned) {
  const karat_tensor *output = &planned->outputs[0];
  karat_product product = {planned, .batches = 1,
                           .lines = {from_end(output, 2), from_end(output, 1)}, .bias = -1};
  if (karat_is_convolution(planned->op)) {
    describe_convolution(&product);
  } else if (planned->op == KARAT_QUANTIZED_MATMUL) {
    describe_blocks(&product);
  } else {
    for (int64_t place = 3; place <= output->shape.length; place++)
      product.batches *= from_end(output, place);
    product.depth = from_end(&planned->inputs[0], 1 + planned->params.matmul.transpose_a);
    product.bias = 2;
  }
  if (product.bias >= 0 && !karat_has_input(planned, product.bias)) product.bias = -1;
  return product;
}

// PROD-1: which of an input's matrices a batch of the output takes.
static int64_t matrix_of(const karat_tensor *input, const karat_tensor *output, int64_t batch) {
  int64_t matrix = 0, pitch = 1;
  for (int64_t place = 3; place <= input->shape.length; place++) {
    matrix += batch % from_end(output, place) % from_end(input, place) * pitch;
    batch /= from_end(output, place);
    pitch *= from_end(input, place);
  }
  return matrix;
}

static void find_in_matrix(const karat_product *product, karat_side side, int64_t batch,
                           int64_t line, int64_t *places) {
  const karat_call *call = product->call;
  const karat_matmul_params *params = &call->params.matmul;
  const bool adjacent =
      side == KARAT_ROW ? !params->transpose_a : params->transpose_b || product->block;
  const int64_t lines = product->lines[side], depth = product->depth,
                start = matrix_of(&call->inputs[side], call->outputs, batch) * lines * depth;
  for (int64_t i = 0; i < depth; i++)
    places[i] = start + (adjacent ? line * depth + i : i * lines + line);
}

// PROD-6: the pixel that a tap of an output pixel reads.
static int64_t pixel_under(const karat_product *product, int64_t output_pixel, int64_t tap) {
  const karat_conv_params *params = &product->call->params.conv;
  const int64_t *size = product->input.size, width = product->output.size[1],
                taps = product->filters.size[1];
  const int64_t y = output_pixel / width * params->stride[0] + tap / taps * params->dilation[0] -
                    params->padding[0],
                x = output_pixel % width * params->stride[1] + tap % taps * params->dilation[1] -
                    params->padding[1];
  return y >= 0 && y < size[0] && x >= 0 && x < size[1] ? y * size[1] + x : KARAT_PADDING;
}

// PROD-7.
static void find_in_images(const karat_product *product, karat_side side, int64_t group,
                           int64_t line, int64_t *places) {
  const karat_layout layout = product->call->params.conv.layout;
  const int64_t channels = product->filters.channels,
                area = product->output.size[0] * product->output.size[1];
  const bool is_row = side == KARAT_ROW;
  const karat_images *images = is_row ? &product->input : &product->filters;
  const int64_t image = is_row ? line / area : group * product->lines[KARAT_COLUMN] + line,
                first = is_row ? group * channels : 0;
  for (int64_t tap = 0; tap * channels < product->depth; tap++) {
    const int64_t pixel = is_row ? pixel_under(product, line % area, tap) : tap;
    for (int64_t i = 0; i < channels; i++) {
      *places++ = pixel == KARAT_PADDING
                      ? KARAT_PADDING
                      : karat_pixel_place(layout, images, image, first + i, pixel);
    }
  }
}

void karat_find_places(const karat_product *product, karat_side side, int64_t batch, int64_t line,
                       int64_t *places) {
  if (karat_is_convolution(product->call->op)) {
    find_in_images(product, side, batch, line, places);
  } else {
    find_in_matrix(product, side, batch, line, places);
  }
}

static float factor_at(const karat_product *product, karat_side side, int64_t place) {
  const karat_call *call = product->call;
  const karat_tensor *input = &call->inputs[side];
  const karat_block_format format = product->formats[side];
  if (place == KARAT_PADDING) return 0;
  if (product->scales[side])
    return karat_value_of_code(format, karat_code_at(format, input, place));
  if (input->dtype == KARAT_U8) return ((const uint8_t *)input->data)[place];
  if (input->dtype != KARAT_I8) return karat_load(input, place);
  const bool shifted = call->op == KARAT_QUANTIZED_CONV2D && side == KARAT_ROW;  // PROD-8.
  return (float)(((const int8_t *)input->data)[place] -
                 (shifted ? call->params.conv.input_zero_point : 0));
}

void karat_load_factors(const karat_product *product, karat_side side, const int64_t *places,
                        float *restrict factors) {
  for (int64_t i = 0; i < product->depth; i++) factors[i] = factor_at(product, side, places[i]);
}

float karat_block_scale(const karat_product *product, karat_side side, int64_t place) {
  return product->scales[side] ? karat_load(product->scales[side], place / product->block) : 1;
}

int64_t karat_output_place(const karat_product *product, karat_spot spot) {
  if (!karat_is_convolution(product->call->op))
    return (spot.batch * product->lines[KARAT_ROW] + spot.row) * product->lines[KARAT_COLUMN] +
           spot.column;
  const int64_t area = product->output.size[0] * product->output.size[1];
  return karat_pixel_place(product->call->params.conv.layout, &product->output, spot.row / area,
                           karat_channel_of(product, spot), spot.row % area);
}

float karat_output_scale(const karat_product *product, karat_side side, karat_spot spot) {
  const karat_call *call = product->call;
  const int input = 3 + (int)side;
  const bool has_one = call->op == KARAT_MATMUL || (product->block && side == KARAT_ROW);
  if (!has_one || !karat_has_input(call, input)) return 1;
  const karat_tensor *scale = karat_input(call, input);
  return karat_load(scale,
                    scale->shape.at[0] == 1 ? 0 : (side == KARAT_ROW ? spot.row : spot.column));
}

double karat_bias_of(const karat_product *product, karat_spot spot) {
  if (product->bias < 0) return 0;
  const karat_tensor *bias = karat_input(product->call, product->bias);
  const int64_t channel = karat_channel_of(product, spot);
  if (bias->dtype == KARAT_I32) return ((const int32_t *)bias->data)[channel];
  return karat_load(bias, channel);
}
