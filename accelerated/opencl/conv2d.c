// conv2d and quantized_conv2d, as the kernels for products take them.
#include "accelerated/opencl/families.h"
#include "accelerated/opencl/product.h"
#include "reference/convolution/geometry.h"
#include "reference/plan.h"

// With fewer filters in a group, most of a tile would be idle.
#define LEAST_FILTERS_FOR_TILES 4

// A factor with one window for each image, which covers it. That is how the weights lie.
static karat_factor whole_images(karat_layout layout, const karat_tensor *tensor) {
  const karat_images images = karat_images_of(layout, tensor);
  const int64_t pitches[] = {karat_pixel_place(layout, &images, 0, 0, images.size[1]),
                             karat_pixel_place(layout, &images, 0, 0, 1)};
  karat_factor factor = {.type = tensor->dtype,
                         .line_pitch = karat_pixel_place(layout, &images, 1, 0, 0),
                         .term_pitch = karat_pixel_place(layout, &images, 0, 1, 0),
                         .windows = true};
  for (int i = 0; i < 2; i++) {
    // Without a channel there is no term, however many taps there are.
    const int64_t taps = images.channels > 0 ? images.size[i] : 0;
    *(i == 0 ? &factor.down : &factor.across) =
        (karat_window_axis){.extent = (uint64_t)images.size[i],
                            .dilation = 1,
                            .pitch = (uint64_t)pitches[i],
                            .outputs = karat_divisor_of(1),
                            .taps = karat_divisor_of((uint64_t)taps)};
  }
  return factor;
}

// PROD-6.
static karat_factor windows_of(const karat_call *call, const karat_factor *weights) {
  const karat_conv_params *params = &call->params.conv;
  const karat_images output = karat_images_of(params->layout, &call->outputs[0]);
  karat_factor factor = whole_images(params->layout, &call->inputs[0]);
  factor.lines = output.count * output.size[0] * output.size[1];
  factor.zero_point = (uint8_t)params->input_zero_point;
  for (int i = 0; i < 2; i++) {
    karat_window_axis *axis = i == 0 ? &factor.down : &factor.across;
    axis->stride = (uint64_t)params->stride[i];
    axis->dilation = (uint64_t)params->dilation[i];
    axis->before = (uint64_t)params->padding[i];
    axis->outputs = karat_divisor_of((uint64_t)output.size[i]);
    axis->taps = i == 0 ? weights->down.taps : weights->across.taps;
  }
  return factor;
}

static karat_epilogue epilogue_of(const karat_call *call, int64_t filters) {
  const karat_conv_params *params = &call->params.conv;
  const karat_factor output = whole_images(params->layout, &call->outputs[0]);
  return (karat_epilogue){.type = output.type,
                          .bias_type = output.type == KARAT_I8 ? KARAT_I32 : output.type,
                          .batch_pitch = filters * output.term_pitch,
                          .image_pitch = output.line_pitch,
                          .row_pitch = (int64_t)output.across.pitch,
                          .column_pitch = output.term_pitch,
                          .area = karat_divisor_of(output.down.extent * output.across.extent),
                          .channels_per_batch = filters,
                          .column_scale_pitch = 1,
                          .rounding = params->rounding,
                          .zero_point = params->output_zero_point};
}

// Neighbouring work items have neighbouring outputs.
static karat_status convolve_directly(karat_call *call, karat_product_arguments p,
                                      karat_launch launch) {
  const karat_layout layout = call->params.conv.layout;
  const karat_images output = karat_images_of(layout, &call->outputs[0]);
  const bool by_vector = layout == KARAT_NHWC && p.channels.value == 1 && p.filters.value == 1;
  const int64_t runs = karat_divide_up(output.size[1], KARAT_LANES);
  const int64_t filters = karat_divide_up(output.channels, by_vector ? KARAT_LANES : 1);
  p.direct = (karat_direct_order){karat_divisor_of(layout == KARAT_NHWC ? (uint64_t)filters : 1),
                                  karat_divisor_of((uint64_t)runs),
                                  karat_divisor_of(layout == KARAT_NHWC ? 1 : (uint64_t)filters)};
  launch.kernel = by_vector ? "convolve_channels" : "convolve_pixels";
  launch.arguments = &p;
  launch.arguments_size = sizeof p;
  launch.items.end = output.count * filters * output.size[0] * runs;
  static const char *const paths[2][2] = {{"pixels", "pixels, bytes"},
                                          {"channels", "channels, bytes"}};
  return karat_opencl_enqueue_only(call, paths[by_vector][p.bytes], launch);
}

karat_status karat_opencl_enqueue_conv2d(karat_call *call) {
  const karat_conv_params *params = &call->params.conv;
  const bool quantized = call->op == KARAT_QUANTIZED_CONV2D;
  const karat_images weights = karat_images_of(params->layout, &call->inputs[1]);
  const int64_t filters = weights.count / params->groups, taps = weights.size[0] * weights.size[1];
  karat_product_arguments p = {.b = whole_images(params->layout, &call->inputs[1]),
                               .bytes = quantized,
                               .depth = taps * weights.channels,
                               .channels = karat_divisor_of((uint64_t)weights.channels),
                               .filters = karat_divisor_of((uint64_t)filters),
                               .out = epilogue_of(call, filters)};
  p.b.lines = filters;
  // Where its channels are neighbours, a filter already lies in the order of the sum (PROD-7).
  p.b.windows = p.b.term_pitch != 1;
  p.a = windows_of(call, &p.b);
  p.batches[0] = (karat_batch_axis){karat_divisor_of((uint64_t)params->groups),
                                    weights.channels * p.a.term_pitch, filters * p.b.line_pitch};

  karat_launch launch = karat_opencl_product_launch(call);
  launch.tensors[KARAT_PRODUCT_BIAS] = karat_input_address(call, quantized ? 3 : 2);
  if (quantized) launch.tensors[KARAT_PRODUCT_COLUMN_SCALES] = karat_input_address(call, 2);
  return filters < LEAST_FILTERS_FOR_TILES ? convolve_directly(call, p, launch)
                                           : karat_opencl_multiply(call, p, launch);
}
