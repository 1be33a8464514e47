"""peer.py FILE user|item K: times a peer's exact cosine table on two threads.

The peer is similaripy if it is installed, and else SciPy in blocks of rows. The
file's columns are user, item and perhaps value or time. Prints one JSON object, in the
shape of kindred build's.
"""
import gzip
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.csv as csv
import scipy.sparse as sp

try:
    import similaripy
except ImportError:
    similaripy = None

THREADS, BLOCK = 2, 256


def load(path: str, mode: str) -> sp.csr_matrix:
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="latin1") as f:
        first = f.readline().strip()
    sep = next(s for s in ("::", "\t", ",") if s in first)
    names = [f"f{n * len(sep)}" for n in range(min(3, len(first.removesuffix(",time").split(sep))))]
    table = csv.read_csv(path, csv.ReadOptions(autogenerate_column_names=True, skip_rows=int(not first[0].isdigit())),
                         csv.ParseOptions(delimiter=sep[0]), csv.ConvertOptions(include_columns=names))
    users, items = (table[n].combine_chunks().dictionary_encode().indices.to_numpy() for n in names[:2])
    values = table[names[2]].to_numpy().astype("f") if len(names) > 2 else np.ones(len(users), "f")
    return sp.csr_matrix((values, (users, items) if mode == "user" else (items, users)))


def scipy_top(x: sp.csr_matrix, k: int) -> list[np.ndarray]:
    unit = (sp.diags(1 / np.sqrt(x.multiply(x).sum(1)).A1) @ x).tocsr()
    transposed = unit.T.tocsr()

    def block(start: int) -> np.ndarray:
        return np.argpartition((unit[start:start + BLOCK] @ transposed).toarray(), -k, 1)[:, -k:].copy()

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(block, range(0, x.shape[0], BLOCK)))


def main() -> None:
    start = time.perf_counter()
    x = load(sys.argv[1], sys.argv[2])
    k = min(1 + int(sys.argv[3]), x.shape[0])  # both count a row as its own neighbour
    loaded = time.perf_counter()
    if similaripy:
        similaripy.cosine(x, k=k, verbose=False, num_threads=THREADS, format_output="csr")
    else:
        scipy_top(x, k)
    print(json.dumps({"peer": "similaripy" if similaripy else "SciPy",
                      "seconds": {"read": loaded - start, "neighbours": time.perf_counter() - loaded}}))


if __name__ == "__main__":
    main()
