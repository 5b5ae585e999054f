#include "downsampling.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace assay::html {
namespace {

void gather(std::span<const Value> points, std::vector<double>& numbers) {
  numbers.clear();
  numbers.reserve(points.size());
  for (const Value& point : points) {
    if (point.is_number() && std::isfinite(point.real())) numbers.push_back(point.real());
  }
}

double nth_least(std::vector<double>& numbers, size_t place) {
  const auto nth = numbers.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(numbers.begin(), nth, numbers.end());
  return *nth;
}

size_t ceil_div(size_t dividend, size_t divisor) { return (dividend + divisor - 1) / divisor; }

}  // namespace

Value downsampled(const Value::List& points, size_t most) {
  Value trace = Value::Map{{"count", points.size()}, {"stride", 1}};
  if (points.size() <= most) {
    trace.set("mid", points);
    return trace;
  }

  const size_t stride = ceil_div(points.size(), most / 3);
  Value::List low(ceil_div(points.size(), stride));
  Value::List mid(low.size());
  Value::List high(low.size());
  std::vector<double> stretch;
  for (size_t index = 0; index < mid.size(); ++index) {
    const size_t first = index * stride;
    gather(std::span(points).subspan(first, std::min(stride, points.size() - first)), stretch);
    if (stretch.empty()) continue;
    std::sort(stretch.begin(), stretch.end());
    low[index] = stretch.front();
    mid[index] = (stretch[(stretch.size() - 1) / 2] + stretch[stretch.size() / 2]) / 2;
    high[index] = stretch.back();
  }
  trace.set("stride", stride);
  trace.set("low", std::move(low));
  trace.set("mid", std::move(mid));
  trace.set("high", std::move(high));
  return trace;
}

Value histogram(const Value::List& samples, size_t most_bins) {
  std::vector<double> numbers;
  gather(samples, numbers);
  if (numbers.empty()) return {};
  const double least = *std::min_element(numbers.begin(), numbers.end());
  const double greatest = *std::max_element(numbers.begin(), numbers.end());
  const double p90 = nth_least(numbers, numbers.size() * 9 / 10);
  const double end = p90 > least ? std::min(greatest, least + 2 * (p90 - least)) : greatest;

  const auto wanted_bins = static_cast<size_t>(2 * std::sqrt(static_cast<double>(numbers.size())));
  std::vector<uint64_t> counts(end > least ? std::min(wanted_bins, most_bins) : 1);
  const double width = (end - least) / static_cast<double>(counts.size());
  uint64_t beyond = 0;
  for (const double number : numbers) {
    const double place = width > 0 ? (number - least) / width : 0;
    if (number > end) {
      ++beyond;
    } else {
      ++counts[std::min(static_cast<size_t>(place), counts.size() - 1)];
    }
  }
  Value bins = Value::Map{{"from", least}, {"width", width}, {"beyond", beyond}};
  bins.set("counts", Value::list_of(counts));
  return bins;
}

}  // namespace assay::html
