# Builds the wheel for a tag, checks it, and attaches it to the tag's release.
# NEVER RUN: ./dev lint checks this file with actionlint, and that is all that has been done with it.
name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ./dev package --wheel
      - name: The tag names the wheel's version
        run: ls dist/"evenhand-${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/evenhand-*.whl
          if-no-files-found: error

  # On machines that have neither the build nor its libraries.
  check:
    needs: wheel
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          sparse-checkout: packaging
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: wheel
      - run: PYTHON=$(command -v python) packaging/verify_wheel.sh evenhand-*.whl

  attach:
    needs: check
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheel
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" evenhand-*.whl --clobber
