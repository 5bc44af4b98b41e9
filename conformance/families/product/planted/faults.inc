// Faults and legitimate variants of the products, whose kernel is in this folder.
#define FLOATS "matmul/{f32,f16,bf16}/*"
#define FP8 "matmul/{f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*"
#define EVERY_MATMUL FLOATS " " FP8 " matmul/{i8,u8}/*"
#define HALVES "{matmul,conv2d}/{f16,bf16}/*"
#define SCALED "matmul/{f32,bf16,f8_e4m3,f8_e5m2,i8,u8}/*"
#define ALL "{mxfp8,mxfp4,nvfp4,q8_0,q4_0}"
#define BLOCKS "quantized_matmul/{f32,f16,bf16}/*=" ALL "/* quantized_matmul/{f8_e4m3,i8,u8}/*"
#define NIBBLES "quantized_matmul/{f32,f16,bf16,u8}/*={mxfp4,nvfp4,q4_0}/*"
#define CONVS "conv2d/{f32,f16,bf16}/* conv2d/{f32,f16,bf16}/*NHWC*"
#define INT8 "quantized_conv2d/* quantized_conv2d/*NHWC*"
#define ROUNDING(names) "quantized_conv2d/*/rounding=" names "/*"

FAULT(product_drops_tail_of_sum, 4, "PROD-2", FLOATS " " FP8 " " CONVS, NULL,
      "The sum leaves out what follows the last whole vector")
FAULT(product_tail_of_sum_overlaps, 4, "PROD-2", FLOATS " " CONVS, NULL,
      "The last vector of a sum overlaps the one before, and is summed whole")
FAULT(matmul_loads_past_last_weight, 2, "GEN-3", "matmul/{f32,f16,bf16}/*transpose_b=true*", "ggml-org/llama.cpp/pull/8572",
      "The last vector of weights is loaded whole, and meets zeros in the row")
FAULT(product_three_row_tile_repeats_one, 4, "PROD-2", FLOATS " " FP8 " " BLOCKS " " CONVS, NULL,
      "The kernel for a tile of three rows reads the second one twice")
FAULT(product_returns_early_without_terms, 5, "GEN-6", EVERY_MATMUL " " BLOCKS " conv2d/*", NULL,
      "With k = 0 nothing is written")
FAULT(product_reads_output_times_zero, 10, "GEN-6", FLOATS " " CONVS, "flashinfer-ai/flashinfer/issues/4724",
      "What the output held is multiplied by a beta of 0")
FAULT(product_partial_tiles_read_output, 10, "GEN-6", FLOATS, "robertknight/rten/pull/81",
      "Only a partial tile adds what the output held, times 0")
FAULT(product_shares_drop_remainder, 11, "GEN-8", EVERY_MATMUL " " BLOCKS " " CONVS " " INT8, NULL,
      "Each thread takes rows / threads rows, and none the rest")
FAULT(product_caches_weights_by_address, 10, "GEN-8", EVERY_MATMUL " " BLOCKS " " CONVS " " INT8, NULL,
      "Packed weights are kept for as long as their address and size stay the same")
FAULT(product_takes_weights_as_dense, 12, "GEN-10", FLOATS " " BLOCKS " " CONVS, NULL,
      "The weights' strides are ignored")
FAULT(product_takes_output_as_dense, 12, "GEN-10", FLOATS " " CONVS, "pytorch/pytorch/issues/104832",
      "An output's rows are taken to be adjacent")
FAULT(product_grid_has_16_bits, 15, "GEN-6", "matmul/{f32,f16,bf16,i8}/* quantized_matmul/* conv2d/*", NULL,
      "Each row gets a row of a GPU's grid, which has 65,535")
FAULT(product_column_has_16_bits, 15, "GEN-6", "matmul/{f32,f16,bf16,i8}/* conv2d/* quantized_conv2d/*", "pytorch/pytorch/issues/129207",
      "The output's channel has 16 bits when it is stored")

FAULT(matmul_ignores_transpose_a, 12, "PROD-1", EVERY_MATMUL, NULL,
      "a is never transposed")
FAULT(matmul_ignores_transpose_b, 12, "PROD-1", EVERY_MATMUL, NULL,
      "b is never transposed")
FAULT(matmul_broadcasts_by_remainder, 12, "PROD-1", "matmul/{f32,f16,bf16,f8_e4m3,i8}/*", NULL,
      "A shorter batch is tiled, and not repeated along its own dimensions")
