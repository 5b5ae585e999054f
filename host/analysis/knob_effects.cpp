// A guided search tries good values together, so a value's mean time says as much about its company
// as about itself. This fits log(cost) as a sum of one term for each knob's value instead, by
// backfitting. The terms are random effects, so a value with few tries is drawn towards 0 as far as
// the scatter around the fit demands.
#include "host/analysis/knob_effects.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "host/results/serial.hpp"

namespace assay::host {
namespace {

constexpr int backfitting_passes = 40;

struct KnobTerms {
  std::string name;
  Value::List values{};
  std::vector<size_t> value_of{};  ///< For each candidate.
  std::vector<double> terms{};     ///< For each value.
  double variance = 1;             ///< Of the terms.

  /// Takes its terms out of the residuals, and fits them anew. Returns what their uncertainty adds
  /// to the sum of the residuals' squares.
  double refit(std::vector<double>& residuals, double noise) {
    std::vector<double> sums(terms.size());
    std::vector<double> counts(terms.size());
    for (size_t each = 0; each < residuals.size(); ++each) {
      sums[value_of[each]] += residuals[each] += terms[value_of[each]];
      ++counts[value_of[each]];
    }
    double squares = 0;
    double doubt = 0;
    for (size_t value = 0; value < terms.size(); ++value) {
      const double weight = counts[value] + noise / variance;
      terms[value] = sums[value] / weight;
      squares += terms[value] * terms[value] + noise / weight;
      doubt += counts[value] * noise / weight;
    }
    variance = squares / static_cast<double>(terms.size());
    for (size_t each = 0; each < residuals.size(); ++each) residuals[each] -= terms[value_of[each]];
    return doubt;
  }
};

std::vector<KnobTerms> varying_knobs(const std::vector<const Result*>& candidates) {
  std::vector<KnobTerms> knobs;
  for (const std::string& name : keys_of(candidates.front()->found.knobs)) {
    KnobTerms knob{name};
    std::map<std::string, size_t> places;
    for (const Result* each : candidates) {
      const Value& value = each->found.knobs[name];
      const auto [place, is_new] = places.try_emplace(to_json(value), places.size());
      if (is_new) knob.values.push_back(value);
      knob.value_of.push_back(place->second);
    }
    knob.terms.resize(places.size());
    if (places.size() > 1) knobs.push_back(std::move(knob));
  }
  return knobs;
}

void backfit(std::vector<KnobTerms>& knobs, std::vector<double> residuals) {
  constexpr double least_noise = 1e-8;
  double noise = 1e-3;
  for (int pass = 0; pass < backfitting_passes; ++pass) {
    const double centre = mean(residuals);
    for (double& each : residuals) each -= centre;
    double squares = 0;
    for (KnobTerms& knob : knobs) squares += knob.refit(residuals, noise);
    squares = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), squares);
    noise = std::max(squares / static_cast<double>(residuals.size()), least_noise);
  }
}

std::vector<KnobEffect> effects_among(const std::vector<const Result*>& candidates) {
  std::vector<KnobTerms> knobs = varying_knobs(candidates);
  if (knobs.size() < 2 || candidates.size() < knobs.size() + 2) return {};
  std::vector<double> logs;
  logs.reserve(candidates.size());
  for (const Result* each : candidates) logs.push_back(std::log(cost_of(*each)));
  backfit(knobs, std::move(logs));

  std::vector<KnobEffect> effects;
  for (const KnobTerms& knob : knobs) {
    const auto [best, worst] = std::ranges::minmax_element(knob.terms);
    effects.push_back({candidates.front()->about.solution, knob.name, std::exp(*worst - *best),
                       knob.values[static_cast<size_t>(best - knob.terms.begin())]});
  }
  std::ranges::stable_sort(effects, std::greater(), &KnobEffect::ratio);
  return effects;
}

}  // namespace

std::vector<KnobEffect> knob_effects(const Contest& contest) {
  Words solutions;
  std::map<std::string, std::vector<const Result*>> candidates;
  for (const Result& result : contest) {
    if (const double cost = cost_of(result); !std::isfinite(cost) || cost <= 0) continue;
    add_once(solutions, result.about.solution);
    candidates[result.about.solution].push_back(&result);
  }
  std::vector<KnobEffect> effects;
  for (const std::string& solution : solutions) {
    for (KnobEffect& each : effects_among(candidates[solution])) effects.push_back(std::move(each));
  }
  return effects;
}

}  // namespace assay::host
