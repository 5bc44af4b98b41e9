#include "conformance/bench/traffic.h"

#include "conformance/suite/registry.h"

size_t karat_bytes_read(const karat_call *call) {
  const karat_op_info *op = &karat_ops[call->op];
  if (op->may_view) return karat_bytes_written(call);  // It selects, and skips the rest.
  return karat_def_of(call->op)->is_fill ? 0 : karat_input_bytes(call);
}

size_t karat_bytes_written(const karat_call *call) {
  size_t bytes = 0;
  for (int i = 0; i < karat_ops[call->op].required_outputs; i++)
    bytes += karat_byte_count(&call->outputs[i]);
  return bytes;
}
