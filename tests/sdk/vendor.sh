# shellcheck shell=bash
# Sets a script up as a plugin's author: in an empty folder with a space in its path, with the assay
# of the build folder $1 on the PATH, and with no other plugins than its own.
set -euo pipefail
build=$(realpath "$1")
scratch=$(mktemp -d -t 'assay vendor.XXXXXX')
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export PATH="$build/bin:$PATH" XDG_DATA_HOME="$scratch/data" XDG_CACHE_HOME="$scratch/cache"
unset ASSAY_PLUGIN_PATH CMAKE_PREFIX_PATH

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# holds FILE FILTER: the JSON in the file makes jq's filter true.
holds() { jq --exit-status "$2" "$1" >/dev/null || fail "not ($2) in $(cat "$1")"; }

# verifies ARGUMENT...: `assay run` measures every case, and finds each answer right.
verifies() {
  assay run "$@" --format json >results.json
  holds results.json '.results | length > 0 and
    all(.status == "ok" and .validation.verdict == "passed" and .time_ns.median > 0)'
}

# declines_f64 ARGUMENT...: a template's solution has its case skipped, with its own words.
declines_f64() {
  assay run --workload vector_add --param n=100 --param dtype=f64 --set ceilings=false "$@" \
    --format json >results.json || true
  holds results.json '.results | length == 1 and
    all(.status == "skipped" and (.message | contains("it adds f32 only")))'
}
