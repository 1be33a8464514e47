#!/usr/bin/env bash
# `make fuzz`: runs each fuzzer for FUZZTIME, one after another, since go test takes one at a time.
# RUN selects fuzzers. A failing input is saved in the package's testdata/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

failed=()
while IFS=: read -r file declaration; do
	name=${declaration#func } package=$(dirname "$file")
	[[ $name =~ ${RUN:-.} ]] || continue
	echo "== $package $name"
	# By default, minimizing one new input may take a minute, which is the whole run.
	go test "$package" -run '^$' -fuzz "^$name\$" -fuzztime "${FUZZTIME:-20s}" -fuzzminimizetime 1s </dev/null || failed+=("$package:$name")
done < <(grep -r -o --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sort)

if ((${#failed[@]})); then
	echo "FAILED: ${failed[*]}"
	exit 1
fi
