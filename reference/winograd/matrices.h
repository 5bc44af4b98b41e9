// WINO-2's matrices, to double precision. None of these entries lies near a tie of f32 or f16, so
// narrowing it in steps equals rounding the exact value once.
#ifndef KARAT_REFERENCE_WINOGRAD_MATRICES_H_
#define KARAT_REFERENCE_WINOGRAD_MATRICES_H_

#define KARAT_ROOT2 0x1.6a09e667f3bcdp+0

// clang-format off
static const double karat_winograd_b[6][6] = {
    {1, 0,                    -2.5,      0,                1,        0},
    {0, 2 * KARAT_ROOT2 / 3,  4.0 / 3,   -KARAT_ROOT2 / 3, -2.0 / 3, 0},
    {0, -2 * KARAT_ROOT2 / 3, 4.0 / 3,   KARAT_ROOT2 / 3,  -2.0 / 3, 0},
    {0, -KARAT_ROOT2 / 12,    -1.0 / 12, KARAT_ROOT2 / 6,  1.0 / 6,  0},
    {0, KARAT_ROOT2 / 12,     -1.0 / 12, -KARAT_ROOT2 / 6, 1.0 / 6,  0},
    {0, 1,                    0,         -2.5,             0,        1},
};

static const double karat_winograd_a[4][6] = {
    {1, 1,               1,                1,               1,                0},
    {0, KARAT_ROOT2 / 2, -KARAT_ROOT2 / 2, KARAT_ROOT2,     -KARAT_ROOT2,     0},
    {0, 0.5,             0.5,              2,               2,                0},
    {0, KARAT_ROOT2 / 4, -KARAT_ROOT2 / 4, 2 * KARAT_ROOT2, -2 * KARAT_ROOT2, 1},
};

static const double karat_winograd_g[6][3] = {
    {1, 0,                0},
    {1, KARAT_ROOT2 / 2,  0.5},
    {1, -KARAT_ROOT2 / 2, 0.5},
    {1, KARAT_ROOT2,      2},
    {1, -KARAT_ROOT2,     2},
    {0, 0,                1},
};
// clang-format on

#endif  // KARAT_REFERENCE_WINOGRAD_MATRICES_H_
