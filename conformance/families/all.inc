// The families, in the order of karat_family. Whoever includes this defines FAMILY(name).
FAMILY(random)
FAMILY(slice)
FAMILY(sparse)
FAMILY(pool)
FAMILY(winograd)
FAMILY(norm)
FAMILY(quant)
FAMILY(product)
