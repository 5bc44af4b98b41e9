// It makes one call on a port, with each tensor placed as it was when the call failed, and prints
// what differs from the spec. It exits with 1 if anything does. A port that is only `bounded` may
// still differ in its last bits once it is right: `karat run` is the judge of that.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <karat/port.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 65536                                        // At least a page on any machine.
#define SLOTS (KARAT_MAX_INPUTS + KARAT_MAX_TENSORS + 1)  // Inputs, outputs and scratch.

typedef struct scene {
  karat_call call;  // With the spec's outputs, view and error_index.
  karat_status status;
  const karat_call *earlier;  // Made first, at the same addresses.
  int input_count, output_count;
  karat_dtype type;
  enum { BETWEEN_CANARIES, AT_END_GUARD, AT_START_GUARD } edge;
  uint8_t poison, offsets[SLOTS];
  bool in_place;
  int shared_input;  // Unless it is 0, it lies on the input before.
  int wrong_output;
  const int64_t *wrong;  // The elements that were wrong, and then -1.
  const char *op_name;   // If it is one of your own.
} scene;

void describe_case(scene *it);  // At the end of this file.

static scene it;
static const karat_port *port;
static const karat_kernel *kernel;
static struct slot {
  uint8_t *region;  // Between two guards.
  size_t size;
  const int64_t *strides;
  uint8_t *elements;  // In row-major order, after the call.
} slots[SLOTS];
static int differences;

static void require(bool condition, const char *trouble) {
  if (condition) return;
  printf("%s\n", trouble);
  exit(2);
}

// In bytes from the first element.
static size_t offset_of(const karat_tensor *tensor, const int64_t *strides, int64_t index) {
  int64_t offset = strides ? 0 : index;
  for (int64_t dim = tensor->shape.length - 1; strides && dim >= 0;
       index /= tensor->shape.at[dim--])
    offset += index % tensor->shape.at[dim] * strides[dim];
  return (size_t)offset * karat_dtype_size(tensor->dtype);
}

static void place(int index, karat_tensor *tensor, const int64_t *strides,
                  const uint8_t *contents) {
  struct slot *slot = &slots[index];
  const int64_t count = karat_element_count(tensor);
  const size_t element = karat_dtype_size(tensor->dtype);
  const size_t size = count ? offset_of(tensor, strides, count - 1) + element : 0,
               needed = (size / PAGE + 2) * PAGE;
  size_t alignment = index == SLOTS - 1 ? 64 : karat_dtype_size(tensor->dtype);
  if (kernel->alignment > alignment) alignment = kernel->alignment;
  if (needed > slot->size) {
    uint8_t *pages =
        mmap(NULL, needed + 2 * (size_t)PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED, "out of memory");
    slot->region = pages + PAGE;
    slot->size = needed;
  }
  slot->strides = strides;
  require(mprotect(slot->region, slot->size, PROT_READ | PROT_WRITE) == 0, "out of memory");
  const size_t starts[] = {4096u + it.offsets[index], slot->size - size - kernel->overread_bytes,
                           0};
  tensor->offset = starts[it.edge] / alignment * alignment;
  tensor->data = slot->region + tensor->offset;
  memset(slot->region, it.poison, slot->size);
  for (int64_t i = 0; contents && i < count; i++)
    memcpy((uint8_t *)tensor->data + offset_of(tensor, strides, i), contents + (size_t)i * element,
           element);
  if (contents && it.edge == AT_START_GUARD && !port->memory)
    mprotect(slot->region, slot->size, PROT_READ);
  if (!port->memory) return;
  tensor->buffer = port->memory->allocate(slot->size);
  require(tensor->buffer && port->memory->upload(tensor->buffer, slot->region, slot->size),
          "the device is full");
  tensor->data = (uint8_t *)tensor->buffer + tensor->offset;
}

// Takes the elements out, after which all of the region should be poison.
static void collect(int index, karat_tensor *tensor, const uint8_t *contents) {
  struct slot *slot = &slots[index];
  const size_t size = karat_byte_count(tensor), element = karat_dtype_size(tensor->dtype);
  require(!port->memory || port->memory->download(slot->region, tensor->buffer, slot->size),
          "the device is lost");
  free(slot->elements);
  tensor->data = slot->elements = malloc(size + 1);
  require(slot->elements && mprotect(slot->region, slot->size, PROT_READ | PROT_WRITE) == 0,
          "out of memory");
  for (size_t at = 0; at < size; at += element) {
    uint8_t *from =
        slot->region + tensor->offset + offset_of(tensor, slot->strides, (int64_t)(at / element));
    memcpy(slot->elements + at, from, element);
    if (!contents || memcmp(from, contents + at, element) == 0)
      memset(from, it.poison, element);
    else
      memset(from, ~it.poison, element);
  }
  const char *name =
      index < KARAT_MAX_INPUTS ? "input" : (index < SLOTS - 1 ? "output" : "scratch");
  for (size_t i = 0; i < slot->size; i++) {
    if (slot->region[i] == it.poison) continue;
    printf("%s %d: byte %td was overwritten, and it has %zu\n", name, index % KARAT_MAX_INPUTS,
           (ptrdiff_t)(i - tensor->offset), size);
    differences++;
    return;
  }
}

static bool same_shape(const karat_list *a, const karat_list *b) {
  return a->length == b->length && memcmp(a->at, b->at, (size_t)a->length * sizeof *a->at) == 0;
}

