// Faults and legitimate variants of softmax, whose kernel is in this folder.
#define SOFTMAXES "softmax/{f32,f16,bf16}/*"
#define HALVES "softmax/{f16,bf16}/*"
#define LOGS "softmax/{f32,f16,bf16}/*/log=true/*"

FAULT(softmax_pairs_rows, 4, "SOFT-1", SOFTMAXES, NULL,
      "Rows go in pairs, and both get the first one's sum")
FAULT(softmax_grid_has_16_bits, 15, "SOFT-1", SOFTMAXES, NULL,
      "Each row gets a row of a GPU's grid, which has 65,535")
FAULT(softmax_exp_is_rough, 7, "SOFT-2", "softmax/f32/*", NULL,
      "exp2 is a cubic with 13 bits, and that is not declared")
FAULT(softmax_exp_is_not_clamped, 1, "SOFT-2", SOFTMAXES, NULL,
      "The exponent of a very small result wraps")
FAULT(softmax_exp_stops_at_minus_20, 5, "SOFT-2", "softmax/{f32,bf16}/*", NULL,
      "The argument of exp is clamped at -20")
FAULT(softmax_has_no_maximum, 6, "SOFT-3", SOFTMAXES, NULL,
      "Nothing is taken from the scores")
FAULT(softmax_maximum_starts_at_zero, 6, "SOFT-3", SOFTMAXES, NULL,
      "The maximum starts as 0")
FAULT(softmax_maximum_starts_at_minus_10000, 6, "SOFT-3", SOFTMAXES, NULL,
      "The maximum starts as -10,000")
FAULT(softmax_maximum_drops_tail, 4, "SOFT-3", SOFTMAXES, NULL,
      "The maximum leaves out what follows the last whole vector")
FAULT(softmax_maximum_is_unscaled, 12, "SOFT-3", SOFTMAXES, NULL,
      "The maximum is that of the inputs before their scale")
FAULT(softmax_pads_with_zeros, 4, "SOFT-3", SOFTMAXES, NULL,
      "The last vector is padded with scores of 0, which count")
FAULT(softmax_sums_in_storage_type, 7, "SOFT-3", HALVES, NULL,
      "The sums are kept in the storage type")
FAULT(softmax_stores_exponentials, 7, "SOFT-3", HALVES, NULL,
      "The exponentials wait in the output, and so are rounded twice")
FAULT(softmax_scales_in_storage_type, 7, "SOFT-3", HALVES, NULL,
      "The scaled scores are rounded to the storage type")
FAULT(softmax_adds_epsilon, 7, "SOFT-3", "softmax/f32/*", NULL,
      "0.0001 is added to the sum")
FAULT(softmax_online_forgets_rescale, 12, "SOFT-3", SOFTMAXES, NULL,
      "In an online sum, a last tile that is not whole raises the maximum without rescaling")
FAULT(softmax_online_meets_empty_tile, 6, "SOFT-3", SOFTMAXES, NULL,
      "In an online sum, a first tile of only -inf gives a NaN")
FAULT(softmax_split_drops_last, 15, "SOFT-3", SOFTMAXES, NULL,
      "A row of more than 65,536 is summed in whole splits of 4,096, and the rest is left out")
FAULT(softmax_split_sums_in_bf16, 15, "SOFT-3", "softmax/{f32,f16}/*", NULL,
      "The sums of the splits of a row of more than 8,192 are stored in bf16")
FAULT(softmax_empty_row_gives_zeros, 14, "SOFT-3", SOFTMAXES, NULL,
      "A row of only -inf gives zeros")
FAULT(softmax_skips_nan, 6, "SOFT-3", SOFTMAXES, NULL,
      "A NaN is left out of the sum")
FAULT(softmax_store_truncates, 7, "SOFT-3", HALVES, NULL,
      "The result is cut off, and not rounded")
FAULT(softmax_takes_log_of_probability, 7, "SOFT-4", LOGS, NULL,
      "The logarithm is that of the probability, which underflows")
FAULT(softmax_log_is_in_base_2, 14, "SOFT-4", LOGS, NULL,
      "The sum's logarithm is in base 2")
FAULT(softmax_accepts_infinite_scale, 13, "SOFT-5", "softmax/*", NULL,
      "An infinite scale is accepted")
FAULT(softmax_splits_small_batches, 15, "GEN-12", "softmax/f32/*", NULL,
      "It claims to be batch-invariant, and sums online where there are fewer than 8 rows")
HUGE_FAULT(softmax_row_offset_in_uint32, 1, "SOFT-1", "softmax/f32/input=262146x4096/*/huge_tensor",
           "pytorch/pytorch/issues/84144", "A row's offset in bytes is an unsigned number of 32 bits")

VARIANT(softmax_sums_from_left, "softmax/*",
        "The C library's exp and log, one sum from left to right, and a division")
VARIANT(softmax_is_online_by_element, "softmax/*",
        "An online sum, which is rescaled at each new maximum")
VARIANT(softmax_is_online_in_tiles, "softmax/*",
        "An online sum in tiles of 64")
VARIANT(softmax_works_in_base_2, "softmax/*",
        "Scores that are multiplied by the scale and log2(e) at once, and an exp2 that is 2 ULP off")
VARIANT(softmax_has_whole_maximum, "softmax/*",
        "The same with a maximum that is rounded up to a whole number")
VARIANT(softmax_goes_through_lse, "softmax/*",
        "The exponential of each score less the row's log-sum-exp")
VARIANT(softmax_declares_rough_exp, "softmax/*",
        "A cubic for exp2, as FlashAttention-4 has it, with 13 bits declared")
VARIANT(softmax_declares_narrow_steps, "softmax/bf16/*",
        "Scores and exponentials that are rounded to bf16, with 8 bits of the operands declared")

#undef SOFTMAXES
#undef HALVES
#undef LOGS
