name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11"}
          - {os: ubuntu-latest, python: "3.14"}
          - {os: ubuntu-latest, python: "3.15"}
          - {os: macos-latest, python: "3.15"}
          - {os: windows-latest, python: "3.15"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install torch without CUDA
        if: runner.os == 'Linux'
        run: python -m pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
      - name: Install
        run: python -m pip install --editable '.[dev]'
      - name: Lint and types
        if: runner.os == 'Linux' && matrix.python == '3.14'
        run: |
          ruff check .
          ruff format --check .
          mypy
      - name: All tests
        if: runner.os == 'Linux'
        run: pytest --numprocesses=2 --dist=worksteal
      # The other tests send POSIX signals, look at fork servers or compare with numbers from Linux.
      - name: Tests of what differs between systems
        if: runner.os != 'Linux'
        run: pytest tests/test_files.py tests/machine/test_processes.py tests/data/io/test_download.py
      - name: The demo
        run: classics reproduce resnet-cifar budget=demo seed=0 out=runs/demo
      - name: Train and sample
        run: |
          classics train recipe=vae_mnist data=digits budget=smoke out=runs/vae
          classics sample "weights=$(echo runs/vae/*)" n=4
