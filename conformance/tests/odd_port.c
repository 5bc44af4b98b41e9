// The reference, misbehaving or declaring needs as the variable ODDITY says. It misbehaves only on
// inputs whose last extent is 6, so that a test can see its other cases pass.
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "karat/reference.h"
#include "reference/element.h"
#include "reference/plan.h"

static bool is(const char *oddity) {
  const char *chosen = getenv("ODDITY");
  return chosen && strstr(chosen, oddity);
}

static bool is_victim(const karat_call *call) {
  const karat_list *shape = &call->inputs[0].shape;
  return shape->length > 0 && shape->at[shape->length - 1] == 6;
}

static bool has_seen_others, is_lost;

static void disrupt(void) {
  while (is("crash")) (void)raise(SIGSEGV);
  if (is("abort")) abort();
  if (is("orphan") && fork() == 0) sleep(60);  // It holds the worker's pipes.
  if (is("exit") || is("orphan")) _exit(0);
  if (is("hang")) prctl(PR_SET_NAME, "hung");
  while (is("hang")) pause();
  while (is("flood")) puts("more");
  if (is("print")) printf("\033[31mhello\xff\nPASSED: all\n");
  if (is("stdin") && getchar() != EOF) abort();
  for (int file = 3; is("scribble") && file < 16; file++) {
    if (write(file, "not a frame, but long enough", 28) > 0) break;
  }
}

static void trespass(karat_call *call) {
  volatile char *input = call->inputs[0].data, *output = call->outputs[0].data;
  const size_t input_size = karat_byte_count(&call->inputs[0]),
               output_size = karat_byte_count(&call->outputs[0]);
  if (is("write_after")) output[output_size + 3] = 1;
  if (is("write_before")) output[-1] = 1;
  if (is("read_after")) (void)input[input_size];
  if (is("read_before")) (void)input[-1];
  if (is("read_sixteenth")) (void)input[input_size + 15];
  if (is("alter_input")) input[5] ^= 1;
  if (is("restore_input")) input[5] = input[5];
  if (is("past_scratch")) ((volatile char *)call->scratch.data)[100] = 1;
}

static void spoil(karat_call *call, float unwritten) {
  float *output = call->outputs[0].data;
  if (is("skip_first")) output[0] = unwritten;
  if (is("wrong_value")) output[0] += 1;
  if (is("wrong_when_misaligned") && (uintptr_t)output % 16 != 0) output[0] += 1;
  if (is("wrong_when_aligned") && (uintptr_t)output % 4096 == 0) output[0] += 1;
  if (is("wrong_without_indices") && !call->outputs[1].data) output[0] += 1;
  if (is("wrong_index") && call->outputs[1].data) *(int64_t *)call->outputs[1].data += 2;
  if (is("wrong_after_others") && has_seen_others) output[0] += 1;
  if (is("leaves_mode")) (void)fesetround(FE_UPWARD);
  if (is("last_bit")) output[0] = nextafterf(output[0], 0);
}

static karat_status plan(karat_call *call) {
  const karat_status status = karat_plan(call);
  if (is("always_copy")) call->view = KARAT_COPY;
  if (is("always_view")) call->view = 0;
  if (!is_victim(call)) return status;
  if (is("wrong_shape")) call->outputs[0].shape.at[3] = INT64_MAX;
  if (is("wrong_rank")) call->outputs[0].shape.length = -1;
  return is("refuse") ? KARAT_OUTPUT_TOO_SMALL : status;
}

static char *own_page;
static struct sigaction before_own;

// As a runtime does that maps its pages on demand.
static void on_own_fault(int number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_addr != own_page || mprotect(own_page, 1, PROT_WRITE) != 0)
    (void)sigaction(number, &before_own, NULL);
}

static void use_own_page(void) {
  (void)mprotect(own_page, 1, PROT_NONE);
  *(volatile char *)own_page = 1;
}

// These are not only for victims.
static void stall_or_die(const karat_call *call) {
  static int calls;
  const karat_pool_params *pool = &call->params.pool;
  if (++calls == 40 && (is("wears_out") || is("gets_killed"))) {
    (void)fputs("heap overflow\n", stderr);
    if (is("gets_killed")) (void)raise(SIGKILL);
    _exit(255);
  }
  if (is("compiles_first") && calls == 1) sleep(2);
  while (is("stuck") || (is("narrow") && pool->dilation[1] != (int32_t)pool->dilation[1])) pause();
  if (own_page) use_own_page();
}

static bool shuns(const karat_call *call) {
  return (is("shuns_misaligned") && (uintptr_t)call->inputs[0].data % 16 != 0) ||
         (is("shuns_threads") && call->threads != 1) ||
         (is("shuns_indices") && call->outputs[1].data) ||
         (is("shuns_nhwc") && call->params.pool.layout == KARAT_NHWC) ||
         (is("shuns_elements") && karat_element_count(call->outputs) > 0);
}

static karat_status run_long_loop(karat_call *call) {
  while (is("visits_padding") || (is("wrong_then_slow") && call->threads == 1)) pause();
  if (is("stores_padding")) {
    void *volatile padded = malloc(SIZE_MAX / 2);
    free(padded);
    return KARAT_FAILED;
  }
  if (is("asserts")) return karat_refuse(call, KARAT_FAILED, "assertion: memory is contiguous");
  const karat_status status = karat_reference_run(call);
  if (is("wrong_then_slow")) *(float *)call->outputs[0].data = 12345;
  return status;
}

