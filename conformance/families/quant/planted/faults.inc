// Faults and legitimate variants of the casts and block formats, whose kernels are in this folder.
#define FP8 "{f8_e4m3,f8_e5m2,f8_e4m3fnuz,f8_e5m2fnuz}"
#define FLOATS "{f32,f16,bf16}"
#define TO_FP8 "cast/" FLOATS "/*=" FP8 "/*"
#define NARROWING TO_FP8 " cast/{f32,bf16}/*=f16/* cast/f32/*=bf16/*"
#define SATURATING "cast/" FLOATS "/*=" FP8 "/saturate=true/* cast/f32/*={f16,bf16}/saturate=true/*"
#define FROM_E4M3 "cast/f8_e4m3/*=" FLOATS "/*"
#define FROM_FNUZ "cast/{f8_e4m3fnuz,f8_e5m2fnuz}/*=" FLOATS "/*"
#define MX "{mxfp8,mxfp4}"
#define GGUF "{q8_0,q4_0}"
#define ALL "{mxfp8,mxfp4,nvfp4,q8_0,q4_0}"
#define EACH(formats) "quantize/" FLOATS "/*=" formats "/*"
#define RULES(rules) "quantize/" FLOATS "/*=" MX "/scale_rule=" rules "/*"
#define SCALED "quantize/" FLOATS "/*/tensor_scale=1/*"
#define INTO(formats, types) "dequantize/*=" formats "/dtype=" types "/*"
#define BOTH_WAYS "{quantize,dequantize}/*=" ALL "/*"

FAULT(cast_truncates, 7, "QUANT-2", NARROWING, NULL,
      "The result is cut off, and not rounded")
FAULT(cast_tail_truncates, 4, "QUANT-2", NARROWING, NULL,
      "What follows the last whole vector is cut off, and not rounded")
FAULT(cast_ties_away, 7, "QUANT-2", NARROWING, NULL,
      "Half a unit is added, and the rest cut off")
FAULT(cast_f16_to_e5m2_ties_up, 7, "QUANT-2", "cast/f16/*=f8_e5m2/*", "triton-lang/triton/issues/5925",
      "From f16 to E5M2 alone, a tie goes away from zero")
FAULT(cast_subnormal_ties_away, 7, "QUANT-2", TO_FP8, NULL,
      "A tie between subnormals goes away from zero")
FAULT(cast_goes_through_f16, 7, "QUANT-2", "cast/f32/*=" FP8 "/*", NULL,
      "An f32 is rounded to f16 on its way to fp8")
FAULT(cast_goes_through_bf16, 7, "QUANT-2", "cast/{f32,f16}/*=" FP8 "/*", NULL,
      "A number is rounded to bf16 on its way to fp8")
FAULT(cast_loses_lowest_sticky_bit, 7, "QUANT-2", "cast/f32/*={f16,bf16,f8_e4m3,f8_e5m2}/*", NULL,
      "The lowest bit does not count against a tie")
FAULT(cast_loses_a_middle_sticky_bit, 7, "QUANT-2", "cast/f32/*=" FP8 "/*", NULL,
      "One bit in the middle of the fraction does not count against a tie")
FAULT(cast_flushes_results, 6, "QUANT-2", NARROWING, NULL,
      "A subnormal result is zero")
FAULT(cast_flushes_inputs, 6, "QUANT-2", "cast/f32/*=bf16/* cast/{f16,bf16}/*=f32/*", NULL,
      "A subnormal input is taken as zero, as x86 does on the way to bf16")
FAULT(cast_drops_below_least_subnormal, 6, "QUANT-2", TO_FP8, NULL,
      "Whatever is below the least subnormal is zero, even if it is nearer to that")
FAULT(cast_loses_sign_of_zero, 6, "QUANT-2", "cast/{f32,f16,bf16}/*={f8_e4m3,f8_e5m2}/* cast/{f8_e4m3,f8_e5m2}/*=f32/*", NULL,
      "Every zero is +0")
FAULT(cast_rounds_nan_payload, 6, "QUANT-2", "cast/f32/*=bf16/*", NULL,
      "A NaN is rounded like a number, and can become an infinity")
