PYTHON ?= python3
CORES ?= 8
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# The extras are compiled on first use. If that is not kept, each process starts three times slower.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: report paper learned setup test test-slow lint lock pretrained marker

report: setup
	sh scripts/report.sh $(CORES)

paper: .venv/has-extras
	.venv/bin/snakemake --cores $(CORES) report --config preset=paper

learned: .venv/has-torch
	.venv/bin/python scripts/add_learned.py
	.venv/bin/snakemake --cores $(CORES) report

setup: .venv/has-azmat

# With a process to each core, the idle threads of BLAS and PyTorch would only spin.
test: .venv/has-extras
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 .venv/bin/pytest --numprocesses 3 --dist worksteal --durations 15

test-slow: .venv/has-extras
	.venv/bin/pytest --numprocesses 2 --dist loadgroup -m slow

lint: .venv/has-extras
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache
	.venv/bin/snakefmt --check Snakefile workflow

.venv/has-azmat: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "AZMAT needs Python 3.11, 3.12 or 3.13: make PYTHON=python3.13")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile --no-deps --requirement requirements.lock
	-.venv/bin/python -m compileall -qq -j 0 -x '/tests/' .venv/lib
	.venv/bin/pip install --quiet --no-deps --editable .
	.venv/bin/azmat init . >/dev/null
	touch $@

# Stanza, the Slurm plug-in and the test tools. pip adds whatever this platform's PyTorch needs.
.venv/has-extras: .venv/has-azmat requirements-extras.lock
	.venv/bin/pip install --quiet --no-compile --constraint requirements.lock --requirement requirements-extras.lock
	touch $@

.venv/has-torch: .venv/has-azmat requirements-extras.lock
	.venv/bin/pip install --quiet --no-compile --constraint requirements.lock --constraint requirements-extras.lock torch
	touch $@

# Export the models that the package ships. Run it with the default parameters.
pretrained: setup
	.venv/bin/snakemake --cores $(CORES) fit_static fit_contextual fit_entailment
	cd data/models && install -m 644 static.azmat contextual.azmat entailment.azmat ../../azmat/systems/pretrained/

# Fit the markers that the package ships, on SciEntsBank's training set and a folder of recalls.
RECALLS ?= ../shared/corpora/recalls
marker: setup
	for model in entailment static; do .venv/bin/python scripts/marker/fit.py $$model $(RECALLS) || exit; done

# Needs uv.
lock:
	sh scripts/lock.sh
