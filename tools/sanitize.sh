#!/usr/bin/env bash
# ./dev fuzz and ./dev test --sanitize, which share a build with clang under ASan and UBSan. ./dev runs this in the
# build environment.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
environments=$(dirname "$CONDA_PREFIX")
export PATH=$PATH:$environments/lint/bin
build=$PWD/build/sanitize

compile() {
  if [[ ! -f $build/build.ninja ]]; then
    local flags
    flags="--driver-mode=g++ --target=$(c++ -dumpmachine) --gcc-toolchain=$CONDA_PREFIX --sysroot=$(c++ -print-sysroot)"
    cmake --log-level=WARNING -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None -DEVENHAND_SANITIZE=ON \
      -DEVENHAND_LOCAL=OFF -DCMAKE_CXX_COMPILER=clang-22 "-DCMAKE_CXX_FLAGS=$flags -isystem $CONDA_PREFIX/include" \
      "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath-link,$CONDA_PREFIX/lib"
  fi
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" --target "$@" >&2
}

# fuzz [SECONDS [TARGET...]]
fuzz() {
  compile fuzz
  local seconds=${1:-30} targets=("${@:2}") failed=0
  [[ ${#targets[@]} -gt 0 ]] || mapfile -t targets < <("$build/bin/fuzz")
  mkdir -p "$build/finds"
  for target in "${targets[@]}"; do
    local log=$build/finds/$target.log
    if "$build/bin/fuzz" "--target=$target" "$build/corpus/$target" "-max_total_time=$seconds" -max_len=2048 \
      -timeout=20 -print_funcs=0  -close_fd_mask=2 "-artifact_prefix=$build/finds/$target-" 2>"$log"; then
      echo "$target: $(tail -n 1 "$log")"
    else
      echo "$target: FAILED. See $log"
      failed=1
    fi
  done
  return $failed
}

# run_tests [PYTEST ARGS]
run_tests() {
  compile all unit_tests
  # A report counts even if it comes from a server that a test then stops.
  local reports=$build/reports failed=0
  rm -rf "$reports"
  mkdir "$reports"
  export ASAN_OPTIONS=log_path=$reports/report UBSAN_OPTIONS=log_path=$reports/report:print_stacktrace=1
  if [[ $# -eq 0 ]]; then
    RC_PARAMS=seed=1 "$build/bin/unit_tests" --gtest_brief=1 "--gtest_filter=-$simulations" || failed=1
  fi
  EVENHAND_BUILD=$build "$environments/test/bin/python" -m pytest -m "not local and not unsanitized" \
    '--ignore-glob=*/test_python*' "$@" || failed=1
  if compgen -G "$reports/*" >/dev/null; then
    cat "$reports"/*
    failed=1
  fi
  return $failed
}

# Thousands of resamples each, which would take an hour.
simulations='*.Cover*:*.Detects*:Change.*:Spread.*:Trend.*:Compare.*:Laundering.*:TopicScan.*:Neighbours.*'

ASAN_SYMBOLIZER_PATH=$(c++ -print-prog-name=addr2line)
export ASAN_SYMBOLIZER_PATH
if [[ $1 == fuzz ]]; then fuzz "${@:2}"; else run_tests "${@:2}"; fi
