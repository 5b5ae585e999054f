// A service of the host to its bundled plugins: plain files in the compile cache, for libraries
// that a profiler must be able to read after the run. They count towards the cache's size limit.
#pragma once

#include <assay/base.h>

namespace assay {

struct FileCache {
  static constexpr const char* name = "assay.internal.file_cache/1";

  /// Gives the file's path, which is empty if it is not cached. The caller checks its contents.
  assay_status (*find)(const char* file_name, const assay_sink* sink);
  /// Replaces the file as a whole. It does nothing if the cache cannot be written.
  void (*store)(const char* file_name, const void* data, uint64_t bytes);
};

}  // namespace assay
