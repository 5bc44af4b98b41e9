// Everything that a port needs. A port is a shared library that exports karat_get_port():
//
//   static karat_status max_pool(karat_call *call) { ... }
//
//   static const karat_kernel kernels[] = {
//       {.op = KARAT_MAX_POOL2D, .types = KARAT_TYPE(KARAT_F32), .run = max_pool},
//   };
//   static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "acme"};
//   const karat_port *karat_get_port(void) { return &port; }
//
// docs/spec/ says what each operation computes, and docs/cases.md how a port is tested.
//
// Constants keep their values and structures only grow at their ends, with zero meaning what it
// meant before, so a port built today loads in every later release.
#ifndef KARAT_PORT_H_
#define KARAT_PORT_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KARAT_INTERFACE_VERSION 1

#define KARAT_MAX_RANK 64    // Of a tensor, and the length of a list parameter.
#define KARAT_MAX_TENSORS 4  // Of a call's outputs, and of the inputs that `inputs` holds.
#define KARAT_MAX_INPUTS 8
#define KARAT_TEXT_SIZE 256  // Of a text buffer, with its terminator.

// Tensors.

typedef int32_t karat_dtype;
enum {
  KARAT_F32,
  KARAT_F16,
  KARAT_BF16,
  KARAT_F64,
  KARAT_I32,
  KARAT_U32,
  KARAT_I64,
  KARAT_U64,
  KARAT_I8,
  KARAT_U8,
  KARAT_I16,
  KARAT_U16,
  KARAT_BOOL,
  KARAT_C64,
  KARAT_F8_E4M3,
  KARAT_F8_E5M2,
  KARAT_F8_E8M0,
  KARAT_F8_E4M3FNUZ,
  KARAT_F8_E5M2FNUZ,
  KARAT_DTYPE_COUNT
};

// Sets of types: KARAT_TYPE(KARAT_F32) | KARAT_TYPE(KARAT_F16).
#define KARAT_TYPE(dtype) (UINT64_C(1) << (dtype))

// A shape, or a list parameter.
typedef struct karat_list {
  int64_t length;
  int64_t at[KARAT_MAX_RANK];
} karat_list;

// Dense and row-major, unless its kernel declares `strided`.
typedef struct karat_tensor {
  karat_dtype dtype;
  karat_list shape;
  void *data;  // The first element. NULL in `plan`, and for an output that is not wanted.
  // For a port with its own memory: what `allocate` returned, and where in it the tensor starts, in
  // bytes. `data` is their sum, which is only useful where a buffer is an address.
  void *buffer;
  size_t offset;
} karat_tensor;

static inline size_t karat_dtype_size(karat_dtype dtype) {
  static const uint8_t sizes[KARAT_DTYPE_COUNT] = {4, 2, 2, 8, 4, 4, 8, 8, 1, 1,
                                                   2, 2, 1, 8, 1, 1, 1, 1, 1};
  return sizes[dtype];
}

// For shapes that a plan has accepted, or that exist in memory; others may overflow.
static inline int64_t karat_element_count(const karat_tensor *tensor) {
  uint64_t count = 1;
  for (int64_t i = 0; i < tensor->shape.length; i++) count *= (uint64_t)tensor->shape.at[i];
  return (int64_t)count;
}

static inline size_t karat_byte_count(const karat_tensor *tensor) {
  return (size_t)karat_element_count(tensor) * karat_dtype_size(tensor->dtype);
}

// Operations. Each comment gives the member of karat_params, the inputs, and the outputs; brackets
// mark an optional one. The type of a call is its `dtype` for a fill, that of `values` where there
// are any, and otherwise that of its first input.

