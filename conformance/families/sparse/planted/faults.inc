// Faults of the sparse operations, whose kernels are in this folder.
#define CHECKS "sparse_{validate,to_dense}/*"
#define DENSE "sparse_to_dense/" SIZES "/*"
#define SORTS "sparse_reorder/" SIZES "/*"

FAULT(order_may_repeat, 13, "SPARSE-1", "sparse_{validate,reorder}/*", NULL,
      "An order may name a dimension twice")
FAULT(negative_extent_cut_to_int32, 1, "SPARSE-2", "sparse_{validate,to_dense,reorder}/*", NULL,
      "A negative extent passes once it is cut to 32 bits")
FAULT(count_of_values_unchecked, 13, "SPARSE-2", "sparse_{to_dense,reorder}/*",
      "tensorflow/tensorflow/issues/59928", "There may be fewer values than rows")
FAULT(skips_row_0_and_reads_past_end, 2, "GEN-3", CHECKS, "TensorFlow revision 290114585",
      "The 2-D validator skips row 0 and reads a row past the end")
FAULT(quick_pass_has_no_tail, 4, "SPARSE-3", CHECKS, NULL,
      "The quick pass does not look at the rows after its last vector")
FAULT(quick_pass_forgets_last_vector, 4, "SPARSE-3", CHECKS, NULL,
      "A vector's first row is not compared with the row before")
FAULT(quick_pass_ignores_high_halves, 1, "SPARSE-4", CHECKS, NULL,
      "The quick pass looks only at the low 32 bits")
FAULT(quick_pass_takes_wide_extents, 12, "SPARSE-3", "sparse_validate/*", NULL,
      "The 32-bit pass is taken whatever the extents")
FAULT(quick_pass_ignores_order, 12, "SPARSE-3", "sparse_validate/*", NULL,
      "The quick pass is taken whatever the order")
FAULT(quick_pass_has_one_extent, 9, "SPARSE-4", "sparse_validate/* sparse_to_dense/*/checked/*",
      NULL, "The quick pass holds columns to the number of rows")
FAULT(quick_pass_allows_repeats, 5, "SPARSE-6", CHECKS, NULL,
      "In the quick pass, keys need not rise strictly")
FAULT(quick_pass_assumes_alignment, 3, "GEN-5", CHECKS, NULL,
      "Indices are loaded as aligned vectors")
FAULT(first_thread_to_finish_reports, 11, "SPARSE-3", CHECKS, NULL,
      "The bad row is that of whichever thread finds one first")
FAULT(later_chunks_skip_a_row, 4, "SPARSE-3", "sparse_validate/*/{10007,101x103,19x23x29}/*", NULL,
      "Chunks of 256 rows start at row 1, and each after the first skips its first row")
FAULT(threads_do_not_compare_across, 11, "SPARSE-3", "sparse_validate/*/{10007,19x23x29}/*", NULL,
      "In a long matrix, a thread's first row is not compared with the one before")
FAULT(bounds_pass_comes_first, 14, "SPARSE-3", CHECKS, NULL,
      "A later row out of bounds beats an earlier one out of order")
FAULT(order_tested_before_bounds, 14, "SPARSE-3", CHECKS, NULL,
      "Within a row, order is tested before bounds")
FAULT(row_number_in_16_bits, 1, "SPARSE-3", CHECKS, NULL, "The bad row's number has 16 bits")
FAULT(no_lower_bound, 13, "SPARSE-4", CHECKS, "microsoft/onnxruntime/pull/28397",
      "Coordinates are checked above, but not below")
FAULT(extent_is_in_bounds, 5, "SPARSE-4", CHECKS " sparse_to_dense/*/unchecked/*", NULL,
      "A coordinate may equal its extent")
FAULT(coordinates_cut_to_int32, 1, "SPARSE-4", CHECKS, NULL,
      "Coordinates are cut to 32 bits before the test")
FAULT(extents_follow_order, 9, "SPARSE-4", "sparse_validate/*", NULL,
      "Extents are permuted by the order")
FAULT(only_three_axes_bounded, 9, "SPARSE-4", CHECKS, NULL, "Axes after the third are not bounded")
FAULT(reports_row_before, 5, "SPARSE-5", CHECKS, NULL,
      "Of two rows out of order, the first is reported")
FAULT(order_ignored, 12, "SPARSE-5", "sparse_validate/*", NULL, "`order` is ignored")
FAULT(repeat_called_out_of_order, 14, "SPARSE-6", CHECKS, NULL,
      "A repeated row is called out of order")
FAULT(order_inverted, 9, "SPARSE-9", "sparse_reorder/*", NULL, "The inverse of `order` is applied")
FAULT(comparison_by_subtraction, 1, "SPARSE-9", "sparse_reorder/*", NULL,
      "Rows are compared by a difference, which overflows")
