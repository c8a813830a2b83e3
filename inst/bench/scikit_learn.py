"""Fits scikit-learn's NMF for each line of `iterations seed` on standard input; see peers.R."""
import pathlib
import sys
import time
import warnings

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.decomposition import NMF

LOSSES = {"frobenius": "frobenius", "kl": "kullback-leibler", "is": "itakura-saito"}

folder = pathlib.Path(sys.argv[1])
rows, columns, rank = map(int, sys.argv[2:5])
loss = sys.argv[5]

# R's columns are the samples, which scikit-learn wants in rows.
x = np.fromfile(folder / "x")
if (folder / "p").exists():
    indices = [np.fromfile(folder / name, np.int32) for name in "ip"]
    x = csr_matrix((x, *indices), shape=(columns, rows))
else:
    x = x.reshape(columns, rows)
single = x.astype(np.float32)
solver = "cd" if loss == "frobenius" else "mu"

warnings.simplefilter("ignore")
for line in sys.stdin:
    iterations, seed = map(int, line.split())
    model = NMF(rank, solver=solver, beta_loss=LOSSES[loss], random_state=seed)
    if iterations > 0:
        init = "nndsvd" if solver == "cd" else "nndsvdar"
        model.set_params(tol=0, max_iter=iterations, init=init)
    start = time.perf_counter()
    scores = model.fit_transform(single if iterations > 0 else x)
    seconds = time.perf_counter() - start
    model.components_.astype(float).tofile(folder / "w")
    scores.astype(float).tofile(folder / "h")
    print(f"{seconds}\n", end="", flush=True)
