#include "conformance/adapters/native/onednn_rows.h"

#include "conformance/adapters/native/onednn_job.h"

#if DNNL_VERSION_MAJOR == 3

// Passes the input and the output, which are both matrices with a row for each of the call's.
static dnnl_memory_desc_t pass_rows(job *work, const karat_call *call) {
  const karat_list *shape = &call->inputs[0].shape;
  dnnl_dims_t dims = {1, shape->length ? shape->at[shape->length - 1] : 1};
  if (dims[1]) dims[0] = karat_element_count(call->inputs) / dims[1];
  dnnl_memory_desc_t rows = describe(work, call->inputs[0].dtype, 2, dims, dnnl_ab);
  pass(work, DNNL_ARG_SRC, wrap(work, rows, call->inputs[0].data));
  pass(work, DNNL_ARG_DST, wrap(work, rows, call->outputs[0].data));
  return rows;
}

static void pass_vector(job *work, int role, const karat_tensor *vector) {
  pass(work, role,
       wrap(work, describe_vector(work, vector->dtype, vector->shape.at[0]), vector->data));
}

karat_status normalize(karat_call *call) {
  const bool centred = call->op == KARAT_LAYER_NORM, weighted = karat_has_input(call, 1),
             biased = centred && karat_has_input(call, 2);
  const unsigned flags = (centred ? 0 : dnnl_rms_norm) | (weighted ? dnnl_use_scale : 0) |
                         (biased ? dnnl_use_shift : 0);
  job work = begin(call);
  dnnl_memory_desc_t rows = pass_rows(&work, call);
  if (weighted) pass_vector(&work, DNNL_ARG_SCALE, &call->inputs[1]);
  if (biased) pass_vector(&work, DNNL_ARG_SHIFT, &call->inputs[2]);
  STEP(&work, dnnl_layer_normalization_forward_primitive_desc_create_v2(
                  &work.chosen, engine, dnnl_forward_inference, rows, rows, NULL,
                  weighted || biased ? types[call->inputs[0].dtype] : dnnl_f32,
                  (float)call->params.norm.epsilon, flags, NULL));
  execute(&work, work.chosen, work.argument_count, work.arguments);
  return finish(call, &work);
}

karat_status softmax(karat_call *call) {
  if (call->params.softmax.scale != 1)
    return karat_decline(call, "oneDNN's softmax does not scale its scores");
  job work = begin(call);
  dnnl_memory_desc_t rows = pass_rows(&work, call);
  STEP(&work, dnnl_softmax_forward_primitive_desc_create(
                  &work.chosen, engine, dnnl_forward_inference,
                  call->params.softmax.log ? dnnl_softmax_log : dnnl_softmax_accurate, rows, rows,
                  1, NULL));
  execute(&work, work.chosen, work.argument_count, work.arguments);
  return finish(call, &work);
}

static void multiply_result(job *work, const_dnnl_memory_desc_t desc, void *factors) {
  dnnl_post_ops_t steps = NULL;
  STEP(work, dnnl_post_ops_create(&steps));
  STEP(work, dnnl_post_ops_append_binary(steps, dnnl_binary_mul, desc));
  STEP(work, dnnl_primitive_attr_set_post_ops(work->attributes, steps));
  dnnl_post_ops_destroy(steps);
  pass(work, DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, wrap(work, desc, factors));
}

karat_status activate(karat_call *call) {
  static const dnnl_alg_kind_t algorithms[] = {[KARAT_GELU] = dnnl_eltwise_gelu_erf,
                                               [KARAT_GELU_TANH] = dnnl_eltwise_gelu_tanh,
                                               [KARAT_SILU] = dnnl_eltwise_swish};
  const karat_function function = call->params.activation.function;
  job work = begin(call);
  dnnl_memory_desc_t rows = pass_rows(&work, call);
  if (karat_has_input(call, 1)) multiply_result(&work, rows, call->inputs[1].data);
  STEP(&work, dnnl_eltwise_forward_primitive_desc_create(
                  &work.chosen, engine, dnnl_forward_inference, algorithms[function], rows, rows,
                  function == KARAT_SILU ? 1 : 0, 0, work.attributes));
  execute(&work, work.chosen, work.argument_count, work.arguments);
  return finish(call, &work);
}
#endif
