# Each target sets up .venv first. Without make, see `python -m booktools --help`.
PYTHON ?= python3
RUN = .venv/bin/python -m
READY = .venv/installed

.PHONY: book test test-online lab pdf public sweep test-install test-wasm bench bench-many-parameters clean

# make book LITE=no leaves out "Run in the browser".
book: $(READY)
	$(RUN) booktools book $(if $(filter no,$(LITE)),--without-lite)

test test-online lab pdf: $(READY)
	$(RUN) booktools $@

# make public TO=../my-course-public
public: $(READY)
	$(if $(TO),,$(error Name a folder: make public TO=../my-course-public))
	$(RUN) booktools public "$(TO)"

sweep: $(READY)
	$(RUN) tests.sweep

# Installs the wheel and a git URL in new environments, so it needs a package index.
test-install: $(READY)
	$(RUN) pytest tests/install

# Runs the course on wasm32, with an interpreter of 100 MB that nothing else needs.
test-wasm: $(READY)
	$(RUN) pip install --quiet --disable-pip-version-check --requirement tests/wasm/requirements.txt
	$(RUN) pytest tests/wasm

bench: $(READY)
	$(RUN) benchmarks.library

# BlackJAX is large, and nothing else needs it.
bench-many-parameters: $(READY)
	$(RUN) pip install --quiet --disable-pip-version-check --editable ".[benchmarks]"
	$(RUN) benchmarks.many_parameters

# Any other file in benchmarks/: bench-explorers, bench-two-parameters, and so on.
bench-%: $(READY)
	$(RUN) benchmarks.$(subst -,_,$*)

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	$(RUN) pip install --quiet --disable-pip-version-check --requirement requirements.txt
	touch $@
