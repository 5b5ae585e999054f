# What the tests of collectives share. The build folder is their first argument.
# shellcheck shell=bash
set -euo pipefail
build=$(realpath "$1")
tests=$(realpath "$(dirname "$0")/..")
assay=$build/bin/assay
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
export tests XDG_CACHE_HOME=$scratch/cache ASSAY_PLUGIN_PATH=$build/tests/collectives/plugins
workloads="all_reduce all_gather reduce_scatter all_to_all send_recv"

fail() {
  echo "failed: $*" >&2
  tail -n 40 log >&2
  exit 1
}

# each KEYS [WORKLOADS]: a suite's entry with these keys for each workload.
each() { for workload in ${2:-$workloads}; do echo "- {workload: $workload, $1}"; done; }

# run STATUS ARGUMENT... < ENTRIES: runs them briefly, requires that exit status, and that no process
# of the run is left.
run() {
  local status=0
  { echo "sensors: false
warmup: {iterations: 1, min_time: 0}
measure: {iterations: 3, batch: 2, rounds: 1}
benchmarks:" && cat; } > suite.yaml
  "$assay" run suite.yaml --format json "${@:2}" > report.json 2> log || status=$?
  [ $status = "$1" ] || fail "${*:2} gave $status, not $1"
  nothing_is_left
}

nothing_is_left() {
  for _ in {1..200}; do
    ps -eo stat=,comm= | awk '$1 !~ /^Z/ && $2 ~ /^(assay|mpirun|orted|hydra)/' > left
    [ -s left ] || return 0
    sleep 0.1
  done
  fail "processes are left: $(cat left)"
}

# holds TEST: a jq expression over the list of results.
holds() { jq -e ".results | $1" report.json > /dev/null || fail "it is not so that $1"; }
all_are_right() {
  holds "length == $1"' and all(.status == "ok" and .validation.coverage == "every element")'
}
said() { grep -qE -- "$1" log || fail "the log does not match: $1"; }