typedef int32_t karat_op;
enum {
  KARAT_PHILOX_BLOCK,             // keys, counters -> output
  KARAT_RANDOM_BITS,              // random: key, counter -> output, [output_counter]
  KARAT_RANDOM_INT,               // the same
  KARAT_RANDOM_UNIFORM,           // the same
  KARAT_RANDOM_NORMAL,            // the same
  KARAT_RANDOM_TRUNCATED_NORMAL,  // the same
  KARAT_SLICE,                    // slice: input -> output
  KARAT_STRIDED_SLICE,            // strided_slice: input -> output
  KARAT_SPARSE_VALIDATE,          // sparse: indices -> nothing
  KARAT_SPARSE_TO_DENSE,          // sparse: indices, values, default_value -> output
  KARAT_SPARSE_REORDER,           // sparse: indices, values -> output_indices, output_values
  KARAT_MAX_POOL2D,               // pool: input -> output, [output_indices]
  KARAT_AVG_POOL2D,               // pool: input -> output
  KARAT_WINOGRAD_INPUT,           // winograd: input -> output
  KARAT_WINOGRAD_FILTER,          // winograd: weights -> output
  KARAT_WINOGRAD_OUTPUT,          // winograd: input, bias -> output
  KARAT_WINOGRAD_CONV2D,          // winograd: input, weights, bias -> output
  KARAT_RMS_NORM,                 // norm: input, [weight] -> output
  KARAT_CAST,                     // quant: input -> output
  KARAT_QUANTIZE,                 // quant: input, [tensor_scale] -> output, output_scales
  KARAT_DEQUANTIZE,               // quant: input, scales, [tensor_scale] -> output
  KARAT_MATMUL,                   // matmul: a, b, [bias], [a_scale], [b_scale] -> output
  KARAT_QUANTIZED_MATMUL,         // matmul: a, b, b_scales, [tensor_scale], [a_scales] -> output
  KARAT_CONV2D,                   // conv: input, weights, [bias] -> output
  KARAT_QUANTIZED_CONV2D,         // conv: input, weights, multiplier, [bias] -> output
  KARAT_LAYER_NORM,               // norm: input, [weight], [bias] -> output
  KARAT_SOFTMAX,                  // softmax: input -> output
  KARAT_ACTIVATION,               // activation: input, [up] -> output
  KARAT_ROPE,                     // rope: input, cos, sin, positions -> output
  // attention: q, k, v, [mask], [key_lengths], [sinks] -> output, [output_lse]
  KARAT_ATTENTION,
  // attention: q, k, v, page_table, query_starts, key_lengths, [sinks] -> output, [output_lse]
  KARAT_PAGED_ATTENTION,
  KARAT_OP_COUNT
};

// For a kernel of one of your own operations, which its `op_name` names (docs/own-operations.md).
#define KARAT_OP_NAMED INT32_MAX

// Parameters, with defaults filled in. A member that an operation does not have is zero.

typedef struct karat_random_params {
  karat_dtype dtype;
  karat_list shape;
  int64_t minval, maxval;
} karat_random_params;

typedef struct karat_slice_params {
  karat_list begin, size;
  int64_t alignment;
} karat_slice_params;

typedef struct karat_strided_slice_params {
  karat_list begin, end, strides;
  int64_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask;
  int64_t alignment;
} karat_strided_slice_params;

typedef struct karat_sparse_params {
  karat_list shape, order;
  bool validate_indices;
} karat_sparse_params;

typedef int32_t karat_layout;
enum { KARAT_NCHW, KARAT_NHWC };

typedef struct karat_pool_params {
  int64_t kernel[2], stride[2], dilation[2];  // Height, width.
  int64_t padding[4];                         // Top, left, bottom, right.
  karat_layout layout;
  bool ceil_mode, count_include_pad;
} karat_pool_params;

typedef int32_t karat_precision;
enum { KARAT_PRECISION_F32, KARAT_PRECISION_F32_F16, KARAT_PRECISION_F16 };

typedef struct karat_winograd_params {
  karat_precision precision;
  int64_t padding[4];  // Top, left, bottom, right.
  int64_t size[2];     // Height, width.
} karat_winograd_params;

typedef struct karat_norm_params {
  double epsilon;  // To be rounded to f32.
} karat_norm_params;

typedef int32_t karat_block_format;
enum { KARAT_MXFP8, KARAT_MXFP4, KARAT_NVFP4, KARAT_Q8_0, KARAT_Q4_0 };

typedef int32_t karat_scale_rule;
enum { KARAT_SCALE_FLOOR, KARAT_SCALE_CEIL, KARAT_SCALE_EVEN, KARAT_SCALE_RCEIL };

typedef struct karat_quant_params {
  karat_dtype dtype;  // The output's.
  karat_block_format format;
  karat_scale_rule scale_rule;
  bool saturate;
} karat_quant_params;

typedef struct karat_matmul_params {
  karat_dtype dtype;  // The output's.
  karat_block_format format;
  bool transpose_a, transpose_b;
} karat_matmul_params;

typedef int32_t karat_rounding;
enum { KARAT_ROUNDING_FLOAT, KARAT_ROUNDING_SINGLE, KARAT_ROUNDING_DOUBLE };

typedef struct karat_conv_params {
  int64_t stride[2], dilation[2];  // Height, width.
  int64_t padding[4];              // Top, left, bottom, right.
  int64_t groups;
  int64_t input_zero_point, output_zero_point;
  karat_layout layout;
  karat_rounding rounding;
} karat_conv_params;

typedef struct karat_softmax_params {
  double scale;  // To be rounded to f32.
  bool log;
} karat_softmax_params;

typedef int32_t karat_function;
enum { KARAT_GELU, KARAT_GELU_TANH, KARAT_SILU };

