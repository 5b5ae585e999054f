#include "host/tune/search.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

constexpr uint64_t most_to_list = 20'000;
constexpr size_t most_draws = 2'000;                 // For settings that the constraints allow.
constexpr uint64_t most_walk_steps = 3 * max_cases;  // Enough for all that need no budget.
constexpr uint64_t short_walk_steps = 4'096;
constexpr size_t drawn_for_a_start = 5;
constexpr size_t drawn_for_the_model = 700;
constexpr size_t drawn_around_a_leader = 120;
constexpr size_t most_values_near_a_leader = 32;  // Of one knob.

uint32_t place_of(const Knob& knob, const Value& value) {
  auto found = std::ranges::find(knob.values, value);
  if (found == knob.values.end()) {  // A plugin spells the suite's value in its own way.
    found = std::ranges::find(knob.values, lower(spell(value)),
                              [](const Value& each) { return lower(spell(each)); });
  }
  return static_cast<uint32_t>(found - knob.values.begin());
}

/// Puts numbers in ascending order, and returns where each value of each knob is now.
std::vector<Point> put_in_order(KnobSpace& space) {
  std::vector<Point> places;
  for (Knob& knob : space.knobs) {
    const Value::List before = knob.values;
    Point order(before.size());
    std::iota(order.begin(), order.end(), 0);
    if (std::ranges::all_of(before, &Value::is_number))
      std::ranges::sort(order, {}, [&](uint32_t each) { return before[each].real(); });
    Point& now = places.emplace_back(order.size());
    for (uint32_t place = 0; place < order.size(); ++place) {
      knob.values[place] = before[order[place]];
      now[order[place]] = place;
    }
  }
  return places;
}

Point moved(Point point, const std::vector<Point>& places) {
  for (size_t knob = 0; knob < point.size(); ++knob) point[knob] = places[knob][point[knob]];
  return point;
}

}  // namespace

std::optional<Point> point_in(const KnobSpace& space, const Value& setting) {
  Point point;
  for (const Knob& knob : space.knobs) {
    if (point.emplace_back(place_of(knob, setting[knob.name])) == knob.values.size())
      return std::nullopt;
  }
  return point;
}

Search::Search(KnobSpace space, Filter allows, SearchOrder order, uint64_t seed, SearchScope scope)
    : space_(std::move(space)),
      places_(put_in_order(space_)),
      allows_(std::move(allows)),
      order_(order),
      chance_(seed),
      surrogate_(space_),
      has_time_(std::move(scope.has_time)),
      walk_(space_, scope.params, scope.facts),
      listed_(std::move(scope.settings)),
      starts_{moved(space_.first(), places_)} {
  if (listed_) {
    for (Point& point : *listed_) point = moved(std::move(point), places_);
    std::ranges::sort(*listed_);
  } else {
    listed_ = list_settings(space_, scope.params, scope.facts, most_to_list);
  }
  if (!listed_) return;
  if (allows_)
    std::erase_if(*listed_, [&](const Point& point) { return !allows_(space_.at(point)); });
  turns_.resize(listed_->size());
  std::iota(turns_.rbegin(), turns_.rend(), 0);
  if (order_ != SearchOrder::exhaustive) chance_.shuffle(turns_);
}

bool Search::start_with(const Value& setting) {
  const auto point = point_in(space_, setting);
  if (!point || !is_open(*point) || starts_.empty()) return false;
  const auto defaults = std::prev(starts_.end());
  if (std::find(starts_.begin(), defaults, *point) != defaults) return false;
  starts_.insert(defaults, *point);
  return true;
}

std::optional<Value> Search::next() {
  const std::optional<Point> point = choose();
  if (!point) return std::nullopt;
  tried_.insert(*point);
  if (order_ == SearchOrder::guided) surrogate_.expect(*point);
  return space_.at(*point);
}

void Search::tell(const Value& setting, double cost) {
  const auto point = point_in(space_, setting);
  if (!point) return;
  tried_.insert(*point);
  if (order_ == SearchOrder::guided) surrogate_.observe(*point, cost);
}

bool Search::allows(const Value& setting) const {
  const auto point = point_in(space_, setting);
  return point && setting.map().size() == space_.knobs.size() && is_allowed(*point);
}

bool Search::is_allowed(const Point& point) const {
  return listed_ ? std::ranges::binary_search(*listed_, point) : allows_(space_.at(point));
}

std::optional<Point> Search::choose() {
  for (; !starts_.empty(); starts_.pop_front()) {
    if (is_open(starts_.front())) return starts_.front();
  }
  if (order_ == SearchOrder::exhaustive) return listed_ ? next_listed() : next_walked();
  if (order_ == SearchOrder::guided) {
    if (auto point = surrogate_.is_ready() ? next_by_model() : next_regular()) return point;
  }
  return next_at_random();
}

