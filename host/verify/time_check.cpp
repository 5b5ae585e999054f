#include "host/verify/time_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "common/text.hpp"
#include "host/measure/statistics.hpp"
#include "host/verify/kept_answer.hpp"
#include "host/verify/lockstep.hpp"
#include "host/verify/sentinels.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// A few elements of the outputs, as they are at the moment that an operation ends.
class Snapshot {
 public:
  Snapshot(const GuardedTensors& tensors, uint64_t per_output, uint64_t seed) {
    for (const GuardedTensor& output : tensors) {
      if (!is_output(output.tensor())) continue;
      const uint64_t count = element_count(output.tensor());
      const uint64_t stretch = ceil_div(count, per_output);
      // From the end, which is most often written last.
      for (uint64_t back = 0; back < count; back += stretch) {
        const uint64_t further = derive_seed(seed, back) % std::min(stretch, count - back);
        const uint64_t index = count - 1 - (back == 0 ? 0 : back + further);
        places_.push_back({&output, index, output.read_element(index)});
      }
    }
  }

  void require_unchanged() const {
    for (const auto& [output, index, element] : places_) {
      if (output->read_element(index) == element) continue;
      throw WrongAt(output->index(), index,
                    element_name(output->tensor(), index) +
                        " changed after the operation had ended; wait for all of its threads and "
                        "queues before it returns");
    }
  }

 private:
  struct Place {
    const GuardedTensor* output;
    uint64_t index;
    std::vector<std::byte> element;
  };
  std::vector<Place> places_;
};

void run_as_if_timed(const Timer& timer) {
  Duration spent{};
  for (uint64_t operations = 1; spent < 500us; operations *= 2) spent += timer(operations).cost;
}

/// Judges the trials of one kind, and says when those that were too slow are enough.
class Trials {
 public:
  Trials(const TimeClaim& claim, const OpenDevice& device)
      : claim_(claim),
        is_on_cpu_(device.is_cpu()),
        slack_ns_(device.has_queue() ? 2e3 : std::clamp(2 * claim.time_ns, 500.0, 2e3)) {}

  uint64_t count() const { return count_; }

  /// `usual_ns` is what an honest operation takes in a trial's circumstances.
  bool confirms(double time_ns, double usual_ns) {
    limit_ns_ = 1.25 * usual_ns + slack_ns_;
    return time_ns <= limit_ns_ + unlearnt_ns();
  }

  /// Call it straight after a trial that did not confirm. Returns whether to try again.
  bool note_slow(double time_ns) {
    const bool is_short = claim_.time_ns < 2e6;  // The margin of a longer one covers its branches.
    if (is_on_cpu_ && is_short && time_ns <= limit_ns_ + most_unlearnt_ns()) watch_learning();
    least_ns_ = std::min(least_ns_, time_ns);
    const uint64_t fewest = least_ns_ > 8 * limit_ns_ + most_unlearnt_ns() ? 4 : 8;
    return ++count_ < fewest || (count_ < 32 && agreed_now() < enough_);
  }

  std::string describe(const char* inputs) const {
    return fmt::format("a timed operation took {}, but the quickest of {} {} took {}",
                       time_text(claim_.time_ns), count_, inputs, time_text(least_ns_));
  }

 private:
  /// A processor learns the branches of an operation that is repeated, and an honest kernel loses
  /// that on new inputs. On a Zen 5 a sort or a relu lost up to 15 times its time, and 170 us.
  double most_unlearnt_ns() const { return std::min(24 * claim_.time_ns, 5e5); }

  void watch_learning() {
    for (double& least_ns : next_ns_) least_ns = std::min(least_ns, claim_.timer(1).time_ns);
    run_as_if_timed(claim_.timer);
    learnt_ns_ = std::min(learnt_ns_, claim_.timer(1).time_ns);
    ++watched_;
  }

