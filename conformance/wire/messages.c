#include "conformance/wire/messages.h"

#include <stdarg.h>
#include <stdio.h>

const karat_kernel *karat_find_kernel(const karat_port_info *port, const karat_call *call) {
  for (int i = 0; i < port->kernel_count; i++) {
    const karat_kernel *kernel = &port->kernels[i];
    if (kernel->op != call->op) continue;
    if (kernel->types == 0 || kernel->types & KARAT_TYPE(karat_call_type(call))) return kernel;
  }
  return NULL;
}

void karat_put_port_info(karat_bytes *bytes, const karat_port_info *port) {
  karat_begin_frame(bytes, KARAT_FRAME_PORT);
  karat_put_int(bytes, port->state);
  karat_put_text(bytes, port->name);
  karat_put_text(bytes, port->device.name);
  karat_put_text(bytes, port->device.note);
  karat_put_int(bytes, port->device.emulated);
  karat_put_int(bytes, port->owns_memory);
  karat_put_int(bytes, port->one_thread);
  karat_put_int(bytes, port->watched);
  karat_put_int(bytes, port->kernel_count);
  for (int i = 0; i < port->kernel_count; i++) {
    const karat_kernel *kernel = &port->kernels[i];
    karat_put_int(bytes, kernel->op);
    karat_put_int(bytes, kernel->level);
    karat_put_int(bytes, (int64_t)kernel->types);
    karat_put_int(bytes, kernel->alignment);
    karat_put_int(bytes, kernel->overread_bytes);
    karat_put_int(bytes, kernel->flushes_subnormals);
    karat_put_int(bytes, kernel->optional_outputs);
    karat_put_int(bytes, kernel->integer_bits);
    karat_put_int(bytes, kernel->strided);
    karat_put_int(bytes, kernel->in_place);
    karat_put_int(bytes, kernel->operand_bits);
    karat_put_int(bytes, kernel->accumulator_bits);
    karat_put_int(bytes, kernel->function_bits);
    karat_put_int(bytes, kernel->batch_invariant);
    karat_put_int(bytes, port->functions[i].plans);
    karat_put_int(bytes, port->functions[i].needs_scratch);
  }
  karat_end_frame(bytes);
}

bool karat_get_port_info(karat_bytes *bytes, karat_port_info *port) {
  port->state = (karat_port_state)karat_get_between(bytes, 0, KARAT_PORT_UNUSABLE);
  karat_get_text(bytes, port->name);
  karat_get_text(bytes, port->device.name);
  karat_get_text(bytes, port->device.note);
  port->device.emulated = karat_get_bool(bytes);
  port->owns_memory = karat_get_bool(bytes);
  port->one_thread = karat_get_bool(bytes);
  port->watched = karat_get_bool(bytes);
  port->kernel_count = (int)karat_get_between(bytes, 0, KARAT_MAX_KERNELS);
  for (int i = 0; i < port->kernel_count; i++) {
    karat_kernel *kernel = &port->kernels[i];
    *kernel = (karat_kernel){.op = (karat_op)karat_get_between(bytes, 0, karat_op_count() - 1)};
    kernel->level = (karat_level)karat_get_between(bytes, KARAT_BOUNDED, KARAT_EXACT);
    kernel->types = (uint64_t)karat_get_int(bytes);
    kernel->alignment = (uint32_t)karat_get_between(bytes, 0, UINT32_MAX);
    kernel->overread_bytes = (uint32_t)karat_get_between(bytes, 0, UINT32_MAX);
    kernel->flushes_subnormals = karat_get_bool(bytes);
    kernel->optional_outputs = karat_get_bool(bytes);
    kernel->integer_bits = karat_get_between(bytes, 0, 64);
    kernel->strided = karat_get_bool(bytes);
    kernel->in_place = karat_get_bool(bytes);
    kernel->operand_bits = karat_get_between(bytes, 0, KARAT_MOST_BITS);
    kernel->accumulator_bits = karat_get_between(bytes, 0, KARAT_MOST_BITS);
    kernel->function_bits = karat_get_between(bytes, 0, KARAT_MOST_BITS);
    kernel->batch_invariant = karat_get_bool(bytes);
    port->functions[i].plans = karat_get_bool(bytes);
    port->functions[i].needs_scratch = karat_get_bool(bytes);
  }
  return karat_bytes_done(bytes);
}

