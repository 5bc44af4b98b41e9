#include "accelerated/opencl/sources.h"

// The build embeds them.
extern const char karat_activation_cl[], karat_arguments_h[], karat_arithmetic_cl[],
    karat_attention_arguments_h[], karat_attention_cl[], karat_attention_tile_cl[],
    karat_common_cl[], karat_convolution_cl[], karat_direct_cl[], karat_epilogue_cl[],
    karat_exponentials_cl[], karat_factors_cl[], karat_formats_cl[], karat_lanes_cl[],
    karat_layer_arguments_h[], karat_logarithm_cl[], karat_minifloat_cl[], karat_norm_cl[],
    karat_normal_cl[], karat_pool_cl[], karat_product_arguments_h[], karat_quant_cl[],
    karat_queries_cl[], karat_random_cl[], karat_rope_cl[], karat_rounding_cl[], karat_rows_cl[],
    karat_slice_cl[], karat_softmax_cl[], karat_sort_cl[], karat_sparse_cl[], karat_strips_cl[],
    karat_tiles_cl[], karat_winograd_cl[];

#define COMMON karat_arguments_h, karat_common_cl
#define FORMATS COMMON, karat_layer_arguments_h, karat_minifloat_cl, karat_formats_cl
#define FUNCTIONS FORMATS, karat_rounding_cl, karat_logarithm_cl, karat_exponentials_cl

static const char *const family_sources[KARAT_FAMILY_COUNT][KARAT_MAX_SOURCES] = {
    [KARAT_FAMILY_RANDOM] = {COMMON, karat_lanes_cl, karat_rounding_cl, karat_logarithm_cl,
                             karat_normal_cl, karat_random_cl},
    [KARAT_FAMILY_SLICE] = {COMMON, karat_slice_cl},
    [KARAT_FAMILY_SPARSE] = {COMMON, karat_sparse_cl, karat_sort_cl},
    [KARAT_FAMILY_POOL] = {COMMON, karat_lanes_cl, karat_rounding_cl, karat_pool_cl},
    [KARAT_FAMILY_WINOGRAD] = {COMMON, karat_lanes_cl, karat_arithmetic_cl, karat_winograd_cl,
                               karat_convolution_cl},
    [KARAT_FAMILY_NORM] = {FUNCTIONS, karat_rows_cl, karat_norm_cl},
    [KARAT_FAMILY_QUANT] = {FORMATS, karat_rounding_cl, karat_quant_cl},
    [KARAT_FAMILY_PRODUCT] = {FORMATS, karat_product_arguments_h, karat_factors_cl,
                              karat_epilogue_cl, karat_tiles_cl, karat_strips_cl, karat_direct_cl},
    [KARAT_FAMILY_SOFTMAX] = {FUNCTIONS, karat_rows_cl, karat_softmax_cl},
    [KARAT_FAMILY_ACTIVATION] = {FUNCTIONS, karat_activation_cl},
    [KARAT_FAMILY_ROPE] = {FORMATS, karat_rope_cl},
    [KARAT_FAMILY_ATTENTION] = {FUNCTIONS, karat_attention_arguments_h, karat_queries_cl,
                                karat_attention_tile_cl, karat_attention_cl},
};

unsigned karat_opencl_sources(karat_family family, const char *sources[KARAT_MAX_SOURCES]) {
  unsigned count = 0;
  for (; count < KARAT_MAX_SOURCES && family_sources[family][count]; count++)
    sources[count] = family_sources[family][count];
  return count;
}
