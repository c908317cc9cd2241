# Every target sets itself up in .venv. `make help` lists them.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
ROLECALL = $(BIN)/rolecall
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
EXPERIMENTS = boxwell chen-rambow compare results ablations model

.PHONY: help demo test lint data bench soak $(EXPERIMENTS) clean
.DELETE_ON_ERROR:

help:
	@echo "make demo         train on the sample corpus, then label and parse a sentence"
	@echo "make test         run the tests"
	@echo "make lint         run ruff and mypy"
	@echo "make data         download the English Web Treebank's roles and the frame files"
	@echo "make bench        time the parser, taggers and labeller beside their peers"
	@echo "make soak         label from eight threads for five minutes; nothing may change"
	@echo "make results      score the roles and the grammar on English, Latvian and Finnish"
	@echo "make ablations    measure what examples, vectors, adapting and more sentences add"
	@echo "make boxwell      reproduce Boxwell et al. 2011"
	@echo "make chen-rambow  reproduce Chen and Rambow 2003"
	@echo "make compare      put every method side by side"
	@echo "make model        rebuild the bundled English model; ROLECALL_TEXT=folder names its text"
	@echo "make clean        remove .venv and build products; keep data/ and results/"

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and \
		"rolecall needs Python 3.15 or newer; name one, as in: make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	@touch $@

$(VENV)/.extra-%: $(VENV)/.installed
	$(PIP) --editable '.[$*]'
	@touch $@

demo: $(VENV)/.installed
	@mkdir -p build
	$(ROLECALL) train sample --out build/demo.rolecall
	$(ROLECALL) label --model build/demo.rolecall --derivations --text "The farmer sold a horse."

test: $(VENV)/.extra-test
	$(BIN)/python -m pytest -q

lint: $(VENV)/.extra-lint $(VENV)/.extra-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

data: $(VENV)/.installed
	$(ROLECALL) data

# depccg asks for PyTorch, which its parser does not use; spaCy's extra brings the rest.
# A peer that does not install is left out of the tables.
bench: $(VENV)/.extra-spacy
	-$(PIP) --no-deps 'depccg>=3'
	-$(PIP) hmmlearn
	$(ROLECALL) bench

soak: $(VENV)/.installed
	$(ROLECALL) bench soak

results model: $(VENV)/.extra-transformers
$(EXPERIMENTS): $(VENV)/.extra-experiments
	$(ROLECALL) experiment $@

clean:
	rm -rf .venv build dist *.egg-info