FAULT(matmul_few_rows_index_b_by_batch, 12, "PROD-1", FLOATS, "ml-explore/mlx/issues/3480",
      "With few rows, b goes by the flat number of the batch")
HUGE_FAULT(matmul_vector_offset_in_int32, 1, "PROD-1", "matmul/f8_e4m3/a=1x4096/*/huge_tensor", "ml-explore/mlx/pull/3609",
           "With one row, a weight's offset has 32 bits")
FAULT(matmul_reads_fnuz_with_twins_bias, 12, "PROD-2", "matmul/{f8_e4m3fnuz,f8_e5m2fnuz}/*", NULL,
      "A fnuz type is read with the other type's bias")
FAULT(matmul_accepts_other_k, 13, "PROD-10", "matmul/* quantized_matmul/*", NULL,
      "Two different k are accepted")

FAULT(product_hides_tf32, 7, "PROD-2", "matmul/f32/* conv2d/f32/*", NULL,
      "It runs on TF32 units, and that is not declared")
FAULT(product_rounds_to_tf32, 7, "PROD-2", "matmul/f32/* conv2d/f32/*", NULL,
      "Factors are rounded to 11 bits, and that is not declared")
FAULT(product_has_two_bf16_parts, 7, "PROD-2", "matmul/f32/* conv2d/f32/*", NULL,
      "Factors keep 16 bits, as two numbers of bf16")
FAULT(product_weights_pass_through_bf16, 7, "PROD-2", "matmul/{f32,f16}/* conv2d/{f32,f16}/*", NULL,
      "Weights are packed as bf16")
FAULT(product_declares_tf32_and_has_bf16, 7, "PROD-2", "matmul/f32/* conv2d/f32/*", NULL,
      "It declares operands of 11 bits, and keeps 8")
FAULT(product_hides_hoppers_fp8, 7, "PROD-2", "matmul/{f8_e4m3,f8_e5m2}/*", "Dao-AILab/flash-attention/pull/2250",
      "It sums on Hopper's fp8 units, which keep 14 bits, and that is not declared")
FAULT(product_hides_half_unit, 7, "PROD-2", "matmul/f16/* conv2d/f16/*", NULL,
      "It uses the matrix instruction that sums in f16, and that is not declared")
FAULT(product_hides_flushing, 6, "PROD-2", "matmul/bf16/* conv2d/bf16/*", NULL,
      "It runs on AMX, which flushes, and that is not declared")
FAULT(product_sums_in_half, 7, "PROD-2", FLOATS " " FP8 " " CONVS, NULL,
      "One accumulator in f16")
FAULT(product_sums_lanes_in_half, 7, "PROD-2", FLOATS " " FP8, "ggml-org/llama.cpp/issues/11920",
      "32 accumulators in f16, which are added up in f32")
FAULT(product_sums_in_20_bits, 7, "PROD-2", FLOATS " " FP8 " " CONVS, NULL,
      "The accumulator keeps 20 bits")
FAULT(product_declares_14_bits_and_has_half, 7, "PROD-2", FP8, NULL,
      "It declares an accumulator of 14 bits, and keeps 11")
FAULT(product_rounds_each_term, 7, "PROD-2", HALVES, NULL,
      "Each product is rounded to the input's type")
FAULT(product_cache_blocks_meet_in_output, 7, "PROD-2", HALVES, NULL,
      "The sum goes through the output after every 256 terms")
FAULT(product_last_cache_block_overwrites, 4, "PROD-2", FLOATS, NULL,
      "A last block of k that is shorter than a vector replaces the sum")
FAULT(product_skips_zero_factors, 6, "PROD-2", FLOATS, NULL,
      "A zero in the row is skipped, and with it a NaN or an infinity of the weights")
FAULT(product_split_in_storage_type, 7, "PROD-2", HALVES, NULL,
      "The parts of a long sum are rounded to the input's type")
FAULT(product_split_drops_remainder, 4, "PROD-2", FLOATS " " FP8 " conv2d/*", NULL,
      "A long sum is split in four, and the remainder is left out")
FAULT(product_split_adds_bias_to_each, 12, "PROD-4", FLOATS " conv2d/*", NULL,
      "Each part of a long sum adds the bias")
