// OpenBLAS's sgemm. OPENBLAS_CORETYPE chooses the processor whose kernels it uses.
#include "conformance/adapters/native/translate.h"

#if __has_include(<openblas_config.h>)  // Bazel skips this file without it, but linters do not.
#include <cblas.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static karat_status multiply(karat_call *call) {
  const karat_matrices g = karat_matrices_of(call);
  const bool scaled = karat_has_input(call, 3) || karat_has_input(call, 4);
  const karat_tensor *scale = karat_input(call, karat_has_input(call, 3) ? 3 : 4);
  if (call->outputs[0].dtype != KARAT_F32) return karat_decline(call, "OpenBLAS gives only f32");
  if (scaled &&
      (karat_has_input(call, 3) == karat_has_input(call, 4) || karat_element_count(scale) != 1))
    return karat_decline(call, "a BLAS has one scale, alpha");
  if ((g.m | g.n | g.k) > INT_MAX) return karat_decline(call, "OpenBLAS's extents have 32 bits");
  if (karat_element_count(call->outputs) == 0) return KARAT_OK;

  if (call->threads) openblas_set_num_threads(call->threads);
  const CBLAS_TRANSPOSE a_is = call->params.matmul.transpose_a ? CblasTrans : CblasNoTrans,
                        b_is = call->params.matmul.transpose_b ? CblasTrans : CblasNoTrans;
  const float alpha = scaled ? *(const float *)scale->data : 1, beta = karat_has_input(call, 2);
  for (int64_t batch = 0; batch < g.batches; batch++) {
    const void *a = karat_matrix_at(call, 0, batch), *b = karat_matrix_at(call, 1, batch);
    float *c = (float *)call->outputs[0].data + batch * g.m * g.n;
    // A bias is the matrix that the product is added to.
    for (int64_t row = 0; karat_has_input(call, 2) && row < g.m; row++)
      memcpy(c + row * g.n, call->inputs[2].data, (size_t)g.n * sizeof *c);
    cblas_sgemm(CblasRowMajor, a_is, b_is, (int)g.m, (int)g.n, (int)g.k, alpha, a, (int)g.pitch[0],
                b, (int)g.pitch[1], beta, c, (int)g.n);
  }
  return KARAT_OK;
}

static karat_status start(karat_device *device) {
  char version[32] = "";
  (void)sscanf(openblas_get_config(), "OpenBLAS %31s", version);
  (void)snprintf(device->name, sizeof device->name, "OpenBLAS %s, %s", version,
                 openblas_get_corename());
  return KARAT_OK;
}

static const karat_kernel kernels[] = {
    {.op = KARAT_MATMUL, .types = KARAT_TYPE(KARAT_F32), .run = multiply},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "openblas", .open = start};
const karat_port *karat_get_port(void) { return &port; }
#endif
