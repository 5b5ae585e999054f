#include "host/system/gzip.hpp"

#include <memory>
#include <string>

#include <unistd.h>
#include <zlib.h>

#include <assay/error.hpp>

namespace assay::host {

Descriptor gunzipped(Descriptor file) {
  std::string part(2, ' ');
  if (pread(file.get(), part.data(), part.size(), 0) < 0 || part != "\x1f\x8b") return file;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzdopen(dup(file.get()), "rb"), gzclose);
  if (!stream) fail_system("cannot unpack it");
  Descriptor contents = memory_file("assay gunzip");
  constexpr unsigned part_bytes = 1U << 20U;
  part.resize(part_bytes);
  for (int bytes = 0; (bytes = gzread(stream.get(), part.data(), part_bytes)) > 0;)
    write_all(contents.get(), {part.data(), static_cast<size_t>(bytes)}, "cannot keep it");
  int status = Z_OK;
  gzerror(stream.get(), &status);
  if (status != Z_OK) throw Failed("its gzip data are damaged or cut short");
  lseek(contents.get(), 0, SEEK_SET);
  return contents;
}

}  // namespace assay::host