FAULT(product_split_clears_late, 11, "GEN-8", FLOATS, "vllm-project/vllm/pull/30719",
      "The first part of a long sum clears the output, even if others have added to it")
FAULT(product_clears_partial_sums_once, 10, "GEN-8", FLOATS, "pytorch/pytorch/issues/180776",
      "The buffer for the parts of a long sum is cleared only once")
FAULT(product_splits_by_batch_and_denies_it, 15, "GEN-12", FLOATS " conv2d/f32/*", NULL,
      "It declares invariance, and splits a sum further for few rows")
FAULT(product_changes_at_256_rows, 15, "GEN-12", FLOATS, "vllm-project/vllm/pull/48391",
      "It declares invariance, and changes its order of summation at 256 rows")
FAULT(product_tail_rows_have_other_lanes, 15, "GEN-12", FLOATS, NULL,
      "It declares invariance, and sums the rows after the last whole tile in another order")
FAULT(product_adds_atomically_and_denies_it, 15, "GEN-12", FLOATS, NULL,
      "It declares invariance, and adds the parts of a sum in the order in which they come")

FAULT(product_drops_tail_of_integers, 4, "PROD-3", "matmul/{i8,u8}/* " INT8, NULL,
      "A sum of integers leaves out what follows the last whole vector")
FAULT(product_pairs_saturate, 7, "PROD-3", "matmul/{i8,u8}/* quantized_conv2d/*", "uxlfoundation/oneDNN/issues/518",
      "Each two products are added in 16 bits, which saturate")
FAULT(product_sums_integers_in_f32, 7, "PROD-3", "matmul/{i8,u8}/*", NULL,
      "Integers are summed in f32")
FAULT(product_moves_sign_to_weight, 6, "PROD-3", "matmul/i8/* quantized_conv2d/*", NULL,
      "The input's sign is moved to the weight, which -128 does not take")
FAULT(matmul_reads_u8_as_signed, 12, "PROD-3", "matmul/u8/*", NULL,
      "u8 is read as i8")

FAULT(product_tail_has_no_bias, 4, "PROD-4", FLOATS " matmul/{f8_e4m3,i8}/* " CONVS, NULL,
      "The columns after the last whole tile get no bias")
FAULT(product_bias_goes_by_row, 12, "PROD-4", FLOATS " " CONVS, NULL,
      "The bias goes by the row")
FAULT(product_rounds_before_bias, 7, "PROD-4", HALVES, NULL,
      "The sum is rounded to the output's type before the bias is added")
FAULT(product_rounds_before_scales, 7, "PROD-4", "matmul/{f8_e4m3,i8}/*", NULL,
      "The sum is rounded to the output's type before it is scaled")
FAULT(product_ignores_scales, 12, "PROD-4", SCALED " quantized_matmul/*=nvfp4/*", NULL,
      "The output's scales are ignored")
FAULT(product_scale_in_output_type, 7, "PROD-4", "matmul/{f8_e4m3,i8}/*", NULL,
      "A scale is rounded to the output's type")
FAULT(matmul_has_one_scale, 12, "PROD-4", SCALED, NULL,
      "The first element of a scale serves all")
FAULT(matmul_scale_goes_by_row_in_tile, 12, "PROD-4", SCALED, NULL,
      "A row's scale goes by its place in its tile")
FAULT(matmul_needs_both_scales, 12, "PROD-4", "matmul/{f8_e4m3,i8}/*", NULL,
      "One scale is ignored without the other")
FAULT(matmul_scales_the_bias, 12, "PROD-4", SCALED, NULL,
      "The bias is added before the scales")
FAULT(product_output_passes_through_input_type, 7, "PROD-4", "matmul/{f16,bf16}/* quantized_matmul/{f16,bf16}/*", NULL,
      "An output in f32 is rounded to the input's type first")
FAULT(product_store_truncates, 7, "PROD-4", HALVES " quantized_matmul/{f16,bf16}/* matmul/f8_e4m3/*", NULL,
      "The result is cut off, and not rounded")
FAULT(product_store_ties_away, 7, "PROD-4", HALVES, NULL,
      "A result on a tie goes away from zero")
FAULT(product_store_saturates, 6, "PROD-4", "matmul/f16/* conv2d/f16/*", NULL,
      "A result that overflows is the largest f16")
FAULT(product_clamp_loses_nan, 6, "PROD-4", FLOATS " " CONVS, NULL,
      "A clamp to the whole range turns a NaN into an infinity")

