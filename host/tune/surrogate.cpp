#include "host/tune/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

/// Fitting costs the cube of it.
constexpr size_t most_points = 96;

/// The fastest half, and an even sample of the others.
void thin(std::vector<Observation>& ascending) {
  if (ascending.size() <= most_points) return;
  constexpr size_t half = most_points / 2;
  for (size_t index = 1; index < half; ++index) {
    std::swap(ascending[half + index], ascending[half + index * (ascending.size() - half) / half]);
  }
  ascending.resize(most_points);
}

/// Minus the rate: it spreads the fast settings out, and a very slow one is much like a failure.
std::vector<double> scores_of(const std::vector<Observation>& ascending) {
  std::vector<double> scores;
  scores.reserve(ascending.size());
  for (const Observation& each : ascending) scores.push_back(-ascending[0].time_ns / each.time_ns);
  const double centre = mean(scores);
  const double spread = std::max(standard_deviation(scores).value_or(0), 1e-9);
  for (double& score : scores) score = (score - centre) / spread;
  return scores;
}

double dot(std::span<const double> one, std::span<const double> other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

}  // namespace

Surrogate::Surrogate(const KnobSpace& space) {
  const auto varies = [](const Knob& knob) { return knob.values.size() > 1; };
  const auto varying = static_cast<double>(std::ranges::count_if(space.knobs, varies));
  for (const Knob& knob : space.knobs) {
    // A long list of names, as of a library's algorithms, has similar ones together.
    constexpr size_t long_list = 16;
    const bool has_order = knob.values.size() > long_list ||
                           (varies(knob) && std::ranges::all_of(knob.values, &Value::is_number));
    steps_.push_back(has_order ? 1 / static_cast<double>(knob.values.size() - 1) : 0);
    weights_.push_back(2 / std::max(varying, 1.0));
  }
}

double Surrogate::likeness(const Point& one, const Point& other) const {
  // Neighbouring values differ by more than their distance, as alignment and registers have cliffs.
  constexpr double cliff = 0.2;
  double distance = 0;
  for (size_t knob = 0; knob < one.size(); ++knob) {
    if (one[knob] == other[knob]) continue;
    const double apart = std::abs(static_cast<double>(one[knob]) - other[knob]) * steps_[knob];
    distance += weights_[knob] * (steps_[knob] > 0 ? cliff + apart : 0.7);
  }
  return std::exp(-distance);
}

void Surrogate::whiten(std::span<double> column) const {
  for (size_t row = 0; row < column.size(); ++row) {
    column[row] = (column[row] - dot(column.first(row), factor_[row])) / factor_[row][row];
  }
}

double Surrogate::factorise() {
  factor_.clear();
  double likelihood = 0;
  for (const Point& point : points_) {
    std::vector<double> row;
    for (size_t other = 0; other < factor_.size(); ++other)
      row.push_back(likeness(point, points_[other]));
    whiten(row);
    row.push_back(std::sqrt(std::max(1 + noise_ - dot(row, row), noise_)));
    likelihood -= std::log(row.back());
    factor_.push_back(std::move(row));
  }
  whitened_ = scores_;
  whiten(whitened_);
  return likelihood - dot(whitened_, whitened_) / 2;
}

void Surrogate::reconsider(double& setting, double least, double most, double& likelihood) {
  constexpr double least_gain = 0.1;
  const double before = setting;
  for (const double tried : {std::min(before * 1.6, most), std::max(before / 1.6, least)}) {
    setting = tried;
    if (const double now = factorise(); now > likelihood + least_gain) {
      likelihood = now;
      return;
    }
  }
  setting = before;
}

void Surrogate::fit(std::vector<Observation> observations) {
  std::ranges::stable_sort(observations, {}, &Observation::time_ns);
  thin(observations);
  scores_ = scores_of(observations);
  points_.clear();
  for (Observation& each : observations) points_.push_back(std::move(each.point));

  double likelihood = factorise();
  for (size_t turn = 0; turn < std::min<size_t>(weights_.size(), 3); ++turn) {
    reconsider(weights_[next_knob_++ % weights_.size()], 0.02, 4, likelihood);
  }
  reconsider(noise_, 0.005, 0.3, likelihood);
  factorise();
}

std::vector<double> Surrogate::column_of(const Point& point) const {
  std::vector<double> column;
  column.reserve(points_.size());
  for (const Point& known : points_) column.push_back(likeness(point, known));
  whiten(column);
  return column;
}

void Surrogate::note_pairs(const Point& point) {
  for (size_t one = 0; one < point.size(); ++one) {
    for (size_t other = 0; other < one; ++other)
      pairs_.insert({one, point[one], other, point[other]});
  }
}

double Surrogate::novelty(const Point& point) const {
  // In deviations of the score: what a setting gains if all of its pairs are new.
  constexpr double worth = 20;
  double all = 0;
  double untried = 0;
  for (size_t one = 0; one < point.size(); ++one) {
    for (size_t other = 0; other < one; ++other) {
      const double weight = std::pow(weights_[one] * weights_[other], 2);
      all += weight;
      if (!pairs_.contains({one, point[one], other, point[other]})) untried += weight;
    }
  }
  return all > 0 ? worth * untried / all - dot(column_of(point), whitened_) : promise(point);
}

/// The expected improvement.
double Surrogate::promise(const Point& point) const {
  const std::vector<double> column = column_of(point);
  const double gain = scores_.front() - dot(column, whitened_);
  const double doubt = std::sqrt(std::max(1 - dot(column, column), 1e-9));
  const double scaled = gain / doubt / std::numbers::sqrt2;
  return gain * std::erfc(-scaled) / 2 +
         doubt * std::exp(-scaled * scaled) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

}  // namespace assay::host
