"""By default, standardize takes the variance as the mean square less the squared mean."""

import jax
import jax.numpy as jnp

row = jnp.array([8191.0, 8193.0])
got = [jax.nn.standardize(row, algorithm=each)[1].item() for each in ("stable", "fast")]
print(got, jax.nn.standardize(row))
assert round(got[0]) == 1 and round(got[1]) == 316 and jax.nn.standardize(row)[1] == got[1]
