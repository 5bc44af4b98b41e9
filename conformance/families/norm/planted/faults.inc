// Faults and legitimate variants of the norms, whose kernels are in this folder.
#define NORMS "rms_norm/{f32,f16,bf16}/*"
#define LAYERS "layer_norm/{f32,f16,bf16}/*"
#define LAYER_HALVES "layer_norm/{f16,bf16}/*"
#define HALVES "rms_norm/{f16,bf16}/*"

FAULT(norm_flattens_output, 12, "NORM-1", NORMS, NULL,
      "An input of rank 3 or more gives a flat output")
FAULT(norm_pairs_rows, 4, "NORM-1", NORMS, NULL,
      "Rows go in pairs, and both get the first one's scale")
FAULT(norm_grid_has_16_bits, 15, "NORM-1", "rms_norm/*", NULL,
      "Each row gets a row of a GPU's grid, which has 65,535")
FAULT(norm_sum_drops_tail, 4, "NORM-2", NORMS, NULL,
      "The sum leaves out what follows the last whole vector")
FAULT(norm_tail_overlaps, 4, "NORM-2", NORMS, NULL,
      "The last vector overlaps the one before, and is summed whole")
FAULT(norm_divides_by_padded_width, 4, "NORM-2", NORMS, NULL,
      "The sum is divided by the width, rounded up to a vector")
FAULT(norm_divides_by_one_less, 12, "NORM-2", NORMS, NULL,
      "The sum is divided by one less than the width")
FAULT(norm_split_loses_middle, 15, "NORM-2", NORMS, NULL,
      "A row of more than 8,192 is split in two, and an odd one loses its middle")
FAULT(norm_split_counts_padding, 15, "NORM-2", "rms_norm/f32/*", NULL,
      "A row that is split is divided by its padded width")
FAULT(norm_squares_in_storage_type, 7, "NORM-2", HALVES, NULL,
      "Each square is rounded to the storage type")
FAULT(norm_sums_in_storage_type, 7, "NORM-2", HALVES, NULL,
      "The sums are kept in the storage type")
FAULT(norm_sum_skips_nan, 6, "NORM-2", NORMS, NULL,
      "A NaN is left out of the sum")
FAULT(norm_adds_epsilon_outside_root, 12, "NORM-2", NORMS, NULL,
      "Epsilon is added to the root")
FAULT(norm_clamps_to_epsilon, 12, "NORM-2", NORMS, NULL,
      "Epsilon is a floor for the mean, and is not added")
FAULT(norm_has_fixed_epsilon, 12, "NORM-2", NORMS, NULL,
      "Epsilon is always 1e-5")
FAULT(norm_rounds_epsilon_to_half, 7, "NORM-2", NORMS, NULL,
      "Epsilon is passed as an f16")
FAULT(norm_takes_rough_root, 7, "NORM-2", "rms_norm/f32/*", NULL,
      "The reciprocal root has 12 bits, and is not refined")
FAULT(norm_rounds_scale_to_storage_type, 7, "NORM-2", HALVES, NULL,
      "The scale is rounded to the storage type")
FAULT(norm_adds_one_to_weight, 12, "NORM-3", NORMS, NULL,
      "The factor is 1 + weight, as in Gemma")
FAULT(norm_tail_has_no_weight, 4, "NORM-3", NORMS, NULL,
      "What follows the last whole vector is not weighted")
FAULT(norm_weight_index_has_16_bits, 15, "NORM-3", NORMS, NULL,
      "The weight's index has 16 bits")
FAULT(norm_reads_absent_weight, 12, "NORM-3", NORMS, NULL,
      "The weight is read although there is none")
FAULT(norm_store_truncates, 7, "NORM-3", HALVES, NULL,
      "The result is cut off, and not rounded")
FAULT(norm_flushes_inputs, 6, "NORM-3", NORMS, NULL,
      "Subnormal inputs are taken as zero, and that is not declared")
FAULT(norm_accepts_negative_epsilon, 13, "NORM-4", "rms_norm/*", NULL,
      "A negative epsilon is accepted")
FAULT(norm_accepts_longer_weight, 13, "NORM-4", "rms_norm/*", NULL,
      "A weight that is longer than a row is accepted")
FAULT(norm_keeps_first_epsilon, 10, "GEN-8", NORMS, NULL,
      "The first call's epsilon is kept for all")
FAULT(norm_shares_drop_remainder, 11, "GEN-8", NORMS, NULL,
      "Each thread takes rows / threads rows, and none the rest")
FAULT(norm_takes_columns_as_adjacent, 12, "GEN-10", NORMS, NULL,
      "The last dimension's stride is taken to be 1")
FAULT(norm_merges_outer_axes, 12, "GEN-10", NORMS, NULL,
      "The outer dimensions are taken as one, whatever their strides")
FAULT(norm_takes_output_as_dense, 12, "GEN-10", NORMS, NULL,
      "The output's strides are ignored")
FAULT(norm_takes_weight_as_dense, 12, "GEN-10", NORMS, NULL,
      "The weight's stride is ignored")
FAULT(norm_clears_output_first, 12, "GEN-11", NORMS, NULL,
      "A row's first output is cleared before the row is read")
