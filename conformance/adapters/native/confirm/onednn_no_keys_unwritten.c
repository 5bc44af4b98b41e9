// The graph API's attention succeeds without keys, and leaves its output as it was.
#include <dnnl.h>
#include <oneapi/dnnl/dnnl_graph.h>
#include <stdio.h>
#include <stdlib.h>

enum { Q, K, V, SCORES, WEIGHTS, OUTPUT, EDGES };
enum {
  HEADS = 4096
};  // With few for each thread, it takes another kernel, which refuses the call.

static dnnl_graph_logical_tensor_t edges[EDGES];

static void check(dnnl_status_t status) {
  if (status) exit(2);
}

static void add(dnnl_graph_graph_t graph, dnnl_graph_op_kind_t kind, int a, int b, int output) {
  dnnl_graph_op_t op;
  check(dnnl_graph_op_create(&op, (size_t)output, kind, ""));
  check(dnnl_graph_op_add_input(op, &edges[a]));
  check(kind == dnnl_graph_op_softmax
            ? dnnl_graph_op_set_attr_s64(op, dnnl_graph_op_attr_axis, &(int64_t){3}, 1)
            : dnnl_graph_op_add_input(op, &edges[b]));
  check(dnnl_graph_op_add_output(op, &edges[output]));
  check(dnnl_graph_add_op(graph, op));
}

int main(void) {
  const dnnl_dims_t dims[EDGES] = {{1, HEADS, 1, 1}, {1, HEADS, 1, 0}, {1, HEADS, 0, 1},
                                   {1, HEADS, 1, 0}, {1, HEADS, 1, 0}, {1, HEADS, 1, 1}};
  static float data[EDGES][HEADS] = {[OUTPUT] = {7}};
  dnnl_graph_tensor_t tensors[EDGES];
  dnnl_engine_t engine;
  dnnl_stream_t stream;
  check(dnnl_engine_create(&engine, dnnl_cpu, 0));
  check(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
  for (size_t i = 0; i < EDGES; i++) {
    check(dnnl_graph_logical_tensor_init_with_dims(&edges[i], i, dnnl_f32, 4, dims[i],
                                                   dnnl_graph_layout_type_strided,
                                                   dnnl_graph_tensor_property_variable));
    check(dnnl_graph_tensor_create(&tensors[i], &edges[i], engine, data[i]));
  }
  dnnl_graph_graph_t graph;
  dnnl_graph_partition_t partition;
  dnnl_graph_compiled_partition_t compiled;
  const dnnl_graph_logical_tensor_t *ports[] = {&edges[Q], &edges[K], &edges[V], &edges[OUTPUT]};
  const_dnnl_graph_tensor_t given[] = {tensors[Q], tensors[K], tensors[V], tensors[OUTPUT]};
  check(dnnl_graph_graph_create(&graph, dnnl_cpu));
  add(graph, dnnl_graph_op_matmul, Q, K, SCORES);
  add(graph, dnnl_graph_op_softmax, SCORES, 0, WEIGHTS);
  add(graph, dnnl_graph_op_matmul, WEIGHTS, V, OUTPUT);
  check(dnnl_graph_graph_finalize(graph));
  check(dnnl_graph_graph_filter(graph, dnnl_graph_partition_policy_fusion));
  check(dnnl_graph_graph_get_partitions(graph, 1, &partition));
  check(dnnl_graph_compiled_partition_create(&compiled, partition));
  check(dnnl_graph_partition_compile(partition, compiled, 3, ports, 1, ports + 3, engine));
  check(dnnl_graph_compiled_partition_execute(compiled, stream, 3, given, 1, given + 3));
  check(dnnl_stream_wait(stream));
  printf("an output that held 7 now holds %g\n", data[OUTPUT][0]);
  return data[OUTPUT][0] != 7;
}
