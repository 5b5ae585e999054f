// The functions of platform.hpp that read shared libraries.
#include <cstring>

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}

  /// Nothing if the file ends before the record does.
  template <class Record>
  std::optional<Record> at(uint64_t offset) const {
    Record record{};
    const ssize_t bytes = pread(file_.get(), &record, sizeof record, static_cast<off_t>(offset));
    return bytes == sizeof record ? std::optional(record) : std::nullopt;
  }

  template <class Record>
  Record required_at(uint64_t offset) const {
    if (const auto record = at<Record>(offset)) return *record;
    throw Unsupported("its table of symbols cannot be read");
  }

  std::string text_at(uint64_t offset) const {
    std::string text;
    while (const char letter = required_at<char>(offset++)) text += letter;
    return text;
  }

 private:
  Descriptor file_;
};

}  // namespace

std::optional<std::string> diagnose_library(const std::string& path) {
  const ElfFile file(path);
  const auto header = file.at<Elf64_Ehdr>(0);
  if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  static const auto ours = ElfFile(running_executable()).at<Elf64_Ehdr>(0);
  if (ours && header->e_machine != ours->e_machine)
    return "it is built for another kind of processor; install the build for this one";
  for (uint64_t index = 0; index < header->e_phnum; ++index) {
    const auto part = file.at<Elf64_Phdr>(header->e_phoff + index * header->e_phentsize);
    if (!part || (part->p_filesz > 0 && !file.at<char>(part->p_offset + part->p_filesz - 1)))
      return "the file is cut short; install it again";
  }
  return std::nullopt;
}

Words exported_symbols(const std::string& path) {
  const ElfFile file(path);
  const auto header = file.required_at<Elf64_Ehdr>(0);
  const auto section_at = [&](uint64_t index) {
    return file.required_at<Elf64_Shdr>(header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  Words names;
  for (uint64_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = section_at(index);
    if (section.sh_type != SHT_DYNSYM) continue;
    const uint64_t names_offset = section_at(section.sh_link).sh_offset;
    for (uint64_t at = 0; at < section.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = file.required_at<Elf64_Sym>(section.sh_offset + at);
      // The linker's own marks have no size.
      if (symbol.st_shndx != SHN_UNDEF && symbol.st_size > 0 &&
          ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
        names.push_back(file.text_at(names_offset + symbol.st_name));
    }
  }
  if (names.empty()) throw Unsupported("it has no table of symbols");
  return names;
}

}  // namespace assay::host
