#include "host/history/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/measure/statistics.hpp"

namespace assay::host {
namespace {

constexpr size_t shortest_segment = 2;
constexpr size_t shortest_slope = 8;
constexpr double least_noise = 1e-3;  // A coarse timer can give the same time in every run.

double as_real(size_t count) { return static_cast<double>(count); }

struct Segment {
  size_t begin = 0;
  size_t end = 0;
  double centre = 0;
  double level = 0;  ///< At the centre.
  double slope = 0;

  double at(size_t place) const { return level + slope * (as_real(place) - centre); }
  /// Of its level at either end, in units of one value's variance.
  double variance() const { return (slope == 0 ? 1 : 4) / as_real(end - begin); }
};

/// From the differences of neighbours, of which steps and outliers spoil only a few.
double robust_noise(std::span<const double> values) {
  constexpr double median_gap_of_normals = 0.954;
  std::vector<double> gaps;
  for (size_t at = 1; at < values.size(); ++at)
    gaps.push_back(std::abs(values[at] - values[at - 1]));
  return std::max(median(gaps) / median_gap_of_normals, least_noise);
}

/// Hampel's filter. It keeps a level that lasts for three values, or for two at an end.
std::vector<double> without_outliers(std::span<const double> values, double noise) {
  const size_t count = values.size();
  // A median of gaps is worth about 0.4 of as many degrees of freedom.
  const double limit = noise * student_reach(std::max(2.0, 0.4 * as_real(count - 1)), 0.001);
  std::vector<double> kept(values.begin(), values.end());
  for (size_t at = 0; at < count; ++at) {
    const size_t centre = std::clamp<size_t>(at, 1, count - 2);
    const size_t reach = std::min({centre, count - 1 - centre, size_t{2}});
    double usual = median(std::span(kept).subspan(centre - reach, 2 * reach + 1));
    if (at >= 2 && at + 3 < count) {
      // Just after a step, an outlier between the two levels would be the window's median.
      const double ahead = median(values.subspan(at + 1, 3));
      if (std::abs(kept[at] - ahead) < std::abs(kept[at] - usual)) usual = ahead;
    }
    if (std::abs(kept[at] - usual) > limit) kept[at] = usual;
  }
  return kept;
}

/// Optimal partitioning: the least sum of squares, with `penalty` for each segment and each slope.
std::vector<Segment> best_segments(std::span<const double> values, double penalty) {
  const size_t count = values.size();
  std::vector<double> sums(count + 1);
  std::vector<double> moments(count + 1);
  for (size_t at = 0; at < count; ++at) {
    sums[at + 1] = sums[at] + values[at];
    moments[at + 1] = moments[at] + as_real(at) * values[at];
  }
  std::vector<double> costs(count + 1, INFINITY);
  std::vector<Segment> last(count + 1);  // Of the best partition of that many values.
  costs[0] = 0;
  for (size_t end = shortest_segment; end <= count; ++end) {
    for (size_t begin = 0; begin + shortest_segment <= end; ++begin) {
      const double length = as_real(end - begin);
      const double centre = as_real(begin + end - 1) / 2;
      const double sum = sums[end] - sums[begin];
      const double moment = moments[end] - moments[begin] - centre * sum;
      const double slope = 12 * moment / (length * (length * length - 1));
      const double gain = end - begin < shortest_slope ? 0 : slope * moment - penalty;
      const double cost = costs[begin] + penalty - sum * sum / length - std::max(gain, 0.0);
      if (cost >= costs[end]) continue;
      costs[end] = cost;
      last[end] = {begin, end, centre, sum / length, gain > 0 ? slope : 0};
    }
  }
  std::vector<Segment> segments;
  for (size_t end = count; end > 0; end = last[end].begin) segments.push_back(last[end]);
  std::ranges::reverse(segments);
  return segments;
}

struct Residuals {
  double squares = 0;
  double freedom = 0;
  double inflation = 1;  ///< Of a mean's standard error, where neighbours share their noise.

