// What the matrix products and the convolutions share on the host.
#ifndef KARAT_ACCELERATED_OPENCL_PRODUCT_H_
#define KARAT_ACCELERATED_OPENCL_PRODUCT_H_

#include "accelerated/opencl/kernels/product_arguments.h"
#include "accelerated/opencl/launch.h"

// The tensors of PRODUCT in kernels/epilogue.cl.
enum {
  KARAT_PRODUCT_A,
  KARAT_PRODUCT_B,
  KARAT_PRODUCT_OUTPUT,
  KARAT_PRODUCT_BIAS,
  KARAT_PRODUCT_ROW_SCALES,
  KARAT_PRODUCT_COLUMN_SCALES,
  KARAT_PRODUCT_A_BLOCK_SCALES,
  KARAT_PRODUCT_B_BLOCK_SCALES,
};

// A launch with the factors and the output.
karat_launch karat_opencl_product_launch(const karat_call *call);

// Completes such a launch as one of tiles or of strips, and puts it on the queue. An axis of the
// batches that is left as zeros has the extent 1.
karat_status karat_opencl_multiply(karat_call *call, karat_product_arguments p,
                                   karat_launch launch);

#endif  // KARAT_ACCELERATED_OPENCL_PRODUCT_H_