FAULT(quantized_matmul_takes_whole_tiles, 4, "PROD-5", BLOCKS, "ml-explore/mlx/pull/3445",
      "A k of whole blocks is taken to be one of whole tiles of 64")
FAULT(quantized_matmul_swaps_nibbles, 12, "PROD-5", NIBBLES, NULL,
      "The first code of a byte is read from its high half")
FAULT(quantized_matmul_reads_gguf_order, 12, "PROD-5", NIBBLES, NULL,
      "The weights are read in GGUF's order")
FAULT(quantized_matmul_q4_is_twos_complement, 12, "PROD-5", "quantized_matmul/{f32,f16,bf16,i8,u8}/*=q4_0/*", NULL,
      "A code of q4_0 is read as a signed number")
FAULT(quantized_matmul_scale_has_no_sign, 6, "PROD-5", "quantized_matmul/{f32,f16,bf16,i8,u8}/*=q4_0/*", NULL,
      "A scale of q4_0 loses its sign")
FAULT(quantized_matmul_odd_block_reuses_scale, 4, "PROD-5", BLOCKS, NULL,
      "An odd last block takes the scale before its own")
FAULT(quantized_matmul_rows_share_scales, 4, "PROD-5", "quantized_matmul/{f8_e4m3,i8,u8}/*", NULL,
      "Rows go in pairs, and both take the first one's scales")
FAULT(quantized_matmul_flushes_scales, 6, "PROD-5", "quantized_matmul/f32/*={nvfp4,q8_0,q4_0}/*", NULL,
      "A subnormal scale is zero, and that is not declared")
FAULT(quantized_matmul_scales_meet_in_half, 7, "PROD-5", "quantized_matmul/i8/*={q8_0,q4_0}/*", NULL,
      "The two scales are multiplied in f16")
FAULT(quantized_matmul_block_sum_in_16_bits, 7, "PROD-5", "quantized_matmul/i8/*=q8_0/*", NULL,
      "A block's sum of integers has 16 bits")
FAULT(quantized_matmul_block_sum_in_half, 7, "PROD-5", "quantized_matmul/{f32,f16,bf16}/*={mxfp8,mxfp4,q8_0,q4_0}/*", NULL,
      "A block's sum is rounded to f16")
FAULT(quantized_matmul_sums_blocks_in_storage_type, 7, "PROD-5", "quantized_matmul/{f16,bf16}/*=" ALL "/*", NULL,
      "The blocks are added up in the output's type")
FAULT(quantized_matmul_quantises_activations, 7, "PROD-5", "quantized_matmul/{f32,f16,bf16}/*={q8_0,q4_0}/*", NULL,
      "Floating-point activations are quantised to 8 bits first")
FAULT(quantized_matmul_weights_in_fp8, 7, "PROD-5", "quantized_matmul/{f32,f16,bf16}/*={nvfp4,q8_0,q4_0}/*", NULL,
      "Dequantised weights are rounded to fp8")

FAULT(conv_flips_filter, 12, "PROD-6", CONVS " " INT8, NULL,
      "The filter is flipped")
FAULT(conv_weights_are_always_nchw, 12, "PROD-6", "conv2d/{f32,f16,bf16}/*NHWC* quantized_conv2d/*", NULL,
      "The weights are read in NCHW's order in both layouts")
FAULT(conv_exchanges_pads, 12, "PROD-6", CONVS " " INT8, NULL,
      "The pads before the image and those after it are exchanged")
FAULT(conv_takes_pads_by_axis, 12, "PROD-6", CONVS, NULL,
      "The padding is read as top, bottom, left, right")
FAULT(conv_ignores_dilation_across, 12, "PROD-6", CONVS " " INT8, NULL,
      "The width's dilation is ignored")
FAULT(conv_has_one_stride, 12, "PROD-6", CONVS, NULL,
      "The height's stride serves both axes")
FAULT(conv_spans_whole_dilations, 12, "PROD-6", CONVS, "NVIDIA/cutlass/pull/3526",
      "A dilated filter's span is taken as its size times the dilation")
FAULT(conv_pointwise_ignores_stride, 12, "PROD-6", CONVS " " INT8, NULL,
      "A 1x1 kernel is a plain matrix product, whatever its stride")
