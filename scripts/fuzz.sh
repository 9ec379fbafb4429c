#!/usr/bin/env bash
# Usage: scripts/fuzz.sh [SECONDS] [TARGET]
# Fuzzes one target, or each in turn, for 60 seconds unless told. With 0 seconds it only builds.
# It needs stable Rust and a C++ compiler. An input that fails is left in fuzz/artifacts/TARGET.
set -euo pipefail
cd "$(dirname "$0")/../fuzz"

seconds=${1:-60}
mapfile -t all < <(basename -s .rs examples/*.rs)
targets=("${all[@]}")
if [[ -n ${2:-} ]]; then targets=("$2"); fi
if [[ ! $seconds =~ ^[0-9]+$ || ! -f examples/${targets[0]}.rs ]]; then
  echo "usage: fuzz [SECONDS] [TARGET], where the targets are: ${all[*]}" >&2
  exit 2
fi

# cargo-fuzz's flags without its sanitizer, which needs nightly. Naming the target keeps them from build scripts.
flags=(--cfg fuzzing -Cpasses=sancov-module
  -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares})
host=$(rustc -vV | sed -n 's/^host: //p')
RUSTFLAGS=${flags[*]} cargo build --examples --release --target "$host" --target-dir "${CARGO_TARGET_DIR:-target}"
((seconds > 0)) || exit 0

# Seeds are only read. New inputs go to fuzz/corpus, which git ignores.
seeds() {
  local corpus=${DRIFTBOOK_CORPUS:-../../shared/corpus}
  case $1 in
    benchmarks | tables) printf '%s\n' "$corpus/benchmarks" ../crates/formats/tests/samples/benchmarks ;;
    profiles) printf '%s\n' "$corpus/profiles" ../crates/formats/tests/samples/profiles ;;
    reports) printf '%s\n' "$corpus/junit" "$corpus/benchmarks" ../crates/formats/tests/samples/reports ;;
    sql) printf '%s\n' ../queries ;;
    notebook) printf '%s\n' ../queries ../docs ;;
  esac
  echo "seeds/$1"
}

status=0
for target in "${targets[@]}"; do
  mkdir -p "corpus/$target" "artifacts/$target"
  folders=("corpus/$target")
  while read -r folder; do
    if [[ -d $folder ]]; then folders+=("$folder"); fi
  done < <(seeds "$target")
  "${CARGO_TARGET_DIR:-target}/$host/release/examples/$target" "${folders[@]}" \
    -artifact_prefix="artifacts/$target/" -max_total_time="$seconds" -max_len=2048 \
    -timeout=10 -rss_limit_mb=2000 -verbosity=0 -print_funcs=0 -print_final_stats=1 || status=1
done
exit $status
