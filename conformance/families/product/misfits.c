// The malformed calls: those that the declarations give, and those of one type or format.
#include "conformance/families/product/variants.h"

static void emit(karat_sink *sink, karat_call call) {
  karat_emit_product(sink, (karat_case){.call = call}, karat_product_kinds(&call)[0], -1, 0);
}

static void list_other_types(karat_sink *sink, const karat_call *sound) {
  for (int input = 0; input < karat_ops[sound->op].input_count; input++) {
    KARAT_EACH(dtype, KARAT_BF16, KARAT_I8, KARAT_U8, KARAT_F8_E5M2, KARAT_F8_E8M0) {
      karat_call call = *sound;
      karat_input(&call, input)->dtype = (karat_dtype)dtype;
      if (karat_has_input(sound, input) && karat_plan(&call) != KARAT_OK) emit(sink, call);
    }
  }
  KARAT_EACH(dtype, KARAT_F32, KARAT_F16, KARAT_BF16, KARAT_F64, KARAT_I32, KARAT_I8,
             KARAT_F8_E4M3) {
    karat_call call = *sound;
    if (karat_is_convolution(call.op)) return;
    call.params.matmul.dtype = (karat_dtype)dtype;
    emit(sink, call);
  }
}

static void list_other_shapes(karat_sink *sink, const karat_call *sound) {
  for (int input = 0; input < karat_ops[sound->op].input_count; input++) {
    karat_call call = *sound;
    karat_tensor *tensor = karat_input(&call, input);
    if (karat_has_input(sound, input)) {
      tensor->shape.at[tensor->shape.length - 1]++;
      emit(sink, call);
      if (karat_is_optional_input(&karat_ops[call.op], input)) karat_omit_input(&call, input);
    } else {
      *tensor = (karat_tensor){KARAT_F32, .shape = KARAT_LIST(1)};
      call.absent_inputs &= ~(UINT64_C(1) << input);
    }
    emit(sink, call);
  }
}

// An image without rows, a kernel without taps, and each side of the least image that a window
// fits.
static void list_small_images(karat_sink *sink, const karat_call *sound) {
  const int height = sound->params.conv.layout == KARAT_NCHW ? 2 : 1;
  for (int change = 0; change < 2 * 6; change++) {
    karat_call call = *sound;
    const int axis = change % 2;
    int64_t *padding = call.params.conv.padding;
    padding[axis] = padding[axis + 2] = change / 2 == 4 ? 2 : 0;
    call.inputs[change / 2 == 5].shape.at[height + axis] = change / 2 < 4 ? change / 2 : 0;
    emit(sink, call);
  }
}

static void list_misfits(karat_sink *sink, const karat_schema *schema) {
  karat_list_malformed(sink, schema);
  int count;
  const karat_variant *variants = karat_variants_of(schema->op, &count);
  for (int i = 0; i < count; i++) {
    const karat_variant *variant = &variants[i];
    const bool chosen =
        karat_is_convolution(variant->op) ? i == 0 || i == 7 || i == 22
        : variant->op == KARAT_MATMUL
            ? variant->share == 1 && variant->matmul.transpose_b
            : variant->share <= 3 && variant->type != KARAT_F16 && variant->type != KARAT_BF16;
    if (!chosen) continue;
    karat_rng rng = karat_rng_for(schema->op, i, -2);
    const karat_call sound = karat_call_for(variant, (karat_sizes){4, 6, 64}, KARAT_FULL_SET, &rng);
    list_other_types(sink, &sound);
    list_other_shapes(sink, &sound);
    if (karat_is_convolution(sound.op)) list_small_images(sink, &sound);
  }
}

void karat_list_misfit_products(karat_sink *sink) { karat_for_each_schema(sink, list_misfits); }
