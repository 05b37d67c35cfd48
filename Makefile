# Every target only aliases a command. Pass overrides as ARGS="budget=short".
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif

.PHONY: help install demo tour test bench gpu-check

help:
	@echo "make demo                    the depth sweep on bundled digits, in minutes"
	@echo "make tour                    one small experiment for each of the eight papers"
	@echo "make reproduce-resnet-cifar  or reproduce-NAME for any experiment"
	@echo "make test                    lint, types and tests"
	@echo "make bench                   every command's speed, beside the usual scripts'"
	@echo "make gpu-check               every GPU test and benchmark"
	@echo "make install                 only create .venv"

install: .venv/.installed

.venv/.installed: pyproject.toml
	@echo "Installing into .venv (once; PyTorch is a large download)"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@echo installed > $@

demo: install
	@$(BIN)/classics reproduce resnet-cifar budget=demo out=runs/demo $(ARGS)

tour: install
	@$(BIN)/classics tour $(ARGS)

reproduce-%: install
	@$(BIN)/classics reproduce $* $(ARGS)

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses=2 --dist=worksteal $(ARGS)

bench: install
	@$(BIN)/python benchmarks/speed.py $(ARGS)

gpu-check: install
	@$(BIN)/python benchmarks/gpu_check.py $(ARGS)
