#include "host/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace assay::host {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double size_of(std::span<const double> values) { return static_cast<double>(values.size()); }

double squared_deviations(std::span<const double> values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

}  // namespace

std::vector<double> logarithms_of(std::span<const double> values) {
  std::vector<double> logarithms;
  for (const double value : values) logarithms.push_back(std::log(value));
  return logarithms;
}

std::vector<double> sorted(std::span<const double> values) {
  std::vector<double> ascending(values.begin(), values.end());
  std::sort(ascending.begin(), ascending.end());
  return ascending;
}

double quantile(std::span<const double> ascending, double share) {
  const double place = share * (size_of(ascending) - 1);
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, ascending.size() - 1);
  return std::lerp(ascending[below], ascending[above], place - static_cast<double>(below));
}

double median(std::span<const double> values) { return quantile(sorted(values), 0.5); }

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / size_of(values);
}

std::optional<double> standard_deviation(std::span<const double> values) {
  if (values.size() < 2) return std::nullopt;
  return std::sqrt(squared_deviations(values) / (size_of(values) - 1));
}

double coefficient_of_variation(std::span<const double> values) {
  const double deviation = std::sqrt(squared_deviations(values) / size_of(values));
  return deviation == 0 ? 0 : deviation / mean(values);
}

std::optional<Interval> median_interval(std::span<const double> values, double risk) {
  // The median is below the value at `rank` when at most `rank` values are below the median. Start
  // just above the normal approximation's rank for 5%, and step down to the exact one.
  const double count = size_of(values);
  const boost::math::binomial_distribution<double, InDoubles> below(count, 0.5);
  double rank = std::floor(count / 2 - 0.98 * std::sqrt(count)) + 1;
  while (rank >= 0 && cdf(below, rank) > risk / 2) --rank;
  if (rank < 0) return std::nullopt;
  const auto ascending = sorted(values);
  const auto low = static_cast<size_t>(rank);
  return Interval{ascending[low], ascending[values.size() - 1 - low]};
}

double student_reach(double freedom, double risk) {
  thread_local std::map<std::pair<double, double>, double> known;  // It takes microseconds.
  const auto [entry, is_new] = known.try_emplace({freedom, risk});
  if (is_new) {
    const boost::math::students_t_distribution<double, InDoubles> student(freedom);
    entry->second = boost::math::quantile(complement(student, risk / 2));
  }
  return entry->second;
}

std::optional<Interval> interval_over_rounds(std::span<const double> values) {
  if (const auto interval = median_interval(values)) return interval;
  const std::vector<double> logarithms = logarithms_of(values);
  const auto deviation = standard_deviation(logarithms);
  if (!deviation || !std::isfinite(*deviation)) return std::nullopt;

  const double reach = student_reach(size_of(values) - 1) * *deviation / std::sqrt(size_of(values));
  const double centre = mean(logarithms);
  const double middle = median(values);
  return Interval{std::min(middle, std::exp(centre - reach)),
                  std::max(middle, std::exp(centre + reach))};
}

Interval interval_of_a_repeat(std::span<const double> values) {
  const double deviation = standard_deviation(logarithms_of(values)).value_or(0);
  const double factor =
      std::exp(student_reach(size_of(values) - 1) * deviation * std::sqrt(2 / size_of(values)));
  return {median(values) / factor, median(values) * factor};
}

}  // namespace assay::host
