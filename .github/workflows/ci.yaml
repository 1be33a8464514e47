name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [lint check-generated, test-unit, test-race, test-e2e, demo]
        micromamba: [true]
        # Most laptops have no micromamba, and so no MinIO.
        include:
          - {target: test-unit, micromamba: false}
          - {target: test-e2e, micromamba: false}
          - {target: demo, micromamba: false}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the test of an upgrade builds the last release
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.micromamba
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kindred/tools
          key: tools-${{ strategy.job-index }}-${{ hashFiles('hack/tool') }}
      - run: make ${{ matrix.target }} REQUIRE_CLUSTER=true

  dist:
    if: github.ref_type == 'tag'
    needs: check
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make dist VERSION="${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
