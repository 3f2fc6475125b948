# Every target compiles with the same flags, so they share one build cache: a cold build takes minutes.
export CGO_ENABLED := 0

# Set these on the command line. The environment's are ignored, as REGISTRY chooses which cluster changes.
REGISTRY :=
IMAGE_MIRROR :=
CLUSTER_DOMAIN :=
REPLICAS :=
BENCH := .
JSON :=
DURATION := 10m
SEED := 0
DEFINITION :=
CLIENT :=
ENGINE :=
IMAGE :=
FLAGS :=
# Tests that break nodes spare the one that has Ballast. test/e2e/store runs it on all three.
LAB_REPLICAS := 1
HOST_OS := $(shell go env GOHOSTOS)
HOST_ARCH := $(shell go env GOHOSTARCH)
ARCH = $(if $(REGISTRY),amd64 arm64,$(HOST_ARCH))
PLATFORMS = $(if $(REGISTRY),$(foreach os,linux darwin,$(ARCH:%=$(os)/%)),$(HOST_OS)/$(HOST_ARCH))
RELEASE_URL :=

# Without the commit in them, programs and image tags change only when the code does. Only what is published pays for a build without paths.
GO_BUILD := go build -buildvcs=false $(if $(REGISTRY),-trimpath) -ldflags '-s -w'
GO_TEST := go test -vet=off
UNIT_TESTS := $$(go list ./... | grep -v "^$$(go list -m)/test/") ./test/ledger ./test/formats ./test/manual
IMAGE_PROGRAMS := ballast-apiserver ballast-agent
image_bin = $(if $(filter linux-$1,$(HOST_OS)-$(HOST_ARCH)),bin,bin/linux-$1)
INSTALLATION := REGISTRY='$(REGISTRY)' IMAGE_MIRROR='$(IMAGE_MIRROR)' CLUSTER_DOMAIN='$(CLUSTER_DOMAIN)' REPLICAS='$(REPLICAS)'
DEPLOY := $(INSTALLATION) hack/deploy
IN_LAB := eval "$$(hack/lab env)" &&
# A cache shared between checkouts holds findings with the paths of one that may be gone.
LINT_CACHE := $(CURDIR)/bin/.lint-cache
SCRIPTS = $(shell grep -srlE '^\#!.*(ba)?sh$$' hack .ci test artifacts) $(wildcard hack/lab.d/engines/*.sh)

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: help demo demo-remote test test-unit verify generate build images dist deploy undeploy bench soak conformance lab

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile

demo: ## Run a replicated PostgreSQL in the lab, setting up all that it needs
	@$(MAKE) lab LAB_REPLICAS=3
	@hack/lab engines
	@hack/demo

demo-remote: ## Run a PostgreSQL with two members in the lab and one in a second Kubernetes
	@$(MAKE) lab
	@hack/lab remote up >/dev/null
	@hack/demo-remote

# The integration tests mostly wait, so the unit tests run beside them.
test: lab ## Run unit, integration and end-to-end tests, setting up all that they need
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 30m ./test/integration/... $(UNIT_TESTS)
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 30m -p 1 -parallel 3 ./test/e2e/...

test-unit: ## Run the tests that need no lab
	$(GO_TEST) $(UNIT_TESTS)

bench: lab ## Run the benchmarks in the lab [BENCH=regexp or engine, JSON=file, FLAGS='-clusters 200 -churn 10m']
	$(IN_LAB) $(GO_TEST) -run '^$$' -bench "$(if $(wildcard artifacts/definitions/$(BENCH)/definition.yaml),Engines/)$(BENCH)" -benchtime 5x -timeout 0 -v ./test/bench -json-file '$(abspath $(JSON))' $(FLAGS)

soak: lab ## Break a Cluster of each engine at random under a ledger, then run the whole pass of the end-to-end tests [DURATION=1h SEED=1]
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 0 -v ./test/soak -duration $(DURATION) -seed $(SEED)
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 30m -v ./test/e2e/failover -run TestThreeMembers/the_control_plane -outage 5m
	$(GO_TEST) -count=1 -timeout 0 ./internal/plan -rapid.checks 500 -rapid.seed $(SEED)
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 0 -v -p 1 -parallel 3 $$(go list ./test/e2e/... | grep -v /fixture) -whole
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 0 -v ./test/lab
	$(GO_TEST) -count=1 -timeout 0 ./test/integration/images -whole
	$(MAKE) demo-remote demo
	hack/lab down && LAB_FAMILY=6 $(MAKE) lab LAB_REPLICAS=3
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 0 -v ./test/e2e/engines
	hack/lab down

conformance: lab ## Run the conformance suite [DEFINITION=file.yaml CLIENT=program, or ENGINE=ydb IMAGE=archive.tar; FLAGS=...]
	$(if $(or $(and $(DEFINITION),$(CLIENT)),$(and $(ENGINE),$(IMAGE))),,$(error Set DEFINITION to the manifests and CLIENT to a program, or ENGINE to a preview and IMAGE to its archive))
	$(IN_LAB) $(GO_TEST) -count=1 -timeout 0 -v ./test/conformance -whole -definition '$(abspath $(DEFINITION))' -client '$(abspath $(CLIENT))' \
		-engine '$(ENGINE)' -image '$(abspath $(IMAGE))' $(FLAGS)

verify: ## Check generated code, compatibility, go.mod, and what vet and the linters say
	hack/generate --check
	go run ./hack/promises -check
	go vet ./...
	linters=$$(hack/tools linters) && GOLANGCI_LINT_CACHE='$(LINT_CACHE)' "$$linters/golangci-lint" run
	linters=$$(hack/tools linters) && "$$linters/shellcheck" --external-sources --check-sourced $(SCRIPTS)
	go mod tidy -diff

generate: ## Write the generated code
	hack/generate
	go run ./hack/promises

build: ## Build the programs into bin/
	$(GO_BUILD) -o bin/ ./cmd/...
	install artifacts/kubectl_complete-ballast bin/

images: ## Build the images for the lab, or push them for amd64 and arm64 [REGISTRY=host/path ARCH=amd64]
	$(if $(REGISTRY),,$(if $(filter-out $(HOST_ARCH),$(ARCH)),$(error The lab runs only $(HOST_ARCH); ARCH=$(ARCH) needs REGISTRY)))
	$(foreach arch,$(ARCH),GOOS=linux GOARCH=$(arch) $(GO_BUILD) -o $(call image_bin,$(arch))/ $(IMAGE_PROGRAMS:%=./cmd/%) &&) true
	@go run ./hack/images -registry '$(REGISTRY)' -out bin/images $(foreach arch,$(ARCH),$(IMAGE_PROGRAMS:%=$(call image_bin,$(arch))/%))

dist: images ## Write a release into bin/dist: programs, images, chart, manifest, krew manifest and sums [PLATFORMS=linux/amd64 RELEASE_URL=url]
	@$(INSTALLATION) ARCH='$(ARCH)' PLATFORMS='$(PLATFORMS)' RELEASE_URL='$(RELEASE_URL)' GO_BUILD="$(GO_BUILD)" hack/dist

deploy: images ## Install Ballast in the lab, or in kubectl's current context [REGISTRY=host/path IMAGE_MIRROR=host REPLICAS=3]
	@$(DEPLOY) install

undeploy: ## Remove Ballast from the lab, or from kubectl's current context [REGISTRY=host/path]
	@$(DEPLOY) uninstall

lab: ## Start the lab if it is not up, load PostgreSQL, build the programs and install Ballast
	@hack/lab status >/dev/null 2>&1 || hack/lab up >/dev/null
	@hack/lab engines postgres pgvector
	@$(MAKE) build
	@$(MAKE) deploy REGISTRY= IMAGE_MIRROR= ARCH=$(HOST_ARCH) REPLICAS=$(LAB_REPLICAS)
