#include "host/plan/knob_walk.hpp"

#include <algorithm>
#include <set>

#include "host/suite/expression.hpp"

namespace assay::host {
namespace {

/// A constraint, or one operand of its &&.
struct Conjunct {
  std::string text;
  std::set<size_t> unset_knobs;
};

std::vector<Conjunct> conjuncts_in(const KnobSpace& space) {
  std::vector<Conjunct> conjuncts;
  for (const LocatedText& constraint : space.constraints) {
    for (const std::string_view text : conjuncts_of(constraint.text)) {
      Conjunct conjunct{std::string(text), {}};
      try {
        evaluate(text, [&](std::string_view name) {
          const auto knob = std::ranges::find(space.knobs, name, &Knob::name);
          if (knob != space.knobs.end())
            conjunct.unset_knobs.insert(static_cast<size_t>(knob - space.knobs.begin()));
          return Value();
        });
      } catch (const Invalid&) {
        continue;  // Such as 1 / 0 behind a guard, which only the whole constraint can judge.
      }
      conjuncts.push_back(std::move(conjunct));
    }
  }
  return conjuncts;
}

}  // namespace

struct KnobWalk::Layout {
  /// Knobs with one value come first, as they are set only once. Then come those of the conjunct
  /// that the fewest settings complete, and so on; and last those that no conjunct names.
  Layout(const KnobSpace& space, Value its_params, const Value* its_facts)
      : knobs(space.knobs), params(std::move(its_params)), facts(its_facts), due(1) {
    std::vector<Conjunct> waiting = conjuncts_in(space);
    take_due(waiting);
    for (size_t knob = 0; knob < knobs.size(); ++knob) {
      if (knobs[knob].values.size() == 1) add(knob, waiting);
    }
    const auto cost = [&](const Conjunct& conjunct) {
      double settings = 1;
      for (const size_t knob : conjunct.unset_knobs)
        settings *= static_cast<double>(knobs[knob].values.size());
      return settings;
    };
    while (!waiting.empty())
      add(*std::ranges::min_element(waiting, {}, cost)->unset_knobs.begin(), waiting);
    for (size_t knob = 0; knob < knobs.size(); ++knob) {
      if (std::ranges::count(order, knob) == 0) add(knob, waiting);
    }
  }

  void add(size_t knob, std::vector<Conjunct>& waiting) {
    order.push_back(knob);
    due.emplace_back();
    for (Conjunct& conjunct : waiting) conjunct.unset_knobs.erase(knob);
    take_due(waiting);
  }

  void take_due(std::vector<Conjunct>& waiting) {
    const auto is_due = [](const Conjunct& each) { return each.unset_knobs.empty(); };
    for (const Conjunct& conjunct : waiting) {
      if (is_due(conjunct)) due.back().push_back(conjunct.text);
    }
    std::erase_if(waiting, is_due);
  }

  std::vector<Knob> knobs;
  Value params;
  const Value* facts;
  std::vector<size_t> order;  ///< In which the knobs are set.
  std::vector<Words> due;     ///< For each count of set knobs, the conjuncts that it completes.
};

KnobWalk::KnobWalk(const KnobSpace& space, const Value& params, const Value* facts)
    : layout_(std::make_shared<const Layout>(space, params, facts)),
      start_(space.first()),
      point_(start_) {}

void KnobWalk::restart(const Point& start) {
  start_ = point_ = start;
  level_ = 0;
  steps_ = 0;
  has_ended_ = false;
}

KnobWalk::Check KnobWalk::check(size_t level) const {
  const Layout& layout = *layout_;
  const KnobValues values = [&](std::string_view name) {
    const auto knob = std::ranges::find(layout.knobs, name, &Knob::name);
    if (knob == layout.knobs.end()) return Value();
    return knob->values[point_[static_cast<size_t>(knob - layout.knobs.begin())]];
  };
  try {
    const auto is_met = [&](const std::string& text) {
      return constraint_holds(text, values, layout.params, layout.facts);
    };
    return std::ranges::all_of(layout.due[level], is_met) ? Check::holds : Check::fails;
  } catch (const Invalid&) {
    return Check::invalid;
  }
}

void KnobWalk::move_on() {
  for (; level_ > 0; --level_) {
    const size_t knob = layout_->order[level_ - 1];
    if (++point_[knob] == layout_->knobs[knob].values.size()) point_[knob] = 0;
    if (point_[knob] != start_[knob]) return;
  }
  has_ended_ = true;
}

std::optional<Point> KnobWalk::next(uint64_t until_step) {
  while (!has_ended_ && steps_ < until_step) {
    ++steps_;
    const Check found = check(level_);
    if (found == Check::holds && level_ < point_.size()) {
      ++level_;
      continue;
    }
    std::optional<Point> point;
    if (found != Check::fails) point = point_;
    move_on();
    if (point) return point;
  }
  return std::nullopt;
}

std::optional<std::vector<Point>> list_settings(const KnobSpace& space, const Value& params,
                                                const Value* facts, uint64_t most) {
  const bool is_small = space.size() <= static_cast<double>(most);
  if (!is_small && space.constraints.empty()) return std::nullopt;
  const uint64_t most_steps = is_small ? UINT64_MAX : 100'000;
  KnobWalk walk(space, params, facts);
  std::vector<Point> points;
  while (auto point = walk.next(most_steps)) {
    if (points.size() == most) return std::nullopt;
    points.push_back(std::move(*point));
  }
  if (!walk.has_ended()) return std::nullopt;
  std::ranges::sort(points);
  return points;
}

}  // namespace assay::host
