// A kernel in C for the operation of swiglu.py:
//
//   cc -O2 -shared -fPIC $(pkg-config --cflags karat) swiglu.c -lm -o libswiglu.so
//   karat run ./libswiglu.so --ops swiglu.py
#include <math.h>

#include "karat/port.h"

static karat_status swiglu(karat_call *call) {
  const karat_tensor *output = &call->outputs[0];
  const int64_t n = output->shape.at[output->shape.length - 1];
  const float beta = (float)call->params.reals[0], *x = call->inputs[0].data;
  float *y = output->data;
  for (int64_t row = 0; row < karat_element_count(output) / n; row++, x += 2 * n, y += n) {
    for (int64_t i = 0; i < n; i++) y[i] = x[i] / (1 + expf(-beta * x[i])) * x[n + i];
  }
  return KARAT_OK;
}

static const karat_kernel kernels[] = {{.op = KARAT_OP_NAMED,
                                        .op_name = "user.swiglu",
                                        .types = KARAT_TYPE(KARAT_F32),
                                        .run = swiglu}};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "swiglu"};

const karat_port *karat_get_port(void) { return &port; }
