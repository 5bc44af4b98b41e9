// What the driver and the worker say to each other.
//
//   worker: GREETING, then PORT once the port is loaded
//   driver: CALL, which lists the placements to run the call in
//   worker: for each placement, RESULT unless it repeats the one before, then PASS
//
// A worker that touches a guard page says FAULT before it dies. Each karat_put_ function builds one
// whole frame. Each karat_get_ function reads a frame's payload, and is false if that is malformed.
#ifndef KARAT_CONFORMANCE_WIRE_MESSAGES_H_
#define KARAT_CONFORMANCE_WIRE_MESSAGES_H_

#include "conformance/wire/bytes.h"
#include "karat/ops.h"

#define KARAT_WIRE_VERSION 1
#define KARAT_MAX_KERNELS 512
#define KARAT_MAX_PLACEMENTS 8

enum {
  KARAT_FRAME_GREETING = 0x4154524b,  // "KRTA". It holds the version, and never changes.
  KARAT_FRAME_PORT = 1,
  KARAT_FRAME_CALL,
  KARAT_FRAME_RESULT,
  KARAT_FRAME_PASS,
  KARAT_FRAME_FAULT  // It holds a karat_pass.
};

typedef enum karat_port_state {
  KARAT_PORT_READY,
  KARAT_PORT_UNAVAILABLE,  // A sound port, whose device this machine lacks.
  KARAT_PORT_UNUSABLE      // No sound port.
} karat_port_state;

// A port as it describes itself. The driver gets no functions with the kernels.
typedef struct karat_port_info {
  karat_port_state state;
  char name[KARAT_TEXT_SIZE];
  karat_device device;  // Its note says why the port is not ready.
  bool owns_memory;
  int kernel_count;
  karat_kernel kernels[KARAT_MAX_KERNELS];
  struct {
    bool plans, needs_scratch;
  } functions[KARAT_MAX_KERNELS];
} karat_port_info;

// The kernel that gets a call, or NULL.
const karat_kernel *karat_find_kernel(const karat_port_info *port, const karat_call *call);

typedef enum karat_edge {
  KARAT_BETWEEN_CANARIES,  // At an offset from an aligned address, with slack on both sides.
  KARAT_AT_END_GUARD,
  KARAT_AT_START_GUARD
} karat_edge;

// Where one run of a call has its tensors, and what its memory holds beforehand.
typedef struct karat_placement {
  karat_edge edge;
  uint8_t poison;
  bool optional_outputs;
  uint8_t input_offsets[KARAT_MAX_TENSORS], output_offsets[KARAT_MAX_TENSORS];
} karat_placement;

typedef struct karat_placements {
  int count;
  karat_placement at[KARAT_MAX_PLACEMENTS];
} karat_placements;

// What a port or a case file claims that a call gives.
typedef struct karat_result {
  karat_status status;
  int64_t error_index, view;
  char note[KARAT_TEXT_SIZE];
  int output_count;                         // It leaves out the optional outputs after these.
  karat_tensor outputs[KARAT_MAX_TENSORS];  // No data for a view, or where a shape is wrong.
} karat_result;

typedef enum karat_breach { KARAT_NO_BREACH, KARAT_STRAY_ACCESS, KARAT_CHANGED_INPUT } karat_breach;

// What the worker saw of one placement, apart from the result.
typedef struct karat_pass {
  bool last;
  karat_breach breach;
  char detail[KARAT_TEXT_SIZE], path[KARAT_TEXT_SIZE];
} karat_pass;

void karat_put_port_info(karat_bytes *bytes, const karat_port_info *port);
bool karat_get_port_info(karat_bytes *bytes, karat_port_info *port);

void karat_put_call(karat_bytes *bytes, const karat_call *call, const karat_placements *placements);
bool karat_get_call(karat_bytes *bytes, karat_call *call, karat_placements *placements);

void karat_put_result(karat_bytes *bytes, const karat_result *result);
bool karat_get_result(karat_bytes *bytes, karat_result *result);

void karat_put_pass(karat_bytes *bytes, int64_t frame, const karat_pass *pass);
bool karat_get_pass(karat_bytes *bytes, karat_pass *pass);

#endif  // KARAT_CONFORMANCE_WIRE_MESSAGES_H_
