#!/usr/bin/env bash
# `make demo`: installs Kindred on a local cluster, applies a model and prints its recommendations.
# Where no cluster starts it uses `kindred run`, or with REQUIRE_CLUSTER=true fails.
set -euo pipefail
cd "$(dirname "$0")/../.."

export CLUSTER=demo
work=dist/demo
flags=(-mode "${MODE:-}" -similarity "${SIMILARITY:-}" -k "${K:-}" -encoding "${ENCODING:-}" -for "${FOR:-}" -work "$work")

# A kind node sees only the checkout, so the user's files are copied into it.
stage() {
	[[ -e $2 ]] || { echo "make demo: there is no file or folder $2" >&2; exit 2; }
	mkdir -p "$work/$1"
	cp -RL "${2%/}" "$work/$1"
	chmod -R u+w "$work/$1"
	flags+=("-$1" "$work/$1/$(basename "$2")")
}
rm -rf $work
mkdir -p $work
[[ ! ${DATASET:-} ]] || stage dataset "${DATASET/#\~/$HOME}"
[[ ! ${CATALOG:-} ]] || stage catalog "${CATALOG/#\~/$HOME}"

echo "Building Kindred. The first time takes a few minutes."
if ! hack/cluster up; then
	[[ ${REQUIRE_CLUSTER:-} != true ]] || exit 1
	echo "Doing the same job with \`kindred run\` instead, without the operator."
	make --silent build
	exec go run ./hack/demo -local -kindred bin/kindred "${flags[@]}"
fi

hack/cluster install
GOOS=linux go build -o $work/demo ./hack/demo
hack/cluster exec $work/demo "${flags[@]}"
cat <<E

Add FOR=ID to ask about another user. The cluster is still running:
  hack/cluster exec kubectl describe rec demo
  hack/cluster exec kubectl patch rec demo --type=merge -p '{"spec": {"k": 50}}'
  make demo-down
E
