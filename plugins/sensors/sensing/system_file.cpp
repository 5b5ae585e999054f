#include "system_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

namespace assay::sensing {

std::string system_path(const std::string& path) {
  const char* root = std::getenv("ASSAY_SYSTEM_ROOT");
  return root != nullptr ? root + path : path;
}

SystemFile::SystemFile(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}

SystemFile::SystemFile(SystemFile&& other) noexcept { *this = std::move(other); }

SystemFile& SystemFile::operator=(SystemFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(buffer_, other.buffer_);
  return *this;
}

SystemFile::~SystemFile() {
  if (is_open()) close(descriptor_);
}

std::string_view SystemFile::bytes() {
  constexpr size_t least_bytes = 128;
  constexpr size_t most_bytes = size_t{8} << 20U;
  if (!is_open()) return {};
  // The kernel writes the text anew at each call, so only what one call gives is of one moment.
  for (size_t room = std::max(buffer_.size(), least_bytes); room <= most_bytes; room *= 4) {
    buffer_.resize(room);
    const ssize_t count = pread(descriptor_, buffer_.data(), room, 0);
    if (count < 0) return {};
    if (std::cmp_less(count, room)) return {buffer_.data(), static_cast<size_t>(count)};
  }
  return {};
}

Reading SystemFile::number(double unit) {
  const Reading integer = integer_of(trim(bytes()));
  return integer ? Reading(*integer / unit) : integer;
}

std::string text_in(const std::string& path) { return std::string(trim(SystemFile(path).bytes())); }

std::string target_of(const std::string& link) {
  std::array<char, 4096> target;
  const ssize_t length = readlink(link.c_str(), target.data(), target.size());
  return {target.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

Words names_in(const std::string& folder, std::string_view pattern) {
  const auto finish = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(finish)> stream(opendir(folder.c_str()));
  Words names;
  while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with('.') && matches_glob(pattern, name)) names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

Words paths_in(const std::string& folder, std::string_view pattern) {
  Words paths = names_in(folder, pattern);
  for (std::string& path : paths) path.insert(0, folder + "/");
  return paths;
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

Reading highest(SystemFiles& files, double unit) {
  Reading most;
  for (SystemFile& file : files) most = std::max(most, file.number(unit));
  return most;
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

}  // namespace assay::sensing
