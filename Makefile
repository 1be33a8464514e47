# Every target installs the tools that it needs; see hack/tool.

VERSION ?= $(shell sed -n 's/^appVersion: //p' charts/kindred/Chart.yaml)
IMG ?= localhost/kindred:dev
ARCH ?= $(shell go env GOHOSTARCH)
IMAGE_TAR ?= dist/image.tar

export CGO_ENABLED := 0
export GOFLAGS := $(sort $(GOFLAGS) -trimpath -buildvcs=false)
GO_BUILD = go build -ldflags '-s -w -X main.version=$(VERSION)'
COMMANDS := ./engine/cmd/kindred ./controllers/cmd/kindred-operator
GENERATED := api charts config docs engine

.PHONY: help build programs image demo demo-down test test-unit test-race test-arm64 test-e2e fuzz lint generate check-generated bench reproduce dist clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  make %-16s %s\n", $$1, $$2}' Makefile

build: ## Build bin/kindred and bin/kubectl-kindred
	$(GO_BUILD) -o bin/ ./engine/cmd/kindred ./controllers/cmd/kubectl-kindred
	ln -sf kubectl-kindred bin/kubectl_complete-kindred

programs:
	GOOS=linux GOARCH=$(ARCH) $(GO_BUILD) -o bin/linux-$(ARCH)/ $(COMMANDS)

image: programs ## Write the image IMG to dist/image.tar, without a Docker engine
	go run ./hack/image -name $(IMG) -arch $(ARCH) -version $(VERSION) -out $(IMAGE_TAR) \
		$(addprefix bin/linux-$(ARCH)/,$(notdir $(COMMANDS)))

demo: ## From nothing to recommendations, on a local cluster. Takes DATASET, CATALOG, ENCODING, FOR, MODE, SIMILARITY and K
	@hack/demo/run.sh

demo-down: ## Remove the demo's cluster
	CLUSTER=demo hack/cluster down

test: test-unit test-e2e ## Run every test that this machine can

test-unit: ## Run the tests that need no kubelet
	tools=$$(hack/tool --dir helm kubectl) && assets=$$(hack/tool envtest) && \
		optional=$$(hack/tool --optional minio promtool) && deltalake=$$(hack/tool --optional deltalake) && \
		PATH=$$tools:$${optional:+$$optional:}$$PATH KUBEBUILDER_ASSETS=$$assets KINDRED_DELTALAKE=$$deltalake go test ./...

test-race: ## Run the tests of the server, recommender, live log, store and operator under the race detector. Needs a C compiler
	assets=$$(hack/tool envtest) && KUBEBUILDER_ASSETS=$$assets CGO_ENABLED=1 \
		go test -race ./engine/server/... ./engine/recommend/... ./engine/live/... ./engine/store/... ./controllers/...

test-arm64: ## Test the NEON loops, and whole tables built with them. Needs qemu-user-static, except on arm64
	GOARCH=arm64 go vet ./engine/...
	GOARCH=arm64 go test $(if $(filter arm64,$(shell go env GOHOSTARCH)),,-exec qemu-aarch64-static) \
		-run 'Definition$$|Twin|PlainForms|Quantizing|BlockByBlock|ScatterOfProducts|SolveTheirEquations' \
		./engine/neighbours/... ./engine/weights ./engine/itemindex ./engine/blend

fuzz: ## Run every fuzzer, each for FUZZTIME. RUN selects fuzzers
	@hack/fuzz.sh

test-e2e: ## Run the end-to-end tests on a cluster of their own. RUN selects tests
	@hack/e2e/run.sh

# A cache shared between checkouts would report another checkout's files.
lint: ## Run golangci-lint and go vet, and lint the chart
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" hack/tool golangci-lint run ./...
	go vet -tags e2e ./...
	hack/tool helm lint --quiet --strict charts/kindred

generate: ## Regenerate code, the CRD, RBAC, the kustomize install and the reference
	hack/tool controller-gen object crd:allowDangerousTypes=true rbac:roleName=kindred-operator \
		paths=./api/... paths=./controllers/... output:crd:dir=config/crd output:rbac:dir=config/rbac
	cp config/crd/kindred.dev_recommendermodels.yaml charts/kindred/files/crd.yaml
	cp config/rbac/role.yaml charts/kindred/files/role.yaml
	{ echo '# Generated from charts/kindred by make generate. Do not edit.'; \
		hack/tool helm template kindred charts/kindred --namespace kindred-system --set crd.install=false; \
	} >config/default/operator.yaml
	go generate ./...

check-generated: ## Fail if make generate would change a file
	@before=$$(mktemp) && trap 'rm "$$before"' EXIT && \
		sums() { find $(GENERATED) -type f -exec cksum {} + | sort -k3; } && \
		sums >"$$before" && $(MAKE) generate && \
		{ sums | diff "$$before" - || { echo 'These files were out of date. Commit what make generate wrote.'; exit 1; }; }

bench: ## Time Kindred beside its peers. SUITES selects benchmarks
	hack/bench/run.sh $(SUITES)

reproduce: ## Reproduce the published results, from the data sets in KINDRED_DATA
	go run ./hack/reproduce

dist: ## Write the archives, images, chart, install manifest and Krew manifest of VERSION to dist/release
	@VERSION=$(VERSION) hack/dist.sh

clean: ## Remove what the targets wrote in the checkout
	rm -rf bin dist
