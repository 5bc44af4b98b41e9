BLIND(e5m2_vectors_round_through_f16, "QUANT-2", "cast/f32/*",
      "The vector path from f32 to e5m2 rounds to f16 first, and so rounds twice")
BLIND(bf16_rounding_carries_out_of_full_nan, "QUANT-2", "cast/f32/*",
      "The vector path to bf16 rounds NaNs too, so one with a full payload becomes a zero")
BLIND(cached_fp8_table_ignores_saturate, "GEN-8", "cast/{f16,bf16}/*",
      "The table for large casts to fp8 is kept between calls under a key without saturate")
BLIND(capped_grid_has_no_stride_loop, "GEN-6",
      "cast/{f32,f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "A cast to fp8 writes no more than 65,535 blocks of 256 elements")
BLIND(streaming_head_leaves_source_behind, "GEN-5",
      "cast/{f16,bf16,f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}/*",
      "The head that aligns a large f32 output for streaming stores does not advance the input")
BLIND(fnuz_made_with_the_ocp_instruction, "QUANT-3", "cast/{f16,bf16}/*",
      "The packed path to saturated e4m3fnuz goes through e4m3, and stops at 224 instead of 240")
BLIND(q4_extreme_tie_goes_to_lowest_lane, "QUANT-5", "quantize/{f32,f16,bf16}/*",
      "Of two opposite extremes in a q4_0 block, the one in the lower of eight lanes wins")
BLIND(tensor_scale_cached_by_address, "GEN-8", "quantize/{f32,f16,bf16}/*",
      "The tensor's scale is read again only if its address or the input's shape has changed")
BLIND(mxfp8_factor_overflows_half, "QUANT-6", "quantize/f16/*",
      "The packed f16 path of mxfp8 keeps its factor in f16, which overflows for a small block")
BLIND(padded_scale_word_races_with_next_row, "GEN-8", "quantize/{f32,f16,bf16}/*",
      "A row's last word of MX scales is padded with zeros over those of another thread's row")
BLIND(rceil_taken_from_rounded_logarithm, "QUANT-5", "quantize/f32/*",
      "The rule rceil uses an f32 logarithm, which is whole just above a power of two")
BLIND(second_pass_of_long_row_reuses_scale_columns, "QUANT-4", "quantize/{f32,f16,bf16}/*",
      "In an nvfp4 row of more than 16,384 elements, later scales are stored over the first")
BLIND(warp_of_zeros_leaves_codes_unwritten, "GEN-6", "quantize/{f32,f16,bf16}/*",
      "A warp whose 256 elements are all zero stores their MX scales but not their codes")
BLIND(decode_split_drops_remaining_blocks, "GEN-6", "quantize/{f32,f16,bf16}/*",
      "Threads that share a long q8_0 row take equal numbers of blocks, and leave the remainder")
BLIND(nvfp4_tile_packs_quotients_as_bf16, "QUANT-6", "quantize/bf16/*",
      "Whole tiles of 128 rows round their nvfp4 quotients to bf16 before E2M1")
BLIND(mxfp4_exponent_added_without_subnormals, "QUANT-7", "dequantize/u8/*",
      "The vector path from mxfp4 to bf16 adds exponents, which is wrong for subnormal results")
BLIND(nvfp4_folded_scale_kept_in_half, "QUANT-7", "dequantize/u8/*",
      "The vector path from nvfp4 to f16 rounds the product of the two scales to f16")
BLIND(row_found_by_inexact_magic_division, "GEN-6", "dequantize/u8/*",
      "An inexact division by multiplying skips the ends of late rows of a large 4-bit matrix")
BLIND(last_load_of_eight_scales_unmasked, "GEN-3", "dequantize/i8/*",
      "Long q8_0 rows load eight scales at a time, and the last load passes the tensor's end")
BLIND(shifted_e4m3_nan_becomes_480, "QUANT-7", "dequantize/f8_e4m3/*",
      "The tiled path from mxfp8 to 16 bits widens codes by a shift, which makes 480 of a NaN")
