#include "conformance/formulas/shapes.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "conformance/cases/calls.h"

#define MOST_ELEMENTS 0x1p26  // Of a call's tensors. A formula needs some 200 bytes for each.

#define REFUSE(call, ...) \
  (g_snprintf((call)->note, sizeof(call)->note, __VA_ARGS__), KARAT_BAD_ARGUMENT)

static int64_t apply(char sign, int64_t left, int64_t right) {
  if (fabs((double)left) > 0x1p53 || fabs((double)right) > 0x1p53) return -1;
  if (sign == '+' || sign == '-') return sign == '+' ? left + right : left - right;
  if (sign == '*') return fabs((double)left * (double)right) > 0x1p53 ? -1 : left * right;
  if (right == 0) return -1;
  const int64_t quotient = left / right - (left % right != 0 && (left < 0) != (right < 0));
  return sign == '%' ? left - quotient * right : quotient;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each sign of a signature.
int64_t karat_value_of(const json_t *expression, const karat_sizes *sizes) {
  if (json_is_integer(expression)) return json_integer_value(expression);
  const json_t *first = json_array_get(expression, 1), *second = json_array_get(expression, 2);
  const char *kind = json_string_value(json_array_get(expression, 0));
  if (strcmp(kind, "dim") == 0) return sizes->of[json_integer_value(first)];
  if (strcmp(kind, "param") == 0) return sizes->call->params.reserved[json_integer_value(first)];
  if (strcmp(kind, "axis") != 0)
    return apply(kind[0], karat_value_of(first, sizes), karat_value_of(second, sizes));
  const karat_list *shape = &karat_input(sizes->call, (int)json_integer_value(first))->shape;
  return shape->at[shape->length - 1 - json_integer_value(second)];
}

static bool has_leading(const json_t *tensor) {
  return json_is_true(json_object_get(tensor, "leading"));
}

static int64_t rank_of(const json_t *tensor) {
  return (int64_t)json_array_size(json_object_get(tensor, "axes"));
}

karat_sizes karat_sizes_of(const karat_call *call) {
  const karat_definition *self = karat_definition_of(call->op);
  karat_sizes sizes = {.call = call};
  for (int i = karat_ops[call->op].input_count; i-- > 0;) {
    const json_t *input = json_array_get(self->inputs, (size_t)i);
    if (!has_leading(input)) continue;
    sizes.leading = karat_input(call, i)->shape;
    sizes.leading.length -= rank_of(input);
  }
  for (size_t dim = 0; dim < json_array_size(self->dims); dim++) {
    const json_t *program = json_object_get(json_array_get(self->dims, dim), "program");
    sizes.of[dim] = program ? karat_value_of(program, &sizes)
                            : karat_element_count(&(karat_tensor){.shape = sizes.leading});
  }
  return sizes;
}

static karat_tensor form_of(const json_t *tensor, const karat_sizes *sizes) {
  const json_t *axes = json_object_get(tensor, "axes");
  const char *type = karat_text_at(tensor, "type");
  karat_tensor form = {.dtype = type[0] ? karat_dtype_named(type) : karat_call_type(sizes->call)};
  if (has_leading(tensor)) form.shape = sizes->leading;
  for (size_t i = 0; i < json_array_size(axes); i++)
    form.shape.at[form.shape.length++] = karat_value_of(json_array_get(axes, i), sizes);
  return form;
}

static karat_status check_ranks(karat_call *call, const karat_definition *self) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->input_count; i++) {
    const json_t *input = json_array_get(self->inputs, (size_t)i);
    const int64_t further = karat_input(call, i)->shape.length - rank_of(input);
    if (further < 0 || further > (has_leading(input) ? 8 : 0))
      return REFUSE(call, "%s must have %" PRId64 " axes%s", op->inputs[i], rank_of(input),
                    has_leading(input) ? ", after up to 8 others" : "");
  }
  return KARAT_OK;
}

static karat_status check_dims(karat_call *call, const karat_definition *self,
                               const karat_sizes *sizes) {
  for (size_t i = 0; i < json_array_size(self->dims); i++) {
    const karat_dim *dim = &self->declaration.dims[i];
    const json_t *ends = json_object_get(json_array_get(self->dims, i), "declared");
    const int64_t size = sizes->of[i], *listed = self->declaration.only_sizes[i];
    while (listed && *listed && *listed != size) listed++;
    if (size < 1 || size % dim->multiple != 0 || (listed && !*listed) ||
        (ends && (size < json_integer_value(json_array_get(ends, 0)) ||
                  size > json_integer_value(json_array_get(ends, 1)))))
      return REFUSE(call, "%s is %" PRId64 ", which is not among its sizes", dim->name, size);
  }
  return KARAT_OK;
}

static karat_status check_inputs(karat_call *call, const karat_definition *self,
                                 const karat_sizes *sizes) {
  const karat_op_info *op = &karat_ops[call->op];
  for (int i = 0; i < op->input_count; i++) {
    const json_t *input = json_array_get(self->inputs, (size_t)i),
                 *domain = json_object_get(input, "domain");
    const karat_tensor form = form_of(input, sizes), *given = karat_input(call, i);
    if (form.dtype != given->dtype || !karat_lists_equal(&form.shape, &given->shape))
      return REFUSE(call, "%s must be %s[%s], to fit the others", op->inputs[i],
                    karat_dtype_names[form.dtype], KARAT_ITEMS(form.shape));
    if (karat_element_count(given) == 0) return REFUSE(call, "%s is empty", op->inputs[i]);
    if (!karat_is_real(form.dtype) && karat_value_of(json_array_get(domain, 0), sizes) >
                                          karat_value_of(json_array_get(domain, 1), sizes))
      return REFUSE(call, "the domain of %s is empty", op->inputs[i]);
  }
  return KARAT_OK;
}

karat_status karat_plan_by_signature(karat_call *call) {
  const karat_definition *self = karat_definition_of(call->op);
  const karat_op_info *op = &karat_ops[call->op];
  if (!(self->types & KARAT_TYPE(karat_call_type(call))))
    return REFUSE(call, "its types are %s", self->declaration.types);
  if (check_ranks(call, self) != KARAT_OK) return KARAT_BAD_ARGUMENT;
  const karat_sizes sizes = karat_sizes_of(call);
  if (check_dims(call, self, &sizes) != KARAT_OK || check_inputs(call, self, &sizes) != KARAT_OK)
    return KARAT_BAD_ARGUMENT;
  double elements = 0;
  for (int i = 0; i < op->input_count; i++)
    elements += karat_size_without_zeros(karat_input(call, i));
  for (int i = 0; i < op->output_count; i++) {
    const karat_tensor form = form_of(json_array_get(self->outputs, (size_t)i), &sizes);
    for (int64_t axis = 0; axis < form.shape.length; axis++) {
      if (form.shape.at[axis] < 1) return REFUSE(call, "%s would be empty", op->outputs[i]);
    }
    call->outputs[i].dtype = form.dtype;
    call->outputs[i].shape = form.shape;
    elements += karat_size_without_zeros(&form);
  }
  return elements <= MOST_ELEMENTS
             ? KARAT_OK
             : REFUSE(call, "its tensors have %.3g elements, and the limit is 2^26", elements);
}
