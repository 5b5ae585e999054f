#include "shares_text.hpp"

#include <cmath>

#include <fmt/core.h>

namespace assay::reporting {

Words share_lines(const Run& run) {
  Words lines;
  for (const Value& shares : run.fields["shares"].list()) {
    const uint64_t problems = shares["problems"].count();
    const auto share = [&](const Value& count) {
      const double per_mille = std::round(1000 * count.real() / static_cast<double>(problems));
      return fmt::format("{} ({:g}%)", count.count(), per_mille / 10);
    };
    const std::string& settings = text_in(shares["settings"]);
    std::string& line = lines.emplace_back(
        fmt::format("{} on {} problems of {}, {}{}{}: right in {}", text_in(shares["solution"]),
                    problems, text_in(shares["workload"]), text_in(shares["device"]),
                    settings.empty() ? "" : "@", settings, share(shares["right"])));
    for (const Value& peer : shares["peers"].list()) {
      line += fmt::format("; right and faster than {} in {}", text_in(peer["solution"]),
                          share(peer["faster"]));
      if (const uint64_t measured = peer["measured"].count(); measured < problems)
        line += fmt::format(", which has no time in {}", problems - measured);
    }
  }
  return lines;
}

}  // namespace assay::reporting