typedef struct karat_activation_params {
  karat_function function;
} karat_activation_params;

typedef struct karat_rope_params {
  bool interleaved;
} karat_rope_params;

typedef int32_t karat_causal;
enum { KARAT_CAUSAL_NONE, KARAT_CAUSAL_TOP_LEFT, KARAT_CAUSAL_BOTTOM_RIGHT };

typedef struct karat_attention_params {
  double scale, softcap, k_scale, v_scale;  // Each to be rounded to f32.
  int64_t window;
  karat_causal causal;
} karat_attention_params;

typedef union karat_params {
  int64_t reserved[256];  // Fixes the size, so that new operations move nothing.
  // An operation of your own has its parameters in order: a real one here, and others above.
  double reals[256];
  karat_random_params random;
  karat_slice_params slice;
  karat_strided_slice_params strided_slice;
  karat_sparse_params sparse;
  karat_pool_params pool;
  karat_winograd_params winograd;
  karat_norm_params norm;
  karat_quant_params quant;
  karat_matmul_params matmul;
  karat_conv_params conv;
  karat_softmax_params softmax;
  karat_activation_params activation;
  karat_rope_params rope;
  karat_attention_params attention;
} karat_params;

// Calls.

typedef int32_t karat_status;
enum {
  KARAT_OK,
  KARAT_UNSUPPORTED,  // The port declines this call. That is counted, and is no failure.
  KARAT_FAILED,       // The port could not finish: out of memory, a lost device.
  // The spec's errors. Those marked carry a row or a dimension in `error_index`.
  KARAT_BAD_ARGUMENT,
  KARAT_EMPTY_RANGE,
  KARAT_BAD_LENGTHS,
  KARAT_NONZERO_ON_EMPTY_DIM,  // dim
  KARAT_BEGIN_OUT_OF_RANGE,    // dim
  KARAT_SIZE_OUT_OF_RANGE,     // dim
  KARAT_MULTIPLE_ELLIPSES,
  KARAT_TOO_MANY_INDICES,
  KARAT_ZERO_STRIDE,  // dim
  KARAT_SHRINK_NEGATIVE_STRIDE,
  KARAT_SHRINK_OUT_OF_RANGE,  // dim
  KARAT_BAD_ORDER,
  KARAT_OUT_OF_BOUNDS,  // row
  KARAT_OUT_OF_ORDER,   // row
  KARAT_REPEATED,       // row
  KARAT_SCATTER_OUT_OF_BOUNDS,
  KARAT_PADDING_TOO_LARGE,
  KARAT_OUTPUT_TOO_SMALL,
  KARAT_STATUS_COUNT
};

// Values of `view` other than a byte offset.
enum { KARAT_COPY = -1, KARAT_VIEW_UNSTATED = -2 };

typedef int32_t karat_thread_order;
enum { KARAT_THREADS_FORWARD, KARAT_THREADS_REVERSED, KARAT_THREADS_SHUFFLED };

typedef struct karat_call {
  size_t size;  // sizeof(karat_call) in the caller's release.
  karat_op op;
  karat_params params;
  karat_tensor inputs[KARAT_MAX_TENSORS];
  karat_tensor outputs[KARAT_MAX_TENSORS];
  karat_tensor scratch;  // Bytes, aligned to at least 64, as many as the kernel asked for.

  // The port may set these.
  int64_t error_index;  // The error's row or dimension.
  // For a slice that shares its input's memory, the byte offset; its output is then not read. It
  // starts as KARAT_COPY, or as KARAT_VIEW_UNSTATED if the kernel has no `plan`.
  int64_t view;
  const char *path;            // Names the code path taken, for reports. Must outlive the call.
  char note[KARAT_TEXT_SIZE];  // Why the call was declined, refused, or failed.

  // For a port that has the choice, and Karat varies both: how many threads to use, or 0 for any
  // number; and in which order to start them, or to simulate them.
  int32_t threads;
  karat_thread_order thread_order;

  // `karat bench` times `run`. If karat_is_timed() of karat/clock.h, a port may instead give the
  // time of its kernel alone: from a device's events, or without the preparing of constant weights.
  bool timed;
  double seconds;  // Starts as 0, which leaves the timing to Karat.

  karat_tensor more_inputs[KARAT_MAX_INPUTS - KARAT_MAX_TENSORS];  // Use karat_input().
  uint64_t absent_inputs;  // A bit for each optional input that the call leaves out.
  // For a kernel that declares `strided`: how many elements apart each dimension's indices lie, or
  // NULL for a dense tensor. Strides are positive, and no two elements overlap. `plan` gets none.
  const int64_t *input_strides[KARAT_MAX_INPUTS], *output_strides[KARAT_MAX_TENSORS];
} karat_call;

