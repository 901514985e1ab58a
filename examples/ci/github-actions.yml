# Runs the suite on four machines, and merges the results. Copy it to .github/workflows/, set the
# repository variables TILECHECK_REPOSITORY (owner/name) and TILECHECK_REF (a tag or commit), and
# commit a baseline, which may be empty, at the path below.
name: LinAlg conformance

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  DEVICE: vulkan
  LEVEL: full
  BASELINE: ci/known-failures.csv

jobs:
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Fetch tilecheck
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.TILECHECK_REPOSITORY }}
          ref: ${{ vars.TILECHECK_REF }}
      - name: Find a package of this version
        id: cache
        uses: actions/cache@v4
        with:
          path: package/*.tar.gz
          key: tilecheck-${{ vars.TILECHECK_REF }}
      # scripts/run takes recent Vulkan headers and glslang from conda-forge.
      - name: Install micromamba
        if: steps.cache.outputs.cache-hit != 'true'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Build
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          scripts/run --version
          cpack --config build/CPackConfig.cmake -G TGZ -B package
      - uses: actions/upload-artifact@v4
        with:
          name: tilecheck
          path: package/*.tar.gz

  shard:
    needs: package
    # The machines that have your GPU and the driver under test.
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: tilecheck
      - name: Run the shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          mkdir tilecheck
          tar --extract --file tilecheck-*.tar.gz --directory tilecheck --strip-components 1
          tilecheck/bin/tilecheck run --device "$DEVICE" --level "$LEVEL" --baseline "$BASELINE" \
            --shard "$SHARD/$SHARDS" --out "results/shard-$SHARD"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results
          overwrite: true

  # Make this the required check: it also fails if a shard is missing or unfinished.
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: tilecheck
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: results
          merge-multiple: true
      - name: Merge the shards
        run: |
          mkdir tilecheck report
          tar --extract --file tilecheck-*.tar.gz --directory tilecheck --strip-components 1
          tilecheck/bin/tilecheck report results \
            --html report/report.html --junit report/junit.xml --failures report/failures.csv
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
          overwrite: true