FAULT(cast_clamps_nan, 6, "QUANT-2", SATURATING, NULL,
      "The clamp turns a NaN into a number")
FAULT(cast_swaps_each_pair, 12, "QUANT-2", TO_FP8, NULL,
      "The instruction that converts two elements gets them in the wrong order")
FAULT(cast_writes_minus_zero_in_fnuz, 6, "QUANT-1", "cast/{f32,f16,bf16}/*={f8_e4m3fnuz,f8_e5m2fnuz}/*", NULL,
      "A zero keeps its sign in a type where that code is the NaN")
FAULT(cast_reads_fnuz_nan_as_zero, 6, "QUANT-1", FROM_FNUZ, NULL,
      "The code 0x80 is read as -0")
FAULT(cast_reads_fnuz_with_twins_bias, 12, "QUANT-1", FROM_FNUZ, NULL,
      "A fnuz type is read with the other type's bias")
FAULT(cast_reads_e4m3_nan_as_480, 6, "QUANT-1", FROM_E4M3, NULL,
      "E4M3's NaN is read as a number")
FAULT(cast_reads_e4m3_top_as_infinite, 12, "QUANT-1", FROM_E4M3, NULL,
      "E4M3's highest exponent is read as IEEE 754 would")
FAULT(cast_reads_subnormal_with_hidden_bit, 6, "QUANT-1", FROM_E4M3, NULL,
      "A subnormal code is read with a leading 1")
FAULT(cast_ignores_saturate, 12, "QUANT-3", SATURATING, NULL,
      "Nothing saturates")
FAULT(cast_always_saturates, 12, "QUANT-3", TO_FP8, "pytorch/ao/issues/1912",
      "A cast to fp8 always saturates")
FAULT(cast_tail_does_not_saturate, 4, "QUANT-3", SATURATING, NULL,
      "What follows the last whole vector does not saturate")
FAULT(cast_does_not_saturate_infinity, 6, "QUANT-3", SATURATING, NULL,
      "Only finite numbers saturate")
FAULT(cast_saturates_e4m3_at_240, 12, "QUANT-3", "cast/{f32,f16,bf16}/*=f8_e4m3/saturate=true/*", NULL,
      "E4M3 saturates at its fnuz twin's largest number")
FAULT(cast_overflows_before_rounding, 7, "QUANT-3", TO_FP8, NULL,
      "A number overflows although it would round to the largest")
FAULT(cast_keeps_first_saturate, 10, "GEN-8", "cast/{f32,f16,bf16}/*", NULL,
      "The first call's saturate is kept for all")
FAULT(cast_takes_input_as_dense, 12, "GEN-10", "cast/{f32,bf16,f8_e4m3}/*", NULL,
      "The input's strides are ignored")
FAULT(cast_accepts_e8m0, 13, "QUANT-8", "cast/*", NULL,
      "An input of f8_e8m0 is accepted")
HUGE_FAULT(cast_count_in_int32, 1, "QUANT-2", "cast/f8_e4m3/input=2147491841/dtype=f16/*/huge_tensor", NULL,
           "The count of elements has 32 bits")

FAULT(quant_swaps_nibbles, 12, "QUANT-4", "{quantize,dequantize}/*={mxfp4,nvfp4,q4_0}/*", NULL,
      "The first code of a byte is in its high half")
FAULT(quant_packs_as_gguf, 12, "QUANT-4", "{quantize,dequantize}/*={mxfp4,nvfp4,q4_0}/*", NULL,
      "A byte has one code from each half of the block, as in GGUF")
FAULT(quant_takes_scales_as_dense, 12, "GEN-10", BOTH_WAYS, NULL,
      "The scales' strides are ignored")
FAULT(quant_shares_drop_remainder, 11, "GEN-8", "cast/{f32,f16,bf16}/* " BOTH_WAYS, NULL,
      "Each thread takes an equal share, and none the rest")
FAULT(quant_grid_has_16_bits, 15, "QUANT-4", "{quantize,dequantize}/*", NULL,
      "Each row gets a row of a GPU's grid, which has 65,535")
FAULT(quantize_flattens_scales, 12, "QUANT-4", EACH(ALL), NULL,
      "The scales are one long vector")