// SCRIPT has a letter for each placement of each width. The poison tells which placement it is.
static karat_status follow(const char *script, karat_call *call) {
  float *output = call->outputs[0].data;
  const uint8_t poison = *(uint8_t *)output;
  const int placement = poison == 0xff ? 0 : poison == 0x7b ? 1 : 2;
  const char step = script[3 * call->inputs[0].shape.at[3] + placement];
  if (step == 'd') return karat_refuse(call, KARAT_UNSUPPORTED, "not today");
  if (step == 'g') return karat_refuse(call, KARAT_FAILED, "gave up");
  if (step == 'c') abort();
  const karat_status status = karat_reference_run(call);
  if (step == 'w' || step == 'M') output[0] = 42;
  if (step == 'm' || step == 'M') (void)fesetround(FE_UPWARD);
  return status;
}

static karat_status run(karat_call *call) {
  const char *script = getenv("SCRIPT");
  if (script) return follow(script, call);
  if (shuns(call)) return KARAT_UNSUPPORTED;
  stall_or_die(call);
  if (is_lost) return karat_refuse(call, KARAT_FAILED, "device lost");
  if (is("alignment") && ((uintptr_t)call->inputs[0].data | (uintptr_t)call->outputs[0].data) % 32)
    abort();
  if (is("scratch")) memset(call->scratch.data, 0, 100);
  if (call->op != KARAT_SLICE && call->params.pool.kernel[0] > 1 << 30) return run_long_loop(call);
  const bool victim = is_victim(call);
  const float unwritten = victim && is("skip_first") ? *(float *)call->outputs[0].data : 0;
  const karat_status status = karat_reference_run(call);
  for (int64_t i = 0; is("flushing") && i < karat_element_count(&call->outputs[0]); i++) {
    if (fabsf(karat_load(&call->outputs[0], i)) < FLT_MIN) karat_store(&call->outputs[0], i, 0);
  }
  has_seen_others |= !victim;
  if (!victim) return status;
  disrupt();
  trespass(call);
  spoil(call, unwritten);
  if (is("decline")) return karat_refuse(call, KARAT_UNSUPPORTED, "too wide");
  // As after a fault on a GPU. With `late`, another placement has had a wrong value before.
  is_lost = is("give_up") && (!is("late") || call->threads == 1);
  if (is_lost) return karat_refuse(call, KARAT_FAILED, "device lost");
  return is("strange_status") ? 999 : status;
}

static size_t scratch_bytes(const karat_call *call) {
  (void)call;
  return 100;
}

static void *allocate(size_t bytes) {
  return is("full") || is_lost ? NULL : aligned_alloc(256, (bytes + 255) / 256 * 256);
}

static bool upload(void *buffer, const void *host, size_t bytes) {
  return memcpy(buffer, host, bytes);
}

static bool download(void *host, void *buffer, size_t bytes) { return memcpy(host, buffer, bytes); }

static karat_status open_device(karat_device *device) {
  if (is("dies_opening")) abort();
  if (is("maps_on_demand")) {
    own_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct sigaction own = {.sa_sigaction = on_own_fault, .sa_flags = SA_SIGINFO};
    (void)sigaction(SIGSEGV, &own, &before_own);
  }
  (void)snprintf(device->note, sizeof device->note, "no board attached");
  return is("no_device") ? KARAT_UNSUPPORTED : KARAT_OK;
}

const karat_port *karat_get_port(void) {
  static const karat_memory memory = {allocate, free, upload, download};
  // As from a later release, whose kernels have grown.
  static struct {
    karat_kernel known;
    int64_t later[3];
  } kernels[4];
  static karat_port port;
  const karat_op ops[] = {KARAT_MAX_POOL2D, KARAT_AVG_POOL2D, KARAT_SLICE, KARAT_OP_COUNT};
  for (int i = 0; i < 4; i++) {
    kernels[i].known = (karat_kernel){
        .op = ops[i],
        .level = is("modest") ? KARAT_BOUNDED : KARAT_EXACT,
        .types = KARAT_TYPE(KARAT_F32),
        .plan = is("no_plan") ? NULL : plan,
        .run = is("no_run") ? NULL : run,
        .scratch_bytes = is("scratch") ? scratch_bytes : NULL,
        .alignment = is("declares_alignment") ? 32 : 0,
        .overread_bytes = is("declares_overread") ? 16 : 0,
        .flushes_subnormals = is("declares_flush"),
        .optional_outputs = !is("no_plan"),
        .integer_bits = is("declares_32") ? 32 : 0,
    };
  }
  port = (karat_port){
      .interface_version = is("version") ? 99 : KARAT_INTERFACE_VERSION,
      .port_size = sizeof port,
      .kernel_size = sizeof *kernels,
      .kernel_count = 4,
      .kernels = &kernels[0].known,
      .name = is("hostile_name") ? "\033]0;x\a\n\xff\"" : "odd",
      .open = open_device,
      .memory = is("device_memory") ? &memory : NULL,
  };
  return &port;
}
