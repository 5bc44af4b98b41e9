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

// PROD-7: the terms of a window whose first tap is at `corner`, and whose taps are so far apart.
static void find_in_window(const karat_product *product, const karat_images *images, int64_t image,
                           int64_t first_channel, const int64_t corner[2], const int64_t apart[2],
                           int64_t *restrict places) {
  const karat_layout layout = product->call->params.conv.layout;
  const int64_t *size = images->size, *taps = product->filters.size;
  for (int64_t r = 0; product->depth > 0 && r < taps[0]; r++) {
    for (int64_t c = 0; c < taps[1]; c++) {
      const int64_t y = corner[0] + r * apart[0], x = corner[1] + c * apart[1];
      const bool inside = y >= 0 && y < size[0] && x >= 0 && x < size[1];
      for (int64_t i = 0; i < product->filters.channels; i++) {
        *places++ =
            inside ? karat_pixel_place(layout, images, image, first_channel + i, y * size[1] + x)
                   : KARAT_PADDING;
      }
    }
  }
}

// PROD-6.
static void find_in_images(const karat_product *product, karat_side side, int64_t group,
                           int64_t line, int64_t *places) {
  if (side == KARAT_COLUMN) {
    find_in_window(product, &product->filters, group * product->lines[KARAT_COLUMN] + line, 0,
                   (int64_t[]){0, 0}, (int64_t[]){1, 1}, places);
    return;
  }
  const karat_conv_params *params = &product->call->params.conv;
  const int64_t *size = product->output.size, rows = line / size[1],
                corner[] = {rows % size[0] * params->stride[0] - params->padding[0],
                            line % size[1] * params->stride[1] - params->padding[1]};
  find_in_window(product, &product->input, rows / size[0], group * product->filters.channels,
                 corner, params->dilation, places);
}

void karat_find_places(const karat_product *product, karat_side side, int64_t batch, int64_t line,
                       int64_t *places) {
  if (karat_is_convolution(product->call->op)) {
    find_in_images(product, side, batch, line, places);
  } else {
    find_in_matrix(product, side, batch, line, places);
  }
}

static void load_integers(const karat_tensor *input, int64_t zero_point, const int64_t *places,
                          int64_t count, float *restrict factors) {
  const uint8_t *bytes = input->data;
  const int sign = input->dtype == KARAT_I8 ? 0x80 : 0;
  for (int64_t i = 0; i < count; i++) {
    factors[i] =
        places[i] == KARAT_PADDING ? 0 : (float)((bytes[places[i]] ^ sign) - sign - zero_point);
  }
}

void karat_load_factors(const karat_product *product, karat_side side, const int64_t *places,
                        float *restrict factors) {
  const karat_call *call = product->call;
  const karat_tensor *input = &call->inputs[side];
  const karat_block_format format = product->formats[side];
  if (product->scales[side]) {
    for (int64_t i = 0; i < product->depth; i++)
      factors[i] = karat_value_of_code(format, karat_code_at(format, input, places[i]));
  } else if (input->dtype == KARAT_I8 || input->dtype == KARAT_U8) {
    const bool shifted = call->op == KARAT_QUANTIZED_CONV2D && side == KARAT_ROW;  // PROD-8.
    load_integers(input, shifted ? call->params.conv.input_zero_point : 0, places, product->depth,
                  factors);
  } else {
    for (int64_t i = 0; i < product->depth; i++)
      factors[i] = places[i] == KARAT_PADDING ? 0 : karat_load(input, places[i]);
  }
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
