#include "conformance/cases/huge.h"

#include <string.h>

#include "conformance/cases/formats.h"
#include "reference/plan.h"

int karat_size_limits_of(karat_dtype dtype, karat_size_limit limits[8]) {
  int count = 0;
  for (int64_t limit = INT64_C(1) << 28; limit <= INT64_C(1) << 32; limit *= 2) {
    const int64_t bytes = limit * (int64_t)karat_dtype_size(dtype);
    if (limit >> 31 == 0 && bytes >> 31 != 1 && bytes >> 31 != 2) continue;
    limits[count++] = (karat_size_limit){limit, false};
    limits[count++] = (karat_size_limit){limit, true};
  }
  return count;
}

// Past the limit, some row must start there too.
int64_t karat_rows_at(karat_size_limit limit, int64_t row_size) {
  return (limit.limit - 2) / row_size + (limit.over ? 3 : 0);
}

static bool is_asked_for(const karat_huge_layout *layout, karat_op op, int output) {
  return output < karat_ops[op].required_outputs || layout->touch || layout->finish;
}

double karat_huge_bytes(const karat_case *huge) {
  karat_call call = huge->call;
  const karat_status status = karat_plan(&call);
  g_assert(status == KARAT_OK);
  double bytes = 0;
  for (int i = 0; i < karat_ops[call.op].input_count; i++)
    bytes += (double)karat_byte_count(karat_input(&call, i));
  for (int i = 0;
       i < karat_ops[call.op].output_count && is_asked_for(huge->huge_layout, call.op, i); i++)
    bytes += (double)karat_byte_count(&call.outputs[i]);
  return bytes;
}

bool karat_case_make_huge(karat_case *self, const karat_huge_layout *layout) {
  self->huge_layout = layout;
  return karat_huge_bytes(self) <= KARAT_HUGE_CASE_BYTES;
}

static karat_tensor new_vector(karat_dtype dtype, int64_t length) {
  karat_tensor vector = {.dtype = dtype, .shape = KARAT_LIST(length)};
  vector.data = g_malloc(karat_byte_count(&vector) + 1);  // Never NULL.
  return vector;
}

static int64_t product(const karat_list *shape, int64_t from, int64_t to) {
  int64_t size = 1;
  for (int64_t dim = from; dim < to; dim++) size *= shape->at[dim];
  return size;
}

int64_t karat_piece_count(const karat_huge_layout *layout, const karat_call *whole) {
  if (layout->touch) return 1;
  const bool has_output = karat_ops[whole->op].output_count > 0;
  const karat_cut cut = has_output ? layout->outputs[0] : layout->inputs[0];
  const karat_tensor *tensor = has_output ? &whole->outputs[0] : &whole->inputs[0];
  return karat_divide_up(tensor->shape.at[cut.axis] - cut.overlap, cut.step);
}

static int64_t piece_length(const karat_tensor *whole, karat_cut cut, int64_t number,
                            int64_t count) {
  return number == count - 1 ? whole->shape.at[cut.axis] - number * cut.step
                             : cut.step + cut.overlap;
}

karat_window_request karat_piece_window(const karat_tensor *whole, karat_cut cut, int64_t number,
                                        int64_t count) {
  const int64_t inner = product(&whole->shape, cut.axis + 1, whole->shape.length);
  return (karat_window_request){.first = number * cut.step * inner,
                                .length = piece_length(whole, cut, number, count) * inner,
                                .runs = product(&whole->shape, 0, cut.axis),
                                .pitch = whole->shape.at[cut.axis] * inner};
}

static void adjust(const karat_huge_layout *layout, const karat_call *whole, int64_t number,
                   karat_call *piece) {
  if (!layout->adjust) return;
  layout->adjust(piece, number * layout->outputs[0].step,
                 piece_length(&whole->outputs[0], layout->outputs[0], number,
                              karat_piece_count(layout, whole)));
}

static void build_source(karat_request *request, int input, const GArray *places, karat_rng *rng) {
  const karat_dtype dtype = karat_input(&request->call, input)->dtype;
  karat_source *source = &request->sources[input];
  *source = (karat_source){.tile = new_vector(dtype, 0),
                           .places = new_vector(KARAT_I64, places->len),
                           .values = new_vector(dtype, places->len)};
  memcpy(source->places.data, places->data, karat_byte_count(&source->places));
  if (karat_ops[request->call.op].moves_data) {
    karat_fill_bits(&source->values, rng);
  } else {
    karat_fill_pattern(&source->values, KARAT_BELL, rng);
  }
}

