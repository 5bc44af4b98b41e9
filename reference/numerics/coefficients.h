// The constants of the printed functions, which fit.py derives. Polynomials list their highest
// degree first; a split constant lists its largest part first.
#ifndef KARAT_REFERENCE_NUMERICS_COEFFICIENTS_H_
#define KARAT_REFERENCE_NUMERICS_COEFFICIENTS_H_

static const float karat_ln2_f32_terms[] = {0x1.62e44p-1f, -0x1.0105c6p-21f};
static const float karat_log_f32_terms[] = {
    0x1.15425cp-4f,  -0x1.d962f2p-4f, 0x1.e3d33ap-4f,  -0x1.fcc1aep-4f, 0x1.237a56p-3f,
    -0x1.5559e6p-3f, 0x1.99a13p-3f,   -0x1.000008p-2f, 0x1.55554ep-2f,  -0x1p-1f};
static const float karat_two_over_pi_f32_terms[] = {0x1.45f306p-1f};
static const float karat_half_pi_f32_terms[] = {0x1.921fb6p+0f, -0x1.777a6p-25f, 0x1.84698ap-48f};
static const float karat_sin_f32_terms[] = {0x1.6dbe08p-19f, -0x1.a013a8p-13f, 0x1.11110ep-7f,
                                            -0x1.555556p-3f};
static const float karat_cos_f32_terms[] = {0x1.9bd89cp-16f, -0x1.6c12d2p-10f, 0x1.555554p-5f};
static const double karat_ln2_f64_terms[] = {0x1.62e42fefa39ep-1, 0x1.e6af278ece601p-50};
static const double karat_log_f64_terms[] = {0x1.71fa6946fffa4p-6, -0x1.b84eb3675fb3bp-5,
                                             0x1.eae53af3a72f6p-5, -0x1.a819e6c8ef461p-5,
                                             0x1.9d7de44e09c68p-5, -0x1.c18b98ee208c7p-5,
                                             0x1.e3563f3dbe6fcp-5, -0x1.005c6a487093cp-4,
                                             0x1.110a2d0520b86p-4, -0x1.248bcf9445c16p-4,
                                             0x1.3b13b0170b913p-4, -0x1.55559a56f4d74p-4,
                                             0x1.745d19c12a3e2p-4, -0x1.999997e043d16p-4,
                                             0x1.c71c71b0e4c8cp-4, -0x1.000000032a3bfp-3,
                                             0x1.24924924bb7f3p-3, -0x1.555555554f613p-3,
                                             0x1.99999999995b4p-3, -0x1.0000000000023p-2,
                                             0x1.5555555555556p-2, -0x1p-1};
static const double karat_two_over_pi_f64_terms[] = {0x1.45f306dc9c883p-1};
static const double karat_half_pi_f64_terms[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c08p-54,
                                                 -0x1.1f1976b7ed8fcp-106};
static const double karat_sin_f64_terms[] = {
    -0x1.ab17d404de5b3p-41, 0x1.61217f0b800d5p-33, -0x1.ae645412c560cp-26, 0x1.71de3a546095bp-19,
    -0x1.a01a01a019938p-13, 0x1.111111111111p-7,   -0x1.5555555555555p-3};
static const double karat_cos_f64_terms[] = {-0x1.907da367a37cbp-37, 0x1.1eeb68e93b64cp-29,
                                             -0x1.27e4fa17da09ep-22, 0x1.a01a019f4eb01p-16,
                                             -0x1.6c16c16c16967p-10, 0x1.5555555555555p-5};
static const float karat_log2e_f32_terms[] = {0x1.715476p+0f};
static const float karat_exp2_f32_terms[] = {0x1.44138ap-13f, 0x1.5f089p-10f, 0x1.3b2a54p-7f,
                                             0x1.c6af6cp-5f,  0x1.ebfbep-3f,  0x1.62e43p-1f};
static const float karat_tail_f32_terms[] = {-0x1.e2db4p-20f,  0x1.cb49b4p-16f, -0x1.140ba2p-13f,
                                             -0x1.11df5cp-12f, 0x1.d8be36p-8f,  -0x1.aed036p-5f,
                                             -0x1.d633bcp-2f,  -0x1.26aefep+0f};
static const float karat_cubic_f32_terms[] = {0x1.a5a7dp-4f, 0x1.26aec2p+1f};

#endif  // KARAT_REFERENCE_NUMERICS_COEFFICIENTS_H_
