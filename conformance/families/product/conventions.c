#include "conformance/families/product/product.h"

const karat_convention karat_product_conventions[] = {
    {0},
};
