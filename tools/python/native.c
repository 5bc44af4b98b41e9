// What the Python package calls through ctypes: the table of operations, the reference, and the
// worker. karat/_native.py has the same structure.
#include "conformance/worker/execute.h"
#include "conformance/worker/serve.h"
#include "karat/reference.h"

static const karat_port *(*python_port)(void);

const karat_port *karat_get_port(void) { return python_port(); }

// The port is made once the worker has its streams, so that an import may print.
static void serve(const karat_port *(*get_port)(void), const char *file) {
  python_port = get_port;
  karat_worker_serve(NULL, file);
}

__attribute__((visibility("default"))) const struct {
  size_t call_size, kernel_size, port_size;
  size_t op_count, status_count;
  const karat_op_info *ops;
  const karat_status_info *statuses;
  const char *const *dtype_names;
  void (*call_init)(karat_call *call, karat_op op);
  void (*param_reset)(karat_call *call, const karat_param_info *info);
  karat_status (*plan)(karat_call *call);
  karat_status (*screen)(karat_call *call);
  karat_status (*run)(karat_call *call);
  void (*serve)(const karat_port *(*get_port)(void), const char *file);
  void (*restate_outputs)(void);
  bool (*is_earlier_call)(void);
} karat_python = {sizeof(karat_call),
                  sizeof(karat_kernel),
                  sizeof(karat_port),
                  KARAT_OP_COUNT,
                  KARAT_STATUS_COUNT,
                  karat_ops,
                  karat_statuses,
                  karat_dtype_names,
                  karat_call_init,
                  karat_param_reset,
                  karat_plan,
                  karat_reference_screen,
                  karat_reference_run,
                  serve,
                  karat_restate_outputs,
                  karat_is_earlier_call};
