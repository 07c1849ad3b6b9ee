DUMP ?=
BIN := .venv/bin
INSTALL ?= python -m pip install --quiet
# A pattern, or several paths, is left to the shell. One path is quoted, since it may hold spaces.
DUMPS = $(if $(wildcard $(DUMP)),$(DUMP),"$(or $(DUMP),examples/example-wiki.xml)")
WORKSPACE ?= $(if $(DUMP),workspace,example-workspace)

.PHONY: run model test test-only test-slow check check-wheel setup constraints

# `make run DUMP=path OPTIONS="--max-minutes 20"` passes options on to `conceptmill run`.
run: setup
	$(BIN)/conceptmill -w "$(WORKSPACE)" run $(DUMPS) $(OPTIONS)

# Rebuilds the bundled model. ce_models/bundled/README.md has the arguments.
model: setup
	$(BIN)/conceptmill -w "$(WORKSPACE)" run $(DUMPS) --max-minutes 75 --reference "$(REFERENCE)" $(if $(TEXT),--text $(TEXT)) \
		--max-entities 240000 $(if $(ANCHORS),--anchors $(ANCHORS)) $(if $(LABELS),--labels $(LABELS))
	cp -R "$(WORKSPACE)"/models/wikipedia/* ce_models/bundled/

test: check test-only

test-only: setup
	$(BIN)/pytest -n auto --dist loadfile -m "not slow"

test-slow: setup
	$(BIN)/pytest -n auto --dist loadfile -m slow

check: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel:
	scripts/check-wheel

setup: .venv/installed
	@$(BIN)/python -m ce_models.spacy_model >/dev/null

# An existing environment is reused only if it has the required Python version.
.venv/installed: pyproject.toml constraints.txt .python-version
	@PYTHON=$(BIN)/python scripts/find-python >/dev/null 2>&1 || \
		{ python=$$(scripts/find-python) && "$$python" -m venv --clear .venv; }
	PATH="$(CURDIR)/$(BIN):$$PATH" VIRTUAL_ENV="$(CURDIR)/.venv" \
		$(INSTALL) --constraint constraints.txt --editable ".[training,dev]"
	@touch $@

# Rebuilds .venv with the latest releases that the dependencies allow, and pins them.
constraints:
	python=$$(scripts/find-python) && "$$python" -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable ".[training,dev]"
	{ echo '# The versions that `make` installs. To update them, run `make constraints`.'; \
		$(BIN)/python -m pip freeze --exclude-editable | tr A-Z_ a-z- | sort; } >constraints.txt
