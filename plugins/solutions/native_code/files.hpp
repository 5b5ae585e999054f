// The little that is asked of the file system.
#pragma once

#include <array>
#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/error.hpp>

namespace assay::native {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

[[noreturn]] inline void fail_to(const std::string& deed, int error = errno) {
  throw Failed(fmt::format("cannot {}: {}", deed, std::strerror(error)));
}

/// `path` as seen from `folder`.
inline std::string path_from(const std::string& folder, std::string_view path) {
  while (path.starts_with("./")) path.remove_prefix(2);
  if (path.starts_with('/')) return std::string(path);
  return folder + (folder.ends_with('/') ? "" : "/") + std::string(path);
}

inline std::string folder_of(const std::string& path) {
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}
inline std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

inline bool is_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}
inline bool is_folder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

/// Changes whenever the file does, even if its time is set back. Empty if it is no file.
inline std::string stamp_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

/// All of it, or a little more than `enough` bytes.
inline std::string read_file(const std::string& path, size_t enough = SIZE_MAX) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail_to("read " + path);
  std::string text;
  std::array<char, 8192> chunk{};
  while (text.size() < enough) {
    const ssize_t count = read(file.get(), chunk.data(), chunk.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to("read " + path);
    if (count > 0) text.append(chunk.data(), static_cast<size_t>(count));
  }
  return text;
}

inline void write_all(const Descriptor& file, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = file.get() < 0 ? -1 : write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_to("write " + name);
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
}

}  // namespace assay::native
