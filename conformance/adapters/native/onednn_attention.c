// oneDNN has no public primitive for attention. Its graph API finds the pattern, and fuses it.
#include "conformance/adapters/native/onednn_attention.h"

#include "conformance/adapters/native/onednn_job.h"

#if DNNL_VERSION_MAJOR == 3
#include <dnnl_debug.h>
#include <math.h>
#include <oneapi/dnnl/dnnl_graph.h>

enum { MOST_INPUTS = 8, MOST_OPS = 16 };

typedef dnnl_graph_logical_tensor_t edge;

// As in a job, `status` keeps the first failure. Each edge's id is its place in `edges`.
typedef struct pattern {
  dnnl_status_t status;
  edge edges[MOST_INPUTS + MOST_OPS];
  void *data[MOST_INPUTS + MOST_OPS];  // Of the inputs and the output.
  dnnl_graph_op_t ops[MOST_OPS];
  size_t edge_count, op_count;
  int64_t heads, key_heads;
} pattern;

// With grouped heads, the rank is 5: the heads are split into key heads and their groups.
static edge *add_edge(pattern *work, dnnl_data_type_t type, const karat_list *shape, void *data) {
  int64_t at[4] = {1, 1, 1, 1};
  for (int64_t i = 0; i < shape->length; i++) at[4 - shape->length + i] = shape->at[i];
  const bool grouped = work->heads != work->key_heads;
  const int64_t outer = at[1] == 1 ? 1 : work->key_heads;
  const dnnl_dims_t plain = {at[0], at[1], at[2], at[3]},
                    split = {at[0], outer, at[1] / outer, at[2], at[3]};
  const size_t id = work->edge_count++;
  work->data[id] = data;
  STEP(work, dnnl_graph_logical_tensor_init_with_dims(
                 &work->edges[id], id, type, grouped ? 5 : 4, grouped ? split : plain,
                 dnnl_graph_layout_type_strided, dnnl_graph_tensor_property_variable));
  return &work->edges[id];
}

static edge *add_tensor(pattern *work, const karat_tensor *tensor) {
  return add_edge(work, types[tensor->dtype], &tensor->shape, tensor->data);
}

static edge *add_number(pattern *work, float *number) {
  return add_edge(work, dnnl_f32, &(karat_list){0}, number);
}

// The inputs end with NULL. Returns the output.
static edge *add_op(pattern *work, dnnl_graph_op_kind_t kind, edge *output, edge *const *inputs) {
  const size_t id = work->op_count++;
  STEP(work, dnnl_graph_op_create(&work->ops[id], id, kind, ""));
  for (; *inputs; inputs++) STEP(work, dnnl_graph_op_add_input(work->ops[id], *inputs));
  STEP(work, dnnl_graph_op_add_output(work->ops[id], output));
  return output;
}

// An operation whose output has the given type, and an element for each score.
#define SCORES(work, shape, type, kind, ...)                            \
  add_op(work, dnnl_graph_op_##kind, add_edge(work, type, shape, NULL), \
         (edge *[]){__VA_ARGS__, NULL})
#define LAST_OP(work) ((work)->ops[(work)->op_count - 1])

static void set_axis(pattern *work, int64_t axis) {
  STEP(work, dnnl_graph_op_set_attr_s64(LAST_OP(work), dnnl_graph_op_attr_axis, &axis, 1));
}

static edge *hide_later_keys(pattern *work, const karat_list *shape, edge *scores) {
  static float hidden = -INFINITY;
  edge *query = SCORES(work, shape, dnnl_s32, gen_index, scores);
  set_axis(work, -2);
  edge *key = SCORES(work, shape, dnnl_s32, gen_index, scores);
  set_axis(work, -1);
  edge *seen = SCORES(work, shape, dnnl_boolean, greater_equal, query, key);
  edge *otherwise = add_number(work, &hidden);
  return SCORES(work, shape, dnnl_f32, select, seen, scores, otherwise);
}

