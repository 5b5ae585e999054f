#include "host/registry/library_file.hpp"

#include <cstring>
#include <fstream>

#include <elf.h>

namespace assay::host {
namespace {

template <class Record>
std::optional<Record> record_at(std::ifstream& file, uint64_t offset) {
  Record record{};
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(&record), sizeof record);
  return file ? std::optional(record) : std::nullopt;
}

uint16_t our_machine() {
  std::ifstream executable("/proc/self/exe", std::ios::binary);
  return record_at<Elf64_Ehdr>(executable, 0).value_or(Elf64_Ehdr{}).e_machine;
}

}  // namespace

std::optional<std::string> fault_in_library(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const auto header = record_at<Elf64_Ehdr>(file, 0);
  if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  static const uint16_t ours = our_machine();
  if (ours != EM_NONE && header->e_machine != ours)
    return "it is built for another kind of processor; install the build for this one";
  for (uint64_t index = 0; index < header->e_phnum; ++index) {
    const auto part = record_at<Elf64_Phdr>(file, header->e_phoff + index * header->e_phentsize);
    if (!part ||
        (part->p_filesz > 0 && !record_at<char>(file, part->p_offset + part->p_filesz - 1)))
      return "the file is cut short; install it again";
  }
  return std::nullopt;
}

}  // namespace assay::host
