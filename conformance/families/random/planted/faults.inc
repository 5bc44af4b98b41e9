// Faults of the fills, whose kernels are in this folder.
#define TRUNCATED "random_truncated_normal/" REALS "/*"

FAULT(key_bumped_before_first_round, 4, "RAND-1", "philox_block/* " FILLS, NULL,
      "The key steps before the first round, not after it")
FAULT(key_cut_to_32_bits, 1, "RAND-1", "philox_block/* " FILLS, NULL,
      "The key's high word is dropped")
FAULT(zero_word_skips_multiply, 8, "RAND-1", "philox_block/* " FILLS, NULL,
      "A shortcut for a counter word of zero is wrong")
FAULT(blocks_share_batch_key, 9, "RAND-1", "philox_block/*", NULL,
      "All lanes of a vector use its first key")
FAULT(blocks_have_no_tail, 4, "RAND-1", "philox_block/*", NULL,
      "Rows after the last whole vector are not written")
FAULT(blocks_assume_aligned_counters, 3, "GEN-5", "philox_block/*", NULL,
      "Counters are loaded as aligned vectors")
FAULT(rows_of_keys_unchecked, 13, "RAND-12", "philox_block/*", NULL,
      "Keys and counters may differ in number")
FAULT(grid_stride_one_group_short, 4, "RAND-3", FILLS, "tensorflow/tensorflow/pull/10298",
      "The grid-stride loop steps one group short in memory")
FAULT(stream_from_thread_number, 11, "RAND-3", FILLS, "pytorch/pytorch/issues/194676",
      "Each thread takes a stream of its own, so values depend on the grid")
FAULT(grid_capped_without_loop, 11, "RAND-3", FILLS, NULL,
      "The grid has at most 524,280 threads, and no loop")
FAULT(full_last_tile_dropped, 4, "RAND-3", FILLS, NULL,
      "A length that 2,048 divides loses its last tile")
FAULT(partial_group_dropped, 4, "RAND-3", FILLS, NULL,
      "A last group that is not whole is not written")
FAULT(partial_group_takes_last_values, 4, "RAND-3", FILLS, NULL,
      "A last group that is not whole keeps its last values")
FAULT(rank_5_repeats, 9, "RAND-3", FILLS, "pytorch/pytorch/issues/147624",
      "From rank 5 on, the first dimension repeats its values")
FAULT(peeled_head_shifts_stream, 3, "RAND-3", FILLS, NULL,
      "Values peeled off for alignment use up a block")
FAULT(fill_stores_vector_misaligned, 3, "GEN-5", FILLS, NULL,
      "A group is stored as a vector, whatever its address")
FAULT(counter_has_32_bits, 1, "RAND-2", FILLS, "arrayfire/arrayfire/issues/2007",
      "The counter does not carry out of its first word")
FAULT(counter_has_64_bits, 1, "RAND-2", FILLS, NULL,
      "The counter does not carry into its high half")
FAULT(counter_has_96_bits, 1, "RAND-2", FILLS, NULL,
      "The counter does not carry into its last word")
FAULT(carry_by_signed_comparison, 1, "RAND-2", FILLS, NULL,
      "The carry is found by a signed comparison")
FAULT(batch_loses_carry, 1, "RAND-2", FILLS, NULL,
      "The lanes of a batch add their number without a carry")
FAULT(last_lane_loses_carry, 1, "RAND-2", FILLS, NULL,
      "Only the last of 16 lanes adds without a carry")
FAULT(threaded_fill_loses_carry, 11, "RAND-2", FILLS, NULL,
      "Fills long enough for threads skip ahead in 64 bits")
FAULT(counter_assumed_multiple_of_4, 12, "RAND-3", FILLS, "pytorch/pytorch/pull/50169",
      "The counter is taken to be a multiple of 4")
