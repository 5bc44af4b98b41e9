#include "conformance/families/quant/quant.h"

const karat_convention karat_quant_conventions[] = {
    {0},
};
