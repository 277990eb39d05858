name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 3 * * 1'

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The slow tests of the wheels make namespaces of their own.
      options: --init ${{ github.event_name == 'schedule' && '--privileged' || '' }}
    timeout-minutes: ${{ github.event_name == 'schedule' && 240 || 60 }}
    steps:
      - name: Install what the checkout and the cache need
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends bzip2 ca-certificates git zstd
      - uses: actions/checkout@v4
      - name: Let Git trust the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/lockstep/build
          key: build-${{ github.sha }}
          restore-keys: build-
      - name: Lint, build and test
        run: .ci/run
      - name: Install the client that fetches the software GPU
        if: github.event_name == 'schedule'
        uses: mamba-org/setup-micromamba@v2
      - name: Run the slow tests too
        if: github.event_name == 'schedule'
        run: tools/test --all
