#include "host/results/problem_distance.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "common/words.hpp"

namespace assay::host {
namespace {

std::optional<double> size_in(const std::string& text, const Value& param) {
  if (text.empty() && param.is_number()) return std::max(param.real(), 0.5);
  double size = 0;
  const auto [stop, fault] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (fault != std::errc() || stop != text.data() + text.size() || !std::isfinite(size))
    return std::nullopt;
  return std::max(size, 0.5);
}

}  // namespace

ProblemDistance distance_between(std::string_view problem, std::string_view other,
                                 const Value& params, const Value& other_params) {
  std::map<std::string, std::array<std::string, 2>> parts;  // The workloads have no name.
  size_t side = 0;
  for (std::string_view id : {problem, other}) {
    const size_t opening = std::min(id.find('['), id.size());
    parts[""].at(side) = id.substr(0, opening);
    id.remove_prefix(std::min(opening + 1, id.size()));
    for (const std::string& param : split(id.substr(0, id.rfind(']')), ',')) {
      const size_t equals = param.find('=');
      parts[param.substr(0, equals)].at(side) = param.substr(equals + 1);
    }
    ++side;
  }
  ProblemDistance distance;
  for (const auto& [name, texts] : parts) {
    if (texts[0] == texts[1]) continue;
    const auto one = size_in(texts[0], params[name]);
    const auto another = size_in(texts[1], other_params[name]);
    if (one && another) {
      distance.sizes += std::abs(std::log2(*one / *another));
    } else if ((one && texts[1].empty()) || (another && texts[0].empty())) {
      distance.sizes += 1;
    } else {
      ++distance.kinds;
    }
  }
  return distance;
}

}  // namespace assay::host
