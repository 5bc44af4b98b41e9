// What the parts of oneDNN's adapter share: the steps from describing a tensor to running a
// primitive.
#ifndef KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_JOB_H_
#define KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_JOB_H_

#include "conformance/adapters/native/translate.h"

#if __has_include(<dnnl.h>)  // Bazel skips the adapter without version 3, but linters do not.
#include <dnnl.h>
#endif
#if DNNL_VERSION_MAJOR == 3

extern dnnl_engine_t engine;
extern dnnl_stream_t stream;
extern const dnnl_data_type_t types[KARAT_DTYPE_COUNT];

// These make and destroy the engine and the stream.
karat_status start(karat_device *device);
void stop(void);

// What one call has made. After a failure, `status` keeps it and every further step does nothing.
typedef struct job {
  dnnl_status_t status;
  dnnl_primitive_desc_t chosen;
  dnnl_primitive_attr_t attributes;
  dnnl_memory_desc_t descs[16];
  dnnl_memory_t memories[16];
  dnnl_exec_arg_t arguments[8];  // Of the chosen primitive.
  int desc_count, memory_count, argument_count;
  bool timed;
  double seconds;
} job;

#define STEP(work, action) ((work)->status = (work)->status ? (work)->status : (action))

job begin(const karat_call *call);
// Frees what the job has made. A call for which oneDNN has chosen no primitive is declined.
karat_status finish(karat_call *call, job *work);

dnnl_memory_desc_t describe(job *work, karat_dtype dtype, int rank, const dnnl_dims_t dims,
                            dnnl_format_tag_t tag);
dnnl_memory_desc_t describe_vector(job *work, karat_dtype dtype, int64_t length);
dnnl_memory_t wrap(job *work, const_dnnl_memory_desc_t desc, void *data);
void pass(job *work, int role, dnnl_memory_t memory);
void execute(job *work, const_dnnl_primitive_desc_t desc, int count,
             const dnnl_exec_arg_t *arguments);

#endif
#endif  // KARAT_CONFORMANCE_ADAPTERS_NATIVE_ONEDNN_JOB_H_
