#include "resources.hpp"

#include <charconv>

#include "common/words.hpp"

namespace assay::gpu {
namespace {

std::optional<uint64_t> number_before(std::string_view line, std::string_view words) {
  const size_t end = line.find(words);
  if (end == std::string_view::npos || end == 0) return std::nullopt;
  const size_t start = line.find_last_not_of("0123456789", end - 1) + 1;
  uint64_t number = 0;
  const auto read = std::from_chars(line.data() + start, line.data() + end, number);
  return read.ec == std::errc{} ? std::optional(number) : std::nullopt;
}

}  // namespace

std::vector<KernelResources> read_ptxas_log(std::string_view log) {
  std::vector<KernelResources> kernels;
  KernelResources entry;
  bool is_of_entry = false;  // Functions that it calls have their own lines.
  for (const std::string& line : split(log, '\n')) {
    const Words quoted = split(line, '\'');
    if (quoted.size() >= 4 && quoted[0].ends_with("Compiling entry function ")) {
      entry = {.name = quoted[1], .target = quoted[3]};
    } else if (line.find("Function properties for ") != std::string::npos) {
      is_of_entry = line.ends_with(" " + entry.name);
    } else if (const auto stack = number_before(line, " bytes stack frame"); stack && is_of_entry) {
      entry.stack_bytes = *stack;
      entry.spill_bytes = number_before(line, " bytes spill stores");
    } else if (const auto registers = number_before(line, " registers");
               registers && !entry.name.empty() && line.find(": Used ") != std::string::npos) {
      entry.registers = *registers;
      entry.shared_bytes = number_before(line, " bytes smem").value_or(0);
      kernels.push_back(entry);
    }
  }
  return kernels;
}

}  // namespace assay::gpu
