"""A NaN in a value past the sequence's length reaches the output."""

import jax
import jax.numpy as jnp

q, k = jnp.ones((1, 1, 1, 1)), jnp.ones((1, 2, 1, 1))
v = jnp.array([7, jnp.nan]).reshape(k.shape)
got = jax.nn.dot_product_attention(q, k, v, key_value_seq_lengths=jnp.array([1])).item()
print(got)
assert jnp.isnan(got)
