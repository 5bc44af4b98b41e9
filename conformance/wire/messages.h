// What the driver and the worker say to each other.
//
//   worker: GREETING
//   driver: START, which says whether a launcher stands between them, and has the user's operations
//   worker: PORT, once the port is loaded
//   driver: perhaps EARLIER_CALL, a call that is run and not answered
//   driver: CALL, which lists the placements to run the call in
//   worker: for each placement, RESULT unless it repeats the one before, then PLACEMENT_REPORT
//   driver: any number of WINDOW, on outputs that the worker holds; it answers each with WINDOW
//   driver: or STAGE, a call whose tensors stay in place; then any number of ROUND, each answered
//   with ROUND
//   driver: or IMAGE; the worker sends the port's file in as many of them, and then an empty one
//
// The driver need not wait for one call's answers before it sends the next. It then sends MARK
// between them, which the worker repeats on standard error, to show which call printed what. A
// worker that the port brings down says FAULT before it dies, if it can. Behind a launcher, another
// process says it too, however the worker has ended.
//
// Each karat_put_ function builds one whole frame. Each karat_get_ function reads a frame's
// payload, and is false if that is malformed.
#ifndef KARAT_CONFORMANCE_WIRE_MESSAGES_H_
#define KARAT_CONFORMANCE_WIRE_MESSAGES_H_

#include "conformance/wire/source.h"
#include "conformance/wire/user_ops.h"
#include "karat/ops.h"

#define KARAT_WIRE_VERSION 6
#define KARAT_MAX_KERNELS 512
#define KARAT_MAX_PLACEMENTS 8
#define KARAT_MAX_THREADS 8
#define KARAT_SLACK_BYTES 1024  // Of poison or canaries, beside a tensor.
#define KARAT_MOST_BITS 64      // That a kernel may declare of its arithmetic.
#define KARAT_MOST_AHEAD 256    // Calls that have been sent and not answered.

enum {
  KARAT_FRAME_GREETING = 0x4154524b,  // "KRTA". It holds the version, and never changes.
  KARAT_FRAME_PORT = 1,
  KARAT_FRAME_CALL,
  KARAT_FRAME_RESULT,
  KARAT_FRAME_PLACEMENT_REPORT,
  KARAT_FRAME_FAULT,  // It holds a karat_placement_report, whose `path` names the signal, if any.
  KARAT_FRAME_EARLIER_CALL,
  KARAT_FRAME_WINDOW,
  KARAT_FRAME_STAGE,
  KARAT_FRAME_ROUND,
  KARAT_FRAME_IMAGE,
  KARAT_FRAME_START,
  KARAT_FRAME_MARK = 0x4b524d00
};

// That frame, whole. Being one, it does no harm where a launcher mixes it into the wire.
#define KARAT_MARK "\0MRK\0\0\0\0\0\0\0\0\0\0\0\0"
#define KARAT_IMAGE_CHUNK 32768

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
  bool one_thread;  // It uses OpenMP, and the user has allowed that no more.
  bool watched;     // By a process that will say FAULT.
  int kernel_count;
  karat_kernel kernels[KARAT_MAX_KERNELS];
  struct {
    bool plans, needs_scratch;
  } functions[KARAT_MAX_KERNELS];
} karat_port_info;

static inline bool karat_are_bits(int64_t declared) {
  return declared == 0 || (declared >= 2 && declared <= KARAT_MOST_BITS);
}

// The kernel that gets a call, or NULL.
const karat_kernel *karat_find_kernel(const karat_port_info *port, const karat_call *call);

typedef enum karat_edge {
  KARAT_BETWEEN_CANARIES,  // At an offset from an aligned address, with slack on both sides.
  KARAT_AT_END_GUARD,
  KARAT_AT_START_GUARD
} karat_edge;

