// Statistics of times. Each function needs at least one value.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace assay::host {

struct Interval {
  double low = 0;
  double high = 0;
};

std::vector<double> sorted(std::span<const double> values);
/// Interpolates between the two nearest of `ascending`.
double quantile(std::span<const double> ascending, double share);
double median(std::span<const double> values);
std::vector<double> logarithms_of(std::span<const double> values);
double mean(std::span<const double> values);
/// With n - 1 below the line. Nothing for one value.
std::optional<double> standard_deviation(std::span<const double> values);
/// The population's standard deviation over its mean.
double coefficient_of_variation(std::span<const double> values);

/// The sign test's interval for the median, which assumes no distribution, and misses it with at
/// most that `risk`. Nothing if even the values' whole range is too narrow: at 5%, for fewer than
/// six.
std::optional<Interval> median_interval(std::span<const double> values, double risk = 0.05);

/// How many standard errors Student's interval reaches to each side.
double student_reach(double freedom, double risk = 0.05);

/// A 95% interval for the median of positive values, one from each round: the sign test's, or with
/// two to five values Student's t on their logarithms.
std::optional<Interval> interval_over_rounds(std::span<const double> values);

/// Where the median of as many rounds again will lie, 95 times in 100: Student's prediction
/// interval on the logarithms of two or more positive values.
Interval interval_of_a_repeat(std::span<const double> values);

}  // namespace assay::host
