// Recorded spaces that tests make for themselves, and running assay among them.
#pragma once

#include <cmath>
#include <functional>

#include "host/results/serial.hpp"
#include "tests/cli/suites.hpp"

namespace assay::test {

/// In milliseconds, or text for a failure.
using TimeOf = std::function<Value(int64_t x, int64_t y)>;

/// Least at x = 8 and y = 3, where it is 2 ms. x matters most, and x = 12 fails.
inline Value bowl(int64_t x, int64_t y) {
  if (x == 12) return "RuntimeFailedConfig";
  return 2 * std::pow(1.25, std::abs(x - 8)) * std::pow(1.05, std::abs(y - 3));
}

/// Of x from 1 to 12 and y from 1 to 6, but for x = y = 6. The energy is least at x = 2 and y = 1.
inline Value cache_of(const TimeOf& timing, const std::string& device = "Card", int size = 64) {
  Value::Map cache;
  for (int64_t x = 1; x <= 12; ++x) {
    for (int64_t y = 1; y <= 6; ++y) {
      if (x == 6 && y == 6) continue;
      cache.emplace_back(
          std::to_string(x) + "," + std::to_string(y),
          Value::Map{
              {"x", x}, {"y", y}, {"time", timing(x, y)}, {"nvml_energy", std::abs(x - 2) + y}});
    }
  }
  return Value::Map{{"device_name", device},
                    {"kernel_name", "blur"},
                    {"problem_size", Value::List{size}},
                    {"tune_params_keys", Value::List{"x", "y"}},
                    {"cache", cache}};
}

class InScratch : public testing::Test {
 protected:
  Ended assay(Words arguments, Words environment = {}) const {
    environment.emplace_back("TOY_SHAPED=1");
    arguments.insert(arguments.end(), {"--plugin-path", hostile_plugins()});
    return Program({assay_command(arguments), "", scratch_.path(), environment}).wait();
  }
  /// The results document of a command that must succeed.
  Value document(Words arguments, const Words& environment = {}) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const Ended ended = assay(arguments, environment);
    EXPECT_EQ(ended.status, 0) << ended.err;
    return ended.json();
  }
  Ended shell(const std::string& line) const {
    return Program({{"sh", "-c", line}, "", scratch_.path()}).wait();
  }
  void save(const std::string& name, const Value& value) const {
    scratch_.write(name, host::to_json(value));
  }

  Scratch scratch_;
};

inline Value winner_in(const Value& document) { return document["results"].list().at(0); }
inline Value search_in(const Value& document, size_t problem = 0) {
  return document["run"]["tuning"]["problems"].list().at(problem);
}

}  // namespace assay::test
