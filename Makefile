# `make help` lists the targets.

ENV     ?= $(CURDIR)/.env
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
STAMP   := -X github.com/gpunb/gpunb/kernel/provenance.version=$(VERSION)
DIST     = gpunb-$(VERSION)-linux-$(shell cd / && go env GOARCH)
DISTDIR ?= dist
PYTHON   = $(shell find cmd gpu kernel kernels notebooks protocol -name '*.py' -not -path '*/.*')
# Runs a command with the tools that were installed into $(ENV) on the PATH.
WITH    := ENV='$(ENV)' cmd/scripts/with-env

BINDIR  ?= $(or $(GOBIN),$(if $(filter 0,$(shell id -u)),/usr/local/bin,$(HOME)/.local/bin))

export CGO_ENABLED := 1
# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

# The packages in which goroutines share memory, for test-race. The slowest comes first, so that no core waits for it.
CONCURRENT = ./kernel ./gpu ./gpu/hook/... ./gpu/host ./gpu/bench ./gpu/internal/conformance ./gpu/internal/record \
	$(shell go list ./gpu/internal/sim/... | grep -v /sim/cpu) \
	./kernel/display ./kernel/internal/cell ./kernel/internal/cell/internal/machine ./magics ./protocol

# A toolchain of each release that gpunb knows (kernel/internal/goversion). In place of any
# other Go, the newer one is fetched. Asking outside the module keeps go.mod out of the answer.
GO_OLD   := go1.26.8
GO_NEW   := go1.27.3
GO_FOUND := $(firstword $(shell cd / && GOTOOLCHAIN='$(GOTOOLCHAIN)' go env GOVERSION 2>/dev/null))
is        = $(filter $(basename $(1)).% $(basename $(1))rc%,$(GO_FOUND))
ifeq ($(call is,$(GO_OLD))$(call is,$(GO_NEW)),)
override GOTOOLCHAIN := $(GO_NEW)
export GOTOOLCHAIN
endif
GO_OTHER := $(if $(call is,$(GO_OLD)),$(GO_NEW),$(GO_OLD))

.PHONY: help build go install lab test test-race test-other-go api-baseline tools lint dist test-install test-class bench bench-gpu clean

build: go ## build bin/gpunb
	go build -ldflags '$(STAMP)' -o bin/gpunb ./cmd/gpunb

# Before 1.21, go cannot fetch another release.
go:
	@test -n "$$(cd / && go env GOTOOLCHAIN 2>/dev/null)" || { \
		echo "gpunb needs $(basename $(GO_OLD)) or $(basename $(GO_NEW)), and found $(if $(GO_FOUND),$(GO_FOUND) which couldn't fetch $(GO_NEW),no working go)." >&2; \
		echo "Install one from https://go.dev/dl, or run: conda install -c conda-forge 'go=$(patsubst go%,%,$(basename $(GO_OLD)))'" >&2; exit 1; }

install: build ## put gpunb in ~/.local/bin (BINDIR), and add the kernel to your Jupyter
	install -D bin/gpunb '$(BINDIR)/gpunb.new' && mv -f '$(BINDIR)/gpunb.new' '$(BINDIR)/gpunb'
	'$(BINDIR)/gpunb' install
	@test "$$(command -v gpunb)" -ef '$(BINDIR)/gpunb' || echo 'To call it by name, run: export PATH="$(BINDIR):$$PATH"'

lab: build ## get JupyterLab and what a card needs if they are missing, install the kernel and open the tour
	ENV='$(ENV)' cmd/scripts/get-tools lab
	$(WITH) cmd/scripts/open-lab $(LABFLAGS)

# Many tests wait for other processes, so one package more than there are cores keeps them busy.
# A package thus shares the cores for as long as it runs, which on a slow machine passes go's limit of 10 minutes.
test: lint ## lint, then run every test
	$(WITH) go test -p $$(($$(nproc) + 1)) -vet=off -timeout 30m $(TESTFLAGS) ./...

# Left out for their time: tests that measure memory, compare with `go run` or drive Python.
test-race: go ## run the concurrent packages' tests under the race detector
	$(WITH) go test -race -vet=off -skip 'TenThousandCells|JupyterKernelTest|MemoryStaysFlat|AgreeWithGoRun|WhatInterpretedCodeDoes|EditsOfAHotCell' $(CONCURRENT)

