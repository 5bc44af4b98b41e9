#include "examples/gpt2/runner/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "conformance/worker/job.h"
#include "conformance/worker/load.h"
#include "examples/gpt2/runner/link.h"

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

typedef struct allocation {
  void *buffer;
  struct allocation *next;
} allocation;

static karat_port port;
static karat_port_info info;
static int thread_count;
// The most that any of the kernels asks for.
static size_t alignment = sizeof(float), overread;
static bool has_32_bit_offsets;
static allocation *allocations;
static karat_tensor scratch;

// A decoding step streams all weights through the CPU, so huge pages save it many walks of the page
// table.
static void *allocate_on_host(size_t bytes) {
  const bool huge = bytes >= HUGE_PAGE_BYTES;
  void *memory;
  if (posix_memalign(&memory, huge ? HUGE_PAGE_BYTES : KARAT_MAX_DECLARED_BYTES, bytes) != 0)
    return NULL;
  if (huge) (void)madvise(memory, bytes, MADV_HUGEPAGE);
  return memset(memory, 0, bytes);  // Or the first step would pay for the page faults.
}

static bool copy_to_buffer(void *buffer, const void *host, size_t bytes) {
  return memcpy(buffer, host, bytes) != NULL;
}

static bool copy_from_buffer(void *host, void *buffer, size_t bytes) {
  return copy_to_buffer(host, buffer, bytes);
}

static const karat_memory *memory(void) {
  static const karat_memory host = {allocate_on_host, free, copy_to_buffer, copy_from_buffer};
  return port.memory ? port.memory : &host;
}

static void meet_kernels(const karat_op *ops, int op_count) {
  char missing[KARAT_TEXT_SIZE] = "";
  for (int i = 0; i < op_count; i++) {
    const karat_call call = {.op = ops[i], .inputs = {{.dtype = KARAT_F32}}};
    const karat_kernel *kernel = karat_find_kernel(&info, &call);
    if (!kernel) {
      const size_t used = strlen(missing);
      (void)snprintf(missing + used, sizeof missing - used, "%s%s", used ? ", " : "",
                     karat_ops[ops[i]].name);
      continue;
    }
    if (kernel->alignment > alignment) alignment = kernel->alignment;
    if (kernel->overread_bytes > overread) overread = kernel->overread_bytes;
    has_32_bit_offsets |= kernel->integer_bits == 32;
  }
  if (missing[0]) gpt2_fail("it has no f32 kernel for %s", missing);
}

gpt2_port_info gpt2_device_open(const char *library, const karat_op *ops, int op_count,
                                int threads) {
  thread_count = threads;
  char text[16];
  (void)snprintf(text, sizeof text, "%d", threads);
  // A port that uses OpenMP need not read `call->threads`.
  if (threads > 0) (void)setenv("OMP_NUM_THREADS", text, true);

  karat_load_port(library, &port, &info);
  if (info.state != KARAT_PORT_READY) gpt2_fail("it cannot be used: %s", info.device.note);
  meet_kernels(ops, op_count);
  gpt2_port_info described = {.emulated = info.device.emulated};
  memcpy(described.port, info.name, sizeof described.port);
  memcpy(described.device, info.device.name, sizeof described.device);
  return described;
}

void gpt2_device_close(void) {
  for (allocation *each; (each = allocations);) {
    allocations = each->next;
    memory()->release(each->buffer);
    free(each);
  }
  if (scratch.buffer) memory()->release(scratch.buffer);
  if (port.close) port.close();
}

int64_t gpt2_aligned_count(int64_t count, size_t item_bytes) {
  while ((size_t)count * item_bytes % alignment != 0) count++;
  return count;
}

static karat_tensor allocate(karat_dtype dtype, karat_list shape) {
  karat_tensor tensor = {.dtype = dtype, .shape = shape};
  const size_t bytes = karat_byte_count(&tensor);
  tensor.data = tensor.buffer = memory()->allocate(bytes + overread);
  if (!tensor.buffer) gpt2_fail("there is no memory left for %zu bytes", bytes);
  return tensor;
}

karat_tensor gpt2_allocate(karat_dtype dtype, karat_list shape) {
  if (has_32_bit_offsets && karat_element_count(&(karat_tensor){.shape = shape}) > INT32_MAX)
    gpt2_fail("the batch is too large for its 32-bit offsets");
  const karat_tensor tensor = allocate(dtype, shape);
  allocation *added = gpt2_calloc(1, sizeof *added);
  *added = (allocation){tensor.buffer, allocations};
  allocations = added;
  return tensor;
}

karat_tensor gpt2_view(const karat_tensor *tensor, int64_t first, karat_list shape) {
  const size_t bytes = (size_t)first * karat_dtype_size(tensor->dtype);
  return (karat_tensor){tensor->dtype, shape, (char *)tensor->data + bytes, tensor->buffer,
                        tensor->offset + bytes};
}

void gpt2_upload(const karat_tensor *tensor, const void *host) {
  if (!memory()->upload(tensor->buffer, host, karat_byte_count(tensor)))
    gpt2_fail("it could not upload a tensor");
}

void gpt2_download(void *host, const karat_tensor *tensor) {
  if (!memory()->download(host, tensor->buffer, karat_byte_count(tensor)))
    gpt2_fail("it could not download a tensor");
}

// Attention asks for more as the sequences grow, so there is room to spare.
static karat_tensor scratch_of(size_t bytes) {
  if (!scratch.buffer || bytes > karat_byte_count(&scratch)) {
    if (scratch.buffer) memory()->release(scratch.buffer);
    scratch = allocate(KARAT_U8, KARAT_LIST((int64_t)(bytes + bytes / 2 + 1)));
  }
  return gpt2_view(&scratch, 0, KARAT_LIST((int64_t)bytes));
}

static _Noreturn void fail_call(karat_op op, const karat_result *result) {
  const char *note = result->note[0] ? result->note : "it gives no reason";
  if (result->status == KARAT_OK) note = "its `plan` gives a wrong output";
  gpt2_fail("it %s a call of %s: %.*s", result->status == KARAT_UNSUPPORTED ? "declined" : "failed",
            karat_ops[op].name, KARAT_TEXT_SIZE, note);
}

karat_tensor gpt2_run(const karat_call *call, const karat_tensor *place) {
  static const karat_request plain;
  const karat_kernel *kernel = karat_find_kernel(&info, call);
  karat_job job = {.kernel = kernel, .memory = port.memory, .request = &plain, .call = call};
  karat_result result;
  if (!karat_plan_job(&job, &result)) fail_call(call->op, &result);

  karat_call *planned = &job.planned;
  const karat_tensor output = gpt2_view(place, 0, planned->outputs[0].shape);
  planned->outputs[0] = output;
  planned->threads = thread_count;
  if (kernel->scratch_bytes) planned->scratch = scratch_of(kernel->scratch_bytes(planned));
  const karat_status status = kernel->run(planned);
  if (status == KARAT_OK) return output;
  karat_take_answer(&result, planned, status);
  fail_call(call->op, &result);
}