// `numbers` has the scores' factor and the softcap. Returns the output.
static edge *lay_out(pattern *work, const karat_call *call, float numbers[2]) {
  static const char mode[] = "inf_as_zero";  // For a query with no key.
  karat_list shape = call->inputs[0].shape;
  shape.at[3] = call->inputs[1].shape.at[2];
  edge *q = add_tensor(work, &call->inputs[0]), *k = add_tensor(work, &call->inputs[1]),
       *v = add_tensor(work, &call->inputs[2]), *scale = add_number(work, &numbers[0]);
  edge *scores = SCORES(work, &shape, dnnl_f32, matmul, q, k);
  STEP(work, dnnl_graph_op_set_attr_bool(LAST_OP(work), dnnl_graph_op_attr_transpose_b,
                                         &(uint8_t){true}, 1));
  scores = SCORES(work, &shape, dnnl_f32, multiply, scores, scale);
  if (numbers[1] != 0) {
    edge *cap = add_number(work, &numbers[1]);
    scores = SCORES(work, &shape, dnnl_f32, tanh, scores);
    scores = SCORES(work, &shape, dnnl_f32, multiply, scores, cap);
  }
  if (karat_has_input(call, 3)) {
    edge *mask = add_tensor(work, &call->inputs[3]);
    scores = SCORES(work, &shape, dnnl_f32, add, scores, mask);
  }
  if (call->params.attention.causal) scores = hide_later_keys(work, &shape, scores);
  edge *weights = SCORES(work, &shape, q->data_type, softmax, scores);
  set_axis(work, -1);
  STEP(work,
       dnnl_graph_op_set_attr_str(LAST_OP(work), dnnl_graph_op_attr_mode, mode, sizeof mode - 1));
  return add_op(work, dnnl_graph_op_matmul, add_tensor(work, call->outputs),
                (edge *[]){weights, v, NULL});
}

// Whether it could be compiled.
static bool run_partition(pattern *work, dnnl_graph_partition_t partition, const edge *output) {
  size_t count = 0;
  edge ports[MOST_INPUTS];
  const edge *edges[MOST_INPUTS + 1] = {output};  // And then the inputs.
  dnnl_graph_tensor_t tensors[MOST_INPUTS + 1] = {0};
  dnnl_graph_compiled_partition_t compiled = NULL;
  STEP(work, dnnl_graph_partition_get_input_ports_num(partition, &count));
  if (count > MOST_INPUTS) work->status = dnnl_unimplemented;
  if (STEP(work, dnnl_graph_partition_get_input_ports(partition, count, ports))) return false;
  for (size_t i = 0; i < count; i++) edges[i + 1] = &work->edges[ports[i].id];
  STEP(work, dnnl_graph_compiled_partition_create(&compiled, partition));
  const bool accepted = !STEP(
      work, dnnl_graph_partition_compile(partition, compiled, count, edges + 1, 1, edges, engine));
  for (size_t i = 0; i <= count; i++)
    STEP(work, dnnl_graph_tensor_create(&tensors[i], edges[i], engine, work->data[edges[i]->id]));
  const_dnnl_graph_tensor_t *given = (const_dnnl_graph_tensor_t *)tensors;
  STEP(work, dnnl_graph_compiled_partition_execute(compiled, stream, count, given + 1, 1, given));
  STEP(work, dnnl_stream_wait(stream));
  for (size_t i = 0; i <= count; i++) dnnl_graph_tensor_destroy(tensors[i]);
  dnnl_graph_compiled_partition_destroy(compiled);
  return accepted;
}

karat_status attend(karat_call *call) {
  const karat_attention_params *params = &call->params.attention;
  const int64_t *q = call->inputs[0].shape.at, *k = call->inputs[1].shape.at;
  if (karat_has_input(call, 4) || karat_has_input(call, 5) || params->window)
    return karat_decline(call, "oneDNN's pattern has no key lengths, sinks or window");
  if (params->causal == KARAT_CAUSAL_BOTTOM_RIGHT && q[2] != k[2])
    return karat_decline(call, "the adapter's causal mask is aligned top-left");

  pattern work = {.heads = q[1], .key_heads = k[1]};
  float numbers[] = {(float)params->scale, (float)params->softcap};
  if (numbers[1] != 0) numbers[0] /= numbers[1];  // The pattern has one factor before its tanh.
  const edge *output = lay_out(&work, call, numbers);
  dnnl_graph_graph_t graph = NULL;
  dnnl_graph_partition_t partition = NULL;
  size_t partitions = 0;
  STEP(&work, dnnl_graph_graph_create(&graph, dnnl_cpu));
  for (size_t i = 0; i < work.op_count; i++) STEP(&work, dnnl_graph_add_op(graph, work.ops[i]));
  STEP(&work, dnnl_graph_graph_finalize(graph));
  STEP(&work, dnnl_graph_graph_filter(graph, dnnl_graph_partition_policy_fusion));
  STEP(&work, dnnl_graph_graph_get_partition_num(graph, &partitions));
  const bool accepted = partitions == 1 &&
                        !STEP(&work, dnnl_graph_graph_get_partitions(graph, 1, &partition)) &&
                        run_partition(&work, partition, output);
  dnnl_graph_partition_destroy(partition);
  dnnl_graph_graph_destroy(graph);
  for (size_t i = 0; i < work.op_count; i++) dnnl_graph_op_destroy(work.ops[i]);
  if (!work.status) return accepted ? KARAT_OK : karat_decline(call, "oneDNN does not fuse this");
  const bool failed = accepted || work.status == dnnl_out_of_memory;
  return karat_report(call, failed ? KARAT_FAILED : KARAT_UNSUPPORTED, "oneDNN",
                      dnnl_status2str(work.status));
}
#endif
