// Which setting of one solution's knobs to try next. It knows no device: it is only told the costs.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "host/measure/chance.hpp"
#include "host/plan/knob_walk.hpp"
#include "host/tune/surrogate.hpp"

namespace assay::host {

enum class SearchOrder { guided, random, exhaustive };
constexpr std::array<std::string_view, 3> names_of(SearchOrder /*type*/) {
  return {"guided", "random", "exhaustive"};
}

/// What decides which settings of a space are allowed, besides its constraints.
struct SearchScope {
  Value params{};
  const Value* facts = nullptr;
  /// Asked now and then while an allowed setting is hard to find. It may throw.
  std::function<bool()> has_time = [] { return true; };
  /// If these are given, no others are allowed.
  std::optional<std::vector<Point>> settings{};
};

/// Nothing if the setting has a value that the space lacks.
std::optional<Point> point_in(const KnobSpace& space, const Value& setting);

class Search {
 public:
  using Filter = std::function<bool(const Value& setting)>;

  /// It starts with the first value of each knob: a plugin's defaults. `allows` has the last word
  /// on a setting, and must allow none that the space's constraints rule out. It may be null if the
  /// scope lists the settings.
  Search(KnobSpace space, Filter allows, SearchOrder order, uint64_t seed, SearchScope scope = {});

  /// Has it try this setting before its defaults, if it is allowed and new. Returns whether it is.
  bool start_with(const Value& setting);
  /// An allowed setting that it has neither given nor been told of. Nothing if it finds no more.
  /// Several may be taken before their costs are known.
  std::optional<Value> next();
  /// Whether `next` has given nothing though some settings were never looked at.
  bool gave_up() const { return gave_up_; }
  /// A time or an energy; infinite if there is none. A setting outside the space is passed over.
  void tell(const Value& setting, double cost);

  bool allows(const Value& setting) const;
  /// How many are allowed; or for a space too large to count, how many there are.
  double size() const { return listed_ ? static_cast<double>(listed_->size()) : space_.size(); }

 private:
  bool is_allowed(const Point& point) const;
  bool is_open(const Point& point) const { return !tried_.contains(point) && is_allowed(point); }
  std::optional<Point> choose();
  std::optional<Point> next_listed();
  std::optional<Point> next_walked();
  std::optional<Point> next_at_random();
  std::optional<Point> next_regular();
  std::optional<Point> next_by_model();
  std::vector<Point> sample(size_t count);
  std::vector<Point> neighbours_of(const Point& centre);
  Point any_point();
  Point random_point();
  Point mutated(Point point, uint64_t changes);

  KnobSpace space_;
  std::vector<Point> places_;  ///< For each knob: where each of its values went in the sorting.
  Filter allows_;
  SearchOrder order_;
  Chance chance_;
  Surrogate surrogate_;
  std::function<bool()> has_time_;
  KnobWalk walk_;
  std::optional<std::vector<Point>> listed_;  ///< Every allowed one, in order, if they are few.
  std::vector<size_t> turns_;  ///< The places in that list still to come, last first.
  std::deque<Point> starts_;   ///< The last is the defaults.
  bool is_sparse_ = false;     ///< Whether settings drawn blindly are seldom allowed.
  bool gave_up_ = false;
  std::set<Point> tried_;
};

}  // namespace assay::host
