// libFuzzer's way into the target that FUZZED names. Its last argument is the corpus.
#include <cstdio>

#include "common/hash.hpp"
#include "host/system/files.hpp"
#include "tests/fuzz/targets.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::string corpus = (*arguments)[*count - 1];
  if (!assay::is_folder(corpus)) return 0;
  for (const std::string& seed : assay::fuzz::FUZZED.seeds())
    assay::host::write_file_atomically(corpus + "/" + assay::hash_text(seed), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    assay::fuzz::FUZZED.check({reinterpret_cast<const char*>(data), size});
  } catch (const assay::fuzz::Violation& violation) {
    std::fprintf(stderr, "%s\n", violation.what.c_str());
    std::abort();
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
