#include "host/tune/joint_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::host {
namespace {

constexpr size_t joint_finalists = 3;

class JointSearch {
 public:
  JointSearch(std::vector<ProblemSearch*> problems, const TuneOptions& options)
      : problems_(std::move(problems)) {
    for (const SolutionSpace& solution : problems_.front()->solutions()) {
      const std::string& name = names_.emplace_back(solution.about.solution);
      const auto allows = [this, name](const Value& knobs) {
        return all([&](const ProblemSearch& each) { return each.allows(name, knobs); });
      };
      Search& search = screening_.add(
          Search(solution.space, allows, options.order, solution.seed, solution.scope));
      for (const ProblemSearch* problem : problems_) {
        for (const TuningRecord& leader : problem->leaders()) {
          if (leader.solution == name) search.start_with(leader.knobs);
        }
      }
    }
  }
  JointSearch(const JointSearch&) = delete;
  JointSearch& operator=(const JointSearch&) = delete;

  void run() {
    for (size_t solution = 0; solution < names_.size(); ++solution) {
      const std::string& name = names_[solution];
      for (const Value& knobs : problems_.front()->tried_of(name)) {
        if (all([&](const ProblemSearch& each) { return each.has_tried(name, knobs); }))
          evaluate({solution, knobs});
      }
    }
    // However small the budget, there must be one to choose.
    while (tries_ == 0 || all([](const ProblemSearch& each) { return each.has_budget(); })) {
      const std::optional<Candidate> candidate = screening_.next();
      if (!candidate) break;
      evaluate(*candidate);
    }
    for (const auto& [cost, candidate] : best_) {
      for (ProblemSearch* problem : problems_)
        problem->make_finalist(names_[candidate.solution], candidate.knobs);
    }
  }

 private:
  bool all(const std::function<bool(const ProblemSearch&)>& holds) const {
    return std::ranges::all_of(problems_, [&](const ProblemSearch* each) { return holds(*each); });
  }

  void evaluate(const Candidate& candidate) {
    double logs = 0;
    for (ProblemSearch* problem : problems_) {
      logs += std::log(problem->cost_for(names_[candidate.solution], candidate.knobs));
      if (!std::isfinite(logs)) break;
    }
    ++tries_;
    screening_.tell(candidate, std::exp(logs / static_cast<double>(problems_.size())));
    if (std::isfinite(logs)) best_.emplace(logs, candidate);
    if (best_.size() > joint_finalists) best_.erase(std::prev(best_.end()));
  }

  std::vector<ProblemSearch*> problems_;
  Words names_;
  Screening screening_;
  uint64_t tries_ = 0;
  std::multimap<double, Candidate> best_;
};

}  // namespace

void search_jointly(std::list<ProblemSearch>& problems, const TuneOptions& options) {
  std::vector<ProblemSearch*> searched;
  for (ProblemSearch& problem : problems) {
    if (!problem.solutions().empty()) searched.push_back(&problem);
  }
  if (!searched.empty()) JointSearch(std::move(searched), options).run();
}

}  // namespace assay::host