void karat_put_request(karat_bytes *bytes, int64_t frame, const karat_request *request) {
  const karat_call *call = &request->call;
  const karat_placements *placements = &request->placements;
  const karat_op_info *op = &karat_ops[call->op];
  karat_begin_frame(bytes, frame);
  karat_put_int(bytes, call->op);
  for (int i = 0; i < op->param_count; i++) {
    const karat_list value = karat_param_get(&call->params, &op->params[i]);
    karat_put_list(bytes, &value);
  }
  karat_put_int(bytes, (int64_t)call->absent_inputs);
  for (int i = 0; i < op->input_count; i++) {
    karat_tensor input = *karat_input(call, i);
    if (karat_source_is_used(&request->sources[i])) input.data = NULL;
    karat_put_tensor(bytes, &input);
    if (!input.data) karat_put_source(bytes, &request->sources[i]);
  }
  if (karat_is_user_op(call->op)) karat_put_user_plan(bytes, call);
  for (int i = 0; i < op->output_count; i++) karat_put_int(bytes, request->held[i]);
  karat_put_int(bytes, placements->count);
  for (int i = 0; i < placements->count; i++) {
    const karat_placement *placement = &placements->at[i];
    karat_put_int(bytes, placement->edge);
    karat_put_int(bytes, placement->poison);
    karat_put_int(bytes, placement->optional_outputs);
    karat_put_int(bytes, placement->threads);
    karat_put_int(bytes, placement->thread_order);
    karat_put_int(bytes, placement->timed);
    karat_put_int(bytes, placement->strides);
    karat_put_int(bytes, placement->in_place);
    karat_put_int(bytes, placement->shared_input);
    for (int j = 0; j < op->input_count; j++) karat_put_int(bytes, placement->input_offsets[j]);
    for (int j = 0; j < op->output_count; j++) karat_put_int(bytes, placement->output_offsets[j]);
  }
  karat_end_frame(bytes);
}

static uint8_t get_byte(karat_bytes *bytes) {
  return (uint8_t)karat_get_between(bytes, 0, UINT8_MAX);
}

bool karat_get_request(karat_bytes *bytes, karat_request *request) {
  karat_call *call = &request->call;
  karat_placements *placements = &request->placements;
  karat_call_init(call, (karat_op)karat_get_between(bytes, 0, karat_op_count() - 1));
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->param_count; i++) {
    karat_list value;
    karat_get_list(bytes, &value);
    const int length = karat_param_length(&op->params[i]);
    if (length >= 0 && value.length != length) return false;
    karat_param_set(&call->params, &op->params[i], &value);
  }
  call->absent_inputs = (uint64_t)karat_get_int(bytes);
  for (int i = 0; i < op->input_count; i++) {
    karat_get_tensor(bytes, karat_input(call, i));
    request->sources[i].tile.data = NULL;
    if (!karat_input(call, i)->data)
      karat_get_source(bytes, karat_input(call, i)->dtype, &request->sources[i]);
  }
  if (karat_is_user_op(call->op)) karat_get_user_plan(bytes, call);
  for (int i = 0; i < op->output_count; i++) request->held[i] = karat_get_bool(bytes);
  placements->count = (int)karat_get_between(bytes, 1, KARAT_MAX_PLACEMENTS);
  for (int i = 0; i < placements->count; i++) {
    karat_placement *placement = &placements->at[i];
    placement->edge = (karat_edge)karat_get_between(bytes, 0, KARAT_AT_START_GUARD);
    placement->poison = get_byte(bytes);
    placement->optional_outputs = karat_get_bool(bytes);
    placement->threads = get_byte(bytes);
    placement->thread_order =
        (karat_thread_order)karat_get_between(bytes, 0, KARAT_THREADS_SHUFFLED);
    placement->timed = karat_get_bool(bytes);
    placement->strides = (uint32_t)karat_get_between(bytes, 0, UINT32_MAX);
    placement->in_place = karat_get_bool(bytes);
    placement->shared_input =
        (uint8_t)karat_get_between(bytes, 0, op->input_count > 0 ? op->input_count - 1 : 0);
    for (int j = 0; j < op->input_count; j++) placement->input_offsets[j] = get_byte(bytes);
    for (int j = 0; j < op->output_count; j++) placement->output_offsets[j] = get_byte(bytes);
  }
  return karat_bytes_done(bytes) && karat_call_type(call) >= 0 &&
         karat_call_type(call) < KARAT_DTYPE_COUNT;
}

void karat_put_window_request(karat_bytes *bytes, const karat_window_request *window) {
  karat_begin_frame(bytes, KARAT_FRAME_WINDOW);
  karat_put_int(bytes, window->output);
  karat_put_list(bytes, &KARAT_LIST(window->first, window->length, window->runs, window->pitch));
  karat_put_int(bytes, window->with_elements);
  karat_end_frame(bytes);
}

