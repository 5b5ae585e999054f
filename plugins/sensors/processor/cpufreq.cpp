#include "cpufreq.hpp"

namespace assay::sensors {
namespace {

constexpr double kilohertz = 1e3;

std::string policy_file(uint32_t cpu, const char* name) {
  return folder_of_cpu(cpu) + "/cpufreq/" + name;
}

/// It is a name, or a number from 0 (performance) to 255 (power).
bool prefers_saving(const std::string& preference) {
  constexpr int balance_power = 192;
  return preference == "power" || preference == "balance_power" ||
         integer_of(preference) >= balance_power;
}

std::string governor_warning(uint32_t cpu) {
  const std::string remedy = "; run `sudo cpupower frequency-set --governor performance`";
  const std::string governor = text_in(policy_file(cpu, "scaling_governor"));
  if (governor == "conservative") {
    return "the CPU's governor is conservative, which raises the clock slowly" + remedy;
  }
  if (governor != "powersave") return {};
  // These two choose the clock themselves, and call that powersave. In their passive modes they
  // are named intel_cpufreq and amd-pstate, and the word has its usual meaning.
  const std::string driver = text_in(policy_file(cpu, "scaling_driver"));
  if (driver != "intel_pstate" && driver != "amd-pstate-epp" && driver != "amd_pstate_epp") {
    return "the CPU's governor is powersave, which holds the clock at its lowest" + remedy;
  }
  if (!prefers_saving(text_in(policy_file(cpu, "energy_performance_preference")))) return {};
  return "the CPU's energy preference is to save power, which lowers its clock" + remedy;
}

}  // namespace

CoreClocks::CoreClocks(const Cpus& cpus) {
  for (const uint32_t cpu : cpus) {
    SystemFile highest(policy_file(cpu, "cpuinfo_max_freq"));
    highest_mhz_ = std::max(highest_mhz_, positive(highest.number(kilohertz)));
  }
}

Reading CoreClocks::current_mhz(const Cpus& busiest) {
  constexpr size_t most_cpus = 8;
  std::map<uint32_t, SystemFile> before = std::exchange(current_, {});
  double sum = 0;
  int count = 0;
  for (const uint32_t cpu : spread(busiest, most_cpus)) {
    SystemFile& file = current_[cpu];
    file = before.contains(cpu) ? std::move(before[cpu])
                                : SystemFile(policy_file(cpu, "scaling_cur_freq"));
    if (const Reading mhz = positive(file.number(kilohertz))) {
      sum += *mhz;
      ++count;
    }
  }
  return count > 0 ? Reading(sum / count) : std::nullopt;
}

Governors::Governors(Cpus cpus) : cpus_(std::move(cpus)) {
  for (const uint32_t cpu : cpus_) warning_of_.push_back(governor_warning(cpu));
}

Words Governors::warnings() {
  constexpr size_t cpus_in_turn = 2;
  bool has_changed = false;
  // A governor is mostly set for all CPUs at once, so one change calls for a look at all.
  for (size_t seen = 0; seen < cpus_.size() && (has_changed || seen < cpus_in_turn); ++seen) {
    std::string warning = governor_warning(cpus_[next_]);
    has_changed |= warning != warning_of_[next_];
    warning_of_[next_] = std::move(warning);
    next_ = (next_ + 1) % cpus_.size();
  }
  Words distinct;
  for (const std::string& warning : warning_of_) {
    if (!warning.empty()) add_once(distinct, warning);
  }
  return distinct;
}

}  // namespace assay::sensors
