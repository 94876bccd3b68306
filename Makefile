# `make demo` runs a baroclinic wave and draws it; `make test` runs the tests.
# Both first install MPI, HDF5 and libclang if those are missing.

CARGO ?= cargo
CARGO_TARGET_DIR ?= target
ISOBAR = $(CARGO_TARGET_DIR)/release/isobar

# A cluster's HDF5 module often sets this name in place of the one that the build reads.
ifdef HDF5_ROOT
export HDF5_DIR ?= $(HDF5_ROOT)
endif

.PHONY: build demo test test-long prerequisites

build: prerequisites
	$(CARGO) build --release --locked

demo: build
	"$(ISOBAR)" run configs/demo.nl --out out/demo
	"$(ISOBAR)" plot out/demo/jw_baroclinic1.nc T -o out/demo/wave.png

# Checks that need ncdump, NCO, xarray or NVRTC are skipped without them. .ci/install-tools adds them.
# Optimising the crate a second time, for its unit tests, would take far longer than they run.
test: prerequisites
	$(CARGO) test --release --locked --lib --config profile.release.package.isobar.opt-level=0
	.ci/with-tools $(CARGO) test --release --locked --test cli

# The reference cases and the trials that take minutes.
test-long: prerequisites
	.ci/with-tools $(CARGO) test --release --locked --test cli -- --ignored --nocapture

prerequisites:
	@.ci/install-prerequisites
