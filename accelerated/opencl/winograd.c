// The host's side of winograd.cl.
#include <math.h>
#include <stdio.h>

#include "accelerated/opencl/device.h"
#include "accelerated/opencl/opencl.h"
#include "reference/plan.h"
#include "reference/winograd/matrices.h"
#include "reference/winograd/tiling.h"

extern const char karat_winograd_cl[];

// As in winograd.cl.
typedef struct geometry {
  cl_long input_offset, bias_offset, output_offset;
  cl_long images, height, width, channels;
  cl_long top, left, down, across;
} geometry;

// WINO-2, as source. No entry is subnormal in either type.
static void print_matrix(FILE *text, const char *name, const double (*entries)[6], int rows,
                         int bits) {
  (void)fprintf(text, "__constant float %s[%d][6] = {", name, rows);
  for (int i = 0; i < 6 * rows; i++) {
    int exponent;
    const double significand = rint(ldexp(frexp(entries[i / 6][i % 6], &exponent), bits));
    // Whole digits, since printf's point depends on the locale.
    (void)fprintf(text, "%s%s0x%xp%df,%s", i % 6 == 0 ? "{" : "", significand < 0 ? "-" : "",
                  (unsigned)fabs(significand), exponent - bits, i % 6 == 5 ? "}," : "");
  }
  (void)fprintf(text, "};\n");
}

static karat_status build(karat_call *call, karat_program program) {
  const bool half = program == KARAT_WINOGRAD_F16;
  char preamble[4096];
  FILE *text = fmemopen(preamble, sizeof preamble, "w");
  if (!text) return karat_refuse(call, KARAT_FAILED, "out of memory");
  (void)fprintf(text, "#define HALF %d\n", half);
  print_matrix(text, "B", karat_winograd_b, 6, half ? 11 : 24);
  print_matrix(text, "A", karat_winograd_a, 4, half ? 11 : 24);
  (void)fprintf(text, "#line 1\n");
  (void)fclose(text);
  return karat_opencl_build(call, program, preamble, karat_winograd_cl);
}

static cl_long offset_of(const karat_tensor *tensor) {
  return (cl_long)(tensor->offset / karat_dtype_size(tensor->dtype));
}

static karat_status transform(karat_call *call, bool by_row) {
  const bool forward = call->op == KARAT_WINOGRAD_INPUT;
  if (!forward && call->op != KARAT_WINOGRAD_OUTPUT) return KARAT_UNSUPPORTED;
  const karat_tensor *input = &call->inputs[0], *bias = &call->inputs[1],
                     *output = &call->outputs[0];
  const karat_program program = input->dtype == KARAT_F16 ? KARAT_WINOGRAD_F16 : KARAT_WINOGRAD_F32;
  // Products of halves stay far above the subnormals of f32.
  if (program == KARAT_WINOGRAD_F32 && !karat_opencl_keeps_subnormals()) {
    return karat_refuse(call, KARAT_UNSUPPORTED, "the device flushes f32 subnormals");
  }
  if (karat_element_count(output) == 0) return KARAT_OK;
  if (!karat_opencl_has_program(program) && build(call, program) != KARAT_OK) return KARAT_FAILED;

  const int64_t *image = (forward ? input : output)->shape.at,
                *padding = call->params.winograd.padding;
  const karat_tiling tiling = karat_tiling_of(call);
  const geometry g = {offset_of(input), offset_of(bias), offset_of(output), image[0],
                      image[1],         image[2],        image[3],          padding[0],
                      padding[1],       tiling.down,     tiling.across};
  const karat_argument arguments[] = {{sizeof g, &g},
                                      {sizeof(cl_mem), &input->buffer},
                                      {sizeof(cl_mem), &output->buffer},
                                      {sizeof(cl_mem), &bias->buffer}};

  static const struct {
    const char *name;
    int64_t items_per_tile;
  } kernels[2][2] = {{{"output_by_tile", 1}, {"output_by_row", 4}},
                     {{"input_by_tile", 1}, {"input_by_row", 6}}};
  const int64_t items = g.images * g.down * g.across * karat_divide_up(g.channels, 4) *
                        kernels[forward][by_row].items_per_tile;
  call->path = kernels[forward][by_row].name;
  return karat_opencl_launch(call, program, call->path, arguments, forward ? 3 : 4, (size_t)items);
}

karat_status karat_opencl_winograd_by_tile(karat_call *call) { return transform(call, false); }

karat_status karat_opencl_winograd_by_row(karat_call *call) { return transform(call, true); }