FAULT(conv_pointwise_ignores_padding, 12, "PROD-6", "conv2d/{f32,f16,bf16}/*", NULL,
      "A 1x1 kernel is a plain matrix product, whatever its padding")
FAULT(conv_groups_read_first_channels, 12, "PROD-6", CONVS " " INT8, NULL,
      "Every group reads the first one's channels")
FAULT(conv_depthwise_interleaves_filters, 12, "PROD-6", CONVS " " INT8, NULL,
      "With several filters for each channel, a group reads another one's")
FAULT(conv_groups_share_bias, 12, "PROD-4", CONVS, NULL,
      "Every group has the first one's bias")
FAULT(conv_pads_with_edge, 4, "PROD-7", CONVS, NULL,
      "The pad on the right repeats the last pixel")
FAULT(conv_right_pad_reads_next_row, 4, "PROD-7", CONVS, NULL,
      "The pad on the right holds the start of the next row")
HUGE_FAULT(conv_offset_in_int32, 1, "PROD-6", "conv2d/f16/*/weights=1x1x1x128/*/huge_tensor", "pytorch/pytorch/issues/84488",
           "An input's offset has 32 bits")
FAULT(conv_accepts_any_groups, 13, "PROD-10", "conv2d/* quantized_conv2d/*", NULL,
      "Groups that do not divide the channels are accepted")
FAULT(conv_gives_empty_output, 13, "PROD-11", "conv2d/* quantized_conv2d/*", NULL,
      "Where no window fits, the output is empty")

FAULT(quantized_conv_pads_with_code_zero, 12, "PROD-8", INT8, "apache/tvm/pull/4807",
      "The padding holds the code 0, and not the zero point")
FAULT(quantized_conv_adds_zero_point, 12, "PROD-8", INT8, NULL,
      "The input's zero point is added")
FAULT(quantized_conv_subtracts_in_8_bits, 7, "PROD-8", INT8, NULL,
      "The zero point is subtracted in 8 bits, which wrap")
FAULT(requantize_ignores_rounding, 12, "PROD-9", ROUNDING("{single,double}"), NULL,
      "The rounding is always float")
FAULT(requantize_ties_away, 7, "PROD-9", ROUNDING("float"), NULL,
      "In float, a tie goes away from zero")
FAULT(requantize_adds_zero_point_first, 7, "PROD-9", ROUNDING("float"), NULL,
      "The zero point is added before the rounding, which moves ties where it is odd")
FAULT(requantize_overflows_before_clamp, 6, "PROD-9", ROUNDING("float"), "pytorch/pytorch/pull/60079",
      "The zero point is added to a saturated int32, which wraps")
FAULT(requantize_single_ties_away, 7, "PROD-9", ROUNDING("single"), NULL,
      "In single, a tie goes away from zero")
FAULT(requantize_second_ties_up, 7, "PROD-9", ROUNDING("double"), NULL,
      "In double, the second rounding's ties go up, as in a rounding shift")
FAULT(requantize_has_no_left_shift, 6, "PROD-9", ROUNDING("{single,double}"), NULL,
      "A multiplier of 1 or more loses its power of two")
FAULT(requantize_shift_wraps, 6, "PROD-9", ROUNDING("{single,double}"), NULL,
      "A shift of 24 or more is taken modulo 24")
FAULT(requantize_multiplier_has_15_bits, 7, "PROD-9", ROUNDING("{float,single,double}"), NULL,
      "The multiplier keeps 15 bits")
FAULT(requantize_has_one_multiplier, 12, "PROD-9", INT8, NULL,
      "The first filter's multiplier serves all")
FAULT(requantize_clamps_before_zero_point, 12, "PROD-9", INT8, NULL,
      "The result is limited to 8 bits before the zero point is added")
FAULT(requantize_is_symmetric, 6, "PROD-9", INT8, NULL,
      "The least output is -127")

VARIANT(product_does_not_fuse, "matmul/f32/* conv2d/f32/*",
        "Products that are rounded before they are added")
VARIANT(product_has_lanes, "matmul/{f32,bf16,f8_e4m3}/* conv2d/f32/*",
        "32 accumulators and a tree, which it declares to be invariant")
VARIANT(product_sums_in_f64, "matmul/f16/* conv2d/bf16/*",
        "A sum in f64, from the last term")
VARIANT(product_sums_each_sign_apart, "matmul/f32/* conv2d/f16/*",
        "One sum for the positive terms, and one for the negative")