test-other-go: go ## run the quick cell tests and the lessons on the other supported Go release
	GOTOOLCHAIN=$(GO_OTHER) go test -vet=off ./kernel/internal/cell/... ./kernel/internal/library
	GOTOOLCHAIN=$(GO_OTHER) go test -vet=off -run 'Go127|LaterCellsUse|LessonsRun|Doctor$$' ./kernel/internal/native ./kernel/internal/export ./cmd/gpunb

api-baseline: go ## at a release, record the exported API that later changes must keep
	go test ./cmd/internal/repocheck -count=1 -run APIIsCompatible -release '$(CURDIR)'

tools: go
	ENV='$(ENV)' cmd/scripts/get-tools test

# Collecting garbage less often saves a third of the linters' time, for about 2 GB.
# golangci-lint cannot read the library of a newer Go than the one that built it.
# Its cache finds results by content but stores them with paths. Under another checkout's paths
# they escape .golangci.yml's exclusions and the nolint comments, so each path has its own cache.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache$(CURDIR)
lint: build tools ## the build, go vet, golangci-lint, ruff and mypy
	GOGC=400 go vet ./...
	GOGC=400 $(if $(call is,$(GO_OLD)),,GOTOOLCHAIN=$(GO_OLD)) $(WITH) golangci-lint run ./...
	$(WITH) cmd/scripts/lint-python $(PYTHON)

# %%native and `gpunb export` build against gpunb's own source, so the archive carries it.
dist: go ## write an archive that runs with no Go, under dist/
	rm -rf '$(DISTDIR)/$(DIST)' && mkdir -p '$(DISTDIR)/$(DIST)/src'
	go build -trimpath -ldflags '-s -w $(STAMP)' -o '$(DISTDIR)/$(DIST)/gpunb' ./cmd/gpunb
	tar -cf - --exclude=testdata --exclude='*_test.go' --exclude='.*' --exclude=__pycache__ \
		go.mod go.sum cmd gpu kernel kernels magics notebooks protocol | tar -xf - -C '$(DISTDIR)/$(DIST)/src'
	cp -r README.md docs '$(DISTDIR)/$(DIST)/'
	'$(DISTDIR)/$(DIST)/gpunb' examples '$(DISTDIR)/$(DIST)/notebooks' >/dev/null
	tar -czf '$(DISTDIR)/$(DIST).tar.gz' -C '$(DISTDIR)' '$(DIST)'
	rm -rf '$(DISTDIR)/$(DIST)'

test-install: go ## run the notebooks from `make install`, `go install` and from the archive (minutes)
	go test ./cmd/gpunb -count=1 -timeout 30m -v -run 'TestMakeInstall|TestGoInstall|TestArchive' -install

test-class: go ## run 20 users on JupyterHub, and a sweep on Slurm if there is one (minutes)
	ENV='$(ENV)' cmd/scripts/get-tools class
	$(WITH) go test ./cmd/gpunb -count=1 -timeout 30m -v -run 'TestHub|TestSlurm' -class

bench: tools ## measure the kernel, cells, simulator, lessons and analysis (minutes)
	$(WITH) go test ./kernel -run '^$$' -bench BesideIpykernel -benchtime 1x
	go test ./kernel/internal/cell -run '^$$' -bench 'Lowering|Launch|Thousandth' -benchtime 2000x
	$(WITH) go test ./kernel/internal/cell -run '^$$' -bench HostWork -benchtime 1x
	go test ./kernel/internal/native -run '^$$' -bench . -benchtime 9x
	go test ./gpu/internal/sim/cpu -run '^$$' -bench Kernels
	go test ./cmd/gpunb -run '^$$' -bench Lessons -benchtime 1x
	go test ./gpu/trace -run '^$$' -bench 'Analysis|Timeline' -benchtime 3x

bench-gpu: go ## compare with CUDA C++, CuPy and numba on a card
	go run ./cmd/benchgpu

clean: ## remove what was built or installed here
	rm -rf bin dist .env

help:
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile | expand -t 15
