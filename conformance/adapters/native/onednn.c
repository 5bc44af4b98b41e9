// oneDNN 2's primitives on the CPU. DNNL_MAX_CPU_ISA limits the instructions that they use.
#include <dnnl.h>
#include <dnnl_debug.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "conformance/adapters/native/translate.h"
#include "karat/clock.h"

static dnnl_engine_t engine;
static dnnl_stream_t stream;

// What one call has made. After a failure, `status` keeps it and every further step does nothing.
typedef struct job {
  dnnl_status_t status;
  dnnl_primitive_desc_t chosen;
  dnnl_memory_t memories[9];
  int memory_count;
  bool timed;
  double seconds;
} job;

#define STEP(work, action) ((work)->status = (work)->status ? (work)->status : (action))

static dnnl_memory_desc_t describe(job *work, karat_dtype dtype, const dnnl_dims_t dims,
                                   dnnl_format_tag_t tag) {
  static const dnnl_data_type_t types[] = {
      [KARAT_F32] = dnnl_f32, [KARAT_F16] = dnnl_f16, [KARAT_BF16] = dnnl_bf16};
  dnnl_memory_desc_t desc = {0};
  STEP(work, dnnl_memory_desc_init_by_tag(&desc, tag == dnnl_x ? 1 : 4, dims, types[dtype], tag));
  return desc;
}

static dnnl_memory_t wrap(job *work, const dnnl_memory_desc_t *desc, void *data) {
  dnnl_memory_t *memory = &work->memories[work->memory_count++];
  STEP(work, dnnl_memory_create(memory, desc, engine, data));
  return *memory;
}

static void execute(job *work, const_dnnl_primitive_desc_t desc, int count,
                    const dnnl_exec_arg_t *arguments) {
  dnnl_primitive_t primitive = NULL;
  STEP(work, dnnl_primitive_create(&primitive, desc));
  // What is timed is a second run of the chosen primitive, without any reordering around it.
  for (int runs = work->timed && desc == work->chosen ? 2 : 1; runs > 0; runs--) {
    const double start = karat_clock();
    STEP(work, dnnl_primitive_execute(primitive, stream, count, arguments));
    STEP(work, dnnl_stream_wait(stream));
    if (desc == work->chosen) work->seconds = karat_clock() - start;
  }
  dnnl_primitive_destroy(primitive);
}

static void reorder(job *work, dnnl_memory_t from, dnnl_memory_t to) {
  if (from == to) return;
  const dnnl_memory_desc_t *from_desc = NULL, *to_desc = NULL;
  dnnl_primitive_desc_t desc = NULL;
  STEP(work, dnnl_memory_get_memory_desc(from, &from_desc));
  STEP(work, dnnl_memory_get_memory_desc(to, &to_desc));
  STEP(work, dnnl_reorder_primitive_desc_create(&desc, from_desc, engine, to_desc, engine, NULL));
  execute(work, desc, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
  dnnl_primitive_desc_destroy(desc);
}

// Memory in the layout that the chosen primitive wants for a tensor: `given`, if that has it.
static dnnl_memory_t as_wanted(job *work, dnnl_query_t tensor, dnnl_memory_t given) {
  const dnnl_memory_desc_t *desc = NULL;
  if (STEP(work, dnnl_memory_get_memory_desc(given, &desc))) return given;
  const dnnl_memory_desc_t *wanted = dnnl_primitive_desc_query_md(work->chosen, tensor, 0);
  return dnnl_memory_desc_equal(desc, wanted) ? given : wrap(work, wanted, DNNL_MEMORY_ALLOCATE);
}

static karat_status finish(karat_call *call, job *work) {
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
  return work->status ? karat_report(call, failure, "oneDNN", dnnl_status2str(work->status))
                      : KARAT_OK;
}

#define INPUT_DIMS(g) ((dnnl_dims_t){(g).images, (g).channels, (g).input[0], (g).input[1]})
#define OUTPUT_DIMS(g) ((dnnl_dims_t){(g).images, (g).filters, (g).output[0], (g).output[1]})
#define DIMS(pair) ((dnnl_dims_t){(pair)[0], (pair)[1]})

static karat_status pool(karat_call *call) {
  const karat_geometry g = karat_geometry_of(call);
  if (karat_counts_padding(call) && g.overhangs)
    return karat_decline(call, "oneDNN has no ceil mode, and would count the overhang as padding");
  const bool counts_padding = call->params.pool.count_include_pad && !g.overhangs;
  const dnnl_alg_kind_t algorithm = call->op == KARAT_MAX_POOL2D ? dnnl_pooling_max
                                    : counts_padding             ? dnnl_pooling_avg_include_padding
                                                                 : dnnl_pooling_avg_exclude_padding;
  const dnnl_format_tag_t tag = call->params.pool.layout == KARAT_NCHW ? dnnl_nchw : dnnl_nhwc;
  const dnnl_dims_t gaps = {g.dilation[0] - 1, g.dilation[1] - 1};

  job work = {.timed = karat_is_timed(call)};
  const dnnl_memory_desc_t input = describe(&work, call->inputs[0].dtype, INPUT_DIMS(g), tag),
                           output = describe(&work, call->inputs[0].dtype, OUTPUT_DIMS(g), tag);
  dnnl_pooling_v2_desc_t desc;
  STEP(&work, dnnl_pooling_v2_forward_desc_init(&desc, dnnl_forward_inference, algorithm, &input,
                                                &output, DIMS(g.stride), DIMS(g.kernel), gaps,
                                                DIMS(g.before), DIMS(g.after)));
  STEP(&work, dnnl_primitive_desc_create(&work.chosen, &desc, NULL, engine, NULL));
  dnnl_memory_t from = wrap(&work, &input, call->inputs[0].data);
  dnnl_memory_t to = wrap(&work, &output, call->outputs[0].data);
  execute(&work, work.chosen, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}});
  return finish(call, &work);
}

