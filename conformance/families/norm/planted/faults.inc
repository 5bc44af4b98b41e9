// Faults and legitimate variants of the norm, whose kernel is in this folder.
#define NORMS "rms_norm/{f32,f16,bf16}/*"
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

#undef NORMS
#undef HALVES