FAULT(counter_halves_swapped, 9, "RAND-3", FILLS, "ROCm/rocRAND/issues/234",
      "An offset selects another stream instead of a later place")
FAULT(first_word_is_high, 9, "RAND-4", "random_{bits,int}/i64/* random_bits/u64/*", NULL,
      "A 64-bit value has its first word high")
FAULT(low_word_sign_extended, 1, "RAND-4", "random_bits/{u64,i64}/*", NULL,
      "The low word is widened with its sign")
FAULT(signed_remainder, 1, "RAND-5", "random_int/{i32,i64}/*", NULL,
      "The remainder is taken of a signed number")
FAULT(range_includes_maxval, 5, "RAND-5", "random_int/{i32,i64}/*", NULL,
      "The range includes `maxval`")
FAULT(small_range_uses_low_word, 12, "RAND-5", "random_int/i64/*", NULL,
      "A range that fits 32 bits takes only the low word")
FAULT(power_of_two_test_in_32_bits, 12, "RAND-5", "random_int/i64/*", NULL,
      "The test for a power of two looks at 32 bits")
FAULT(remainder_can_equal_range, 8, "RAND-5", "random_int/{i32,i64}/*", NULL,
      "In vectors, a multiple of a wide range gives `maxval`")
FAULT(remainder_through_double, 7, "RAND-5", "random_int/i64/*", NULL,
      "The remainder is taken in f64")
FAULT(uniform_rounds_up_to_one, 8, "RAND-6", "random_uniform/{f16,bf16}/*",
      "pytorch/pytorch/issues/96947", "An f32 uniform is rounded to 16 bits, and can become 1")
FAULT(uniform_from_high_bits, 14, "RAND-6", "random_uniform/{f32,f16,bf16}/*",
      "tensorflow/tensorflow/issues/117644", "A uniform comes from a word's high bits")
FAULT(two_halves_from_one_word, 9, "RAND-6", "random_uniform/{f16,bf16}/*", NULL,
      "One word gives two 16-bit values")
FAULT(f64_uniform_has_32_bits, 7, "RAND-6", "random_uniform/f64/*", NULL,
      "An f64 uniform has only 32 random bits")
FAULT(batch_avoids_uniform_zero, 8, "RAND-6", "random_uniform/" REALS "/*", NULL,
      "In vectors, zero is replaced by a small number")
FAULT(batch_gives_minus_zero, 6, "RAND-6", "random_uniform/" REALS "/*", NULL,
      "In vectors, zero has its sign set")
FAULT(cosine_first, 14, "RAND-7", NORMALS "" REALS "/*", NULL,
      "A pair is the cosine and then the sine")
FAULT(no_clamp, 8, "RAND-7", NORMALS "" REALS "/*", "jax-ml/jax/pull/4548",
      "A uniform of zero reaches the logarithm")
FAULT(batch_has_no_clamp, 8, "RAND-7", NORMALS "" REALS "/*", NULL,
      "Only the scalar tail has the clamp")
FAULT(clamp_at_epsilon, 8, "RAND-7", NORMALS "{f32,f64}/* random_normal/f16/*", NULL,
      "The clamp is at 2^-23, not at 1e-7")
FAULT(half_normal_from_half_uniforms, 7, "RAND-7", NORMALS "{f16,bf16}/*", NULL,
      "16-bit normals come from 16-bit uniforms")
FAULT(radius_rounded_to_16_bits, 7, "RAND-7", NORMALS "{f16,bf16}/*", NULL,
      "The radius is rounded to 16 bits before the product")
FAULT(f64_normal_in_f32, 7, "RAND-7", NORMALS "f64/*", NULL, "f64 normals are computed in f32")
FAULT(normal_chopped_to_16_bits, 7, "GEN-1", NORMALS "{f16,bf16}/*", NULL,
      "Narrowing cuts bits off instead of rounding")
