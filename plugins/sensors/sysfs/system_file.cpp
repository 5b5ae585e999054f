#include "system_file.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace assay::sysfs {

SystemFile::SystemFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}

std::string_view SystemFile::bytes() {
  constexpr size_t least_bytes = 128;
  constexpr size_t most_bytes = size_t{8} << 20U;
  if (!is_open()) return {};
  // The kernel writes the text anew at each call, so only what one call gives is of one moment.
  for (size_t room = std::max(buffer_.size(), least_bytes); room <= most_bytes; room *= 4) {
    buffer_.resize(room);
    const ssize_t count = pread(descriptor_.get(), buffer_.data(), room, 0);
    if (count < 0) return {};
    if (std::cmp_less(count, room)) return {buffer_.data(), static_cast<size_t>(count)};
  }
  return {};
}

Reading SystemFile::number(double unit) {
  const Reading integer = integer_of(trim(bytes()));
  return integer ? Reading(*integer / unit) : integer;
}

Reading SystemFile::temperature_c() {
  const Reading degrees = number(1e3);
  return degrees > -60 && degrees < 200 && degrees != 0 ? degrees : std::nullopt;
}

SystemFile& SystemFolder::operator[](const std::string& name) {
  return files_.try_emplace(name, path_.empty() ? "" : path_ + "/" + name).first->second;
}

std::string text_in(const std::string& path) { return std::string(trim(SystemFile(path).bytes())); }

std::string target_of(const std::string& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

Words paths_in(const std::string& folder, std::string_view pattern) {
  Words paths = files_in(folder, "");
  std::erase_if(paths, [&](const std::string& path) {
    const std::string name = name_in(path);
    return name.starts_with('.') || !matches_glob(pattern, name);
  });
  return paths;
}

Words names_in(const std::string& folder, std::string_view pattern) {
  Words names = paths_in(folder, pattern);
  for (std::string& name : names) name = name_in(name);
  return names;
}

Reading integer_of(std::string_view text) {
  int64_t integer = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, integer);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return static_cast<double>(integer);
}

std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\n';
  };
  const auto* first = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

std::string_view word_after(std::string_view text, std::string_view key) {
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (take_word(line) == key) return take_word(line);
  }
  return {};
}

Reading total(SystemFiles& files) {
  Reading sum;
  for (SystemFile& file : files) {
    const Reading part = file.number();
    if (!(part >= 0)) return std::nullopt;
    sum = sum.value_or(0) + *part;
  }
  return sum;
}

}  // namespace assay::sysfs
