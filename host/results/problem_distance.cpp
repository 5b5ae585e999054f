#include "host/results/problem_distance.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <assay/error.hpp>

#include "common/words.hpp"
#include "host/results/serial.hpp"

namespace assay::host {
namespace {

std::string_view workload_in(std::string_view id) { return id.substr(0, id.find('[')); }

bool shows_param(std::string_view id, const std::string& name) {
  return id.find('[' + name + '=') != std::string_view::npos ||
         id.find(',' + name + '=') != std::string_view::npos;
}

double log_size(const Value& number) { return std::log2(std::max(number.real(), 0.5)); }

}  // namespace

ProblemDistance distance_between(std::string_view problem, const Value& params,
                                 std::string_view other, const Value& other_params) {
  ProblemDistance distance{.kinds = workload_in(problem) == workload_in(other) ? 0U : 1U};
  Words names = keys_of(params);
  for (const std::string& name : keys_of(other_params)) add_once(names, name);
  for (const std::string& name : names) {
    const Value& ours = params[name];
    const Value& theirs = other_params[name];
    if (ours == theirs || (!shows_param(problem, name) && !shows_param(other, name))) continue;
    if (ours.is_number() && theirs.is_number()) {
      distance.sizes += std::abs(log_size(ours) - log_size(theirs));
    } else if ((ours.is_number() && theirs.is_null()) || (ours.is_null() && theirs.is_number())) {
      distance.sizes += 1;
    } else {
      ++distance.kinds;
    }
  }
  return distance;
}

Value params_in_id(std::string_view problem) {
  problem.remove_prefix(std::min(workload_in(problem).size() + 1, problem.size()));
  Value params = Value::Map{};
  for (const std::string& param : split(problem.substr(0, problem.rfind(']')), ',')) {
    const size_t equals = param.find('=');
    const std::string text = param.substr(equals + 1);
    try {
      params.set(param.substr(0, equals), from_json(text));  // A number, true or false.
    } catch (const Failed&) {
      params.set(param.substr(0, equals), text);
    }
  }
  return params;
}

}  // namespace assay::host
