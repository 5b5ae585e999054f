#include "host/system/files.hpp"

#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "host/system/platform.hpp"

namespace assay::host {

namespace {

/// Gives a draft the access of the file that it is to replace; or less, where that cannot be done.
void copy_access(const std::string& path, const struct stat& about, int draft) {
  mode_t mode = about.st_mode & ACCESSPERMS;
  const bool has_its_group = fchown(draft, about.st_uid, about.st_gid) == 0 ||
                             fchown(draft, static_cast<uid_t>(-1), about.st_gid) == 0;
  // With an access control list, the bits of the group are the most that its entries may have.
  const bool has_its_list = copy_access_list(path, draft);
  if (!has_its_group || !has_its_list)
    mode &= ~static_cast<mode_t>(S_IRWXG) | (mode & S_IRWXO) << 3;
  fchmod(draft, mode);
}

}  // namespace

void sync_folder(const std::string& path) {
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.is_open()) fsync(folder.get());
}

void write_file_atomically(const std::string& path, std::string_view data, bool is_private) {
  AtomicFile file(path, is_private);
  write_all(file.descriptor(), data, "cannot write " + path);
  file.commit();
}

AtomicFile::AtomicFile(const std::string& path, bool is_private) : path_(real_path(path)) {
  struct stat replaced {};
  const bool keeps_access = !is_private && stat(path_.c_str(), &replaced) == 0;
  const mode_t mode = is_private || keeps_access ? 0600 : 0666;
  // A folder may be shared between machines, so a process id alone may be taken.
  int file = -1;
  for (int attempt = 0; file < 0; ++attempt) {
    draft_ =
        folder_of(path_) + "/.assay-" + std::to_string(getpid()) + "-" + std::to_string(attempt);
    file = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0 && errno != EEXIST) fail_system("cannot write " + path);
  }
  file_ = Descriptor(file, path);
  if (keeps_access) copy_access(path_, replaced, file);
}

AtomicFile::~AtomicFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void AtomicFile::commit() {
  if (fsync(file_.get()) != 0 || rename(draft_.c_str(), path_.c_str()) != 0) {
    fail_system("cannot write " + path_);
  }
  draft_.clear();
}

}  // namespace assay::host
