"""Attention in f16 runs on the CPU, but not under jit, where its fallback comes too early."""

import jax
import jax.numpy as jnp

x = jnp.ones((1, 2, 1, 2), jnp.float16)
print(jax.nn.dot_product_attention(x, x, x).ravel())
try:
    jax.jit(jax.nn.dot_product_attention)(x, x, x)
except ValueError as error:
    print(error)
    assert "F16_F16_F32" in str(error)
else:
    raise AssertionError("it ran")
