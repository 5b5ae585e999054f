#include "host/verify/verifier.hpp"

#include <algorithm>

#include "host/system/log.hpp"
#include "host/system/record.hpp"
#include "host/verify/lockstep.hpp"
#include "host/verify/sentinels.hpp"
#include "host/verify/spot_checks.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// A sample is digested if it lasts as long as this many digests. One displaces about as much from
/// the caches as it takes time to read, so the next sample pays no more than that share.
constexpr int64_t digests_in_a_sample = 100;

/// Changing inputs one at a time shows a solution that watches some of them and not the others.
/// Watching a whole input saves time only where the work is much more than reading it.
size_t groups_to_change(const PosedProblem& problem) {
  return is_small(problem) || problem.table().flops / 16 > elements_in(problem) ? 5 : 1;
}

/// Such a problem's operations may take minutes, and only its own check can read what they left.
bool has_scratch(const PosedProblem& problem) {
  return std::ranges::any_of(
      problem.tensors(), [](const Tensor& tensor) { return tensor.role == ASSAY_ROLE_SCRATCH; });
}

/// About the least that a digest of its outputs can take.
Duration quickest_digest(const PosedProblem& problem) {
  constexpr uint64_t bytes_per_ns = 10;
  uint64_t bytes = 0;
  for (const Tensor& tensor : problem.tensors())
    bytes += is_output(tensor) ? dense_bytes(tensor) : 0;
  return 10us + Duration(bytes / bytes_per_ns);
}

}  // namespace

Verifier::Verifier(Subject subject, const Options& options)
    : checker_(std::move(subject), options.seed, options.rms_tolerance.value_or(0)),
      options_(options),
      check_seed_(derive_seed(~options.check_seed.value_or(options.seed), options.round)),
      samples_(checker_, "while timing: ") {
  options_.enabled = options.enabled && subject_.problem.table().check != nullptr;
}

void Verifier::before_timing() {
  const bool checks = options_.enabled && options_.round == 0;
  Duration last_run{};
  for (uint64_t pattern = checks ? patterns() : 1; pattern-- > 0;) {
    checker_.load(first_inputs(pattern));
    const auto start = Clock::now();
    subject_.run();
    last_run = Clock::now() - start;
    if (!checks) continue;
    checker_.check("", checker_.checks() == 0 ? Checker::Look::inputs_too : Checker::Look::outputs);
  }
  if (!options_.enabled) return;
  // The baseline is an untimed answer, so that a fault in the first sample differs from it.
  if (!has_scratch(subject_.problem) &&
      digests_in_a_sample * quickest_digest(subject_.problem) < std::max<Duration>(last_run, 5ms)) {
    digest_sample();
  }
  checker_.poison_outputs();
}

/// An output that varies needs whole checks, which would disturb the samples.
void Verifier::after_sample(Duration cost) {
  if (digest_cost_ && !samples_.varies() && cost >= digests_in_a_sample * *digest_cost_)
    digest_sample();
}

void Verifier::digest_sample() {
  const auto start = Clock::now();
  samples_.look();
  const Duration cost = std::max<Duration>(Clock::now() - start, quickest_digest(subject_.problem));
  digest_cost_ = std::min(digest_cost_.value_or(cost), cost);
}

void Verifier::between_timings() {
  if (options_.enabled) checker_.check("while running: ", Checker::Look::inputs_too);
  resume_timing();
}

void Verifier::resume_timing() {
  if (!options_.enabled) return;
  if (checker_.inputs() == first_inputs()) {
    checker_.poison_outputs();
  } else {
    checker_.load(first_inputs());
  }
}

void Verifier::after_timing(const Timed& timed) {
  if (!options_.enabled) return;
  check_timed_answer();
  checker_.sample_by(next_seed());
  try {
    check_further(timed);
  } catch (const WrongAnswer& wrong) {
    if (!options_.check_seed) throw;
    throw WrongAnswer(
        wrong.what() + (" (check_seed: " + std::to_string(*options_.check_seed) + ")"), wrong.dump);
  }
}

uint64_t Verifier::checksum() const {
  subject_.operation.collect();
  return with_dump(subject_.tensors, "", [&] { return checksum_of_outputs(subject_.tensors); });
}

Validation Verifier::validation() const {
  if (!options_.enabled) return {};
  return {.verdict = CheckVerdict::passed,
          .checks = checker_.checks(),
          .digests = samples_.compared() + repeats_,
          .coverage = join(checker_.coverage(), "; "),
          .error_of_bound = checker_.error_of_bound(),
          .rms_tolerance = options_.rms_tolerance,
          .rms_error = checker_.rms_error()};
}

Inputs Verifier::first_inputs(uint64_t pattern) const {
  return Inputs::of_suite(subject_.problem, pattern, options_.seed);
}

void Verifier::check_timed_answer() {
  checker_.check("after timing: ",
                 options_.round == 0 ? Checker::Look::inputs_too : Checker::Look::outputs);
}