FAULT(quantize_transposes_scales, 12, "QUANT-4", EACH(ALL), NULL,
      "The scales are stored by columns")
FAULT(quantize_skips_odd_last_block, 4, "QUANT-4", EACH(ALL), NULL,
      "Blocks go in pairs, and an odd last one is left out")
FAULT(quantize_nvfp4_maximum_spans_32, 12, "QUANT-5", EACH("nvfp4"), NULL,
      "The maximum of one block of 16 runs on into the next")
FAULT(quantize_maximum_skips_last, 4, "QUANT-5", EACH(ALL), NULL,
      "The maximum leaves out a block's last element")
FAULT(quantize_maximum_lacks_a_shuffle, 4, "QUANT-5", EACH(ALL), NULL,
      "The reduction across lanes lacks a step")
FAULT(quantize_maximum_is_signed, 6, "QUANT-5", EACH(ALL), NULL,
      "The maximum is of the elements, and not of their magnitudes")
FAULT(quantize_drops_nan, 6, "QUANT-5", EACH("mxfp4"), NULL,
      "The maximum passes over a NaN, which becomes a number")
FAULT(quantize_clamps_infinity, 6, "QUANT-5", EACH(MX), NULL,
      "An infinity is taken as the largest f16")
FAULT(quantize_e4m3_ends_at_2p7, 12, "QUANT-5", EACH("mxfp8"), NULL,
      "E4M3's largest exponent is taken to be 7")
FAULT(quantize_ignores_rule, 12, "QUANT-5", RULES("{ceil,even,rceil}"), NULL,
      "The rule is always floor")
FAULT(quantize_floor_by_log2f, 7, "QUANT-5", "quantize/f32/*=" MX "/*", NULL,
      "The exponent comes from log2f, which rounds up just below a power of two")
FAULT(quantize_rceil_by_log2f, 7, "QUANT-5", "quantize/f32/*=" MX "/scale_rule=rceil/*", NULL,
      "The exponent comes from log2f, which rounds down just above a power of two")
FAULT(quantize_ceil_is_floor_plus_one, 6, "QUANT-5", RULES("ceil"), NULL,
      "A power of two gets the next exponent too")
FAULT(quantize_even_ties_down, 7, "QUANT-5", RULES("even"), NULL,
      "A largest magnitude on a tie is rounded down")
FAULT(quantize_exponent_wraps, 6, "QUANT-5", "quantize/{f32,bf16}/*=" MX "/*", NULL,
      "An exponent below -127 wraps round")
FAULT(quantize_least_scale_is_normal, 6, "QUANT-6", "quantize/{f32,bf16}/*=" MX "/*", NULL,
      "A block with the scale 2^-127 is divided by 2^-126")
FAULT(quantize_zero_block_has_scale_one, 6, "QUANT-5", EACH(MX), NULL,
      "A block of zeros has the scale 1")
FAULT(quantize_zero_block_divides_by_zero, 6, "QUANT-6", EACH("{mxfp8,mxfp4,q8_0}"), "huggingface/kernels-community/pull/680",
      "A block of zeros gets its codes from 0 / 0")
FAULT(quantize_zero_block_stands_in_one, 6, "QUANT-5", SCALED, "NVIDIA/Model-Optimizer/pull/1397",
      "A block of zeros gets 1 over the tensor scale, which overflows E4M3")
FAULT(quantize_ignores_tensor_scale, 12, "QUANT-5", SCALED, NULL,
      "The tensor scale is ignored")
FAULT(quantize_inverts_tensor_scale, 12, "QUANT-5", SCALED, NULL,
      "The tensor scale is taken as its reciprocal")
FAULT(quantize_nvfp4_scale_has_no_floor, 6, "QUANT-5", EACH("nvfp4"), NULL,
      "A scale may be subnormal, or zero")
FAULT(quantize_nvfp4_scale_overflows, 6, "QUANT-5", EACH("nvfp4"), NULL,
      "A scale above 448 becomes a NaN")
FAULT(quantize_nvfp4_scale_truncates, 7, "QUANT-5", EACH("nvfp4"), NULL,
      "A scale is cut off, and not rounded")
