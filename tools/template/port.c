// A port for Karat. karat/port.h describes all that one can do.
//
//   cc -O2 -shared -fPIC -I. port.c -o libacme.so
//   karat run ./libacme.so
#include <karat/port.h>
#include <math.h>

// The kernel: replace it with a call to yours. It pools one plane, of `in[0]` by `in[1]` elements.
static void pool_plane(const karat_pool_params *p, const float *input, const int64_t in[2],
                       float *output, const int64_t out[2]) {
  for (int64_t y = 0; y < out[0]; y++) {
    for (int64_t x = 0; x < out[1]; x++) {
      const int64_t top = y * p->stride[0] - p->padding[0], left = x * p->stride[1] - p->padding[1];
      float best = -INFINITY;
      for (int64_t row = top < 0 ? 0 : top; row < in[0] && row - top < p->kernel[0]; row++) {
        for (int64_t column = left < 0 ? 0 : left; column < in[1] && column - left < p->kernel[1];
             column++) {
          const float value = input[row * in[1] + column];
          if (value > best || isnan(value)) best = value;
        }
      }
      output[y * out[1] + x] = best;
    }
  }
}

// The wrapper. Karat has checked the parameters, and worked out the output's shape.
static karat_status max_pool(karat_call *call) {
  const karat_pool_params *p = &call->params.pool;
  // What the kernel cannot do is counted, and is no failure.
  if (p->layout != KARAT_NCHW || p->dilation[0] != 1 || p->dilation[1] != 1)
    return KARAT_UNSUPPORTED;
  if (karat_element_count(&call->outputs[0]) == 0) return KARAT_OK;

  const int64_t *in = call->inputs[0].shape.at, *out = call->outputs[0].shape.at;
  const float *input = call->inputs[0].data;
  float *output = call->outputs[0].data;
  for (int64_t plane = 0; plane < in[0] * in[1]; plane++)
    pool_plane(p, input + plane * in[2] * in[3], in + 2, output + plane * out[2] * out[3], out + 2);
  return KARAT_OK;
}

// A row for each operation. Add .level = KARAT_EXACT to claim the reference's very bits.
static const karat_kernel kernels[] = {
    {.op = KARAT_MAX_POOL2D, .types = KARAT_TYPE(KARAT_F32), .run = max_pool},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "acme"};

const karat_port *karat_get_port(void) { return &port; }
