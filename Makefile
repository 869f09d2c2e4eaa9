# `make help` lists the targets.

ENV     ?= $(CURDIR)/.env
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
STAMP   := -X github.com/gpunb/gpunb/kernel/provenance.version=$(VERSION)
DIST    := gpunb-$(VERSION)-linux-$(shell go env GOARCH)
DISTDIR ?= dist
PYTHON  := $(shell find cmd gpu kernel kernels notebooks protocol -name '*.py' -not -path '*/.*')
# Runs a command with the tools that were installed into $(ENV) on the PATH.
WITH    := ENV='$(ENV)' cmd/scripts/with-env

export CGO_ENABLED := 1

.PHONY: help build lab test tools lint dist test-install test-class bench bench-gpu clean

build: ## build bin/gpunb
	go build -ldflags '$(STAMP)' -o bin/gpunb ./cmd/gpunb

lab: build ## get JupyterLab if it is missing, install the kernel and open the tour
	ENV='$(ENV)' cmd/scripts/get-tools lab
	$(WITH) cmd/scripts/open-lab $(LABFLAGS)

test: lint ## lint, then run every test
	$(WITH) go test -vet=off $(TESTFLAGS) ./...

tools:
	ENV='$(ENV)' cmd/scripts/get-tools test

# Collecting garbage less often saves a third of the linters' time, for about 2 GB.
lint: build tools ## the build, go vet, golangci-lint, ruff and mypy
	GOGC=400 go vet ./...
	GOGC=400 $(WITH) golangci-lint run ./...
	$(WITH) cmd/scripts/lint-python $(PYTHON)

# %%native and `gpunb export` build against gpunb's own source, so the archive carries it.
dist: ## write an archive that runs with no Go, under dist/
	rm -rf '$(DISTDIR)/$(DIST)' && mkdir -p '$(DISTDIR)/$(DIST)/src'
	go build -trimpath -ldflags '-s -w $(STAMP)' -o '$(DISTDIR)/$(DIST)/gpunb' ./cmd/gpunb
	tar -cf - --exclude=testdata --exclude='*_test.go' --exclude='.*' --exclude=__pycache__ \
		go.mod go.sum cmd gpu kernel kernels magics notebooks protocol | tar -xf - -C '$(DISTDIR)/$(DIST)/src'
	cp -r README.md docs '$(DISTDIR)/$(DIST)/'
	'$(DISTDIR)/$(DIST)/gpunb' examples '$(DISTDIR)/$(DIST)/notebooks' >/dev/null
	tar -czf '$(DISTDIR)/$(DIST).tar.gz' -C '$(DISTDIR)' '$(DIST)'
	rm -rf '$(DISTDIR)/$(DIST)'

test-install: ## run the notebooks from `go install` and from the archive (minutes)
	go test ./cmd/gpunb -count=1 -timeout 30m -v -run 'TestGoInstall|TestArchive' -install

test-class: ## run 20 users on JupyterHub, and a sweep on Slurm if there is one (minutes)
	ENV='$(ENV)' cmd/scripts/get-tools class
	$(WITH) go test ./cmd/gpunb -count=1 -timeout 30m -v -run 'TestHub|TestSlurm' -class

bench: tools ## measure the kernel, cells, simulator and analysis beside their peers (minutes)
	$(WITH) go test ./kernel -run '^$$' -bench BesideIpykernel -benchtime 1x
	go test ./kernel/internal/cell -run '^$$' -bench . -benchtime 2000x
	go test ./kernel/internal/native -run '^$$' -bench . -benchtime 9x
	go test ./gpu/internal/sim/cpu -run '^$$' -bench 'Saxpy|Reduction'
	go test ./gpu/trace -run '^$$' -bench 'Analysis|Timeline' -benchtime 3x

bench-gpu: ## compare with CUDA C++ and CuPy on a card
	go run ./gpu/internal/benchgpu

clean: ## remove what was built or installed here
	rm -rf bin dist .env

help:
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile | expand -t 15