// Any input by its number. Like strchr(), it takes a call that is constant or one that is not.
static inline karat_tensor *karat_input(const karat_call *call, int index) {
  return (karat_tensor *)(index < KARAT_MAX_TENSORS
                              ? &call->inputs[index]
                              : &call->more_inputs[index - KARAT_MAX_TENSORS]);
}

// Whether the call has an optional input. If not, a kernel finds NULL as its `data`.
static inline bool karat_has_input(const karat_call *call, int index) {
  return !(call->absent_inputs >> index & 1);
}

// Ports.

typedef int32_t karat_level;
enum {
  KARAT_BOUNDED,  // Any legitimate result: docs/spec/bounds.md.
  KARAT_EXACT     // The reference's bits.
};

// One operation in some types. Only `op` and `run` are needed. The first kernel that matches a call
// gets it, and a call that none matches is unsupported.
typedef struct karat_kernel {
  karat_op op;
  karat_level level;  // What the port claims.
  uint64_t types;     // A set of KARAT_TYPE(); 0 for all.

  // Sets the shape of each output, whose types are already set, or returns an error. It sees raw
  // parameters, which may be malformed, and no data. If it sets `view` to an offset, `run` is not
  // called. Leave it NULL to have Karat do this: `run` then gets only calls with sound parameters,
  // and the cases that test the others are reported as unsupported.
  karat_status (*plan)(karat_call *call);
  // Writes the outputs, or returns an error. The work must be complete on return.
  karat_status (*run)(karat_call *call);
  // How many bytes of scratch `run` needs for a planned call.
  size_t (*scratch_bytes)(const karat_call *call);

  uint32_t alignment;       // Of every tensor's address, if above an element's: a power of two.
  uint32_t overread_bytes;  // How far past the end of a tensor it may read.
  bool flushes_subnormals;  // Its arithmetic may take or give zero for a subnormal.
  bool optional_outputs;    // It writes each optional output whose `data` is not NULL.
  // 32 if it keeps parameters, extents and element offsets in 32-bit integers: calls that need more
  // are then unsupported. 0 means 64.
  int64_t integer_bits;
  bool strided;  // It also gets tensors with gaps and permuted dimensions (GEN-10).
  // It also gets its output on its first input, where the operation allows (GEN-11).
  bool in_place;
  // Arithmetic that is narrower than the bounds admit by default, in significant bits; or 0.
  int64_t operand_bits;      // Kept of each factor of a product: 11 for TF32.
  int64_t accumulator_bits;  // Kept while summing: 14 for Hopper's fp8, and 11 for a sum in f16.
  int64_t function_bits;     // Correct in exp, tanh and erf.
  bool batch_invariant;      // A row has the same bits in any batch, or the kernel fails (GEN-12).
  const char *op_name;       // If `op` is KARAT_OP_NAMED: such as "user.add_rms_norm".
} karat_kernel;

// Memory that the host cannot address. Karat puts its offsets, canaries and poison there. A copy
// must be complete on return.
typedef struct karat_memory {
  void *(*allocate)(size_t bytes);  // Aligned to 256 and to the kernels' `alignment`; NULL if full.
  void (*release)(void *buffer);
  bool (*upload)(void *buffer, const void *host, size_t bytes);  // To the start of the buffer.
  bool (*download)(void *host, void *buffer, size_t bytes);
} karat_memory;

typedef struct karat_device {
  char name[KARAT_TEXT_SIZE];
  char note[KARAT_TEXT_SIZE];  // Why the device cannot be opened; or if it can, a hint that Karat
                               // prints.
  bool emulated;
} karat_device;

typedef struct karat_port {
  // KARAT_PORT_KERNELS sets these.
  uint32_t interface_version;
  uint32_t port_size, kernel_size, kernel_count;
  const karat_kernel *kernels;

  const char *name;
  // Optional, and called once before any kernel: finds the device and describes it. Any status but
  // KARAT_OK means that the port cannot run on this machine.
  karat_status (*open)(karat_device *device);
  void (*close)(void);         // Optional.
  const karat_memory *memory;  // NULL if kernels use the host's.
} karat_port;

#define KARAT_PORT_KERNELS(array)                                                        \
  .interface_version = KARAT_INTERFACE_VERSION, .port_size = sizeof(karat_port),         \
  .kernel_size = sizeof(karat_kernel), .kernel_count = sizeof(array) / sizeof(*(array)), \
  .kernels = (array)

#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
const karat_port *
karat_get_port(void);

#ifdef __cplusplus
}
#endif

#endif  // KARAT_PORT_H_
