"""softmax and log_softmax round each step to the input's type, from the first difference on."""

import jax
import jax.numpy as jnp

row = jnp.array([0.25, -64], jnp.bfloat16)  # -64.25 becomes -64.
ratio = jax.jit(jax.nn.softmax)(row)[1].item() / jnp.exp(-64.25).item()
logarithm = jax.nn.log_softmax(jnp.array([0, -6], jnp.bfloat16))[0].item()  # Of 1 / 1.0025.
overflowed = jax.nn.log_softmax(jnp.zeros(65536, jnp.float16))[0].item()
print(ratio, logarithm, overflowed)
assert round(ratio, 1) == 1.3 and logarithm == 0 and overflowed == -jnp.inf
