// For the tests: the reference behind all that a port may ask of its caller. It has memory that the
// host cannot address, an alignment, an over-read and scratch, and no `plan`. It fails a call that
// does not respect those. The variable FAULT makes it misbehave.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "karat/reference.h"

enum { ALIGNMENT = 512, OVERREAD = 100 };

// A buffer is the address of this, and not of its bytes.
typedef struct block {
  char *bytes;
  size_t size;
} block;

static size_t live_blocks, uploaded_bytes, downloaded_bytes;
static int threads_seen;

static bool has_fault(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static void *allocate(size_t size) {
  block *made = has_fault("full") ? NULL : malloc(sizeof *made + size);
  if (!made) return NULL;
  *made = (block){memset(made + 1, 0xff, size), size};  // NaNs.
  live_blocks++;
  return made;
}

static void release(void *buffer) {
  live_blocks--;
  free(buffer);
}

static bool upload(void *buffer, const void *host, size_t size) {
  const block *to = buffer;
  uploaded_bytes += size;
  // This fault spares the small uploads, so that the command is sending weights when it comes.
  if (size > to->size || (has_fault("upload") && size > 1000)) return false;
  return memcpy(to->bytes, host, size);
}

static bool download(void *host, void *buffer, size_t size) {
  const block *from = buffer;
  downloaded_bytes += size;
  return size <= from->size && memcpy(host, from->bytes, size);
}

// Gives the tensor its real address. False if it is misplaced.
static bool resolve(karat_tensor *tensor) {
  const block *home = tensor->buffer;
  if (!home || tensor->data != (const char *)home + tensor->offset) return false;
  tensor->data = home->bytes + tensor->offset;
  return tensor->offset % ALIGNMENT == 0 &&
         tensor->offset + karat_byte_count(tensor) + OVERREAD <= home->size;
}

static size_t scratch_bytes(const karat_call *call) { return karat_byte_count(&call->outputs[0]); }

static karat_status refuse(karat_call *call, karat_status status, const char *reason) {
  (void)snprintf(call->note, sizeof call->note, "%s", reason);
  return status;
}

static karat_status run(karat_call *call) {
  if (call->op == KARAT_PAGED_ATTENTION) {
    if (has_fault("crash")) (void)raise(SIGKILL);
    if (has_fault("decline")) return refuse(call, KARAT_UNSUPPORTED, "pages are too small");
  }
  threads_seen = call->threads;
  karat_call local = *call;
  bool sound = resolve(&local.outputs[0]) && resolve(&local.scratch) &&
               karat_byte_count(&local.scratch) == scratch_bytes(call);
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    karat_tensor *input = karat_input(&local, i);
    if (karat_has_input(call, i))
      sound &= resolve(input) && input->buffer != local.outputs[0].buffer;
  }
  if (!sound) return refuse(call, KARAT_FAILED, "a tensor is misplaced");
  memset(local.scratch.data, 0xff, scratch_bytes(call));
  return karat_reference_run(&local);
}

static karat_status open_device(karat_device *device) {
  (void)snprintf(device->note, sizeof device->note, "it is switched off");
  return has_fault("closed") ? KARAT_UNSUPPORTED : KARAT_OK;
}

// On standard output, which must not reach the command's pipe.
static void close_device(void) {
  printf("{\"live\": %zu, \"uploaded\": %zu, \"downloaded\": %zu, \"threads\": %d}\n", live_blocks,
         uploaded_bytes, downloaded_bytes, threads_seen);
}

#define FUSSY(operation)                                                                 \
  .op = (operation), .run = run, .scratch_bytes = scratch_bytes, .alignment = ALIGNMENT, \
  .overread_bytes = OVERREAD

const karat_port *karat_get_port(void) {
  static const karat_kernel kernels[] = {{FUSSY(KARAT_LAYER_NORM)},
                                         {FUSSY(KARAT_MATMUL)},
                                         {FUSSY(KARAT_ACTIVATION)},
                                         {FUSSY(KARAT_PAGED_ATTENTION)}};
  static const karat_memory memory = {allocate, release, upload, download};
  static karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "fussy", .open = open_device,
                            .close = close_device, .memory = &memory};
  if (has_fault("lacking")) port.kernel_count = 2;
  return &port;
}
