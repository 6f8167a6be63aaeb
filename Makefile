# A thin front for CMake. `make demo`, `make test` and `make lint` install what they need.
BUILD ?= build
JOBS ?= $(shell nproc)
CONFIGURE = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) -j $(JOBS)
MAKEFLAGS += --no-print-directory

.PHONY: all demo test lint install package clean

all:
	@$(CONFIGURE) >/dev/null || { scripts/packages --check build; false; }
	@$(COMPILE) --target quarrel

demo:
	@scripts/packages build demo
	@$(MAKE) all
	@scripts/demo $(BUILD)/quarrel

test:
	@scripts/packages build demo test
	@$(CONFIGURE) -DQUARREL_TESTS=ON >/dev/null
	@$(COMPILE)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure $(CTEST_FLAGS)

lint:
	@scripts/packages build demo test lint
	@$(CONFIGURE) -DQUARREL_TESTS=ON >/dev/null
	@scripts/lint $(BUILD)

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX)")

# In the C locale, CPack cannot open a path with a non-ASCII letter.
package: all
	@LC_ALL=C.UTF-8 $(COMPILE) --target package

clean:
	rm -rf $(BUILD)
