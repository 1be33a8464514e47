#!/usr/bin/env bash
# Runs the benchmarks that the arguments name; see main.go. PYTHON may name an
# interpreter that has NumPy, SciPy and PyArrow, and perhaps similaripy.
set -euo pipefail
cd "$(dirname "$0")/../.."

PYTHON=${PYTHON:-$(hack/tool --dir python)/python}
minio=$(hack/tool --optional minio)
PATH=${minio:+$minio:}$PATH
KUBEBUILDER_ASSETS=$(hack/tool envtest)
export PYTHON KUBEBUILDER_ASSETS
make -s build
go run ./hack/bench -kindred bin/kindred "$@"