bool karat_get_window_request(karat_bytes *bytes, karat_window_request *window) {
  const int output = (int)karat_get_between(bytes, 0, KARAT_MAX_TENSORS - 1);
  karat_list span = {0};
  karat_get_list(bytes, &span);
  *window = (karat_window_request){output,     span.at[0], span.at[1],
                                   span.at[2], span.at[3], karat_get_bool(bytes)};
  return karat_bytes_done(bytes);
}

void karat_put_window(karat_bytes *bytes, uint64_t digest, const karat_tensor *elements) {
  karat_begin_frame(bytes, KARAT_FRAME_WINDOW);
  karat_put_int(bytes, (int64_t)digest);
  karat_put_tensor(bytes, elements);
  karat_end_frame(bytes);
}

bool karat_get_window(karat_bytes *bytes, uint64_t *digest, karat_tensor *elements) {
  *digest = (uint64_t)karat_get_int(bytes);
  karat_get_tensor(bytes, elements);
  return karat_bytes_done(bytes);
}

void karat_put_result(karat_bytes *bytes, const karat_result *result) {
  karat_begin_frame(bytes, KARAT_FRAME_RESULT);
  karat_put_int(bytes, result->status);
  karat_put_int(bytes, result->error_index);
  karat_put_int(bytes, result->view);
  karat_put_text(bytes, result->note);
  karat_put_int(bytes, result->output_count);
  for (int i = 0; i < result->output_count; i++) karat_put_tensor(bytes, &result->outputs[i]);
  karat_end_frame(bytes);
}

bool karat_get_result(karat_bytes *bytes, karat_result *result) {
  result->status = (karat_status)karat_get_between(bytes, 0, KARAT_STATUS_COUNT - 1);
  result->error_index = karat_get_int(bytes);
  result->view = karat_get_int(bytes);
  karat_get_text(bytes, result->note);
  result->output_count = (int)karat_get_between(bytes, 0, KARAT_MAX_TENSORS);
  for (int i = 0; i < result->output_count; i++) karat_get_tensor(bytes, &result->outputs[i]);
  return karat_bytes_done(bytes);
}

void karat_placement_report_add(karat_placement_report *report, karat_breach breach,
                                const char *detail, ...) {
  karat_sighting *seen = report->seen;
  while (seen->breach != KARAT_NO_BREACH && seen->breach != breach) seen++;
  if (seen->breach == breach) return;
  seen->breach = breach;
  va_list arguments;
  va_start(arguments, detail);
  (void)vsnprintf(seen->detail, sizeof seen->detail, detail, arguments);
  va_end(arguments);
}

void karat_put_placement_report(karat_bytes *bytes, int64_t frame,
                                const karat_placement_report *report) {
  karat_begin_frame(bytes, frame);
  karat_put_int(bytes, report->last);
  for (int i = 0; i < KARAT_BREACH_KINDS; i++) {
    karat_put_int(bytes, report->seen[i].breach);
    if (report->seen[i].breach == KARAT_NO_BREACH) break;
    karat_put_text(bytes, report->seen[i].detail);
  }
  karat_put_text(bytes, report->path);
  karat_end_frame(bytes);
}

bool karat_get_placement_report(karat_bytes *bytes, karat_placement_report *report) {
  report->last = karat_get_bool(bytes);
  for (int i = 0; i < KARAT_BREACH_KINDS; i++) {
    report->seen[i].breach = (karat_breach)karat_get_between(bytes, 0, KARAT_CHANGED_MODE);
    if (report->seen[i].breach == KARAT_NO_BREACH) break;
    karat_get_text(bytes, report->seen[i].detail);
  }
  karat_get_text(bytes, report->path);
  return karat_bytes_done(bytes);
}

void karat_put_round(karat_bytes *bytes, const karat_timed_round *round) {
  const int64_t values[] = {round->calls,  round->bytes_read, round->bytes_written,
                            round->status, round->port_timed, round->kernel_ns,
                            round->wall_ns};
  karat_begin_frame(bytes, KARAT_FRAME_ROUND);
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) karat_put_int(bytes, values[i]);
  karat_end_frame(bytes);
}

bool karat_get_round(karat_bytes *bytes, karat_timed_round *round) {
  round->calls = karat_get_between(bytes, 1, INT32_MAX);
  round->bytes_read = karat_get_between(bytes, 0, INT32_MAX);
  round->bytes_written = karat_get_between(bytes, 0, INT32_MAX);
  round->status = (karat_status)karat_get_between(bytes, 0, KARAT_STATUS_COUNT - 1);
  round->port_timed = karat_get_bool(bytes);
  round->kernel_ns = karat_get_between(bytes, 0, INT64_MAX);
  round->wall_ns = karat_get_between(bytes, 0, INT64_MAX);
  return karat_bytes_done(bytes);
}