static void build_thin(const karat_case *huge, karat_request *request) {
  const karat_huge_layout *layout = huge->huge_layout;
  karat_call *call = &request->call;
  const unsigned thin = layout->fill_rest ? layout->thin_inputs : 1;
  karat_rng rng = karat_rng_from(huge->id);
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    if (!(thin >> i & 1))
      karat_input(call, i)->data = g_malloc(karat_byte_count(karat_input(call, i)) + 1);
  }
  if (layout->fill_rest) layout->fill_rest(call, &rng);
  g_autoptr(GArray) places = g_array_new(false, false, sizeof(int64_t));
  layout->touch(call, places);
  for (int i = 0; i < karat_ops[call->op].input_count; i++) {
    if (thin >> i & 1) build_source(request, i, places, &rng);
  }
}

// The case's own `fill` makes the first piece, and the others repeat it.
static void build_cut(const karat_case *huge, karat_request *request) {
  const karat_huge_layout *layout = huge->huge_layout;
  const int input_count = karat_ops[huge->call.op].input_count;
  karat_case small = *huge;
  for (int i = 0; i < input_count; i++) {
    const karat_cut cut = layout->inputs[i];
    if (cut.step) karat_input(&small.call, i)->shape.at[cut.axis] = cut.step + cut.overlap;
  }
  if (layout->inputs[0].step) adjust(layout, &request->call, 0, &small.call);
  karat_call first;
  karat_case_build(&small, &first);

  for (int i = 0; i < input_count; i++) {
    const karat_tensor *input = karat_input(&first, i);
    const karat_cut cut = layout->inputs[i];
    if (!cut.step) {
      karat_input(&request->call, i)->data = input->data;
      continue;
    }
    const bool has_last = i == 0 && layout->has_last;
    const int64_t inner = product(&input->shape, cut.axis + 1, input->shape.length);
    request->sources[i] = (karat_source){
        .tile = {.dtype = input->dtype, .shape = KARAT_LIST(cut.step * inner), .data = input->data},
        .rise = i == 0 ? layout->rise : 0,
        .rise_spacing = i == 0 && layout->rise ? inner : 0,
        .places = new_vector(KARAT_I64, has_last),
        .values = new_vector(input->dtype, has_last)};
    if (!has_last) continue;
    karat_set_bits(&request->sources[i].places, 0,
                   (uint64_t)karat_element_count(karat_input(&request->call, i)) - 1);
    karat_set_bits(&request->sources[i].values, 0, (uint64_t)layout->last);
  }
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) request->held[i] = layout->outputs[i].step > 0;
}

void karat_huge_build(const karat_case *huge, karat_request *request) {
  *request = (karat_request){.call = huge->call};
  karat_plan(&request->call);
  (huge->huge_layout->touch ? build_thin : build_cut)(huge, request);
}

void karat_request_release(karat_request *request) {
  karat_call_release(&request->call);
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) {
    g_clear_pointer(&request->sources[i].tile.data, g_free);
    g_clear_pointer(&request->sources[i].places.data, g_free);
    g_clear_pointer(&request->sources[i].values.data, g_free);
  }
}

bool karat_piece_build(const karat_huge_layout *layout, const karat_request *whole, int64_t number,
                       karat_call *piece) {
  const int64_t count = karat_piece_count(layout, &whole->call);
  *piece = whole->call;
  for (int i = 0; i < KARAT_MAX_INPUTS; i++) karat_input(piece, i)->data = NULL;
  for (int i = 0; i < KARAT_MAX_TENSORS; i++) piece->outputs[i].data = NULL;
  for (int i = 0; i < karat_ops[piece->op].input_count; i++) {
    const karat_tensor *input = karat_input(&whole->call, i);
    const karat_cut cut = layout->inputs[i];
    karat_tensor *part = karat_input(piece, i);
    if (cut.step) part->shape.at[cut.axis] = piece_length(input, cut, number, count);
    // The pages of a thin input that hold only zeros are never touched, and take no memory.
    part->data = g_try_malloc0(karat_byte_count(part) + 1);
    if (!part->data) return false;
    if (!karat_source_is_used(&whole->sources[i])) {
      memcpy(part->data, input->data, karat_byte_count(input));
      continue;
    }
    const karat_window_request window = karat_piece_window(input, cut, number, count);
    for (int64_t run = 0; run < window.runs; run++) {
      karat_source_write(
          &whole->sources[i], window.first + run * window.pitch, window.length,
          (char *)part->data + (size_t)(run * window.length) * karat_dtype_size(part->dtype));
    }
  }
  adjust(layout, &whole->call, number, piece);
  return true;
}
