#!/usr/bin/env bash
# `make test-e2e`: runs the end-to-end tests on the node of a cluster that belongs to this checkout.
# RUN selects tests. KEEP=true leaves the cluster up, for the next run and for a look around.
set -euo pipefail
cd "$(dirname "$0")/../.."

if ! hack/cluster driver >/dev/null; then
	[[ ${REQUIRE_CLUSTER:-} != true ]] || exit 1
	echo "SKIPPED: the end-to-end tests"
	exit
fi

CLUSTER=test-$(pwd | cksum | cut -d' ' -f1)
export CLUSTER
if [[ ${KEEP:-} == true ]]; then
	trap 'echo "Still running: CLUSTER=$CLUSTER hack/cluster exec kubectl get rec -A"' EXIT
else
	trap 'hack/cluster down' EXIT
fi

rm -rf bin/e2e
make --silent dist VERSION=0.0.1 PLATFORMS="linux/$(go env GOHOSTARCH)" RELEASE=bin/e2e/release >/dev/null
GOOS=linux go build -o bin/e2e/ ./hack/demo
GOOS=linux go test -c -tags e2e -o bin/e2e/ ./hack/e2e
gateway=sigs.k8s.io/gateway-api@v1.6.3
go mod download "$gateway"
mkdir bin/e2e/gateway-api
install -m 644 "$(go env GOMODCACHE)/$gateway"/config/crd/standard/*_{gateways,httproutes}.yaml bin/e2e/gateway-api
hack/cluster install --values "$PWD/hack/e2e/values.yaml"
hack/cluster load bin/e2e/release/kindred-image-*.tar
hack/e2e/previous.sh
# A kind node cannot run programs from its /tmp.
hack/cluster exec env TMPDIR=/var/tmp KINDRED_DATA="${KINDRED_DATA:-}" LARGE_DATA="${LARGE_DATA:-}" bin/e2e/e2e.test \
	-test.v -test.run "${RUN:-.}" -test.parallel "${PARALLEL:-8}" -test.timeout "${TIMEOUT:-30m}"
