// Which setting of one solution's knobs to try next. It knows no device: it is only told the times.
#pragma once

#include <array>
#include <functional>
#include <set>

#include "host/measure/chance.hpp"
#include "host/tune/surrogate.hpp"

namespace assay::host {

enum class SearchOrder { guided, random, exhaustive };
constexpr std::array<std::string_view, 3> names_of(SearchOrder /*type*/) {
  return {"guided", "random", "exhaustive"};
}

class Search {
 public:
  using Filter = std::function<bool(const Value& setting)>;

  /// It starts with the first value of each knob: a plugin's defaults.
  Search(KnobSpace space, Filter allows, SearchOrder order, uint64_t seed);

  /// A setting that is allowed and has not been told of. Nothing if it can find no more.
  std::optional<Value> next();
  /// Infinite if it gave no time. A setting that is not in the space is passed over.
  void tell(const Value& setting, double time_ns);

  /// How many are allowed; or for a space too large to count, how many there are.
  double size() const { return listed_ ? static_cast<double>(listed_->size()) : space_.size(); }

 private:
  bool is_open(const Point& point) const;
  std::optional<Point> next_in_turn();
  std::optional<Point> next_at_random();
  std::optional<Point> next_by_promise();
  Point random_point();
  Point neighbour_of(Point point);

  KnobSpace space_;
  Point defaults_;
  Filter allows_;
  SearchOrder order_;
  Chance chance_;
  Surrogate surrogate_;
  std::optional<std::vector<Point>> listed_;  ///< Every allowed one, if the space is small.
  std::optional<Point> turn_;
  std::set<Point> tried_;
  size_t latest_lead_ = 0;  ///< How many had been observed when the fastest was.

  std::vector<Observation> observations_;  ///< The fastest first.
};

}  // namespace assay::host