FAULT(quantize_nvfp4_codes_from_unrounded_scale, 7, "QUANT-6", EACH("nvfp4"), NULL,
      "The codes come from the scale before it is rounded")
FAULT(quantize_q8_divides_by_128, 12, "QUANT-5", EACH("q8_0"), NULL,
      "The largest magnitude stands for 128")
FAULT(quantize_q4_scale_has_no_sign, 12, "QUANT-5", EACH("q4_0"), NULL,
      "The scale comes from the magnitude alone")
FAULT(quantize_q4_takes_last_extreme, 6, "QUANT-5", EACH("q4_0"), NULL,
      "Of two largest magnitudes with opposite signs, the last decides")
FAULT(quantize_flushes_half_scale, 6, "QUANT-5", EACH(GGUF), NULL,
      "A subnormal scale is zero, and that is not declared")
FAULT(quantize_flushes_inputs, 6, "QUANT-6", EACH(MX), NULL,
      "Subnormal inputs are taken as zero, and that is not declared")
FAULT(quantize_gguf_codes_from_rounded_scale, 7, "QUANT-6", "quantize/{f32,f16,bf16}/*=q8_0/* quantize/f32/*=q4_0/*", NULL,
      "The codes come from the scale after it is rounded to f16")
FAULT(quantize_quotient_in_storage_type, 7, "QUANT-6", "quantize/{f16,bf16}/*={nvfp4,q8_0,q4_0}/*", NULL,
      "The quotient is rounded to the input's type first")
FAULT(quantize_q8_truncates_f16, 7, "QUANT-6", "quantize/f16/*=q8_0/*", "microsoft/onnxruntime/pull/32452",
      "For f16 alone, a plain conversion cuts the quotient off")
FAULT(quantize_q8_adds_half_and_cuts, 7, "QUANT-6", EACH("q8_0"), NULL,
      "A half is added whatever the sign, and the rest cut off")
FAULT(quantize_q4_wraps_at_16, 6, "QUANT-6", EACH("q4_0"), NULL,
      "The code 16 is not limited to 15")
FAULT(quantize_mxfp8_does_not_saturate, 6, "QUANT-6", EACH("mxfp8"), NULL,
      "An element above 464 times its scale becomes a NaN")
FAULT(quantize_ties_away, 7, "QUANT-6", EACH("{mxfp8,mxfp4,nvfp4}"), NULL,
      "A tie goes away from zero")
FAULT(quantize_ties_to_zero, 7, "QUANT-6", EACH("{mxfp8,mxfp4,nvfp4}"), NULL,
      "A tie goes towards zero, as in ggml")
FAULT(quantize_e2m1_has_no_subnormal, 6, "QUANT-6", EACH("{mxfp4,nvfp4}"), NULL,
      "The code for 0.5 is never given")
FAULT(quantize_accepts_half_block, 13, "QUANT-8", "quantize/*", NULL,
      "A row that ends in half a block is accepted")
FAULT(quantize_accepts_any_rule, 13, "QUANT-8", "quantize/*", NULL,
      "A scale rule is accepted for a format that has none")
HUGE_FAULT(quantize_offset_in_int32, 1, "QUANT-5", "quantize/f16/input=524290x4096/format=mxfp8/*/huge_tensor", NULL,
           "An element's offset has 32 bits")

FAULT(dequantize_tail_reuses_scale, 4, "QUANT-4", INTO(ALL, FLOATS), NULL,
      "Blocks after the last group of four take the scale before their own")
FAULT(dequantize_scale_rows_are_padded, 4, "QUANT-4", INTO(ALL, FLOATS), NULL,
      "Rows of scales are taken to be a multiple of four long")
FAULT(dequantize_shifts_e8m0_zero, 6, "QUANT-1", INTO(MX, "{f32,bf16}"), NULL,
      "A scale is shifted into an exponent, which makes 2^-127 zero")
FAULT(dequantize_shifts_e8m0_nan, 6, "QUANT-1", INTO(MX, FLOATS), NULL,
      "A scale is shifted into an exponent, which makes the NaN an infinity")
FAULT(dequantize_reads_nan_as_480, 6, "QUANT-1", INTO("mxfp8", FLOATS), NULL,
      "E4M3's NaN is read as a number")
