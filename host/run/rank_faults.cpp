#include "host/run/rank_faults.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "host/run/request.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

using Places = std::vector<size_t>;

class FaultFinder {
 public:
  FaultFinder(const std::vector<RankState>& ranks, Duration step_limit)
      : ranks_(ranks), step_limit_(step_limit), all_(ranks.size()) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  RankFault find() const {
    // These two are a rank's own findings, and no effect of another's end.
    if (const Places wrong = with_status(Status::wrong); !wrong.empty()) return as(wrong.front());
    if (const Places skipped = with_status(Status::skipped); !skipped.empty()) {
      RankFault fault = as(skipped.front());
      fail(fault.round, fault.round.message);
      return fault;
    }
    const Places silent = those(all_, [&](const RankState& rank) {
      return !rank.report &&
             rank.silent_for > std::max<Duration>(step_limit_ / 2, std::chrono::seconds(2));
    });
    if (!silent.empty())
      return {silent, round_for({Status::timeout, "its node stopped answering"}, {})};

    Places ended = those(all_, [](const RankState& rank) {
      return rank.report && rank.report->round.status != Status::ok;
    });
    if (ended.empty()) return {all_, round_for({Status::failed, "the ranks fell out of step"}, {})};
    std::ranges::sort(ended, {}, [&](size_t rank) { return ranks_[rank].arrival; });
    if (ranks_[ended.front()].has_status(Status::timeout)) return hang();
    // The others may notice a death, and fail, before its own agent has told of it.
    return as(narrowed(ended, [](const RankState& rank) {
                return rank.has_status(Status::crashed);
              }).front());
  }

 private:
  Places those(Places places, const auto& fits) const {
    std::erase_if(places, [&](size_t rank) { return !fits(ranks_[rank]); });
    return places;
  }
  /// Those that fit, or all if none does.
  Places narrowed(const Places& places, const auto& fits) const {
    const Places fitting = those(places, fits);
    return fitting.empty() ? places : fitting;
  }
  Places with_status(Status status) const {
    return those(all_, [&](const RankState& rank) { return rank.has_status(status); });
  }

  /// With all that say the same.
  RankFault as(size_t first) const {
    const Round& round = ranks_[first].report.value().round;
    return {those(all_,
                  [&](const RankState& rank) {
                    return rank.has_status(round.status) &&
                           rank.report->round.message == round.message;
                  }),
            round};
  }

  /// All that are inside the operation run out of time together, but those that wait there poll.
  RankFault hang() const {
    const Places stuck = those(
        all_, [](const RankState& rank) { return !rank.waiting && !rank.has_status(Status::ok); });
    const Places idle = narrowed(
        stuck, [&](const RankState& rank) { return rank.pulse.idle_for > step_limit_ / 2; });
    const RankState& first = ranks_[idle.at(0)];
    const std::string cause = first.has_status(Status::timeout)
                                  ? first.report->round.message
                                  : fmt::format("timed out after {} while {}",
                                                exact_time_text(step_limit_), first.pulse.step);
    return {idle, round_for({Status::timeout, cause}, {})};
  }

  const std::vector<RankState>& ranks_;
  Duration step_limit_;
  Places all_;
};

}  // namespace

RankFault find_rank_fault(const std::vector<RankState>& ranks, Duration step_limit) {
  return FaultFinder(ranks, step_limit).find();
}

}  // namespace assay::host
