#include "host/tune/tuner.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "host/abi/facts.hpp"
#include "host/tune/joint_search.hpp"
#include "host/tune/problem_search.hpp"

namespace assay::host {
namespace {

using ProblemGroup = std::vector<const TuningProblem*>;

/// Those that are searched together.
std::vector<ProblemGroup> groups_of(const std::vector<TuningProblem>& problems, bool by_family) {
  std::vector<ProblemGroup> groups;
  std::map<std::string, size_t> places;
  for (const TuningProblem& each : problems) {
    const auto [place, is_new] =
        places.try_emplace(by_family ? each.about.family() : each.about.contest(), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&each);
  }
  return groups;
}

class Tuner {
 public:
  Tuner(const TuneOptions& options, std::vector<TuningRecord> known, const RecordedRun& earlier,
        Journal& journal)
      : options_(options), known_(std::move(known)), journal_(journal) {
    for (const SearchRecord& search : earlier.searches) finished_.insert(search.id);
    std::set<std::string> seeding;
    for (const RecordedCase& each : earlier.cases) {
      const Case& about = each.about;
      recorded_[about.contest()].push_back(&each);
      // The best of the screening is the first finalist.
      if (about.stage == Stage::finalist && each.rounds.back().status == Status::ok &&
          seeding.insert(about.id_with("")).second) {
        const std::string model =
            Facts(earlier.run.value().facts_of(about.device_id())).name().value_or("");
        known_.push_back({about.problem, about.backend, model, about.settings, about.solution,
                          each.rounds.back().knobs});
        known_.back().params = about.params;
      }
    }
  }

  void tune(const ProblemGroup& group) {
    const auto is_finished = [&](const TuningProblem* each) {
      return finished_.contains(each->about.contest());
    };
    if (std::ranges::all_of(group, is_finished)) return;

    std::list<ProblemSearch> searches;
    const size_t known_before = known_.size();
    for (const TuningProblem* problem : group) {
      ProblemSearch& search = searches.emplace_back(options_, *problem->evaluator, known_);
      for (const RecordedCase* each : recorded_[problem->about.contest()]) search.recall(*each);
      search.screen(group.size() > 1 ? 0.5 : 1);
      learn_from(search);
    }
    if (group.size() > 1) search_jointly(searches, options_);

    known_.resize(known_before);  // A leader may yet fail in the finals.
    auto problem = group.begin();
    for (ProblemSearch& search : searches) {
      SearchRecord record = search.finish();
      record.id = (*problem)->about.contest();
      if (!is_finished(*problem++)) journal_.add(record);
      learn_from(search);
    }
  }

 private:
  void learn_from(const ProblemSearch& search) {
    for (TuningRecord& leader : search.leaders()) known_.push_back(std::move(leader));
  }

  const TuneOptions& options_;
  std::vector<TuningRecord> known_;
  Journal& journal_;
  std::set<std::string> finished_;
  std::map<std::string, std::vector<const RecordedCase*>> recorded_;
};

}  // namespace

void tune_problems(const std::vector<TuningProblem>& problems, const TuneOptions& options,
                   std::vector<TuningRecord> known, const RecordedRun& earlier, Journal& journal) {
  Tuner tuner(options, std::move(known), earlier, journal);
  for (const ProblemGroup& group : groups_of(problems, options.across.has_value()))
    tuner.tune(group);
}

}  // namespace assay::host
