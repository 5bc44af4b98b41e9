// The ways in which the variants compute. Some faults are a variant that has gone wrong.
#include "conformance/families/attention/planted/kernels.h"

#define STYLE(name, ...) \
  { KARAT_CHANGE_##name, __VA_ARGS__ }
#define FLASH(keys) .tile = (keys), .in_base_2 = true, .rounds_weights = true
#define ON(model) .has_unit = true, .unit = KARAT_##model
#define WHOLE_ROW (1 << 30)

static const karat_style styles[] = {
    STYLE(attention_has_two_passes, .tile = WHOLE_ROW, .invariant = true),
    STYLE(attention_rounds_probabilities, .tile = WHOLE_ROW, .rounds_weights = true,
          .normalises_first = true),
    STYLE(attention_is_online_by_key, .tile = 1),
    STYLE(attention_is_online_in_16, .tile = 16, .rounds_weights = true, .sums_rounded = true),
    STYLE(attention_is_flash_in_64, FLASH(64), .backwards = true),
    STYLE(attention_is_flash_in_256, FLASH(256), .tanh_bits = 11),
    STYLE(attention_splits_keys, FLASH(32), .split = 96),
    STYLE(attention_has_whole_maximum, FLASH(64), .whole_maximum = true, .invariant = true),
    STYLE(attention_has_lagging_maximum, FLASH(128), .lag = 8, .cubic_exp = true),
    STYLE(attention_on_v100, FLASH(64), ON(V100)),
    STYLE(attention_on_a100, FLASH(64), ON(A100), .backwards = true),
    STYLE(attention_on_a100_in_tf32, FLASH(64), ON(A100), .operand_bits = 11),
    STYLE(attention_on_h100, FLASH(128), ON(H100), .split = 512),
    STYLE(attention_on_mi200, FLASH(64), ON(MI200), .flushes = true),
    STYLE(attention_on_mi300, FLASH(64), ON(MI300)),
    STYLE(attention_on_amx, FLASH(512), ON(AMX), .flushes = true),
    STYLE(attention_declares_rounded_scores, .tile = WHOLE_ROW, .rounds_weights = true,
          .normalises_first = true, .operand_bits = 8),
    STYLE(attention_declares_half_sums, .tile = 1, .accumulator_bits = 11),
    STYLE(attention_hides_tf32, FLASH(64), ON(A100)),
    STYLE(attention_hides_rough_exp, .tile = 64, .in_base_2 = true, .cubic_exp = true),
    STYLE(attention_hides_rough_tanh, .tanh_bits = 11),
    STYLE(attention_truncates_weights, FLASH(64)),
    STYLE(attention_rounds_weights_to_bf16, FLASH(64)),
    STYLE(attention_sums_in_half, .tile = 1),
    STYLE(attention_sums_in_14_bits, .tile = WHOLE_ROW),
    STYLE(attention_stores_sums_between_tiles, FLASH(16)),
    STYLE(attention_forgets_to_rescale_sum, .tile = 64),
    STYLE(attention_meets_empty_tile, .tile = 64),
    STYLE(attention_lagging_weights_saturate, FLASH(64), .lag = 4),
    STYLE(attention_lags_without_limit, FLASH(64), .lag = 1000),
    STYLE(attention_splits_by_batch_and_denies_it, .invariant = true),
    STYLE(attention_tiles_from_first_query, .invariant = true),
    STYLE(attention_tiles_by_page, .invariant = true),
    {KARAT_UNCHANGED, .tile = 0}};

const karat_style *karat_planted_style(void) {
  const karat_style *style = styles;
  while (style->change != KARAT_UNCHANGED && style->change != karat_planted) style++;
  return style;
}
