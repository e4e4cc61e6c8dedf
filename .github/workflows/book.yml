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
      # Tests that need a third party's file skip without it, so that its loss stops nothing.
      REGRESSION_UTILS_REQUIRE: browser,firefox,axe,libreoffice,pdf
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
      # Not --strict, which refuses a chapter whose file has gone. The tests check the rest.
      - run: python run.py build --pdf
      - name: Give the tests the files that the build downloaded
        run: |
          folder=$(.venv/bin/python -c "import pooch; print(pooch.os_cache('regression_utils'))")
          echo "REGRESSION_UTILS_DATA=$folder" >> "$GITHUB_ENV"
      # Before the tests, whose own build has no PDF. It is published only if they pass.
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - run: python run.py test

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py study --out report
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
