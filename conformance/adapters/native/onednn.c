// oneDNN 3's primitives on the CPU. DNNL_MAX_CPU_ISA limits the instructions that they use.
#include "conformance/adapters/native/onednn_attention.h"
#include "conformance/adapters/native/onednn_job.h"
#include "conformance/adapters/native/onednn_rows.h"
#include "karat/clock.h"

#if DNNL_VERSION_MAJOR == 3

// `mask` has a bit for the dimension along which the scales lie, if there are several.
static void pass_scales(job *work, int role, const karat_tensor *scales, int mask) {
  const int64_t count = karat_element_count(scales);
  STEP(work, dnnl_primitive_attr_set_scales_mask(work->attributes, role, count == 1 ? 0 : mask));
  pass(work, DNNL_ARG_ATTR_SCALES | role,
       wrap(work, describe_vector(work, KARAT_F32, count), scales->data));
}

static void pass_zero_point(job *work, int role, int32_t *point) {
  if (*point == 0) return;
  STEP(work, dnnl_primitive_attr_set_zero_points_mask(work->attributes, role, 0));
  pass(work, DNNL_ARG_ATTR_ZERO_POINTS | role,
       wrap(work, describe_vector(work, KARAT_I32, 1), point));
}

static void reorder(job *work, dnnl_memory_t from, dnnl_memory_t to) {
  if (from == to) return;
  const_dnnl_memory_desc_t from_desc = NULL, to_desc = NULL;
  dnnl_primitive_desc_t desc = NULL;
  STEP(work, dnnl_memory_get_memory_desc(from, &from_desc));
  STEP(work, dnnl_memory_get_memory_desc(to, &to_desc));
  STEP(work, dnnl_reorder_primitive_desc_create(&desc, from_desc, engine, to_desc, engine, NULL));
  execute(work, desc, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
  dnnl_primitive_desc_destroy(desc);
}

// Memory in the layout that the chosen primitive wants for a tensor: `given`, if that has it.
static dnnl_memory_t as_wanted(job *work, dnnl_query_t tensor, dnnl_memory_t given) {
  const_dnnl_memory_desc_t desc = NULL;
  if (STEP(work, dnnl_memory_get_memory_desc(given, &desc))) return given;
  const_dnnl_memory_desc_t wanted = dnnl_primitive_desc_query_md(work->chosen, tensor, 0);
  return dnnl_memory_desc_equal(desc, wanted) ? given : wrap(work, wanted, DNNL_MEMORY_ALLOCATE);
}

#define INPUT_DIMS(g) ((dnnl_dims_t){(g).images, (g).channels, (g).input[0], (g).input[1]})
#define OUTPUT_DIMS(g) ((dnnl_dims_t){(g).images, (g).filters, (g).output[0], (g).output[1]})
#define DIMS(pair) ((dnnl_dims_t){(pair)[0], (pair)[1]})
#define GAPS(g) ((dnnl_dims_t){(g).dilation[0] - 1, (g).dilation[1] - 1})

static karat_status pool(karat_call *call) {
  const karat_geometry g = karat_geometry_of(call);
  if (karat_counts_padding(call) && g.overhangs)
    return karat_decline(call, "oneDNN has no ceil mode, and would count the overhang as padding");
  const bool counts_padding = call->params.pool.count_include_pad && !g.overhangs;
  const dnnl_alg_kind_t algorithm = call->op == KARAT_MAX_POOL2D ? dnnl_pooling_max
                                    : counts_padding             ? dnnl_pooling_avg_include_padding
                                                                 : dnnl_pooling_avg_exclude_padding;
  const dnnl_format_tag_t tag = g.planar ? dnnl_nchw : dnnl_nhwc;

  job work = begin(call);
  dnnl_memory_desc_t input = describe(&work, call->inputs[0].dtype, 4, INPUT_DIMS(g), tag),
                     output = describe(&work, call->inputs[0].dtype, 4, OUTPUT_DIMS(g), tag);
  STEP(&work, dnnl_pooling_forward_primitive_desc_create(
                  &work.chosen, engine, dnnl_forward_inference, algorithm, input, output,
                  DIMS(g.stride), DIMS(g.kernel), GAPS(g), DIMS(g.before), DIMS(g.after), NULL));
  pass(&work, DNNL_ARG_SRC, wrap(&work, input, call->inputs[0].data));
  pass(&work, DNNL_ARG_DST, wrap(&work, output, call->outputs[0].data));
  execute(&work, work.chosen, work.argument_count, work.arguments);
  return finish(call, &work);
}

// With groups, they are a dimension before the others.
static dnnl_memory_desc_t describe_weights(job *work, karat_dtype dtype, const karat_geometry *g,
                                           dnnl_format_tag_t plain, dnnl_format_tag_t grouped) {
  const int64_t dims[DNNL_MAX_NDIMS + 1] = {g->groups, g->filters / g->groups,
                                            g->channels / g->groups, g->kernel[0], g->kernel[1]};
  return g->groups > 1 ? describe(work, dtype, 5, dims, grouped)
                       : describe(work, dtype, 4, dims + 1, plain);
}

// The layout of the weights is always oneDNN's choice, and in a benchmark those of the images are.
static karat_status convolve(karat_call *call) {
  const karat_geometry g = karat_geometry_of(call);
  const karat_dtype dtype = call->inputs[0].dtype;
  const bool quantized = call->op == KARAT_QUANTIZED_CONV2D;
  const dnnl_format_tag_t given_tag = g.planar ? dnnl_nchw : dnnl_nhwc,
                          tag = karat_is_timed(call) ? dnnl_format_tag_any : given_tag;
  if (quantized && call->params.conv.rounding != KARAT_ROUNDING_FLOAT)
    return karat_decline(call, "oneDNN rounds in floating point");
  if (quantized && karat_has_input(call, 3))
    return karat_decline(call, "oneDNN 3 adds its bias after the scales");

  job work = begin(call);
  dnnl_memory_desc_t bias = NULL;
  int32_t zero_points[2];
  if (quantized) {
    zero_points[0] = (int32_t)call->params.conv.input_zero_point;
    zero_points[1] = (int32_t)call->params.conv.output_zero_point;
    pass_scales(&work, DNNL_ARG_WEIGHTS, &call->inputs[2], g.groups > 1 ? 3 : 1);
    pass_zero_point(&work, DNNL_ARG_SRC, &zero_points[0]);
    pass_zero_point(&work, DNNL_ARG_DST, &zero_points[1]);
  } else if (karat_has_input(call, 2)) {
    bias = describe_vector(&work, dtype, g.filters);
    pass(&work, DNNL_ARG_BIAS, wrap(&work, bias, call->inputs[2].data));
  }
  dnnl_memory_desc_t from = describe(&work, dtype, 4, INPUT_DIMS(g), tag),
                     filters = describe_weights(&work, dtype, &g, dnnl_format_tag_any,
                                                dnnl_format_tag_any),
                     to = describe(&work, dtype, 4, OUTPUT_DIMS(g), tag);
  STEP(&work,
       dnnl_convolution_forward_primitive_desc_create(
           &work.chosen, engine, dnnl_forward_inference, dnnl_convolution_direct, from, filters,
           bias, to, DIMS(g.stride), GAPS(g), DIMS(g.before), DIMS(g.after), work.attributes));

  from = describe(&work, dtype, 4, INPUT_DIMS(g), given_tag);
  filters = describe_weights(&work, dtype, &g, g.planar ? dnnl_oihw : dnnl_ohwi,
                             g.planar ? dnnl_goihw : dnnl_gohwi);
  to = describe(&work, dtype, 4, OUTPUT_DIMS(g), given_tag);
  dnnl_memory_t given[] = {wrap(&work, from, call->inputs[0].data),
                           wrap(&work, filters, call->inputs[1].data),
                           wrap(&work, to, call->outputs[0].data)};
  dnnl_memory_t input = as_wanted(&work, dnnl_query_src_md, given[0]);
  dnnl_memory_t weights = as_wanted(&work, dnnl_query_weights_md, given[1]);
  dnnl_memory_t output = as_wanted(&work, dnnl_query_dst_md, given[2]);
  reorder(&work, given[0], input);
  reorder(&work, given[1], weights);
  pass(&work, DNNL_ARG_SRC, input);
  pass(&work, DNNL_ARG_WEIGHTS, weights);
  pass(&work, DNNL_ARG_DST, output);
  execute(&work, work.chosen, work.argument_count, work.arguments);
  reorder(&work, output, given[2]);
  return finish(call, &work);
}

// A dense tensor with ones before its extents, up to `rank`.
static dnnl_memory_desc_t describe_matrices(job *work, karat_dtype dtype, const karat_list *shape,
                                            int rank, bool transposed) {
  dnnl_dims_t dims, strides;
  int64_t stride = 1;
  for (int place = 0; place < rank; place++) {
    const int dim = rank - 1 - (transposed && place < 2 ? 1 - place : place);
    dims[dim] = place < shape->length ? shape->at[shape->length - 1 - place] : 1;
    strides[dim] = stride;
    stride *= dims[dim] ? dims[dim] : 1;
  }
  dnnl_memory_desc_t *desc = &work->descs[work->desc_count++];
  STEP(work, dnnl_memory_desc_create_with_strides(desc, rank, dims, types[dtype], strides));
  return *desc;
}

static karat_status multiply(karat_call *call) {
  const int rank = (int)call->outputs[0].shape.length;
  if (rank > DNNL_MAX_NDIMS) return karat_decline(call, "oneDNN has at most 12 dimensions");
  if (!types[call->inputs[0].dtype]) return karat_decline(call, "oneDNN has no such type");
  const karat_tensor *tensors[] = {&call->inputs[0], &call->inputs[1], &call->inputs[2],
                                   call->outputs};
  const int roles[] = {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST};
  const bool transposed[4] = {call->params.matmul.transpose_a, call->params.matmul.transpose_b};

  job work = begin(call);
  dnnl_memory_desc_t descs[4] = {0};
  for (int i = 0; i < 4; i++) {
    if (roles[i] == DNNL_ARG_BIAS && !karat_has_input(call, 2)) continue;
    descs[i] = describe_matrices(&work, tensors[i]->dtype, &tensors[i]->shape, rank, transposed[i]);
    pass(&work, roles[i], wrap(&work, descs[i], tensors[i]->data));
  }
  if (karat_has_input(call, 3))
    pass_scales(&work, DNNL_ARG_SRC, karat_input(call, 3), 1 << (rank - 2));
  if (karat_has_input(call, 4))
    pass_scales(&work, DNNL_ARG_WEIGHTS, karat_input(call, 4), 1 << (rank - 1));
  STEP(&work, dnnl_matmul_primitive_desc_create(&work.chosen, engine, descs[0], descs[1], descs[2],
                                                descs[3], work.attributes));
  execute(&work, work.chosen, work.argument_count, work.arguments);
  return finish(call, &work);
}

// Every type is passed on, and oneDNN says which of them it has on this processor.
static const karat_kernel kernels[] = {
    // AVX-512's conversion to bf16 flushes.
    {.op = KARAT_MAX_POOL2D,
     .types = KARAT_TYPE(KARAT_BF16),
     .run = pool,
     .flushes_subnormals = true},
    {.op = KARAT_AVG_POOL2D,
     .types = KARAT_TYPE(KARAT_BF16),
     .run = pool,
     .flushes_subnormals = true},
    {.op = KARAT_MAX_POOL2D, .run = pool},
    {.op = KARAT_AVG_POOL2D, .run = pool},
    {.op = KARAT_WINOGRAD_CONV2D, .run = convolve},
    {.op = KARAT_MATMUL, .run = multiply},
    {.op = KARAT_CONV2D, .run = convolve},
    {.op = KARAT_QUANTIZED_CONV2D, .run = convolve},
    {.op = KARAT_RMS_NORM, .run = normalize, .in_place = true},
    {.op = KARAT_LAYER_NORM, .run = normalize, .in_place = true},
    {.op = KARAT_SOFTMAX, .run = softmax, .in_place = true},
    {.op = KARAT_ACTIVATION, .run = activate, .in_place = true},
    {.op = KARAT_ATTENTION, .run = attend},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "onednn", .open = start,
                                .close = stop};
const karat_port *karat_get_port(void) { return &port; }
#endif
