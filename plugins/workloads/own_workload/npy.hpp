// NumPy's .npy files, versions 1 to 3, in either byte order and either order of axes.
#pragma once

#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <assay/workload.h>

namespace assay::own {

class NpyFile {
 public:
  /// Reads only the header. Throws Invalid unless the file is one whole array of numbers.
  explicit NpyFile(std::string path);

  /// Each throws Invalid, and says what to do. f32 serves for bf16 and the narrow floats too.
  void require_type(assay_dtype dtype, bool is_complex) const;
  void require_shape(std::span<const uint64_t> sizes) const;

  const std::vector<uint64_t>& sizes() const { return sizes_; }
  /// It reads the whole file. Throws Invalid unless that holds integers.
  int64_t largest_integer() const;

  /// Gives elements in row-major order; a complex number counts as two. The first call reads the
  /// whole file, so that a later edit cannot pass for a kernel that changes its inputs. From any
  /// thread.
  void read(assay_dtype dtype, const assay_elements& into) const;

 private:
  void parse_header(std::string_view text);
  void load() const;
  void require_4_bits_to_fit(assay_dtype dtype, const assay_elements& run) const;
  uint64_t place_of(uint64_t index) const;
  [[noreturn]] void refuse(const std::string& fault) const;

  std::string path_;
  std::string stamp_;
  std::string type_;  ///< Such as "f4".
  bool is_big_endian_ = false;
  bool is_column_major_ = false;
  std::vector<uint64_t> sizes_;
  uint64_t parts_ = 1;  ///< 2 for complex numbers.
  uint64_t width_ = 0;  ///< The bytes of a part.
  uint64_t header_bytes_ = 0;

  mutable std::mutex loading_;
  mutable std::string contents_;
};

}  // namespace assay::own
