// The time that a guided search takes to choose, in a space of a million settings with a
// constraint.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "host/measure/statistics.hpp"
#include "host/tune/search.hpp"

int main() {
  using namespace assay;
  using namespace assay::host;
  KnobSpace space{{}, {{"a * b <= 64", {}}}};
  for (const char* name : {"a", "b", "c", "d", "e", "f"})
    space.knobs.push_back({name, {1, 2, 3, 4, 5, 6, 8, 10, 12, 16}});
  const auto allows = [&](const Value& setting) { return space.allows(setting, {}, nullptr); };
  Search search(space, allows, SearchOrder::guided, 1);

  std::vector<double> times_ms;
  for (const size_t tries : {200U, 2000U}) {
    while (times_ms.size() < tries) {
      const auto start = Clock::now();
      const Value setting = search.next().value();
      double cost = 1;
      for (const auto& [name, value] : setting.map()) cost += std::abs(std::log(value.real() / 6));
      search.tell(setting, cost);
      times_ms.push_back(to_ns(Clock::now() - start) / 1e6);
    }
    fmt::print("{} tries: mean {:.2f} ms, most {:.1f} ms\n", tries, mean(times_ms),
               std::ranges::max(times_ms));
  }
}