  /// Learning is gradual, where a kept answer falls from its full time to its last in one step,
  /// however many calls it waits for. So the first operation that has made up half of the loss
  /// tells them apart: on that processor it still had a ninth of it. Losses are over a later
  /// operation and not the samples, so that drift cancels.
  double unlearnt_ns() const {
    if (watched_ < 5) return 0;
    const auto loss_of = [&](double time_ns) { return time_ns - learnt_ns_; };
    const auto halfway = std::ranges::find_if(
        next_ns_, [&](double time_ns) { return loss_of(time_ns) < loss_of(least_ns_) / 2; });
    const bool is_level = loss_of(next_ns_.back()) > 0.9 * loss_of(next_ns_.front());
    if (halfway == next_ns_.end() && is_level) return 0;
    const double time_ns = halfway != next_ns_.end() ? *halfway : next_ns_.back();
    return std::clamp(12 * loss_of(time_ns), 0.0, most_unlearnt_ns());
  }

  const TimeClaim& claim_;
  bool is_on_cpu_;
  double slack_ns_;  ///< For timing one operation, where a sample is the mean of many.
  Clock::time_point enough_ = agreed_now() + 250ms;
  uint64_t count_ = 0;
  double limit_ns_ = 0;
  double least_ns_ = INFINITY;
  uint64_t watched_ = 0;
  std::vector<double> next_ns_ = std::vector<double>(16, INFINITY);  ///< After a slow trial.
  double learnt_ns_ = INFINITY;
};

class TimeCheck {
 public:
  TimeCheck(const TimeClaim& claim, Checker& checker, uint64_t seed)
      : claim_(claim),
        checker_(checker),
        subject_(checker.subject()),
        timed_(checker.inputs()),
        seed_(seed) {
    const Value& repacked = subject_.operation.details()["repacked"];
    for (const GuardedTensor& each : subject_.tensors) {
      if (!is_input(each.tensor())) continue;
      if (!subject_.problem.may_mix(each.index())) whole_.push_back(each.index());
      input_bytes_ += dense_bytes(each.tensor());
      if (std::ranges::count(repacked.list(), Value(each.tensor().name)) == 0)
        editable_.push_back(each.index());
    }
    edits_need_repack_ = subject_.operation.repacks() && repacked.list().empty();
  }

  /// An operation straight after others, with a few elements changed in between. A kernel cannot
  /// tell it from a timed one by a count or by the gap before it, and its caches are as warm.
  std::optional<std::string> with_a_few_changes() {
    const double usual_ns = std::max(claim_.time_ns, time_after_idle_edits());
    const std::string when =
        "straight after other operations, with a few inputs changed and the old output left in "
        "place: ";
    for (Trials trials(claim_, subject_.device);;) {
      // Many changes show more, and few leave a shorter gap.
      const bool is_wide = trials.count() < 3 && !subject_.device.has_queue();
      std::vector<Edit> edits = draw_edits(is_wide ? 8 : 1);
      run_as_if_timed(claim_.timer);
      std::optional<Sentinels> sentinels;
      if (is_wide) sentinels.emplace(subject_.tensors, next_seed(), false);
      const double time_ns = time_after(std::move(edits));
      if (const auto survivor = sentinels ? sentinels->survivor() : std::nullopt) {
        if (has_nan(subject_.tensors[survivor->tensor].tensor().dtype))
          throw WrongAnswer(when + survivor->what(), dump_around(subject_.tensors, *survivor));
      }
      if (may_edit_an_index() || trials.confirms(time_ns, usual_ns)) break;
      if (!trials.note_slow(time_ns)) return trials.describe("with a few inputs changed");
    }
    checker_.check(when);
    return std::nullopt;
  }

