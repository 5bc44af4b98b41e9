#include "conformance/judge/narrowing.h"

#include "reference/element.h"

typedef struct interval {
  double low, high;
} interval;

static interval rounded(const karat_comparison *comparison, interval of) {
  const karat_dtype type = comparison->got->dtype;
  const double smallest = karat_format_of(type)->smallest_normal;
  interval result = {karat_round(type, (float)of.low), karat_round(type, (float)of.high)};
  if (comparison->flushes && result.low > 0 && result.low < smallest) result.low = 0;
  if (comparison->flushes && result.high < 0 && result.high > -smallest) result.high = 0;
  return result;
}

static bool lies_in(const karat_comparison *comparison, int64_t index, interval product,
                    double addend) {
  // An interim that overflows its type is no excuse: the result need not have.
  if (!isfinite(product.low + product.high)) return false;
  const double slack = 0x1p-23 * (fabs(product.low) + fabs(addend)) + 0x1p-149;
  return karat_is_near(comparison, index, (product.low + product.high) / 2 + addend,
                       (product.high - product.low) / 2 + slack);
}

bool karat_is_near_once_rounded(const karat_comparison *comparison, int64_t index,
                                karat_interim interim, double factor, double addend) {
  if (comparison->got->dtype == KARAT_F32) return false;
  const interval stored =
      rounded(comparison, (interval){interim.value - interim.error, interim.value + interim.error});
  const double ends[] = {stored.low * factor, stored.high * factor};
  const interval product = {ends[factor < 0], ends[factor >= 0]};
  return lies_in(comparison, index, product, addend) ||
         (addend != 0 && lies_in(comparison, index, rounded(comparison, product), addend));
}
