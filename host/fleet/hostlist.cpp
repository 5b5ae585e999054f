#include "host/fleet/hostlist.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include <assay/error.hpp>

namespace assay::host {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr size_t most_hosts = 100'000;
constexpr size_t most_digits = 9;
constexpr size_t longest_name = 253;

std::string padded(uint64_t number, size_t width) { return fmt::format("{:0{}}", number, width); }

void require_few(size_t count) {
  if (count > most_hosts) throw Invalid("it names more than 100,000 nodes");
}

/// "01-03,07"
Words numbers_in(std::string_view ranges) {
  Words numbers;
  for (const std::string& range : split(std::string(ranges) + ",", ',')) {
    const Words ends = split(range + "-", '-');
    const auto is_number = [](const std::string& end) {
      return !end.empty() && end.size() <= most_digits &&
             end.find_first_not_of(digits) == std::string::npos;
    };
    if (ends.size() > 2 || !std::ranges::all_of(ends, is_number) ||
        std::stoul(ends.front()) > std::stoul(ends.back()))
      throw Invalid(in_quotes(range) + " is not a rising range of numbers, such as 01-16");
    for (uint64_t number = std::stoul(ends.front()); number <= std::stoul(ends.back()); ++number) {
      numbers.push_back(padded(number, ends.front().size()));
      require_few(numbers.size());
    }
  }
  return numbers;
}

/// Takes the first pattern from `text`, up to a comma or a space outside brackets.
Words take_names(std::string_view& text) {
  Words names{""};
  while (!text.empty() && text.front() != ',' && text.front() != ' ') {
    const bool is_range = text.front() == '[';
    const size_t end = is_range ? text.find(']') : std::min(text.find_first_of("[, "), text.size());
    if (end == std::string_view::npos) throw Invalid("a [ has no ]");
    const Words parts =
        is_range ? numbers_in(text.substr(1, end - 1)) : Words{std::string(text.substr(0, end))};
    text.remove_prefix(end + (is_range ? 1 : 0));
    require_few(names.size() * parts.size());
    if (names.front().size() + parts.front().size() > longest_name)
      throw Invalid("a name is too long");
    for (const std::string& start : std::exchange(names, {})) {
      for (const std::string& part : parts) names.push_back(start + part);
    }
  }
  return names;
}

/// The numbers are in their natural order.
std::string ranges_of(const Words& numbers) {
  Words ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() &&
           numbers[last + 1] == padded(std::stoul(numbers[last]) + 1, numbers[first].size())) {
      ++last;
    }
    ranges.push_back(numbers[first] + (last > first ? "-" + numbers[last] : ""));
  }
  return join(ranges, ",");
}

/// Takes a run of digits, without its leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view number = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(number.size());
  number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
  return number;
}

}  // namespace

Words expand_hostlist(std::string_view text) {
  Words names;
  std::set<std::string> seen;
  while (!text.empty()) {
    if (text.front() == ',' || text.front() == ' ') {
      text.remove_prefix(1);
      continue;
    }
    for (std::string& name : take_names(text)) {
      if (!is_host_name(name)) throw Invalid(in_quotes(name) + " is not a valid host name");
      if (seen.insert(name).second) names.push_back(std::move(name));
    }
    require_few(names.size());
  }
  if (names.empty()) throw Invalid("it names no node");
  return names;
}

std::string compress_hostlist(const Words& names) {
  std::map<std::string, Words> numbers_by_stem;
  Words patterns;
  for (const std::string& name : names) {
    if (!is_host_name(name)) continue;
    const size_t stem = name.find_last_not_of(digits) + 1;
    if (stem == name.size() || name.size() - stem > most_digits) {
      patterns.push_back(name);
    } else {
      numbers_by_stem[name.substr(0, stem)].push_back(name.substr(stem));
    }
  }
  for (auto& [stem, numbers] : numbers_by_stem) {
    std::ranges::sort(numbers, precedes_naturally);
    patterns.push_back(stem +
                       (numbers.size() == 1 ? numbers.front() : "[" + ranges_of(numbers) + "]"));
  }
  std::ranges::sort(patterns, precedes_naturally);
  return join(patterns, ",");
}

bool is_host_name(std::string_view name) {
  return !name.empty() && name.size() <= longest_name && name.front() != '.' &&
         name.front() != '-' &&
         lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") ==
             std::string::npos;
}

bool precedes_naturally(std::string_view one, std::string_view other) {
  const bool precedes_plainly = one < other;
  const auto starts_number = [](std::string_view text) {
    return digits.find(text.front()) != std::string_view::npos;
  };
  while (!one.empty() && !other.empty()) {
    if (starts_number(one) && starts_number(other)) {
      const std::string_view ours = take_number(one);
      const std::string_view theirs = take_number(other);
      if (ours != theirs) return std::pair(ours.size(), ours) < std::pair(theirs.size(), theirs);
    } else if (one.front() != other.front()) {
      return one < other;
    } else {
      one.remove_prefix(1);
      other.remove_prefix(1);
    }
  }
  return one.size() == other.size() ? precedes_plainly : one.empty();
}

}  // namespace assay::host