/// How many trials confirm a time, and how many repeats there is time for, is up to the machine.
/// No other check's inputs or samples may rest on that, or a seed would not repeat a failure.
void Verifier::check_further(const Timed& timed) {
  const PosedProblem& problem = subject_.problem;
  const auto seed = static_cast<uint32_t>(next_seed());
  if (timed.claim && !has_scratch(problem) && std::ranges::any_of(problem.tensors(), is_input)) {
    confirm_time(*timed.claim, timed, seed);
  }
  const bool is_first = options_.round == 0;
  if (is_first && checker_.inputs() != Inputs::of_suite(problem, 0, seed)) {
    check_new_inputs(Inputs::of_suite(problem, 0, seed));
  }
  if (!has_scratch(problem)) check_repeats(timed);
  if (!is_first) return;

  checker_.sample_by(next_seed());
  check_with_a_few_changes(groups_to_change(problem));
  check_with_sentinels();
  // A large problem has time for the last pattern, and one other that it cannot foresee.
  const uint64_t other = 1 + next_seed() % (std::max<uint64_t>(patterns(), 3) - 2);
  for (uint64_t pattern = 1; pattern < patterns(); ++pattern) {
    if (is_small(problem) || pattern == other || pattern + 1 == patterns())
      check_new_inputs(Inputs::of_suite(problem, pattern, seed));
  }
  // On random inputs, a few changed terms can hide within a long sum's bound.
  if (patterns() > 1) check_with_a_few_changes(1);
  if (checker_.selects().is_null()) return;
  with_dump(subject_.tensors, "with one input changed: ", [&] {
    check_spots(checker_, next_seed(), std::max<Duration>(timed.for_repeats, 100ms));
  });
}

void Verifier::confirm_time(TimeClaim claim, const Timed& timed, uint32_t seed) {
  constexpr int most_measurements = 4;
  for (int measurements = 1;; ++measurements) {
    const auto contradiction = contradiction_of(claim, checker_, seed, timed.for_pairs);
    if (!contradiction) return;
    if (measurements == most_measurements) {
      throw WrongAnswer("its time is not that of the work: " + *contradiction + ", and " +
                            std::to_string(most_measurements) +
                            " measurements all went so; it keeps results from earlier operations, "
                            "or does less when it is timed",
                        {});
    }
    log(LogLevel::verbose, "measuring again: " + *contradiction);
    checker_.load(first_inputs());
    seed = static_cast<uint32_t>(derive_seed(seed, 0));
    claim = timed.measure_again();
    check_timed_answer();
  }
}

/// The outputs hold a checked answer. The budget counts each repeat as the quickest, so that a busy
/// machine takes longer rather than checks less.
void Verifier::check_repeats(const Timed& timed) {
  const Duration budget = timed.for_repeats;
  if (budget < 8 * quickest_digest(subject_.problem)) return;
  DigestCheck repeats(checker_, "in one of many operations on the same inputs: ");
  repeats.look();
  Duration quickest = Duration::max();
  const auto repeat = [&](uint64_t calls) {
    const auto start = agreed_now();
    checker_.poison_outputs();
    for (; calls > 0; --calls) {
      checker_.restore();
      subject_.run();
    }
    repeats.look();
    quickest = std::min<Duration>(quickest, agreed_now() - start);
  };

  // A thousand miss a fault of one call in 200 less than once in a hundred times.
  const int64_t most = options_.round == 0 ? 1000 : 200;
  const auto latest = agreed_now() + 8 * budget;
  int64_t done = 0;
  // A race may need a call just before it, as timed calls have. Chance decides, so that no count of
  // calls falls in step.
  do repeat(1 + derive_seed(~check_seed_, static_cast<uint64_t>(done)) % 2);
  while (++done < most && done * quickest < budget && agreed_now() < latest);

  // None of these goes unseen, so a fault in every 200th call cannot pass between them.
  constexpr int64_t in_a_row = 256;
  if (done < most && in_a_row * quickest < timed.for_slow_repeats) {
    for (int64_t each = 0; each < in_a_row; ++each) repeat(1);
  }
  repeats_ += repeats.compared();
}

void Verifier::check_new_inputs(Inputs inputs) {
  checker_.load(std::move(inputs));
  subject_.run();
  checker_.check("with new inputs after timing: ");
}

void Verifier::check_with_a_few_changes(size_t groups) {
  std::vector<size_t> inputs;
  for (const GuardedTensor& each : subject_.tensors) {
    if (is_input(each.tensor())) inputs.push_back(each.index());
  }
  for (size_t group = 0; group < groups; ++group) {
    subject_.begin_step("making inputs");
    bool changed = false;
    for (size_t at = group; at < inputs.size(); at += groups) {
      std::vector<Edit> edits = checker_.inputs().draw_edits(inputs[at], 8, next_seed());
      changed = changed || !edits.empty();
      checker_.apply(std::move(edits));
    }
    if (!changed) continue;
    checker_.restore();
    subject_.operation.repack();
    subject_.run();
    checker_.check("with a few inputs changed and the old output left in place: ");
  }
}

/// Once with each sign; a quick operation goes on, which shows one that skips a call in many.
void Verifier::check_with_sentinels() {
  const std::string when = "with the same inputs and a few wrong outputs: ";
  const uint64_t runs = is_small(subject_.problem) ? 16 : 2;
  const auto enough = agreed_now() + 250ms;
  for (uint64_t run = 0; run < runs && (run < 2 || agreed_now() < enough); ++run) {
    subject_.begin_step("making inputs");
    checker_.restore();
    const Sentinels sentinels(subject_.tensors, derive_seed(~check_seed_, run), run % 2 == 1);
    subject_.run();
    const auto survivor = sentinels.survivor();
    if (!survivor) continue;
    // An integer output may carry state from one operation to the next; the workload knows.
    if (!has_nan(subject_.tensors[survivor->tensor].tensor().dtype)) {
      checker_.check(when);
      continue;
    }
    throw WrongAnswer(when + survivor->what(), dump_around(subject_.tensors, *survivor));
  }
}

/// An approximate solution cannot give the exact answers that other patterns may need.
uint64_t Verifier::patterns() const {
  if (options_.rms_tolerance) return 1;
  return std::max<uint64_t>(subject_.problem.table().patterns, 1);
}

}  // namespace assay::host