static job choose_convolution(const karat_call *call, dnnl_alg_kind_t algorithm,
                              dnnl_format_tag_t tag) {
  const karat_geometry g = karat_geometry_of(call);
  const karat_dtype dtype = call->inputs[0].dtype;
  job work = {.timed = karat_is_timed(call)};
  const dnnl_memory_desc_t input = describe(&work, dtype, INPUT_DIMS(g), tag),
                           weights =
                               describe(&work, dtype, (dnnl_dims_t){g.filters, g.channels, 3, 3},
                                        dnnl_format_tag_any),
                           bias = describe(&work, dtype, (dnnl_dims_t){g.filters}, dnnl_x),
                           output = describe(&work, dtype, OUTPUT_DIMS(g), tag);
  dnnl_convolution_desc_t desc;
  STEP(&work, dnnl_convolution_forward_desc_init(&desc, dnnl_forward_inference, algorithm, &input,
                                                 &weights, &bias, &output, DIMS(g.stride),
                                                 DIMS(g.before), DIMS(g.after)));
  STEP(&work, dnnl_primitive_desc_create(&work.chosen, &desc, NULL, engine, NULL));
  return work;
}

static karat_status convolve_as(karat_call *call, job work) {
  const karat_geometry g = karat_geometry_of(call);
  const karat_dtype dtype = call->inputs[0].dtype;
  const dnnl_memory_desc_t descs[] = {
      describe(&work, dtype, INPUT_DIMS(g), dnnl_nhwc),
      describe(&work, dtype, (dnnl_dims_t){g.filters, g.channels, 3, 3}, dnnl_ohwi),
      describe(&work, dtype, (dnnl_dims_t){g.filters}, dnnl_x),
      describe(&work, dtype, OUTPUT_DIMS(g), dnnl_nhwc)};
  dnnl_memory_t given[4];
  for (int i = 0; i < 4; i++)
    given[i] = wrap(&work, &descs[i], i < 3 ? call->inputs[i].data : call->outputs[0].data);
  dnnl_memory_t input = as_wanted(&work, dnnl_query_src_md, given[0]);
  dnnl_memory_t weights = as_wanted(&work, dnnl_query_weights_md, given[1]);
  dnnl_memory_t output = as_wanted(&work, dnnl_query_dst_md, given[3]);

  reorder(&work, given[0], input);
  if (weights != given[1]) {
    // It makes its Winograd weights only from this layout.
    const dnnl_memory_desc_t plain_desc =
        describe(&work, dtype, (dnnl_dims_t){g.filters, g.channels, 3, 3}, dnnl_oihw);
    dnnl_memory_t plain = wrap(&work, &plain_desc, DNNL_MEMORY_ALLOCATE);
    reorder(&work, given[1], plain);
    reorder(&work, plain, weights);
  }
  execute(&work, work.chosen, 4,
          (dnnl_exec_arg_t[]){{DNNL_ARG_SRC, input},
                              {DNNL_ARG_WEIGHTS, weights},
                              {DNNL_ARG_BIAS, given[2]},
                              {DNNL_ARG_DST, output}});
  reorder(&work, output, given[3]);
  return finish(call, &work);
}

// Its own Winograd where it has one, which takes AVX-512 and a layout of its choice. In a benchmark
// it always chooses the layout, and the faster of its two algorithms counts.
static karat_status convolve(karat_call *call) {
  const job winograd = choose_convolution(call, dnnl_convolution_winograd, dnnl_format_tag_any);
  const karat_status status = winograd.status ? KARAT_OK : convolve_as(call, winograd);
  if (!winograd.status && (status != KARAT_OK || !winograd.timed)) return status;
  const double seconds = winograd.status ? INFINITY : call->seconds;
  const karat_status direct =
      convolve_as(call, choose_convolution(call, dnnl_convolution_direct,
                                           winograd.timed ? dnnl_format_tag_any : dnnl_nhwc));
  call->seconds = seconds < call->seconds ? seconds : call->seconds;
  return direct;
}

static karat_status start(karat_device *device) {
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

static void stop(void) {
  dnnl_stream_destroy(stream);
  dnnl_engine_destroy(engine);
}

// Every type is passed on, and oneDNN says which of them it has on this processor.
static const karat_kernel kernels[] = {
    // AVX-512's conversion to bf16 flushes.
    {.op = KARAT_MAX_POOL2D,
     .types = KARAT_TYPE(KARAT_BF16),
     .run = pool,
     .flushes_subnormals = true},
    {.op = KARAT_AVG_POOL2D,
     .types = KARAT_TYPE(KARAT_BF16),
     .run = pool,
     .flushes_subnormals = true},
    {.op = KARAT_MAX_POOL2D, .run = pool},
    {.op = KARAT_AVG_POOL2D, .run = pool},
    {.op = KARAT_WINOGRAD_CONV2D, .run = convolve},
};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "onednn", .open = start,
                                .close = stop};
const karat_port *karat_get_port(void) { return &port; }
