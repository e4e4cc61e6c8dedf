name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # The NIST files are not fetched here, so their tests skip.
      REGRESSION_UTILS_REQUIRE: measured,browser,axe,pdf
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements.lock
      - name: Install the tools and the environment
        run: |
          bash .ci/install
          python run.py
      - name: Download the measured files
        run: |
          folder=$(.venv/bin/python -c "from regression_utils.datasets import SOURCES, measured_file; print([measured_file(name) for name in SOURCES][0].parent)")
          echo "REGRESSION_UTILS_DATA=$folder" >> "$GITHUB_ENV"
      - run: python run.py build --strict --pdf
      # Before the tests, whose own build has no PDF. It is published only if they pass.
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - run: python run.py test

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