FAULT(comparison_unsigned, 1, "SPARSE-9", "sparse_reorder/*", NULL,
      "Negative coordinates sort last")
FAULT(low_half_compared_as_signed, 1, "SPARSE-5", "sparse_validate/*", NULL,
      "A 64-bit comparison treats its low half as signed")
FAULT(comparison_in_double, 7, "SPARSE-6", "sparse_validate/*", NULL,
      "Coordinates are compared in f64")
FAULT(radix_skips_a_digit, 4, "SPARSE-9", "sparse_reorder/*", NULL,
      "A radix sort skips the sixth byte")
FAULT(default_fill_has_no_tail, 4, "SPARSE-7", DENSE, NULL,
      "The default is not written after the last whole vector")
FAULT(no_entries_no_default, 5, "SPARSE-7", DENSE, NULL,
      "With no entries, the default is not written")
FAULT(zero_default_not_written, 10, "SPARSE-7", DENSE, NULL,
      "A default of zero is taken to be there already")
FAULT(minus_zero_default_by_memset, 6, "SPARSE-7", "sparse_to_dense/" REALS "/*", NULL,
      "A default of -0 compares equal to zero, and is written by memset")
FAULT(default_tested_in_32_bits, 12, "SPARSE-7", "sparse_to_dense/{f64,i64}/*", NULL,
      "A default whose low word is zero is written by memset")
FAULT(zero_values_skipped, 12, "SPARSE-7", DENSE, NULL, "Values of zero are not scattered")
FAULT(pitch_from_wrong_axis, 9, "SPARSE-7", DENSE, NULL,
      "The third coordinate's pitch comes from the second extent")
FAULT(indices_read_transposed, 9, "SPARSE-7", DENSE, "pytorch/pytorch/issues/12633",
      "The indices are read column by column")
FAULT(scatters_into_a_copy, 9, "SPARSE-7", DENSE, "pytorch/pytorch/issues/1521",
      "Above rank 1 the values go into a copy, which is dropped")
FAULT(bounds_only_with_validation, 13, "SPARSE-8", "sparse_to_dense/*",
      "tensorflow/tensorflow/issues/59126", "Without validation, bounds are not tested")
FAULT(stray_entries_skipped, 14, "SPARSE-8", "sparse_to_dense/*",
      "tensorflow/tensorflow/pull/47234", "Without validation, entries out of bounds are skipped")
FAULT(only_position_bounded, 13, "SPARSE-8", "sparse_to_dense/*", NULL,
      "Only the flattened position is bounded")
FAULT(scatter_only_moves_forward, 13, "SPARSE-8", DENSE, "jax-ml/jax/pull/9789",
      "Rows are taken to be sorted")
FAULT(first_duplicate_wins, 14, "SPARSE-8", DENSE, "pytorch/pytorch/issues/81648",
      "The first duplicate wins")
FAULT(threads_race_on_duplicates, 11, "SPARSE-8", DENSE, NULL,
      "The duplicate of whichever thread comes last wins")
FAULT(sort_unstable_from_17_rows, 14, "SPARSE-9", SORTS, NULL,
      "Equal rows change places, in runs longer than 16")
FAULT(merges_only_within_a_block, 11, "SPARSE-9", SORTS, NULL,
      "Blocks of 1,024 rows are sorted, and not merged")
FAULT(sorted_test_misses_last_row, 12, "SPARSE-9", "sparse_reorder/*", NULL,
      "The test for sorted input does not look at the last row")
FAULT(sorted_test_misses_seams, 12, "SPARSE-9", "sparse_reorder/*", NULL,
      "The test for sorted input does not compare across blocks of 32")
FAULT(values_gathered_in_place, 11, "SPARSE-9", SORTS, "cupy/cupy/pull/2410",
      "Values are gathered into the buffer that they are read from")
FAULT(slots_from_shared_counter, 11, "SPARSE-9", SORTS, "pytorch/pytorch/pull/196288",
      "Threads take output slots from a counter, in whatever order they run")
FAULT(values_permuted_inversely, 9, "SPARSE-9", SORTS, NULL,
      "Values are scattered by the permutation, not gathered")
FAULT(permutation_in_16_bits, 1, "SPARSE-9", "sparse_reorder/*", NULL,
      "The permutation has 16 bits")
HUGE_FAULT(position_in_int32, 1, "SPARSE-7", "sparse_to_dense/u8/*/huge_tensor",
           "jax-ml/jax/issues/15896", "The flattened position is an int32")

#undef CHECKS
#undef DENSE
#undef SORTS