FAULT(dequantize_e2m1_has_hidden_bit, 6, "QUANT-1", INTO("{mxfp4,nvfp4}", FLOATS), NULL,
      "The code for 0.5 is read with a leading 1")
FAULT(dequantize_flushes_scales, 6, "QUANT-7", INTO("{nvfp4,q8_0,q4_0}", FLOATS), NULL,
      "A subnormal scale is zero, and that is not declared")
FAULT(dequantize_scale_in_output_type, 7, "QUANT-7", INTO(MX, "f16") " " INTO(GGUF, "bf16"), NULL,
      "The scale is rounded to the output's type first")
FAULT(dequantize_tensor_scale_in_output_type, 7, "QUANT-7", INTO("nvfp4", "{f16,bf16}"), NULL,
      "The tensor scale is rounded to the output's type first")
FAULT(dequantize_divides_by_tensor_scale, 12, "QUANT-7", INTO("nvfp4", FLOATS), NULL,
      "The tensor scale is taken as its reciprocal")
FAULT(dequantize_keeps_first_tensor_scale, 10, "GEN-8", INTO("nvfp4", FLOATS), NULL,
      "The first call's tensor scale is kept for all")
FAULT(dequantize_q4_is_twos_complement, 12, "QUANT-7", INTO("q4_0", FLOATS), NULL,
      "A code is read as a signed number")
FAULT(dequantize_q4_offset_in_output_type, 7, "QUANT-7", INTO("q4_0", "{f16,bf16}"), NULL,
      "The product is rounded before 8 times the scale is taken off")
FAULT(dequantize_q8_is_unsigned, 12, "QUANT-7", INTO("q8_0", FLOATS), NULL,
      "A code is read through a char that has no sign, as on Arm")
FAULT(dequantize_q8_negates_by_sign, 6, "QUANT-7", INTO("q8_0", FLOATS), NULL,
      "The code -128 loses its sign, as in a product by sign and magnitude")
FAULT(dequantize_store_truncates, 7, "QUANT-7", INTO("{nvfp4,q8_0,q4_0}", "{f16,bf16}"), NULL,
      "The result is cut off, and not rounded")
FAULT(dequantize_accepts_bytes_as_scales, 13, "QUANT-8", "dequantize/*", NULL,
      "Scales of u8 are accepted")
HUGE_FAULT(dequantize_offset_in_int32, 1, "QUANT-7", "dequantize/i8/input=524290x4096/format=q8_0/dtype=bf16/*/huge_tensor", NULL,
           "An output's offset has 32 bits")

VARIANT(quantize_divides, "quantize/*",
        "A division by the scale, where the spec has a product")
VARIANT(quantize_as_ggml_vectors, "quantize/*=" GGUF "/*",
        "Ties to even, 127 over the maximum, and a fused sum, as in ggml's vector code")
VARIANT(quantize_has_rough_reciprocals, "quantize/*=nvfp4/*",
        "Reciprocals that are one step off")
VARIANT(quantize_has_one_zero, "quantize/*={mxfp8,mxfp4,nvfp4}/*",
        "The code 0 for every zero, and for each element of a block with a NaN")
VARIANT(quantize_infinity_has_a_scale, "quantize/*=" MX "/*",
        "The largest scale for a block with an infinity, which overflows again on the way back")
VARIANT(quantize_extreme_starts_at_first, "quantize/*=q4_0/*",
        "A maximum that starts from the first element, which gives a block of -0 the other zero")
VARIANT(dequantize_joins_the_scales, "dequantize/*=nvfp4/*",
        "The two scales multiplied first")
VARIANT(dequantize_q4_has_an_offset, "dequantize/*=q4_0/*",
        "A fused sum with 8 times the scale, which gives the other zero")
VARIANT(quant_declares_flushing, "quantize/* dequantize/*",
        "Subnormal inputs and scales as zero, which it declares")

#undef FP8
#undef FLOATS
#undef TO_FP8
#undef NARROWING
#undef SATURATING
#undef FROM_E4M3
#undef FROM_FNUZ
#undef MX
#undef GGUF
#undef ALL
#undef EACH
#undef RULES
#undef SCALED
#undef INTO
#undef BOTH_WAYS
