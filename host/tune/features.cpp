#include "host/tune/features.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace assay::host {
namespace {

constexpr float identity_weight = 0.12F;
constexpr float magnitude_weight = 0.35F;
constexpr float power_of_two_weight = 0.25F;
constexpr float product_weight = 0.12F;  // Shared among the products that one knob is in.
constexpr size_t most_factors = 10;      // The number of products grows with its square.

bool is_size(const Knob& knob) {
  return knob.values.size() > 1 && std::ranges::all_of(knob.values, [](const Value& each) {
           return each.is_number() && each.real() > 0;
         });
}

/// A long list of names, as of a library's algorithms, has similar ones together.
bool is_ordered(const Knob& knob) {
  constexpr size_t long_list = 16;
  return knob.values.size() > long_list || std::ranges::all_of(knob.values, &Value::is_number);
}

/// 0 usually turns a thing off, and is as likely to be good as 1.
bool is_regular(const Value& value) {
  return value.is_integer() && value.real() >= 0 && std::popcount(value.count()) <= 1;
}

double log_range(const Knob& size) {
  return std::max(std::log(size.values.back().real() / size.values.front().real()), 1e-9);
}

std::vector<float> scaled_logs(const Knob& size, double range) {
  std::vector<float> logs;
  logs.reserve(size.values.size());
  for (const Value& value : size.values)
    logs.push_back(static_cast<float>(std::log(value.real() / size.values.front().real()) / range));
  return logs;
}

}  // namespace

Features::Features(const KnobSpace& space) : knobs_(space.knobs.size()) {
  for (size_t index = 0; index < space.knobs.size(); ++index) add_knob(index, space.knobs[index]);
  add_products(space);
}

void Features::add_knob(size_t index, const Knob& knob) {
  const size_t count = knob.values.size();
  if (count < 2) return;
  std::vector<float> places(count);
  std::iota(places.begin(), places.end(), 0.0F);
  if (count == 2 || !is_ordered(knob))
    return features_.push_back({identity_weight + magnitude_weight / 2, {{index, places}}});

  features_.push_back({identity_weight, {{index, places}}});
  for (float& place : places) place /= static_cast<float>(count - 1);
  features_.push_back(
      {magnitude_weight, {{index, is_size(knob) ? scaled_logs(knob, log_range(knob)) : places}}});

  const auto regular = static_cast<size_t>(std::ranges::count_if(knob.values, is_regular));
  if (regular < 2 || count - regular < 2) return;
  Term& term = irregular_.emplace_back(Term{index, {}});
  for (const Value& value : knob.values) term.values.push_back(is_regular(value) ? 0 : 1);
  features_.push_back({power_of_two_weight, {term}});
}

void Features::add_products(const KnobSpace& space) {
  std::vector<size_t> sizes;
  for (size_t index = 0; index < space.knobs.size() && sizes.size() < most_factors; ++index) {
    if (is_size(space.knobs[index])) sizes.push_back(index);
  }
  for (const size_t one : sizes) {
    for (const size_t other : sizes) {
      if (one >= other) continue;
      const double range = log_range(space.knobs[one]) + log_range(space.knobs[other]);
      features_.push_back({product_weight / static_cast<float>(sizes.size()),
                           {{one, scaled_logs(space.knobs[one], range)},
                            {other, scaled_logs(space.knobs[other], range)}}});
    }
  }
}

std::vector<float> Features::of(const Point& point) const {
  std::vector<float> values(features_.size());
  for (size_t index = 0; index < values.size(); ++index) {
    for (const Term& term : features_[index].terms) values[index] += term.values[point[term.knob]];
  }
  return values;
}

std::vector<float> Features::prior_weights() const {
  std::vector<float> weights;
  weights.reserve(features_.size());
  for (const Feature& feature : features_) weights.push_back(feature.prior_weight);
  return weights;
}

std::vector<float> Features::by_knob(const std::vector<float>& weights) const {
  std::vector<float> sums(knobs_);
  for (size_t index = 0; index < features_.size(); ++index) {
    for (const Term& term : features_[index].terms) sums[term.knob] += weights[index];
  }
  return sums;
}

size_t Features::irregular_values(const Point& point) const {
  return static_cast<size_t>(std::ranges::count_if(
      irregular_, [&](const Term& term) { return term.values[point[term.knob]] > 0; }));
}

}  // namespace assay::host