  /// A pair is free of drift, so what this finds needs no second measurement.
  void require_nothing_kept(Duration budget) {
    const uint64_t pattern = pattern_that_varies();
    const PairedTrial trial = [&](const std::function<void()>& prepare) {
      const Inputs inputs(subject_.problem, pattern, next_seed());
      const auto time_and_repeat = [&] {
        const double time_ns = time_on(inputs, prepare);
        run_as_if_timed(claim_.timer);
        return time_ns;
      };
      return PairOfTimes{.unseen_ns = time_and_repeat(), .seen_ns = time_and_repeat()};
    };
    const auto saving_ns = sure_saving_ns(trial, subject_.device, claim_.time_ns, budget);
    if (!saving_ns) return;
    throw WrongAnswer(
        fmt::format("its time is not that of the work: a timed operation took {}, but "
                    "one takes {} more on inputs that it has not seen before; it "
                    "keeps results from earlier operations",
                    time_text(claim_.time_ns), time_text(*saving_ns)),
        {});
  }

  /// An operation on wholly new inputs, of whose answer no part can have been kept. Writing them
  /// cools caches and lets threads fall asleep, so a slow one is held against controls: operations
  /// after the timed inputs have been written again.
  std::optional<std::string> with_new_inputs() {
    const uint64_t pattern = pattern_that_varies();
    std::vector<double> controls_ns;
    double usual_ns = claim_.time_ns;
    for (Trials trials(claim_, subject_.device);;) {
      const uint64_t seed = seed_ + trials.count();
      const double time_ns = time_on(Inputs::of_suite(subject_.problem, pattern, seed));
      const Snapshot at_end(subject_.tensors, subject_.device.has_queue() ? 4 : 16, next_seed());
      if (trials.confirms(time_ns, usual_ns)) {
        const std::string when =
            fmt::format("with new inputs after timing, those of seed {}: ", seed);
        checker_.check(when);
        with_dump(subject_.tensors, when, [&] { at_end.require_unchanged(); });
        if (time_ns > 4 * claim_.time_ns) check_with_no_gap(pattern);
        return std::nullopt;
      }
      if (!trials.note_slow(time_ns)) return trials.describe("on new inputs");
      checker_.write_inputs(timed_);
      run_as_if_timed(claim_.timer);
      do controls_ns.push_back(time_on(timed_));
      while (controls_ns.size() < 2);
      const double control_ns = sorted(controls_ns)[(controls_ns.size() - 1) / 2];
      usual_ns = std::clamp(control_ns, claim_.time_ns, coldest_ns());
    }
  }

 private:
  uint64_t next_seed() { return derive_seed(~seed_, draws_++); }

  /// A changed index sends an honest kernel to memory that no cache holds. Only the controls of the
  /// trial on new inputs allow for that.
  bool may_edit_an_index() const {
    return input_bytes_ > 32 << 10 && std::ranges::any_of(editable_, [&](size_t tensor) {
             const assay_dtype dtype = subject_.tensors[tensor].tensor().dtype;
             return !has_nan(dtype) && dtype != ASSAY_I8 && unpacked_type(dtype) == dtype;
           });
  }

  /// The most that a cold start explains. Waking threads can dwarf a tiny problem, and what
  /// follows a repacking is the solution's own affair.
  double coldest_ns() const {
    if (input_bytes_ <= 1 << 20 || subject_.operation.repacks()) return INFINITY;
    return 1000 * claim_.time_ns + 1e6;
  }

  double time_one() const {
    subject_.device.sync();
    const double time_ns = claim_.timer(1).time_ns;
    subject_.operation.collect();
    return time_ns;
  }

  double time_on(
      const Inputs& inputs, const std::function<void()>& prepare = [] {}) {
    // An input that is made whole takes long and cools the caches, but only for a new seed. So it
    // is made beforehand, and trials and controls start alike.
    for (const size_t tensor : whole_) {
      std::vector<std::byte> element(dtype_bytes(subject_.tensors[tensor].tensor().dtype));
      inputs.make(tensor, 0, element);
    }
    if (!whole_.empty()) run_as_if_timed(claim_.timer);
    checker_.write_inputs(inputs);
    prepare();
    return time_one();
  }

