name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    # The wheels need the glibc of the system that builds them, or a newer one.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Build the wheels and the archives
        run: tools/package/build
      - name: Try the wheel, and hold its version against the tag
        run: |
          python3 -m venv /tmp/trial
          /tmp/trial/bin/pip install --no-index dist/*x86_64.whl
          test "$(/tmp/trial/bin/lockstep --version)" = "lockstep ${GITHUB_REF_NAME#v}"
          /tmp/trial/bin/lockstep check
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Publish them with the tag
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum lockstep[-_]* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes lockstep[-_]* SHA256SUMS
