#include "conformance/worker/load.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#pragma weak karat_get_port

// The smallest structures that any release has had.
#define FIRST_PORT_SIZE (offsetof(karat_port, memory) + sizeof(void *))
#define FIRST_KERNEL_SIZE (offsetof(karat_kernel, optional_outputs) + sizeof(bool))

__attribute__((format(printf, 2, 3))) static bool reject(karat_port_info *info, const char *format,
                                                         ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(info->device.note, sizeof info->device.note, format, arguments);
  va_end(arguments);
  info->state = KARAT_PORT_UNUSABLE;
  return false;
}

// Members that one side does not know are dropped, or left zero.
static void copy_known(void *to, size_t our_size, const void *from, size_t their_size) {
  memset(to, 0, our_size);
  memcpy(to, from, their_size < our_size ? their_size : our_size);
}

static bool find_port(const char *library, karat_port *port, karat_port_info *info) {
  const karat_port *(*get_port)(void) = karat_get_port;
  if (library) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
      // The driver names the library, and a long path would crowd out the cause.
      const char *cause = dlerror();
      const size_t length = strlen(library);
      if (strncmp(cause, library, length) == 0 && cause[length] == ':') cause += length + 2;
      return reject(info, "%s", cause);
    }
    *(void **)&get_port = dlsym(handle, "karat_get_port");
  }
  if (!get_port) return reject(info, "it does not export the symbol karat_get_port");
  const karat_port *declared = get_port();
  if (!declared) return reject(info, "karat_get_port returned NULL");
  if (declared->interface_version != KARAT_INTERFACE_VERSION) {
    return reject(info, "it has interface version %u, and this Karat knows version %d",
                  (unsigned)declared->interface_version, KARAT_INTERFACE_VERSION);
  }
  if (declared->port_size < FIRST_PORT_SIZE || declared->kernel_size < FIRST_KERNEL_SIZE ||
      !declared->kernels) {
    return reject(info, "its karat_port does not begin with KARAT_PORT_KERNELS");
  }
  copy_known(port, sizeof *port, declared, declared->port_size);
  return true;
}

static bool add_kernel(const karat_port *port, unsigned index, karat_port_info *info) {
  karat_kernel kernel;
  copy_known(&kernel, sizeof kernel,
             (const char *)port->kernels + (size_t)index * port->kernel_size, port->kernel_size);
  if (kernel.op == KARAT_OP_NAMED) {
    if (!kernel.op_name) return reject(info, "kernel %u lacks its `op_name`", index);
    kernel.op = karat_user_op_named(kernel.op_name);
    if (kernel.op < 0)
      return reject(info, "it has a kernel for %s; name the file that defines that with --ops",
                    kernel.op_name);
  } else if (kernel.op >= KARAT_OP_COUNT) {
    return true;  // From a later release.
  }
  if (kernel.op < 0 || !kernel.run) return reject(info, "kernel %u lacks `op` or `run`", index);
  if (kernel.level != KARAT_BOUNDED && kernel.level != KARAT_EXACT) {
    return reject(info, "kernel %u claims the unknown level %d", index, (int)kernel.level);
  }
  if (kernel.alignment & (kernel.alignment - 1) || kernel.alignment > KARAT_MAX_DECLARED_BYTES ||
      kernel.overread_bytes > KARAT_MAX_DECLARED_BYTES) {
    return reject(
        info,
        "kernel %u: `alignment` must be a power of two, and it and `overread_bytes` at most %d",
        index, KARAT_MAX_DECLARED_BYTES);
  }
  if (kernel.integer_bits != 0 && kernel.integer_bits != 32 && kernel.integer_bits != 64)
    return reject(info, "kernel %u: `integer_bits` must be 32 or 64", index);
  if (!karat_are_bits(kernel.operand_bits) || !karat_are_bits(kernel.accumulator_bits) ||
      !karat_are_bits(kernel.function_bits))
    return reject(
        info,
        "kernel %u: `operand_bits`, `accumulator_bits` and `function_bits` must each be 0, "
        "or from 2 to %d",
        index, KARAT_MOST_BITS);
  info->functions[info->kernel_count].plans = kernel.plan != NULL;
  info->functions[info->kernel_count].needs_scratch = kernel.scratch_bytes != NULL;
  info->kernels[info->kernel_count++] = kernel;
  return true;
}

static bool describe(const karat_port *port, karat_port_info *info) {
  const karat_memory *memory = port->memory;
  if (!port->name || !port->name[0]) return reject(info, "its karat_port has no name");
  if (memory && !(memory->allocate && memory->release && memory->upload && memory->download)) {
    return reject(info, "its karat_memory needs all four functions");
  }
  if (port->kernel_count > KARAT_MAX_KERNELS) {
    return reject(info, "it has more than %d kernels", KARAT_MAX_KERNELS);
  }
  for (unsigned i = 0; i < port->kernel_count; i++) {
    if (!add_kernel(port, i, info)) return false;
  }
  (void)snprintf(info->name, sizeof info->name, "%s", port->name);
  info->owns_memory = memory != NULL;
  return true;
}

void karat_load_port(const char *library, karat_port *port, karat_port_info *info) {
  *info = (karat_port_info){.state = KARAT_PORT_READY, .device = {.name = "CPU"}};
  if (!find_port(library, port, info) || !describe(port, info)) return;
  if (port->open && port->open(&info->device) != KARAT_OK) info->state = KARAT_PORT_UNAVAILABLE;
}
