"""Times scikit-learn on the trees and networks of one synthesis, from the arrays that bench/synth.ts saved."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import sklearn
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

folder = Path(sys.argv[1])
job = json.loads((folder / "job.json").read_text())
real, synthetic = (np.fromfile(folder / name, np.float32).reshape(-1, len(job["leaves"])) for name in ("real", "synthetic"))
counts, amounts = (np.fromfile(folder / name) for name in ("counts", "amounts"))


def trees():
    for j, leaves in list(enumerate(job["leaves"]))[1:]:
        # A tree of one leaf still has to look for a split once.
        size = {"max_leaf_nodes": leaves} if leaves > 1 else {"max_depth": 1}
        tree = DecisionTreeRegressor(min_samples_leaf=100, random_state=1, **size).fit(real[:, :j], real[:, j])
        tree.apply(synthetic[:, :j])


def networks():
    paid = amounts > 0
    tasks = {f"claim count of at least {k}": (MLPClassifier, counts >= k - 1, counts >= k) for k in (1, 2, 3)}
    tasks["amount per claim"] = (MLPRegressor, paid, np.log(np.where(paid, amounts / np.maximum(counts, 1), 1)))
    for network in job["networks"]:
        for epochs in filter(None, network["epochs"]):
            kind, rows, y = tasks[network["predicts"]]
            model = kind(
                hidden_layer_sizes=network["hidden"],
                learning_rate_init=network["learningRate"],
                batch_size=min(network["batch"], max(8, rows.sum() // 50)),
                early_stopping=True,
                validation_fraction=0.2,
                max_iter=epochs,
                n_iter_no_change=epochs,
                random_state=1,
            ).fit(real[rows], y[rows])
            model.predict(synthetic[: rows.sum()])


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


with threadpool_limits(1):
    print(json.dumps({"version": sklearn.__version__, "features": seconds(trees), "networks": seconds(networks)}))
