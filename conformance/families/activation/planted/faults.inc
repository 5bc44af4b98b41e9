// Faults and legitimate variants of the activations, whose kernel is in this folder.
#define TYPES "activation/{f32,f16,bf16}/*"
#define HALVES "activation/{f16,bf16}/*"
#define GELUS TYPES "/function=gelu/*"
#define SIGMOIDS TYPES "/function={silu,gelu_tanh}/*"

FAULT(activation_repeats_first_up_row, 9, "ACT-1", TYPES, NULL,
      "Every row is multiplied by the first row of `up`")
FAULT(activation_grid_does_not_loop, 15, "ACT-1", TYPES, NULL,
      "The grid has 2^20 threads, and each takes one element")
FAULT(gelu_is_tanh_form, 14, "ACT-2", GELUS, NULL,
      "GELU is its tanh form")
FAULT(gelu_tail_is_tanh_form, 4, "ACT-2", GELUS, NULL,
      "The same, only after the last whole vector")
FAULT(gelu_is_sigmoid_form, 14, "ACT-2", GELUS, NULL,
      "GELU is x * sigmoid(1.702 x)")
FAULT(gelu_has_half_table, 7, "ACT-2", "activation/f32/*/function=gelu/*", NULL,
      "GELU comes from a table of f16, and that is not declared")
FAULT(gelu_erf_has_three_terms, 7, "ACT-2", GELUS, NULL,
      "erf is Abramowitz and Stegun's formula with three terms, which is off by 2.5e-5")
FAULT(gelu_clamps_at_4, 5, "ACT-2", GELUS, NULL,
      "The argument of the tail is clamped at 4")
FAULT(gelu_tanh_is_erf_form, 14, "ACT-3", TYPES "/function=gelu_tanh/*", NULL,
      "The tanh form is computed with erf")
FAULT(gelu_tanh_has_short_constant, 7, "ACT-3", TYPES "/function=gelu_tanh/*", NULL,
      "0.044715 is written as 0.044")
FAULT(gelu_tanh_cubes_in_storage_type, 7, "ACT-3", HALVES "/function=gelu_tanh/*", NULL,
      "The argument of tanh is rounded to the storage type")
FAULT(sigmoid_overflows, 6, "ACT-3", SIGMOIDS, NULL,
      "The sigmoid is e / (1 + e), which is a NaN once e overflows")
FAULT(sigmoid_clamps_its_argument, 5, "ACT-3", "activation/{f32,bf16}/*/function={silu,gelu_tanh}/*", NULL,
      "The argument is clamped at 16, so that a very negative input gives a large result")
FAULT(sigmoid_hides_rough_tanh, 7, "ACT-3", "activation/f32/*/function={silu,gelu_tanh}/*", NULL,
      "tanh has 11 bits, and that is not declared")
FAULT(activation_drops_nan, 6, "ACT-4", TYPES, NULL,
      "A NaN gives 0")
FAULT(activation_swaps_gate_and_up, 14, "ACT-4", TYPES, NULL,
      "The function is applied to `up`")
FAULT(activation_tail_has_no_up, 4, "ACT-4", TYPES, NULL,
      "What follows the last whole vector is not multiplied by `up`")
FAULT(activation_saturates, 6, "ACT-4", "activation/f16/*", NULL,
      "A product that overflows gives the largest number")
FAULT(activation_store_truncates, 7, "ACT-4", HALVES, NULL,
      "With `up`, the result is cut off, and not rounded")
FAULT(activation_accepts_other_up, 13, "ACT-5", "activation/*", NULL,
      "An `up` that is larger than the input is accepted")

VARIANT(activation_uses_libm, "activation/*",
        "The textbook formulas, with the C library's erf, tanh and exp")
VARIANT(activation_uses_approximations, "activation/*",
        "Abramowitz and Stegun's erf with five terms, and a tanh that is off by 1.1e-5, as on a GPU")
VARIANT(activation_rounds_before_up, "activation/*",
        "A function that is rounded to the storage type before `up`")
VARIANT(activation_declares_rough_tanh, "activation/*",
        "A tanh with 11 bits, which it declares")
VARIANT(activation_declares_half_table, "activation/*/function=gelu*",
        "GELU from a table of f16, as ggml has it, with 9 bits declared")
VARIANT(activation_declares_flushing, "activation/*",
        "Subnormal inputs as zero, which it declares")

#undef TYPES
#undef HALVES
#undef GELUS
#undef SIGMOIDS
