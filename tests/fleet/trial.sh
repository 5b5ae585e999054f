# What the trials of the launchers share. The build folder is their argument.
# shellcheck shell=bash
set -euo pipefail
assay=$(realpath "$1")/bin/assay
examples=$(realpath "$(dirname "$0")/../../examples")
ASSAY_PLUGIN_PATH=$(realpath "$1")/tests/hostile/plugins
export examples ASSAY_PLUGIN_PATH
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir "$scratch/with a space"
cd "$scratch/with a space"
export XDG_CACHE_HOME=$scratch/cache ASSAY_SYSTEM_ROOT=/nonexistent

# In its second case, the node that a file `stop-NODE` or `kill-NODE` names hangs or dies.
cat > fated.c <<'END'
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static void meet(const char* fate, int signal) {
  char file[64];
  const char* node = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK") ?: getenv("SLURMD_NODENAME");
  snprintf(file, sizeof file, "%s-%s", fate, node);
  if (unlink(file) == 0) kill(getppid(), signal);
}
static void record(const char* file, const char* variable) {
  FILE* out = getenv(variable) ? fopen(file, "w") : NULL;
  if (out) fputs(getenv(variable), out), fclose(out);
}
void add(const float* a, const float* b, float* c, int64_t n) {
  if (n == 200) meet("stop", SIGSTOP), meet("kill", SIGKILL);
  if (n == 100) record("variable", "TRIAL_VARIABLE"), record("gpus", "SLURM_STEP_GPUS");
  for (int64_t i = 0; i < n; ++i) c[i] = a[i] + b[i];
  usleep(1000);
}
END
cat > suite.yaml <<'END'
ceilings: false
warmup: {iterations: 0, min_time: 0}
measure: {iterations: 3, rounds: 1}
benchmarks:
  - workload: vector_add
    params: {n: [100, 200, 300]}
    solutions: {name: fated, source: fated.c, entry: add, args: [a, b, c, "i64:n"]}
END
cat > toy.yaml <<'END'
ceilings: false
warmup: {iterations: 0, min_time: 0}
measure: {iterations: 5, batch: 1, rounds: 1}
backends: toy
devices: 0
benchmarks: [{workload: tick, solutions: fast}]
END

fail() {
  echo "failed: $*" >&2
  tail -n 20 log report.json ./*/*/log.txt >&2
  exit 1
}

# fleet STATUS VERDICTS ARGUMENT...: its exit status, and its nodes as "n1=ok n2=missing".
fleet() {
  local status=0 verdicts
  "$assay" fleet run suite.yaml --tolerance 99% --format json "${@:3}" > report.json 2> log || status=$?
  verdicts=$(jq -r '[.nodes[] | "\(.name)=\(.verdict)"] | join(" ")' report.json)
  # shellcheck disable=SC2053 # The verdicts that are expected may be a pattern.
  [[ $status == "$1" && $verdicts == $2 ]] || fail "${*:3} gave $status and \"$verdicts\", not $1 and \"$2\""
}

brief_links=(--param bytes=128KiB --set warmup.iterations=0 --set warmup.min_time=0 --set measure.iterations=3
  --tolerance 90%)

# links STATUS FINDINGS ARGUMENT...: its exit status, and its findings as "slow node n2; failed node n3".
links() {
  local status=0 findings
  "$assay" fleet links "${brief_links[@]}" --format json "${@:3}" > report.json 2> log || status=$?
  findings=$(jq -r '[.findings[] | "\(.verdict) \(.suspect) \(.hostlist)"] | join("; ")' report.json)
  [[ $status == "$1" && $findings == "$2" ]] || fail "${*:3} gave $status and \"$findings\", not $1 and \"$2\""
}

said() { grep -qF -- "$1" "${2:-log}" || fail "${2:-log} does not say: $1"; }

has_each_case_once() {
  [ "$(jq -r '.case.params.n // empty' "$1/journal.jsonl" | xargs)" = "100 200 300" ] || fail "the cases of $1"
}

has_all_cpus() {
  [ "$(jq '.run.devices[0].threads' "$1/results.json")" = "$(nproc)" ] || fail "the CPUs of $1"
}