std::optional<Point> Search::next_listed() {
  for (; listed_ && !turns_.empty(); turns_.pop_back()) {
    if (!tried_.contains((*listed_)[turns_.back()])) return (*listed_)[turns_.back()];
  }
  return std::nullopt;
}

std::optional<Point> Search::next_walked() {
  const uint64_t last_step = walk_.steps() + most_walk_steps;
  do {
    const uint64_t pause = walk_.steps() + short_walk_steps;
    while (auto point = walk_.next(pause)) {
      if (is_open(*point)) return point;
    }
  } while (!walk_.has_ended() && walk_.steps() < last_step && has_time_());
  gave_up_ = !walk_.has_ended();
  return std::nullopt;
}

std::optional<Point> Search::next_at_random() {
  if (listed_) return next_listed();
  for (size_t draw = 0; draw < most_draws; ++draw) {
    if (Point point = any_point(); is_open(point)) return point;
  }
  is_sparse_ = true;
  // Where the constraints allow few, those lie near each other.
  const std::vector<Point> known(tried_.begin(), tried_.end());
  for (size_t draw = 0; draw < most_draws && !known.empty(); ++draw) {
    Point point = mutated(known[chance_.below(known.size())], 1 + draw % 3);
    if (is_open(point)) return point;
  }
  walk_.restart(any_point());
  return next_walked();
}

/// Hardware favours powers of two, so the first tries do too.
std::optional<Point> Search::next_regular() {
  const std::vector<Point> drawn = sample(drawn_for_a_start);
  if (drawn.empty()) return std::nullopt;
  return std::ranges::min(
      drawn, {}, [&](const Point& each) { return surrogate_.features().irregular_values(each); });
}

/// The model chooses among a sample of the space and the neighbours of the best settings, so the
/// size of the space does not matter to it.
std::optional<Point> Search::next_by_model() {
  if (surrogate_.is_stale()) {
    surrogate_.fit();
    surrogate_.add_candidates(sample(drawn_for_the_model));
  }
  for (const Point& leader : surrogate_.take_new_leaders())
    surrogate_.add_candidates(neighbours_of(leader));
  std::optional<Point> point = surrogate_.take_best_candidate();
  while (point && tried_.contains(*point)) point = surrogate_.take_best_candidate();
  return point;
}

/// Open settings; fewer than `count` where those are rare.
std::vector<Point> Search::sample(size_t count) {
  const size_t draws = is_sparse_ ? most_draws / 32 : most_draws;
  std::vector<Point> points;
  for (size_t draw = 0; draw < draws && points.size() < count; ++draw) {
    if (Point point = random_point(); is_open(point)) points.push_back(std::move(point));
  }
  return points;
}

/// The open settings that differ in one knob, and some that differ in two or three.
std::vector<Point> Search::neighbours_of(const Point& centre) {
  std::vector<Point> points;
  for (size_t knob = 0; knob < centre.size(); ++knob) {
    const size_t count = space_.knobs[knob].values.size();
    const size_t near = std::min(count, most_values_near_a_leader);
    for (size_t step = 0; step < near; ++step) {
      points.push_back(centre);
      points.back()[knob] = static_cast<uint32_t>((centre[knob] + count + step - near / 2) % count);
    }
  }
  for (size_t draw = 0; draw < drawn_around_a_leader; ++draw)
    points.push_back(mutated(centre, 2 + draw % 2));
  std::erase_if(points,
                [&](const Point& each) { return surrogate_.is_candidate(each) || !is_open(each); });
  return points;
}

/// One that is likely to be allowed.
Point Search::random_point() {
  if (listed_ && !listed_->empty()) return (*listed_)[chance_.below(listed_->size())];
  Point point = any_point();
  if (!is_sparse_) return point;
  walk_.restart(point);
  return walk_.next(short_walk_steps / 16).value_or(point);
}

Point Search::any_point() {
  Point point;
  for (const Knob& knob : space_.knobs)
    point.push_back(static_cast<uint32_t>(chance_.below(knob.values.size())));
  return point;
}

/// Draws the values of some knobs anew, among the knobs that have several.
Point Search::mutated(Point point, uint64_t changes) {
  while (changes > 0 && space_.size() > 1) {
    const size_t knob = chance_.below(point.size());
    const uint64_t count = space_.knobs[knob].values.size();
    point[knob] = static_cast<uint32_t>(chance_.below(count));
    if (count > 1) --changes;
  }
  return point;
}

}  // namespace assay::host
