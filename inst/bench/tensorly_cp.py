"""Fits tensorly's CP for each line of `iterations seed` on standard input; see tensor.R."""
import pathlib
import sys
import time

import numpy as np
from tensorly.decomposition import non_negative_parafac, non_negative_parafac_hals

folder = pathlib.Path(sys.argv[1])
rank, *shape = map(int, sys.argv[2:])

x = np.ascontiguousarray(np.fromfile(folder / "x").reshape(shape, order="F"))
mask = 1.0 * ~np.isnan(x)
x = np.nan_to_num(x)

for line in sys.stdin:
    iterations, seed = map(int, line.split())
    tuned = {"n_iter_max": iterations, "tol": 0, "init": "random"} if iterations > 0 else {}
    start = time.perf_counter()
    if mask.all():
        sizes, factors = non_negative_parafac_hals(x, rank, random_state=seed, **tuned)
    else:  # only the multiplicative updates take a mask
        sizes, factors = non_negative_parafac(x, rank, mask=mask, random_state=seed, **tuned)
    seconds = time.perf_counter() - start
    np.vstack([factors[0] * sizes, *factors[1:]]).T.tofile(folder / "factors")
    print(f"{seconds}\n", end="", flush=True)