  double noise() const { return std::max(std::sqrt(squares / freedom), least_noise); }
};

Residuals residuals_of(std::span<const double> values, const std::vector<Segment>& segments) {
  Residuals residuals{.freedom = as_real(values.size())};
  double products = 0;
  double previous = 0;
  for (const Segment& segment : segments) {
    residuals.freedom -= segment.slope == 0 ? 1 : 2;
    for (size_t at = segment.begin; at < segment.end; ++at) {
      const double residual = values[at] - segment.at(at);
      residuals.squares += residual * residual;
      products += residual * previous;
      previous = residual;
    }
  }
  if (residuals.squares > 0) {
    const double correlation = std::clamp(products / residuals.squares, 0.0, 0.8);
    residuals.inflation = std::sqrt((1 + correlation) / (1 - correlation));
  }
  return residuals;
}

/// Takes the median and the interval of the boundary's posterior, given the two lines.
ChangePoint change_between(std::span<const double> values, const Segment& left,
                           const Segment& right, double noise) {
  const size_t first = left.begin + 1;
  std::vector<double> weights{0};
  for (size_t at = first; at + 1 < right.end; ++at) {
    const double on_left = values[at] - left.at(at);
    const double on_right = values[at] - right.at(at);
    weights.push_back(weights.back() +
                      (on_right * on_right - on_left * on_left) / (2 * noise * noise));
  }
  const double most = std::ranges::max(weights);
  for (double& weight : weights) weight = std::exp(weight - most);
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  const auto place = [&](double share) {
    return first + static_cast<size_t>(std::ranges::lower_bound(weights, share * weights.back()) -
                                       weights.begin());
  };
  return {.at = place(0.5),
          .earliest = place(0.005),
          .latest = place(0.995),
          .begin = left.begin,
          .end = right.end,
          .before = left.at(right.begin),
          .after = right.at(right.begin),
          .standard_error = noise * std::sqrt(left.variance() + right.variance())};
}

/// Student's test of one value against a level and a noise that leave it out.
double excess_of(double value, double kept, size_t at, const Segment& segment,
                 const Residuals& residuals, double risk) {
  const double length = as_real(segment.end - segment.begin);
  const double share = length / (length - 1);
  const double own = kept - segment.at(at);
  const Residuals others{std::max(residuals.squares - share * own * own, 0.0),
                         std::max(residuals.freedom - 1, 1.0)};
  const double excess = value - kept + share * own;
  const double limit = student_reach(others.freedom, risk) * others.noise() * std::sqrt(share);
  return std::abs(excess) > limit ? excess : 0;
}

}  // namespace

SeriesFit fit_series(std::span<const double> values, double least_step, double risk) {
  const size_t count = values.size();
  const double first_noise = robust_noise(values);
  const std::vector<double> kept = without_outliers(values, first_noise);

  // The noise sets the penalty, and the segments give a better measure of the noise.
  Residuals residuals{first_noise * first_noise * as_real(count - 2), as_real(count - 2)};
  const auto least_signal = [&] {
    return student_reach(residuals.freedom, risk / as_real(count)) * residuals.noise() *
           residuals.inflation;
  };
  std::vector<Segment> segments;
  for (int pass = 0; pass < 6; ++pass) {
    const double freedom = residuals.freedom;
    segments = best_segments(kept, std::pow(least_signal(), 2));
    residuals = residuals_of(kept, segments);
    if (pass > 0 && residuals.freedom == freedom) break;
  }

  SeriesFit fit;
  fit.noise = residuals.noise();
  fit.resolution = 2 * least_signal() / std::sqrt(as_real(count));
  fit.first_excess = excess_of(values[0], kept[0], 0, segments.front(), residuals, risk);
  fit.last_excess =
      excess_of(values.back(), kept.back(), count - 1, segments.back(), residuals, risk);
  for (size_t index = 0; index < segments.size(); ++index) {
    size_t end = segments[index].end;
    if (end < count) {
      const ChangePoint step =
          change_between(kept, segments[index], segments[index + 1], fit.noise);
      // Where a slope begins, the two lines meet.
      if (std::abs(step.size()) > std::max(least_step, 3 * step.standard_error)) {
        fit.steps.push_back(step);
        end = step.at;
      }
    }
    while (fit.levels.size() < end) fit.levels.push_back(segments[index].at(fit.levels.size()));
  }
  return fit;
}

}  // namespace assay::host
