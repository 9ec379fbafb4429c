#!/usr/bin/env bash
# The one script: every command installs what it lacks, then does its job.
set -euo pipefail

caller=$PWD
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cd "$root"
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
# shellcheck source=scripts/package.sh
source scripts/package.sh

usage() {
  cat <<'TEXT'
usage: ./x COMMAND

  setup              install everything that the other commands need
  run                build, then open the window on the demo (with no display: print its findings)
  build [--release]  leave driftbook and driftbook-desktop in target/debug or target/release
  cli ARGS…          build and run the command line
  test [--all] [FILTER]
                     run the tests, the real window's included; --all adds those on real SQL engines and S3
  lint [--fix]       rustfmt, clippy, Biome, tsc, ruff and mypy
  bench [OPTIONS] [WORKLOAD…]
                     time Driftbook beside its peers; with no arguments, also score it and kill it 200 times
  fuzz [SECONDS] [TARGET]
                     fuzz the parsers
  package [--debug]  build a Debian package and a tarball of the command line, and try both
TEXT
}

build_interface() {
  need_node_modules
  local built=ui/dist/index.html
  if [[ ! -f $built || -n $(find ui package-lock.json -path ui/dist -prune -o -newer $built -print -quit) ]]; then
    npm run --silent build >&2
  fi
}

build() {
  need_build_tools
  build_interface
  cargo build --locked --workspace "$@"
}

has_display() {
  [[ $(uname) != Linux || -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]
}

run() {
  build
  local driftbook=("$target/debug/driftbook" --workspace "$target/demo")
  "${driftbook[@]}" demo >&2
  if has_display; then
    exec "$target/debug/driftbook-desktop" --workspace "$target/demo"
  fi
  "${driftbook[@]}" findings list
  "${driftbook[@]}" notebook export checkout-slowdown --to "$target/demo/checkout-slowdown-report.md"
}

run_tests() {
  need_test_tools
  build_interface
  local skips=() skipped=()
  export DRIFTBOOK_CORPUS=${DRIFTBOOK_CORPUS:-$root/../shared/corpus}
  if [[ ! -d $DRIFTBOOK_CORPUS ]]; then
    skips+=(--skip corpus)
    skipped+=("the corpus tests, because there is no $DRIFTBOOK_CORPUS")
  fi
  if [[ ${1:-} == --all ]]; then
    shift
    need_engines
    need_conda_program s3 weed seaweedfs=4.18
    need_conda_program actionlint actionlint actionlint
  else
    skips+=(--skip engines::)
    skipped+=("the tests on bqemulator, ClickHouse, SeaweedFS and actionlint, which are large downloads: ./x test --all runs them")
  fi
  npm run --silent test
  cargo test --locked --workspace --no-fail-fast -- --include-ignored ${skips[@]+"${skips[@]}"} "$@"
  for reason in ${skipped[@]+"${skipped[@]}"}; do
    say "skipped $reason"
  done
}

lint() {
  need_build_tools
  build_interface
  if [[ ${1:-} == --fix ]]; then
    cargo fmt --all
    npx biome check --write
  fi
  cargo fmt --all --check
  cargo fmt --manifest-path fuzz/Cargo.toml --check
  npx biome ci --error-on-warnings
  npx tsc --project ui
  need_python_tools lint ruff==0.14.0 mypy==1.18.2
  local python=(scripts benches/{json_formats,real_noise,series_store,sharing}.py)
  .deps/lint/bin/ruff check --no-cache "${python[@]}"
  .deps/lint/bin/mypy --strict --ignore-missing-imports --cache-dir "$target/mypy" "${python[@]}"
  cargo clippy --locked --workspace --all-targets -- --deny warnings
  cargo clippy --locked --manifest-path fuzz/Cargo.toml --examples --target-dir "$target/fuzz" -- --deny warnings
}

bench() {
  need_bench_tools
  build --release
  local python=(.deps/peers/bin/python -B) driftbook=$target/release/driftbook
  local corpus=${DRIFTBOOK_CORPUS:-$root/../shared/corpus}
  "${python[@]}" benches/run.py "$driftbook" "$@"
  (($# == 0)) || return 0
  echo
  cargo run --locked --quiet --release -p driftbook-runner --example simulated
  echo
  "${python[@]}" benches/real_noise.py "$driftbook" "$corpus/.."
  echo
  "${python[@]}" benches/change_points.py "$driftbook" "$corpus/.."
  echo
  "${python[@]}" benches/ci_history.py "$driftbook"
  echo
  if [[ -d $corpus/profile-pairs ]]; then
    "${python[@]}" benches/profile_pairs.py "$driftbook" "$corpus/profile-pairs"
  else
    echo "Skipped the accuracy on pairs of profiles, because there is no $corpus/profile-pairs"
  fi
  echo
  DRIFTBOOK_GATES=100 cargo test --locked --workspace --test history gate:: -- --nocapture
  DRIFTBOOK_KILLS=200 cargo test --locked --workspace --test product killing::
}

package() {
  local binaries=$target/release
  if [[ ${1:-} == --debug ]]; then
    binaries=$target/debug
    # With the tests, the dependencies have the features that `./x test` built them with.
    build --bins --tests
  else
    build --release
  fi
  rm -rf "$binaries/bundle"
  stage "$binaries"
  if [[ $(uname) == Darwin ]]; then
    npx tauri bundle --bundles app --config '{"bundle": {"macOS": {"frameworks": [".deps/duckdb/libduckdb.dylib"]}}}' "$@"
  else
    npx tauri bundle --bundles deb "$@"
  fi
  tarball "$binaries"
  try_packages "$binaries"
}

target=${CARGO_TARGET_DIR:-$root/target}
command=${1:-help}
shift || true
case $command in
  setup) need_test_tools ;;
  build | run | lint | bench | package) "$command" "$@" ;;
  fuzz)
    need_toolchains
    scripts/fuzz.sh "$@"
    ;;
  test) run_tests "$@" ;;
  cli)
    build --quiet
    cd "$caller"
    exec "$target/debug/driftbook" "$@"
    ;;
  help | -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
