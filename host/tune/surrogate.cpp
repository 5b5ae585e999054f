#include "host/tune/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace assay::host {
namespace {

constexpr size_t first_without_model = 6;
constexpr size_t most_modelled = 192;  // A fit costs the cube of it.
constexpr size_t most_between_fits = 40;
constexpr size_t leaders = 4;
constexpr double rank_offset = 5;        // The lower, the further the best ranks' scores are apart.
constexpr double deviation_scale = 1.2;  // Scales the deviations.
constexpr double irregular_penalty_tries =
    10;  // The tries until an irregular value costs only 1/e.
constexpr size_t tries_until_stalled = 4;

double expected_improvement(GaussianProcess::Prediction prediction, double best) {
  const double deviation = deviation_scale * prediction.deviation;
  const double gain = prediction.mean - best;
  const double scaled = gain / deviation / std::numbers::sqrt2;
  return gain * std::erfc(-scaled) / 2 +
         deviation * std::exp(-scaled * scaled) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace

Surrogate::Surrogate(const KnobSpace& space) : features_(space) {
  for (const Knob& knob : space.knobs) value_counts_.push_back(knob.values.size());
}

void Surrogate::expect(const Point& point) {
  pending_.push_back(point);
  if (fitted_at_ > 0) process_.add_input(features_.of(point));
}

void Surrogate::observe(const Point& point, double cost) {
  if (pending_.empty() || pending_.front() != point) fitted_at_ = 0;
  std::erase(pending_, point);
  observations_.push_back({point, cost});
  modelled_.push_back({point, cost});
  tries_without_gain_ = cost < least_cost_ ? 0 : tries_without_gain_ + 1;
  least_cost_ = std::min(least_cost_, cost);
}

bool Surrogate::is_ready() const {
  return observations_.size() + pending_.size() >= first_without_model &&
         observations_.size() >= first_without_model / 2 && std::isfinite(least_cost_);
}

bool Surrogate::is_stale() const {
  return observations_.size() - fitted_at_ >= std::min((fitted_at_ + 4) / 5, most_between_fits);
}

void Surrogate::fit() {
  modelled_ = observations_;
  if (const size_t count = modelled_.size(); count > most_modelled) {
    // The best half, and an even sample of the others.
    constexpr size_t half = most_modelled / 2;
    std::ranges::stable_sort(modelled_, {}, &Observation::cost);
    for (size_t index = 1; index < half; ++index)
      std::swap(modelled_[half + index], modelled_[half + index * (count - half) / half]);
    modelled_.resize(most_modelled);
  }
  std::vector<GaussianProcess::Input> inputs;
  inputs.reserve(modelled_.size());
  for (const Observation& each : modelled_) inputs.push_back(features_.of(each.point));
  process_.fit(inputs, scores());
  for (const Point& point : pending_) process_.add_input(features_.of(point));
  candidates_.clear();
  offered_.clear();
  fitted_at_ = observations_.size();
}

/// Higher is better. Equal costs share a rank.
std::vector<float> Surrogate::scores() const {
  std::vector<double> costs;
  costs.reserve(modelled_.size());
  for (const Observation& each : modelled_) costs.push_back(each.cost);
  std::ranges::sort(costs);
  std::vector<float> all;
  all.reserve(costs.size());
  for (const Observation& each : modelled_) {
    const auto [first, end] = std::equal_range(costs.begin(), costs.end(), each.cost);
    const double rank =
        static_cast<double>((first - costs.begin()) + (end - costs.begin()) - 1) / 2;
    all.push_back(static_cast<float>(-std::log(rank + rank_offset)));
  }
  return all;
}

std::vector<Point> Surrogate::take_new_leaders() {
  std::vector<Observation*> order;
  order.reserve(modelled_.size());
  for (Observation& each : modelled_) order.push_back(&each);
  std::ranges::stable_sort(order, {}, &Observation::cost);
  order.resize(std::min(order.size(), leaders));
  std::vector<Point> points;
  for (Observation* each : order) {
    if (!std::exchange(each->has_led, true)) points.push_back(each->point);
  }
  return points;
}

void Surrogate::add_candidates(const std::vector<Point>& points) {
  std::vector<GaussianProcess::Input> inputs;
  for (const Point& point : points) {
    if (!offered_.insert(point).second) continue;
    candidates_.emplace_back(point);
    inputs.push_back(features_.of(point));
  }
  process_.add_candidates(inputs);
}

/// Two knobs often fit the registers or a cache in one way alone, which no neighbour hints at. So a
/// search that has stalled spends three tries in four on new pairs of values of the two knobs that
/// matter most, once those pairs are few beside the tries so far.
std::function<bool(const Point&)> Surrogate::preference() const {
  const bool is_due = tries_without_gain_ >= tries_until_stalled &&
                      (tries_without_gain_ + pending_.size()) % 4 != 1;
  std::vector<float> weights = features_.by_knob(process_.weights());
  if (!is_due || weights.size() < 2) return nullptr;
  const auto take_heaviest = [&] {
    const auto heaviest = std::ranges::max_element(weights);
    *heaviest = -1;
    return static_cast<size_t>(heaviest - weights.begin());
  };
  const size_t one = take_heaviest();
  const size_t other = take_heaviest();
  if (2 * value_counts_[one] * value_counts_[other] > 3 * observations_.size()) return nullptr;
  std::set<std::pair<uint32_t, uint32_t>> tried;
  for (const Observation& each : observations_) tried.emplace(each.point[one], each.point[other]);
  for (const Point& point : pending_) tried.emplace(point[one], point[other]);
  return [=](const Point& point) { return !tried.contains({point[one], point[other]}); };
}

std::optional<Point> Surrogate::take_best_candidate() {
  const std::vector<float> known = scores();
  const std::vector<GaussianProcess::Prediction> predictions = process_.predict(known);
  const double best = std::ranges::max(known);
  const double penalty = irregular_penalty_tries / static_cast<double>(observations_.size());
  const auto is_preferred = preference();

  std::optional<Point>* chosen = nullptr;
  std::pair<bool, double> most{false, -INFINITY};
  for (size_t index = 0; index < candidates_.size(); ++index) {
    std::optional<Point>& point = candidates_[index];
    if (!point) continue;
    const auto irregular = static_cast<double>(features_.irregular_values(*point));
    const std::pair priority{
        is_preferred && is_preferred(*point),
        expected_improvement(predictions[index], best) * std::exp(-penalty * irregular)};
    if (priority <= most) continue;
    chosen = &point;
    most = priority;
  }
  return chosen != nullptr ? std::exchange(*chosen, std::nullopt) : std::nullopt;
}

}  // namespace assay::host