static karat_status make_call(const karat_call *given, karat_call *call) {
  *call = *given;
  call->size = sizeof *call;
  call->error_index = 0;
  call->view = kernel->plan ? KARAT_COPY : KARAT_VIEW_UNSTATED;
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) karat_input(call, i)->data = NULL;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) {
    call->outputs[i].data = NULL;
    if (kernel->plan) call->outputs[i].shape.length = 0;
  }
  karat_status status = kernel->plan ? kernel->plan(call) : KARAT_OK;
  for (int i = 0; status == KARAT_OK && it.status == KARAT_OK && i < it.output_count; i++) {
    if (!same_shape(&call->outputs[i].shape, &given->outputs[i].shape)) return status;
  }
  if (status != KARAT_OK || call->view >= 0) return status;

  for (int i = it.in_place; i < it.input_count; i++) {
    if (karat_has_input(call, i))
      place(i, karat_input(call, i), call->input_strides[i], karat_input(given, i)->data);
  }
  for (int i = 0; i < it.output_count; i++)
    place(KARAT_MAX_INPUTS + i, &call->outputs[i], call->output_strides[i],
          it.in_place && i == 0 ? given->inputs[0].data : NULL);
  if (it.in_place) call->inputs[0] = call->outputs[0];
  if (kernel->scratch_bytes) {
    call->scratch =
        (karat_tensor){.dtype = KARAT_U8, .shape = {1, {(int64_t)kernel->scratch_bytes(call)}}};
    place(SLOTS - 1, &call->scratch, NULL, NULL);
  }
  const int shared = it.shared_input;
  void *const own = call->inputs[shared].data;
  const size_t bytes = karat_byte_count(&given->inputs[shared]);
  if (shared && bytes == karat_byte_count(&given->inputs[shared - 1]) &&
      memcmp(given->inputs[shared - 1].data, given->inputs[shared].data, bytes) == 0)
    call->inputs[shared].data = call->inputs[shared - 1].data;
  status = kernel->run(call);  // A good place for a breakpoint.
  call->inputs[shared].data = own;
  for (int i = it.in_place; i < it.input_count; i++) {
    if (karat_has_input(call, i)) collect(i, karat_input(call, i), karat_input(given, i)->data);
  }
  for (int i = 0; i < it.output_count; i++) collect(KARAT_MAX_INPUTS + i, &call->outputs[i], NULL);
  if (kernel->scratch_bytes) collect(SLOTS - 1, &call->scratch, NULL);
  return status;
}

static uint64_t bits_at(const karat_tensor *tensor, int64_t index) {
  switch (karat_dtype_size(tensor->dtype)) {
    case 1:
      return ((const uint8_t *)tensor->data)[index];
    case 2:
      return ((const uint16_t *)tensor->data)[index];
    case 4:
      return ((const uint32_t *)tensor->data)[index];
    default:
      return ((const uint64_t *)tensor->data)[index];
  }
}

static void compare_number(const char *what, int64_t expected, int64_t got) {
  if (expected == got) return;
  printf("%s: expected %" PRId64 ", got %" PRId64 "\n", what, expected, got);
  differences++;
}

static void compare_outputs(const karat_call *call) {
  for (int i = 0; i < it.output_count; i++) {
    const karat_list *expected = &it.call.outputs[i].shape, *got = &call->outputs[i].shape;
    compare_number("an output's rank", expected->length, got->length);
    for (int64_t dim = 0; dim < expected->length && dim < got->length; dim++)
      compare_number("an output's extent", expected->at[dim], got->at[dim]);
  }
  if (call->view >= 0)
    compare_number("the view's offset, or -1 for a copy", it.call.view, call->view);
  const karat_tensor *expected = &it.call.outputs[it.wrong_output],
                     *got = &call->outputs[it.wrong_output];
  for (const int64_t *element = it.wrong; got->data && *element >= 0; element++) {
    if (bits_at(expected, *element) == bits_at(got, *element)) continue;
    printf("output %d, element %" PRId64 ": expected 0x%" PRIx64 ", got 0x%" PRIx64 "\n",
           it.wrong_output, *element, bits_at(expected, *element), bits_at(got, *element));
    differences++;
  }
}

static bool flushes(void) {
  volatile float least = FLT_MIN;
  volatile float half = least / 2;
  return half == 0;
}

// A kernel may leave out the "user." of its operation's name.
static bool is_for_the_call(const karat_kernel *each) {
  return each->op == it.call.op && (!it.op_name || strcmp(each->op_name, it.op_name) == 0 ||
                                    strcmp(each->op_name, strchr(it.op_name, '.') + 1) == 0);
}

int main(void) {
  static karat_call call;
  static karat_device device;
  describe_case(&it);
  port = karat_get_port();
  require(!port->open || port->open(&device) == KARAT_OK, device.note);
  for (uint32_t i = 0; !kernel && i < port->kernel_count; i++) {
    const karat_kernel *each =
        (const karat_kernel *)((const char *)port->kernels + (size_t)i * port->kernel_size);
    if (is_for_the_call(each) && (!each->types || each->types & KARAT_TYPE(it.type))) kernel = each;
  }
  require(kernel, "the port has no kernel for this call");

  const int rounding = fegetround();
  const bool flushed = flushes();
  if (it.earlier) (void)make_call(it.earlier, &call);
  const karat_status status = make_call(&it.call, &call);
  compare_number("the karat_status", it.status, status);
  if (status == it.status && it.call.error_index >= 0)
    compare_number("error_index", it.call.error_index, call.error_index);
  if (status == it.status && status == KARAT_OK) compare_outputs(&call);
  compare_number("the direction of rounding", rounding, fegetround());
  compare_number("the flushing of subnormals", flushed, flushes());
  if (!differences) printf("nothing differs\n");
  return differences > 0;
}