  double time_after(std::vector<Edit> edits) {
    checker_.apply(std::move(edits));
    if (edits_need_repack_) subject_.operation.repack();
    return time_one();
  }

  std::vector<Edit> draw_edits(uint64_t per_input) {
    std::vector<Edit> edits;
    for (const size_t tensor : editable_) {
      std::ranges::move(checker_.inputs().draw_edits(tensor, per_input, next_seed()),
                        std::back_inserter(edits));
    }
    return edits;
  }

  /// What an operation takes after edits that change nothing, where writing drains a queue or
  /// causes a repacking, or where one operation alone overlaps with none, as a collective's do.
  /// Elsewhere a write is too short to matter, and it is 0.
  double time_after_idle_edits() {
    constexpr double most_for_queue_ns = 2e6;
    const bool waits = subject_.device.has_queue() && claim_.time_ns < 10 * most_for_queue_ns;
    const bool is_unbounded = edits_need_repack_ || is_rank();
    if (!waits && !is_unbounded) return 0;
    std::array<double, 3> times_ns{};
    for (double& time_ns : times_ns) {
      std::vector<Edit> edits = draw_edits(1);
      for (Edit& edit : edits) checker_.inputs().make_idle(edit);
      run_as_if_timed(claim_.timer);
      time_ns = time_after(std::move(edits));
    }
    if (is_unbounded) return median(times_ns);
    return std::min(median(times_ns), claim_.time_ns + most_for_queue_ns);
  }

  /// The timed one, unless its inputs are the same for every seed.
  uint64_t pattern_that_varies() {
    const Inputs other(subject_.problem, 0, next_seed());
    for (const GuardedTensor& each : subject_.tensors) {
      if (!is_input(each.tensor())) continue;
      std::vector<std::byte> one(std::min<uint64_t>(dense_bytes(each.tensor()), 64 << 10));
      std::vector<std::byte> another = one;
      timed_.make_of(0, each.index(), 0, one);
      other.make_of(0, each.index(), 0, another);
      if (one != another) return 0;
    }
    return subject_.problem.table().patterns > 1 ? 1 : 0;
  }

  /// A kernel that works only after a gap is slow in the controls too, and a few changes do not
  /// move a maximum or a long sum. So this replaces all of the inputs, in small pieces between
  /// operations, and leaves it no gap.
  void check_with_no_gap(uint64_t pattern) {
    if (subject_.device.has_queue() || subject_.operation.repacks() || checker_.has_in_out() ||
        input_bytes_ > 16 << 20 || !whole_.empty()) {
      return;
    }
    constexpr double all_operations_ns = 5e6;
    const double piece_bytes =
        static_cast<double>(input_bytes_) * std::min(claim_.time_ns / all_operations_ns, 1.0);
    const auto enough = agreed_now() + 100ms;
    checker_.write_inputs_in_pieces({subject_.problem, pattern, next_seed()},
                                    std::max<uint64_t>(static_cast<uint64_t>(piece_bytes), 256),
                                    [&] {
                                      if (agreed_now() < enough) subject_.run();
                                    });
    subject_.run();
    checker_.check("with inputs that were replaced bit by bit between operations: ");
  }

  const TimeClaim& claim_;
  Checker& checker_;
  const Subject& subject_;
  Inputs timed_;
  uint64_t seed_;
  uint64_t draws_ = 0;
  uint64_t input_bytes_ = 0;
  std::vector<size_t> editable_;  ///< The inputs, but for those that it says it repacks.
  std::vector<size_t> whole_;     ///< The inputs that may not be mixed.
  bool edits_need_repack_ = false;
};

}  // namespace

std::optional<std::string> contradiction_of(const TimeClaim& claim, Checker& checker, uint32_t seed,
                                            Duration for_pairs) {
  TimeCheck check(claim, checker, seed);
  if (auto found = check.with_a_few_changes()) return found;
  if (for_pairs > Duration{}) check.require_nothing_kept(for_pairs);
  return check.with_new_inputs();
}

}  // namespace assay::host
