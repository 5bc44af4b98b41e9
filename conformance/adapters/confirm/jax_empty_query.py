"""A query with no key gives the mean of the values, or NaNs if a bias of -inf hides the keys."""

import jax
import jax.numpy as jnp

q, k = jnp.ones((1, 1, 1, 1)), jnp.ones((1, 2, 1, 1))
v = jnp.array([1.0, 3.0]).reshape(k.shape)
mean = jax.nn.dot_product_attention(q, k, v, key_value_seq_lengths=jnp.array([0])).item()
nan = jax.nn.dot_product_attention(q, k, v, bias=jnp.array(-jnp.inf)).item()
print(mean, nan)
assert mean == 2 and jnp.isnan(nan)
