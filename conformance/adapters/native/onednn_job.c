#include "conformance/adapters/native/onednn_job.h"

#if DNNL_VERSION_MAJOR == 3
#include <dnnl_debug.h>
#include <stdio.h>

#include "karat/clock.h"

dnnl_engine_t engine;
dnnl_stream_t stream;

const dnnl_data_type_t types[KARAT_DTYPE_COUNT] = {
    [KARAT_F32] = dnnl_f32,         [KARAT_F16] = dnnl_f16,        [KARAT_BF16] = dnnl_bf16,
    [KARAT_I32] = dnnl_s32,         [KARAT_I8] = dnnl_s8,          [KARAT_U8] = dnnl_u8,
    [KARAT_F8_E4M3] = dnnl_f8_e4m3, [KARAT_F8_E5M2] = dnnl_f8_e5m2};

job begin(const karat_call *call) {
  job work = {.timed = karat_is_timed(call)};
  STEP(&work, dnnl_primitive_attr_create(&work.attributes));
  return work;
}

dnnl_memory_desc_t describe(job *work, karat_dtype dtype, int rank, const dnnl_dims_t dims,
                            dnnl_format_tag_t tag) {
  dnnl_memory_desc_t *desc = &work->descs[work->desc_count++];
  STEP(work, dnnl_memory_desc_create_with_tag(desc, rank, dims, types[dtype], tag));
  return *desc;
}

dnnl_memory_desc_t describe_vector(job *work, karat_dtype dtype, int64_t length) {
  return describe(work, dtype, 1, (dnnl_dims_t){length}, dnnl_x);
}

dnnl_memory_t wrap(job *work, const_dnnl_memory_desc_t desc, void *data) {
  dnnl_memory_t *memory = &work->memories[work->memory_count++];
  STEP(work, dnnl_memory_create(memory, desc, engine, data));
  return *memory;
}

void pass(job *work, int role, dnnl_memory_t memory) {
  work->arguments[work->argument_count++] = (dnnl_exec_arg_t){role, memory};
}

void execute(job *work, const_dnnl_primitive_desc_t desc, int count,
             const dnnl_exec_arg_t *arguments) {
  dnnl_primitive_t primitive = NULL;
  STEP(work, dnnl_primitive_create(&primitive, desc));
  // What is timed is a second run of the chosen primitive, without any reordering around it.
  for (int runs = work->timed && desc == work->chosen ? 2 : 1; runs > 0; runs--) {
    const double begun = karat_clock();
    STEP(work, dnnl_primitive_execute(primitive, stream, count, arguments));
    STEP(work, dnnl_stream_wait(stream));
    if (desc == work->chosen) work->seconds = karat_clock() - begun;
  }
  dnnl_primitive_destroy(primitive);
}

karat_status finish(karat_call *call, job *work) {
  static char path[KARAT_TEXT_SIZE];
  const char *name = NULL;
  if (work->chosen &&
      !dnnl_primitive_desc_query(work->chosen, dnnl_query_impl_info_str, 0, &name)) {
    (void)snprintf(path, sizeof path, "%s", name);
    call->path = path;
  }
  if (work->timed) call->seconds = work->seconds;
  // Once it has accepted a call, it has no excuse.
  const karat_status failure =
      work->chosen || work->status == dnnl_out_of_memory ? KARAT_FAILED : KARAT_UNSUPPORTED;
  dnnl_primitive_desc_destroy(work->chosen);
  for (int i = 0; i < work->memory_count; i++) dnnl_memory_destroy(work->memories[i]);
  for (int i = 0; i < work->desc_count; i++) dnnl_memory_desc_destroy(work->descs[i]);
  dnnl_primitive_attr_destroy(work->attributes);
  return work->status ? karat_report(call, failure, "oneDNN", dnnl_status2str(work->status))
                      : KARAT_OK;
}

karat_status start(karat_device *device) {
  const dnnl_version_t *version = dnnl_version();
  const char *isa = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  (void)snprintf(device->name, sizeof device->name, "oneDNN %d.%d.%d, %s", version->major,
                 version->minor, version->patch, isa);
  dnnl_status_t status = dnnl_engine_create(&engine, dnnl_cpu, 0);
  if (!status) status = dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
  if (!status) return KARAT_OK;
  (void)snprintf(device->note, sizeof device->note, "oneDNN has no engine for the CPU (%s)",
                 dnnl_status2str(status));
  return KARAT_UNSUPPORTED;
}

void stop(void) {
  dnnl_stream_destroy(stream);
  dnnl_engine_destroy(engine);
}
#endif
