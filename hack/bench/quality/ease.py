"""ease.py TRAIN TEST: nDCG@10 of EASE (Steck, 2019) on files of numbered users and items."""
import sys

import numpy as np

LENGTH, LAMBDA = 10, 300

pairs = [np.loadtxt(path, dtype=int, usecols=(0, 1)) for path in sys.argv[1:]]
train, test = np.zeros((2, *(np.vstack(pairs).max(0) + 1)), np.float32)
train[tuple(pairs[0].T)] = test[tuple(pairs[1].T)] = 1

inverse = np.linalg.inv(train.T @ train + LAMBDA * np.eye(train.shape[1], dtype=np.float32))
scores = -(train @ inverse) / np.diag(inverse)  # X·B, less X itself
scores[train > 0] = scores[:, train.sum(0) == 0] = -np.inf

scored = test.any(1)
hits = np.take_along_axis(test, np.argsort(-scores)[:, :LENGTH], 1)[scored]
gains = 1 / np.log2(np.arange(LENGTH) + 2)
ideal = gains.cumsum()[np.minimum(test[scored].sum(1).astype(int), LENGTH) - 1]
print(np.mean(hits @ gains / ideal))