// Where one run of a call has its tensors, what its memory holds beforehand, and its threads.
typedef struct karat_placement {
  karat_edge edge;
  uint8_t poison;
  bool optional_outputs;
  uint8_t input_offsets[KARAT_MAX_INPUTS], output_offsets[KARAT_MAX_TENSORS];
  uint8_t threads;
  karat_thread_order thread_order;
  bool timed;
  // Unless it is 0, this input is given the memory of the one before, if their bytes are equal.
  uint8_t shared_input;
  // A kernel that has not declared these runs without them.
  uint32_t strides;  // What strides.h draws them from, or 0 for dense tensors.
  bool in_place;
} karat_placement;

typedef struct karat_placements {
  int count;
  karat_placement at[KARAT_MAX_PLACEMENTS];
} karat_placements;

// A call, and how to run it.
typedef struct karat_request {
  karat_call call;
  karat_placements placements;
  karat_source sources[KARAT_MAX_INPUTS];  // Each that is used stands for an input's data.
  bool held[KARAT_MAX_TENSORS];            // Outputs that the result leaves without data.
} karat_request;

// What a port or a case file claims that a call gives.
typedef struct karat_result {
  karat_status status;
  int64_t error_index, view;
  char note[KARAT_TEXT_SIZE];
  int output_count;                         // It leaves out the optional outputs after these.
  karat_tensor outputs[KARAT_MAX_TENSORS];  // No data for a view, or where a shape is wrong.
} karat_result;

typedef enum karat_breach {
  KARAT_NO_BREACH,
  KARAT_STRAY_ACCESS,
  KARAT_CHANGED_INPUT,
  KARAT_CHANGED_MODE
} karat_breach;

#define KARAT_BREACH_KINDS 3

typedef struct karat_sighting {
  karat_breach breach;
  char detail[KARAT_TEXT_SIZE];
} karat_sighting;

// What the worker saw of one placement, apart from the result.
typedef struct karat_placement_report {
  bool last;
  karat_sighting seen[KARAT_BREACH_KINDS];  // The first of each kind, and then none.
  char path[KARAT_TEXT_SIZE];
} karat_placement_report;

// Notes a breach, unless it has one of that kind.
__attribute__((format(printf, 3, 4))) void karat_placement_report_add(
    karat_placement_report *report, karat_breach breach, const char *detail, ...);

// So many runs of the staged call. The worker's answer has the rest filled in.
typedef struct karat_timed_round {
  int64_t calls;
  int64_t bytes_read,
      bytes_written;  // If either is above 0, libc moves as many instead of the port.
  karat_status status;
  bool port_timed;             // The port gave its own times.
  int64_t kernel_ns, wall_ns;  // Of all the runs: the kernel alone, and the whole of `run`.
} karat_timed_round;

void karat_put_round(karat_bytes *bytes, const karat_timed_round *round);
bool karat_get_round(karat_bytes *bytes, karat_timed_round *round);

void karat_put_port_info(karat_bytes *bytes, const karat_port_info *port);
bool karat_get_port_info(karat_bytes *bytes, karat_port_info *port);

// `frame` is CALL, EARLIER_CALL or STAGE.
void karat_put_request(karat_bytes *bytes, int64_t frame, const karat_request *request);
bool karat_get_request(karat_bytes *bytes, karat_request *request);

// The answer is the digest, and a vector that has data if the elements were asked for.
void karat_put_window_request(karat_bytes *bytes, const karat_window_request *window);
bool karat_get_window_request(karat_bytes *bytes, karat_window_request *window);
void karat_put_window(karat_bytes *bytes, uint64_t digest, const karat_tensor *elements);
bool karat_get_window(karat_bytes *bytes, uint64_t *digest, karat_tensor *elements);

void karat_put_result(karat_bytes *bytes, const karat_result *result);
bool karat_get_result(karat_bytes *bytes, karat_result *result);

void karat_put_placement_report(karat_bytes *bytes, int64_t frame,
                                const karat_placement_report *report);
bool karat_get_placement_report(karat_bytes *bytes, karat_placement_report *report);

#endif  // KARAT_CONFORMANCE_WIRE_MESSAGES_H_
