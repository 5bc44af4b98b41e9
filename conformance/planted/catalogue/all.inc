// Whoever includes this defines CHANGE(kind, name, class, rule, where, report, what).
#define FAULT(...) CHANGE(KARAT_FAULT, __VA_ARGS__)
#define HUGE_FAULT(...) CHANGE(KARAT_HUGE_FAULT, __VA_ARGS__)
#define INEXACT_FAULT(...) CHANGE(KARAT_INEXACT_FAULT, __VA_ARGS__)
#define BLIND(name, rule, where, what) CHANGE(KARAT_BLIND_FAULT, name, ROUND, rule, where, NULL, what)
#define VARIANT(name, where, what) CHANGE(KARAT_VARIANT, name, 0, NULL, where, NULL, what)

#define REALS "{f32,f16,bf16,f64}"
#define SIZES "{u8,f16,f32,f64}"
#define NORMALS "random_{normal,truncated_normal}/"
#define FILLS "random_bits/{u32,i32,u64,i64}/* random_int/{i32,i64}/* random_uniform/" REALS "/* " NORMALS REALS "/*"
#define SLICES "{slice,strided_slice}/" SIZES "/*"
#define LAYOUTS "{f32,f16,bf16}/{nchw,nhwc}/*"
#define POOLS "{max,avg}_pool2d/" LAYOUTS
#define PRECISIONS "{f32,f32_f16,f16}/*"
#define WINOGRAD "winograd_{input,filter,output,conv2d}/" PRECISIONS

#include "conformance/planted/catalogue/general.inc"
#include "conformance/families/random/planted/faults.inc"
#include "conformance/families/slice/planted/faults.inc"
#include "conformance/families/sparse/planted/faults.inc"
#include "conformance/families/pool/planted/faults.inc"
#include "conformance/families/winograd/planted/faults.inc"
#include "conformance/families/norm/planted/faults.inc"
#include "conformance/families/quant/planted/faults.inc"
#include "conformance/families/product/planted/faults.inc"
#include "conformance/families/softmax/planted/faults.inc"
#include "conformance/families/activation/planted/faults.inc"
#include "conformance/families/rope/planted/faults.inc"
#include "conformance/families/attention/planted/faults.inc"
#include "conformance/planted/catalogue/large.inc"
#include "conformance/planted/catalogue/variants.inc"
#include "conformance/planted/catalogue/blind.inc"

#undef FAULT
#undef HUGE_FAULT
#undef INEXACT_FAULT
#undef BLIND
#undef VARIANT
#undef REALS
#undef SIZES
#undef NORMALS
#undef FILLS
#undef SLICES
#undef LAYOUTS
#undef POOLS
#undef PRECISIONS
#undef WINOGRAD
