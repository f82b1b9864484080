#!/usr/bin/env bash
# Every linter and type checker. ./dev lint runs this in the build environment.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH=$PATH:$PWD/.pixi/envs/lint/bin
python=.pixi/envs/test/bin/python

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

echo "== formatting, shell, workflows and Python"
files '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run -Werror
files dev .ci/run '*.sh' | xargs -0 shellcheck
files '.github/workflows/*.yml' examples/ci/workflow.yml | xargs -0 actionlint
ruff check .
ruff format --check .
files 'tools/*.py' 'examples/*.py' 'bench/*.py' | xargs -0 "$python" -m mypy --cache-dir build/mypy
files 'python/*.py' 'python/*.pyi' 'packaging/*.py' | xargs -0 "$python" -m mypy --cache-dir build/mypy --python-version 3.10
"$python" tools/check_layers.py
"$python" tools/check_library.py
"$python" tools/check_suite_names.py

echo "== TypeScript and CSS"
(cd web && npm install --loglevel=error >/dev/null && npm run --silent lint)

echo "== Rust"
export DICTIONARIES=$CONDA_PREFIX/share/hunspell_dictionaries
for crate in encoding language tokenizer; do
  (cd "$crate" && cargo fmt --check && cargo clippy --quiet --release --target-dir "../build/$crate" -- -D warnings)
done

echo "== clang-tidy"
# clang cannot read GCC's precompiled headers, so it gets compile commands of its own. They must agree with its own
# precompiled header, below, on position-independent code.
cmake --log-level=ERROR -S . -B build/tidy -G Ninja -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DEVENHAND_UNITY=OFF \
  -DCMAKE_POSITION_INDEPENDENT_CODE=OFF >/dev/null
tidy() {
  xargs -0 -n 4 -P "$(getconf _NPROCESSORS_ONLN)" \
    clang-tidy -p build/tidy --quiet "--extra-arg=-isystem$CONDA_PREFIX/include" "$@"
}
# Parsing the shared headers is half of the time, so files with the plain flags get them precompiled.
grep -o '<[a-z_/.]*>' cmake/targets.cmake | sed 's/^/#include /' >build/tidy/shared.hpp
clang-22 -std=c++20 -O2 -DFMT_SHARED -fpch-instantiate-templates -isystem "$CONDA_PREFIX/include" \
  "--target=$(c++ -dumpmachine)" "--gcc-toolchain=$CONDA_PREFIX" "--sysroot=$(c++ -print-sysroot)" \
  -x c++-header build/tidy/shared.hpp -o build/tidy/shared.pch
plain='^src/(?!neural/|python/module|topics/|table/parquet_module|cli/command|server/listener)'
files '*.cpp' | grep -zP "$plain" | tidy --extra-arg=-include-pch "--extra-arg=$PWD/build/tidy/shared.pch"
files '*.cpp' | grep -zvP "$plain" | tidy
