# make build   the npm package; run it with `node pkg/bin/tfgate.js`
# make dev     the same, built quickly and not optimised (PROFILE=quick does that for any target)
# make demo    checks good inputs, faulty inputs and a plan
# make playground   serves the playground on this machine
# make quick   the Rust tests, recorded cases, carets and snapshots, within a minute (ONLY=NAME for some)
# make test    every test
# make snapshots   writes what tfgate now prints into tests/snapshots and tests/carets (ONLY=NAME for some)
# make differential   compares tfgate with the real Terraform on COUNT random expressions from SEED
# make test-install   installs the last commit from git, with npm, pre-commit and cargo (slow)
# make record  asks the real Terraform about new cases in tests/cases (ONLY=ID_PREFIX asks again)
# make record-releases   asks the other releases about every case in tests/cases (ONLY=ID_PREFIX for some; slow)
# make providers   learns the releases in providers/releases.txt again, into providers/ (ONLY=TYPE for one; slow)
# make fuzz    runs each fuzzer for SECONDS (ONLY=NAME for one)
# make bench   times tfgate beside other programs (ONLY=NAME for one comparison)
# make lint    formatting, lints and types
# make types   writes pkg/src/types.ts from the Rust types
# make dist    the npm tarball, the native binary, the VS Code extension and the playground, in dist/
#
# Each installs the tools that it lacks into .tools/.

SHELL := bash
PROFILE := release
SECONDS := 60

# A PATH that already names the installed tools keeps its order.
TOOLS := $(or $(realpath .tools),$(CURDIR)/.tools)/env/bin
export PATH := $(if $(findstring $(TOOLS),$(PATH)),,$(TOOLS):)$(PATH)
export CHECKPOINT_DISABLE := 1

WASM_FLAGS_release := --profile wasm
# V8 compiles a whole function on its first call, so large ones are kept apart. It copies memory by a slow call.
WASM_RUSTFLAGS_release := -C target-feature=+simd128 -C llvm-args=--inline-max-stacksize=64 -C llvm-args=--max-store-memcpy=8
WASM_FLAGS_quick := --profile quick --no-opt

NODE_MODULES := node_modules/.package-lock.json
WASM_STAMP := pkg/wasm/$(PROFILE).stamp
LIBRARY := pkg/lib/cli.js
PLAYGROUND_MODULES := www/node_modules/.package-lock.json
PLAYGROUND := www/dist/index.html
TFGATE := node pkg/bin/tfgate.js
FIXTURES := cargo test --locked --test fixtures -- --quiet
RANDOM_CASES := target/random-cases

.PHONY: build dev demo playground quick test snapshots differential test-install record record-releases providers fuzz bench lint types dist
.NOTPARALLEL:

build: $(WASM_STAMP) $(LIBRARY)

dev:
	@$(MAKE) --no-print-directory build PROFILE=quick

show = printf '\n$$ tfgate %s\n' '$(1)'; $(TFGATE) $(1)

demo: build
	@$(call show,check examples/rke2/good.tfvars)
	@$(call show,check examples/rke2/faulty.tfvars); test $$? -eq 1
	@$(call show,check examples/rke2/plan.json)

playground: $(PLAYGROUND)
	www/node_modules/.bin/vite preview www

quick:
	@scripts/install-tools rust
	cargo test --locked --no-fail-fast --lib --test plan-reader --test fixtures -- --quiet $(ONLY)

# The fixtures run twice: natively, then in the WebAssembly.
test: build $(PLAYGROUND) differential
	@scripts/install-tools rust terraform tofu terraform-provider-aws code-server chromium
	ALL_CASES=1 cargo test --locked -- --quiet
	WASM=1 $(FIXTURES)
	WASM=1 CASE_FOLDER=$(RANDOM_CASES) $(FIXTURES) cases::
	cargo build --locked
	node --test $$(find tests -name '*.test.js' | sort)

snapshots:
	@scripts/install-tools rust
	SNAPSHOTS=overwrite $(FIXTURES) $(or $(ONLY),--skip cases::)

differential:
	@scripts/install-tools node rust terraform
	node tests/terraform/record-random.js $(RANDOM_CASES)
	CASE_FOLDER=$(RANDOM_CASES) $(FIXTURES) cases::

test-install:
	@scripts/install-tools node rust wasm-pack wasm-opt wasm-bindgen
	scripts/test-install $(ONLY)

record:
	@scripts/install-tools node terraform
	node tests/terraform/record.js $(ONLY)

record-releases:
	@scripts/install-tools node
	node tests/terraform/record-releases.js $(ONLY)

providers:
	@scripts/install-tools rust
	cargo build --locked --release --bin tfgate
	scripts/learn-providers target/release/tfgate $(ONLY)

fuzz:
	@scripts/install-tools node rust cargo-fuzz
	fuzz/run $(SECONDS) $(ONLY)

bench: $(PLAYGROUND)
	@scripts/install-tools rust chromium
	cargo build --locked --release --bin tfgate
	node benches/run.js $(ONLY)

lint: build $(NODE_MODULES) $(PLAYGROUND_MODULES)
	@scripts/install-tools rust
	cargo fmt --all --check
	cargo clippy --locked --package tfgate --package tfgate-fuzz --all-targets -- -D warnings
	cargo clippy --locked --workspace --exclude tfgate-fuzz --lib --target wasm32-unknown-unknown -- -D warnings
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc --project pkg --strict --noEmit
	node_modules/.bin/tsc --project vscode
	node_modules/.bin/tsc --project www

types:
	@scripts/install-tools rust
	UPDATE=1 cargo test --locked --lib api::typescript

dist: build $(PLAYGROUND)
	@scripts/install-tools rust
	cargo build --locked --release --bin tfgate
	rm -rf dist
	scripts/pack dist
	cp target/release/tfgate dist/
	node vscode/build.mjs dist
	cp -R www/dist dist/www

# Folders are listed too, so that removing a file counts as a change. The stamp bears the time at which the build
# began, so that an edit made meanwhile does too. npm would obey wasm-pack's .gitignore, and leave the wasm out.
# The slash tells the folder build/ from the target of that name. Of providers/, the wasm holds only the names.
$(WASM_STAMP): Cargo.toml Cargo.lock providers/ $(shell find build/ src rules pkg/core)
	@scripts/install-tools rust wasm-pack wasm-opt wasm-bindgen
	@rm -rf pkg/wasm && mkdir pkg/wasm && touch $@.new
	CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="$(WASM_RUSTFLAGS_$(PROFILE))" wasm-pack --quiet build pkg/core \
	  $(WASM_FLAGS_$(PROFILE)) --target web --mode no-install --out-dir ../wasm --out-name tfgate --no-pack
	@rm pkg/wasm/.gitignore && mv $@.new $@

$(LIBRARY): $(WASM_STAMP) $(NODE_MODULES) pkg/tsconfig.json scripts/bundle.js $(shell find pkg/src providers/)
	@rm -rf pkg/lib
	node scripts/bundle.js
	node_modules/.bin/tsc --project pkg

$(PLAYGROUND): $(LIBRARY) $(PLAYGROUND_MODULES) www/index.html www/vite.config.ts $(shell find www/src examples)
	www/node_modules/.bin/vite build www --logLevel warn

$(PLAYGROUND_MODULES): www/package.json www/package-lock.json
	@scripts/install-tools node
	npm ci --prefix www --include=dev --ignore-scripts

# A global install from git, as pre-commit makes, passes its settings down to this npm.
$(NODE_MODULES): package.json package-lock.json
	@scripts/install-tools node
	npm ci --global=false --prefix . --include=dev --ignore-scripts