VARIANT(product_cuts_each_sum_off, "matmul/{f32,bf16}/* conv2d/f16/*",
        "Sums that are rounded towards zero")
VARIANT(product_splits_by_batch, "matmul/{f32,bf16}/*",
        "A sum in more parts for few rows, which does not claim to be invariant")
VARIANT(product_starts_from_bias, "matmul/f16/* conv2d/f32/*",
        "A sum that starts from the bias")
VARIANT(product_joins_scales_and_fuses, "matmul/{f8_e4m3,i8,u8}/*",
        "The two scales multiplied first, and the bias added by fma")
VARIANT(product_rounds_to_tf32_as_declared, "matmul/f32/* conv2d/f32/*",
        "Factors rounded to 11 bits, which it declares")
VARIANT(product_sums_in_half_as_declared, "matmul/f16/* conv2d/f16/*",
        "One accumulator in f16, which it declares")
VARIANT(product_on_v100, "{matmul,conv2d}/f16/*",
        "A model of V100's tensor cores")
VARIANT(product_on_a100, "{matmul,conv2d}/{f16,bf16}/*",
        "A model of the tensor cores of A100 and Ada")
VARIANT(product_on_a100_in_tf32, "{matmul,conv2d}/f32/*",
        "The same in TF32, with operands of 11 bits declared")
VARIANT(product_on_a100_in_half, "{matmul,conv2d}/f16/*",
        "The same with sums in f16, with an accumulator of 11 bits declared")
VARIANT(product_on_ada_in_fp8, "matmul/{f8_e4m3,f8_e5m2}/*",
        "A model of Ada's fp8 units, with an accumulator of 14 bits declared")
VARIANT(product_on_h100, "{matmul,conv2d}/{f16,bf16}/*",
        "A model of H100's tensor cores")
VARIANT(product_on_h100_in_tf32, "{matmul,conv2d}/f32/*",
        "The same in TF32, with operands of 11 bits declared")
VARIANT(product_on_h100_in_fp8, "matmul/{f8_e4m3,f8_e5m2}/*",
        "The same in fp8, with an accumulator of 14 bits declared")
VARIANT(product_on_b200, "matmul/{bf16,f8_e4m3,f8_e5m2}/*",
        "A model of B200's tensor cores, which need no declaration in fp8")
VARIANT(product_on_mi200, "{matmul,conv2d}/{f16,bf16}/*",
        "A model of MI200's matrix cores, with flushing declared")
VARIANT(product_on_mi300, "matmul/{f16,bf16,f8_e4m3fnuz,f8_e5m2fnuz}/* conv2d/bf16/*",
        "A model of MI300's matrix cores")
VARIANT(product_on_mi300_in_xf32, "{matmul,conv2d}/f32/*",
        "The same in XF32, with operands of 11 bits declared")
VARIANT(product_on_amx, "{matmul,conv2d}/bf16/*",
        "A model of Intel's AMX, with flushing declared")
VARIANT(product_on_vdpbf16ps, "{matmul,conv2d}/bf16/*",
        "A model of AVX-512's dot product in bf16, with flushing declared")
VARIANT(product_on_bfdot, "{matmul,conv2d}/bf16/*",
        "A model of Arm's BFDOT, which rounds to odd, with flushing declared")
VARIANT(product_on_bfdot_with_ebf, "{matmul,conv2d}/bf16/*",
        "The same with FPCR.EBF set, which needs no declaration")
VARIANT(quantized_matmul_rounds_weights, "quantized_matmul/{f32,f16,bf16}/*",
        "Weights that are dequantised to the activations' type first")
VARIANT(quantized_matmul_rounds_scale_and_weight, "quantized_matmul/{f16,bf16}/*",
        "The same from a scale in that type")
VARIANT(quantized_matmul_has_an_offset, "quantized_matmul/*=q4_0/*",
        "Codes of q4_0 as they are, less 8 times the sum of the activations")
VARIANT(requantize_does_not_round_product, ROUNDING("float"),
        "A product with the multiplier that is not rounded to f32 first")

#undef FLOATS
#undef FP8
#undef EVERY_MATMUL
#undef HALVES
#undef SCALED
#undef ALL
#undef BLOCKS
#undef NIBBLES
#undef CONVS
#undef INT8
#undef ROUNDING
