#!/usr/bin/env bash
# Builds release 0.1.0 from Git's history into bin/e2e/previous, and loads its image, for the test of an upgrade.
# Where the history is absent, as in a shallow clone or an archive, it builds nothing and that test is skipped.
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=679f8a5 out=$PWD/bin/e2e/previous
git cat-file -e "$commit^{commit}" 2>/dev/null || exit 0
source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
git archive "$commit" | tar -C "$source" -x
mkdir -p "$out"
make --silent -C "$source" image IMG=localhost/kindred:0.1.0 IMAGE_TAR="$out/image.tar"
cp -R "$source/charts/kindred" "$source/hack/e2e/values.yaml" "$out"
hack/cluster load "$out/image.tar"