FAULT(norm_redoes_last_vector, 4, "GEN-11", NORMS, NULL,
      "The last vector overlaps the one before, and reads what that has written")
FAULT(norm_weighted_store_truncates, 7, "NORM-3", HALVES, NULL,
      "With a weight, the result is cut off, and not rounded")
FAULT(norm_changes_at_256_rows, 15, "GEN-12", "rms_norm/f32/*", "vllm-project/vllm/pull/48391",
      "It claims to be batch-invariant, and has fewer partial sums from 256 rows on")
FAULT(layer_norm_takes_variance_from_squares, 7, "NORM-5", "layer_norm/{f32,f16}/*", "pytorch/pytorch/pull/55044",
      "The variance is the mean square less the squared mean")
FAULT(layer_norm_takes_wide_variance_from_squares, 15, "NORM-5", "layer_norm/{f32,f16}/*", NULL,
      "The same, only in rows of 4,096 or more")
FAULT(layer_norm_has_unbiased_variance, 14, "NORM-5", LAYERS, NULL,
      "The variance is divided by one less than the width")
FAULT(layer_norm_adds_epsilon_outside_root, 14, "NORM-2", LAYERS, NULL,
      "Epsilon is added to the root")
FAULT(layer_norm_mean_drops_tail, 4, "NORM-5", LAYERS, NULL,
      "The mean leaves out what follows the last whole vector")
FAULT(layer_norm_centres_padding, 4, "NORM-5", LAYERS, NULL,
      "The zeros that pad the last vector have the mean taken from them, and count in the variance")
FAULT(layer_norm_merge_forgets_means, 15, "NORM-5", LAYERS, NULL,
      "The halves of a row of more than 8,192 have their variances averaged, whatever their means")
FAULT(layer_norm_merge_weighs_parts_alike, 15, "NORM-5", LAYERS, NULL,
      "The mean of a row of more than 1,024 is that of its chunks' means, although the last is short")
FAULT(layer_norm_rounds_mean, 7, "NORM-5", LAYER_HALVES, NULL,
      "The mean is rounded to the storage type")
FAULT(layer_norm_stores_differences, 7, "NORM-5", LAYER_HALVES, NULL,
      "The differences from the mean are kept in the storage type")
FAULT(layer_norm_adds_bias_first, 12, "NORM-6", LAYERS, NULL,
      "The bias is added before the weight")
FAULT(layer_norm_bias_needs_weight, 12, "NORM-6", LAYERS, NULL,
      "A bias without a weight is ignored")
FAULT(layer_norm_tail_has_no_bias, 4, "NORM-6", LAYERS, NULL,
      "What follows the last whole vector gets no bias")
FAULT(layer_norm_constant_row_skips_bias, 6, "NORM-6", LAYERS, NULL,
      "A row whose variance is 0 gives zeros, and not the bias")
FAULT(layer_norm_store_truncates, 7, "NORM-6", LAYER_HALVES, NULL,
      "With a bias, the result is cut off, and not rounded")
FAULT(layer_norm_splits_small_batches, 15, "GEN-12", "layer_norm/f32/*", NULL,
      "It claims to be batch-invariant, and sums in another order where there are fewer than 8 rows")
HUGE_FAULT(norm_row_offset_in_int32, 1, "NORM-1", "rms_norm/f16/input=524290x4096/*/huge_tensor", NULL,
           "A row's offset has 32 bits")

VARIANT(norm_sums_from_left, "rms_norm/*",
        "One sum from left to right, without fma")
VARIANT(norm_does_not_fuse, "rms_norm/*",
        "Squares that are rounded before they are added")
VARIANT(norm_sums_in_f64, "rms_norm/*",
        "A sum in f64")
VARIANT(norm_multiplies_by_reciprocal, "rms_norm/*",
        "A mean by the width's reciprocal")
VARIANT(norm_has_approximate_root, "rms_norm/*",
        "A reciprocal root that is one step off")
VARIANT(norm_weighs_the_scale, "rms_norm/*",
        "The scale times the weight first")
VARIANT(norm_rounds_before_weight, "rms_norm/*",
        "A norm that is rounded to the storage type before its weight, as in Llama")
VARIANT(norm_declares_flushing, "rms_norm/*",
        "Subnormal inputs as zero, which it declares")
VARIANT(layer_norm_sums_from_left, "layer_norm/*",
        "Two passes, each one sum from left to right without fma")
VARIANT(layer_norm_has_welford, "layer_norm/*",
        "Welford's running mean and variance")
VARIANT(layer_norm_has_welford_in_lanes, "layer_norm/*",
        "The same in 8 lanes, which Chan's formula merges")
VARIANT(layer_norm_scales_the_mean, "layer_norm/*",
        "The element and the mean are each scaled before one is taken from the other")
VARIANT(layer_norm_rounds_each_step, "layer_norm/*",
        "A norm that is rounded to the storage type before its weight, and again before its bias")
VARIANT(layer_norm_declares_flushing, "layer_norm/*",
        "Subnormal inputs as zero, which it declares")
VARIANT(layer_norm_sums_in_half_as_declared, "layer_norm/f16/input=3x3?/*/shifted*",
        "A mean that is summed in f16, which it declares")

#undef LAYERS
#undef LAYER_HALVES
#undef NORMS
#undef HALVES