FAULT(spare_normal_kept, 10, "GEN-8", "random_normal/" REALS "/*", "intel/torch-xpu-ops/pull/3239",
      "The spare normal of an odd fill starts the next one")
FAULT(log_has_absolute_error, 7, "RAND-8", NORMALS "" REALS "/*", NULL,
      "A fast logarithm is off by 2^-21, which is much near 1")
FAULT(last_quadrant_not_wrapped, 8, "RAND-9", NORMALS "" REALS "/*", NULL,
      "Quadrant 4 is taken for quadrant 3")
FAULT(cosine_from_sine, 7, "RAND-9", NORMALS "" REALS "/*", NULL,
      "The cosine is the root of 1 minus the sine squared")
FAULT(keeps_exactly_two, 8, "RAND-10", "random_truncated_normal/{f32,f64}/*", NULL,
      "A candidate of exactly 2 is kept")
FAULT(batch_keeps_exactly_two, 8, "RAND-10", "random_truncated_normal/{f32,f64}/*", NULL,
      "The same, only in vectors")
FAULT(limit_tested_after_rounding, 8, "RAND-10", "random_truncated_normal/{f16,bf16}/*", NULL,
      "The limit is tested after rounding to 16 bits")
FAULT(limit_on_one_side, 5, "RAND-10", TRUNCATED, NULL, "Negative candidates are never rejected")
FAULT(pair_rejected_together, 14, "RAND-10", TRUNCATED, NULL, "One bad candidate rejects its pair")
FAULT(gives_up_after_three_blocks, 8, "RAND-10", TRUNCATED, NULL,
      "A group that is not full after three blocks is filled with zeros")
FAULT(retry_loses_carry, 1, "RAND-2", TRUNCATED, NULL,
      "A group's next block does not carry into the high half")
FAULT(f64_groups_256_apart, 9, "RAND-10", "random_truncated_normal/f64/*", NULL,
      "f64 groups are as far apart as the others")
FAULT(counter_advanced_too_little, 10, "RAND-11", FILLS, "pytorch/pytorch/pull/126066",
      "The next call starts a quarter of a block an element further on")
FAULT(next_counter_loses_carry, 1, "RAND-11", FILLS, NULL,
      "The next counter does not carry into its high half")
FAULT(empty_fill_leaves_counter_unset, 10, "RAND-11", FILLS, NULL,
      "An empty fill returns before it writes the next counter")
FAULT(only_product_of_extents_checked, 13, "RAND-12", FILLS, NULL,
      "Two negative extents pass for a positive size")
FAULT(i32_limits_cut, 13, "RAND-12", "random_int/i32/*", NULL,
      "A limit that does not fit i32 is cut")
FAULT(size_wraps_to_zero, 1, "GEN-7", FILLS, NULL, "A size of 2^64 wraps to an empty output")
FAULT(equal_limits_accepted, 13, "RAND-13", "random_int/{i32,i64}/*", NULL,
      "Equal limits are accepted")
FAULT(empty_range_on_empty_output, 13, "RAND-13", "random_int/{i32,i64}/*", NULL,
      "An empty range is refused even for an empty output")
HUGE_FAULT(fill_offset_in_int32, 1, "RAND-3", "random_bits/u32/2147553649/*",
           "tensorflow/tensorflow/pull/46435", "The offset of a group is an int32")
HUGE_FAULT(block_count_rounded_up_in_int32, 1, "RAND-3", "random_uniform/f32/2147483646/*",
           "pytorch/pytorch/issues/141544",
           "Rounding the size up to whole blocks overflows just under 2^31")
HUGE_FAULT(fill_byte_offset_in_uint32, 1, "RAND-3", "random_bits/u64/*/huge_tensor", NULL,
           "The offset in bytes is a uint32")
HUGE_FAULT(counter_advance_in_32_bits, 1, "RAND-11", "random_bits/u64/*/huge_tensor", NULL,
           "The step to the next counter is a uint32")

#undef TRUNCATED
