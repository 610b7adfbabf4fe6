# Everything is installed into .venv. To choose the interpreter: make PYTHON=/path/to/python3.12
BIN := .venv/bin
INSTALLED := .venv/.installed
EXAMPLE_PEOPLE := "Dana Whitfield" "Marcus Okafor" "Priya Raman" "Tomas Lindqvist"

# The newest Python comes late in the list, since spaCy's wheels lag behind it.
# It is looked for outside this folder, whose .python-version is meant for Heroku and not for pyenv.
PYTHON ?= $(shell cd /; for python in python3.13 python3.12 python3.11 python3 python3.14 python; do \
	$$python -c 'import sys; assert sys.version_info >= (3, 11); print(sys.executable)' 2>/dev/null \
	&& break; done)

.PHONY: install run test quick lint bench pins

install: $(INSTALLED)

run: install
	$(BIN)/epigraph ingest examples/chat.jsonl --domain example
	@for name in $(EXAMPLE_PEOPLE); do \
		echo; $(BIN)/epigraph facts "$$name" --history --domain example || exit; done

# Tests start many processes, and without stored bytecode each would compile the source again.
# They also wait on servers, so three at a time keep two cores busy.
test: install
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist worksteal

# The pure rules alone, which need no server.
quick: install
	$(BIN)/pytest -q tests/model tests/*/rules

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks

# Brings constraints.txt in line with pyproject.toml, keeping the pins that still fit.
# Two packages stay unpinned on macOS, where their newest wheels leave out Intel and older Macs.
pins: install
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --quiet --output-file constraints.txt
	sed -E "s/^(cryptography|onnxruntime)==[^ ]+$$/& ; sys_platform != 'darwin'/" \
		constraints.txt > constraints.new && mv constraints.new constraints.txt

# pip comes last into a new environment, so one that was interrupted is made again.
$(BIN)/pip:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Epigraph needs Python 3.11 or newer. Install it, or pass PYTHON=/its/path." >&2; \
		exit 1; }
	"$(PYTHON)" -m venv .venv

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Epigraph and its dependencies into .venv"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --prefer-binary \
		--constraint constraints.txt --editable ".[dev]"
	@touch $@
