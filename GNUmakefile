# Needs Go and make. All but build, install and test-unit also need micromamba, mamba or conda, to
# fetch the tools pinned in internal/testing/tools.

VERSION ?= 0.1.0
# More flags for go test, as in: make test TESTARGS='-run TestMainJob -v'
TESTARGS ?=

# One build cache then serves the provider, the tests, the linter and the sandbox's programs.
export CGO_ENABLED := 0
# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

ifeq ($(shell command -v go),)
$(error Go is not on PATH. Get it from https://go.dev/doc/install)
endif

PROVIDER := terraform-provider-spark
TOOL := go run ./internal/testing/tools/cmd/tool
PLUGIN_DOCS = terraform=$$($(TOOL) terraform) && docs=$$($(TOOL) tfplugindocs) && \
	PATH="$${terraform%/*}:$$PATH" CHECKPOINT_DISABLE=1 "$$docs"

.DEFAULT_GOAL := build
.PHONY: build install demo sandbox tools test test-unit test-acceptance test-race test-slow test-matrix test-all lint docs docs-check record-oracle record-launch record-settings record-machines bench

build:
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o bin/$(PROVIDER) .

# Terraform and OpenTofu both look in ~/.terraform.d/plugins. What goes there is a launcher that
# never changes, so the checksum in a folder's lock file still holds after the next install.
install: PLUGIN = $(HOME)/.terraform.d/plugins/terraform.local/local/spark/0.1.0/$(shell go env GOOS)_$(shell go env GOARCH)
install: BINARY = $(HOME)/.terraform.d/spark/$(PROVIDER)
install:
	@mkdir -p "$(PLUGIN)"
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o "$(BINARY)" .
	@printf '#!/bin/sh\nexec "%s" "$$@"\n' "$(BINARY)" >"$(PLUGIN)/$(PROVIDER)"
	@chmod +x "$(PLUGIN)/$(PROVIDER)"
	@echo 'Installed. Use it with source = "terraform.local/local/spark".'

# These two replace the shell, so that a signal reaches the program that has to clean up.
demo sandbox:
	@echo 'Building the $@. The first run also builds its tools, which takes several minutes.'
	@go build -o bin/$@ ./internal/testing/sandbox/cmd/$@
	@exec bin/$@

# Every target installs what it needs; this does so ahead of time, for the tests and checks.
tools:
	$(TOOL) terraform terraform-oldest tofu tofu-oldest kubernetes-provider kubectl kueue java-home connect-python \
		spark-3.5.5 spark-4.0.1 spark-4.1.2 golangci-lint tfplugindocs actionlint goreleaser gpg helm >/dev/null
	go run ./internal/testing/sandbox/cmd/sandbox -install

test: test-unit test-acceptance

test-unit:
	go test $$(go list ./... | grep -v /internal/testing/acceptance) $(TESTARGS)

# Most tests wait more than they compute, so more run at once than there are cores.
test-acceptance:
	go test ./internal/testing/acceptance -count=1 -timeout 60m -parallel 6 $(TESTARGS)

# The race detector needs a C compiler.
test-race:
	CGO_ENABLED=1 go test -race ./internal/client/jobrun $(TESTARGS)

# The slow tier: tests named TestSlow*, in files with the build tag slow.
test-slow:
	go test -tags slow -p 1 ./... -count=1 -timeout 180m -parallel 4 -run '^TestSlow' $(TESTARGS)

# The main job, the edits, the waits and the admission oracle on the versions that make test does not run.
# Each line starts a sandbox of its own. The first run also builds those versions.
MATRIX_TESTS := MainJobRunsAsPlanned|JobInPlaceEdits|JobIsSuspendedAndResumed|JobReplacedOrEdited|JobIsSentSuspended|Wait|QueueEditsInPlace|AdmissionAgreesWithKueue|AuditWarnsOfTheSizes|PoolsAreTakenByEachCRD|ConnectServerNeeds
MATRIX := SPARK_TEST_KUBECONFIG= go test -tags slow ./internal/testing/acceptance -count=1 -timeout 60m -parallel 6 -run '^Test(Sandbox|Slow)?($(MATRIX_TESTS))' $(TESTARGS)
test-matrix:
	SPARK_TEST_CLI=terraform SPARK_TEST_OPERATOR=2.5.2 SPARK_TEST_KUEUE=0.19.2 SPARK_TEST_NODEPOOL_CRD=1.0.0 $(MATRIX)
	SPARK_TEST_CLI=tofu SPARK_TEST_OPERATOR=2.6.1 SPARK_TEST_KUEUE=0.19.2 SPARK_TEST_KUEUE_LATER_GATES=true $(MATRIX)

test-all: test test-race test-slow test-matrix

lint:
	linter=$$($(TOOL) golangci-lint) && for module in . internal/testing/tools/cluster internal/testing/tools/ec2; do (cd $$module && "$$linter" run) || exit; done

docs:
	$(PLUGIN_DOCS) generate --provider-name spark
	go run ./internal/testing/foldresolved docs

docs-check:
	rm -rf bin/docs
	$(PLUGIN_DOCS) generate --provider-name spark --rendered-website-dir bin/docs >/dev/null
	go run ./internal/testing/foldresolved bin/docs
	diff -ru docs bin/docs || { echo 'docs/ is out of date: run make docs.'; exit 1; }
	$(PLUGIN_DOCS) validate --provider-name spark

# Asks the real operator and each Spark again, and checks the arithmetic against their answers.
record-oracle:
	go test ./internal/testing/acceptance -count=1 -timeout 30m -run '^TestOracle$$' -record-oracle
	go test ./internal/predict/spark

# Writes the catalog of EC2's types and Karpenter's answers again. The first run builds the AWS SDK.
record-machines:
	oracle=$$($(TOOL) ec2-oracle) && descriptions=$$($(TOOL) ec2-descriptions) && "$$oracle" -descriptions "$$descriptions" \
		-catalog internal/predict/machine/ec2.tsv -answers internal/testing/ec2oracle/answers.json.gz
	go test ./internal/predict/machine ./internal/predict/tuning ./internal/service/nodepool

# Takes 2,000 jobs through the real launch on each Spark, and keeps one of each kind for test-unit.
record-launch:
	go test -tags slow ./internal/testing/acceptance -count=1 -timeout 60m -run '^TestSlowLaunch$$' -record-launch $(TESTARGS)

# Writes the table of Spark's settings from each Spark, and then the answers of its converters.
record-settings:
	go run ./internal/testing/conforacle/record table
	go run ./internal/testing/conforacle/record answers

# The git revision to compare with. This one is release 0.1.
REVISION ?= 49d6c37

# About 25 minutes. BENCHARGS='-only revision' makes one comparison, and
# BENCHARGS='-jobs 100' times this provider alone.
bench:
	$(if $(BENCHARGS),,go test ./internal/provider -run '^$$' -bench Forecast)
	@go build -o bin/bench ./internal/testing/bench
	@exec bin/bench -revision '$(REVISION)' $(BENCHARGS)

-include release.mk
