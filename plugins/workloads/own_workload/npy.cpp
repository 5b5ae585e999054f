#include "npy.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <assay/tensor.hpp>
#include <assay/text.hpp>

#include "common/files.hpp"

namespace assay::own {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr uint64_t longest_header = 65536;

struct Type {
  assay_dtype dtype;
  std::string_view code;
  std::string_view numpy_name;
  uint64_t parts = 1;
};

/// The first of a dtype is the one to advise. The package ml_dtypes saves its types as raw bytes,
/// which do not say which they are, but for e5m2. PyTorch's reach NumPy as a view of uint8.
constexpr std::array types{Type{ASSAY_F32, "f4", "float32"},
                           Type{ASSAY_F64, "f8", "float64"},
                           Type{ASSAY_F16, "f2", "float16"},
                           Type{ASSAY_BF16, "f4", "float32"},
                           Type{ASSAY_BF16, "V2", "bfloat16"},
                           Type{ASSAY_I32, "i4", "int32"},
                           Type{ASSAY_I64, "i8", "int64"},
                           Type{ASSAY_U8, "u1", "uint8"},
                           Type{ASSAY_U32, "u4", "uint32"},
                           Type{ASSAY_U64, "u8", "uint64"},
                           Type{ASSAY_F32, "c8", "complex64", 2},
                           Type{ASSAY_F64, "c16", "complex128", 2},
                           Type{ASSAY_I8, "i1", "int8"},
                           Type{ASSAY_I4, "i1", "int8"},
                           Type{ASSAY_F8E4M3, "f4", "float32"},
                           Type{ASSAY_F8E5M2, "f4", "float32"},
                           Type{ASSAY_F8E8M0, "f4", "float32"},
                           Type{ASSAY_F4E2M1, "f4", "float32"},
                           Type{ASSAY_F8E4M3, "u1", "uint8"},
                           Type{ASSAY_F8E5M2, "u1", "uint8"},
                           Type{ASSAY_F8E8M0, "u1", "uint8"},
                           Type{ASSAY_F8E4M3, "V1", "a type of ml_dtypes such as float8_e4m3fn"},
                           Type{ASSAY_F8E8M0, "V1", ""},
                           Type{ASSAY_F4E2M1, "V1", ""},
                           Type{ASSAY_I4, "V1", ""},
                           Type{ASSAY_F8E5M2, "f1", "float8_e5m2"}};

/// The few kinds of Python literal that a header holds. Throws Invalid.
class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) unexpected(in_quotes(token));
  }
  void expect_end() const {
    if (!trim(rest_).empty()) unexpected("the end");
  }

  /// Calls `item` for each of a list that commas separate and `close` ends.
  template <class Item>
  void items(std::string_view close, const Item& item) {
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string text() {
    const std::string_view quote = take("'") ? "'" : "\"";
    if (quote != "'" && !take(quote)) unexpected("a text in quotes");
    std::string inside(rest_.substr(0, rest_.find(quote)));
    rest_.remove_prefix(inside.size());
    expect(quote);
    return inside;
  }

  bool flag() {
    if (take("True")) return true;
    if (!take("False")) unexpected("True or False");
    return false;
  }

  uint64_t size() {
    rest_ = trim(rest_);
    uint64_t value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (fault != std::errc()) unexpected("a size");
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    take("L");  // As Python 2 wrote them.
    return value;
  }

 private:
  [[noreturn]] void unexpected(const std::string& wanted) const {
    throw Invalid("expected " + wanted + " at " + printable(in_quotes(trim(rest_))));
  }

  std::string_view rest_;
};

/// f4e2m1 saturates, so only what is past halfway to its next power of two does not fit.
bool holds(assay_dtype dtype, double value) {
  if (dtype == ASSAY_F4E2M1) return std::abs(value) < 7;
  const double stored = rounded(dtype, value);
  return std::isfinite(stored) || stored == value;
}

std::string shape_text(std::span<const uint64_t> sizes) {
  Words words;
  for (const uint64_t size : sizes) words.push_back(std::to_string(size));
  return "[" + join(words) + "]";
}

}  // namespace

NpyFile::NpyFile(std::string path) : path_(std::move(path)), stamp_(file_stamp(path_)) {
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0 || access(path_.c_str(), R_OK) != 0) {
    refuse(std::string("cannot be read: ") + std::strerror(errno));
  }
  const std::string head = read_file(path_, longest_header + 12);
  if (head.starts_with("PK")) refuse("is an archive (.npz); save one array with numpy.save");
  if (!head.starts_with(magic)) refuse("is not a .npy file; write it with numpy.save");
  if (head.size() < 12) refuse("is cut short in its header; save it again");

  const auto byte = [&](size_t at) -> uint64_t { return static_cast<unsigned char>(head[at]); };
  if (byte(6) < 1 || byte(6) > 3 || byte(7) != 0) {
    refuse(fmt::format("has version {}.{} of the format; 1.0, 2.0 and 3.0 are read", byte(6),
                       byte(7)));
  }
  const uint64_t start = byte(6) == 1 ? 10 : 12;
  uint64_t length = 0;
  for (uint64_t at = start; at-- > 8;) length = length << 8U | byte(at);
  if (length > longest_header) refuse("has a header of over 64 KiB; save it again");
  header_bytes_ = start + length;
  if (header_bytes_ > head.size()) refuse("is cut short in its header; save it again");

  uint64_t needed = 0;
  try {
    parse_header(std::string_view(head).substr(start, length));
    needed = parts_ * width_;
    for (const uint64_t size : sizes_) needed = product({needed, size});
  } catch (const Invalid& fault) {
    refuse(std::string("has a header that cannot be used: ") + fault.what());
  }
  if (const uint64_t held = static_cast<uint64_t>(status.st_size) - header_bytes_; held != needed) {
    refuse(fmt::format("{}: its shape {} takes {}, and it holds {}; save it again",
                       held < needed ? "is cut short" : "has more than one array",
                       shape_text(sizes_), counted(needed, "byte"), held));
  }
}

void NpyFile::parse_header(std::string_view text) {
  Literals header(text);
  Words keys;
  std::string descr;
  header.expect("{");
  header.items("}", [&] {
    const std::string key = header.text();
    if (!add_once(keys, key)) throw Invalid("it repeats " + printable(in_quotes(key)));
    header.expect(":");
    if (key == "descr") {
      if (header.take("[")) throw Invalid("it holds records; save each field by itself");
      descr = header.text();
    } else if (key == "fortran_order") {
      is_column_major_ = header.flag();
    } else if (key == "shape") {
      header.expect("(");
      header.items(")", [&] { sizes_.push_back(header.size()); });
    } else {
      throw Invalid("it has the unknown key " + printable(in_quotes(key)));
    }
  });
  header.expect_end();
  if (keys.size() != 3) throw Invalid("it needs descr, fortran_order and shape");

  type_ = descr.substr(std::min<size_t>(descr.size(), 1));
  const auto* const type = std::ranges::find(types, type_, &Type::code);
  if (type == types.end()) {
    throw Invalid("no tensor has its type " + printable(in_quotes(descr)) +
                  "; convert it with .astype");
  }
  parts_ = type->parts;
  width_ = dtype_bytes(type->dtype);
  const bool needs_order = width_ > 1 && type_ != "V2";
  if (descr[0] != '<' && descr[0] != '>' && (descr[0] != '|' || needs_order)) {
    throw Invalid("its type " + printable(in_quotes(descr)) + " states no byte order");
  }
  is_big_endian_ = descr[0] == '>';
}

void NpyFile::require_type(assay_dtype dtype, bool is_complex) const {
  const auto suits = [&](const Type& type) {
    return type.dtype == dtype && (type.parts == 2) == is_complex;
  };
  if (std::ranges::any_of(types,
                          [&](const Type& type) { return suits(type) && type.code == type_; }))
    return;
  refuse(fmt::format("holds {}, and the tensor is {}; change dtype, or save it with .astype('{}')",
                     std::ranges::find(types, type_, &Type::code)->numpy_name,
                     is_complex ? fmt::format("c{}", 16 * dtype_bytes(dtype)) : dtype_name(dtype),
                     std::ranges::find_if(types, suits)->numpy_name));
}

int64_t NpyFile::largest_integer() const {
  if (type_[0] != 'i' && type_[0] != 'u') refuse("holds no integers, so it has no `max` to read");
  load();
  std::vector<double> values((contents_.size() - header_bytes_) / width_);
  std::vector<uint64_t> aligned(values.size());
  std::memcpy(aligned.data(), &contents_[header_bytes_], values.size() * width_);
  decode(std::ranges::find(types, type_, &Type::code)->dtype, aligned.data(), values);
  const double largest = values.empty() ? 0 : std::ranges::max(values);
  if (std::abs(largest) >= 0x1p53) refuse("holds an integer that is too large for a size");
  return static_cast<int64_t>(largest);
}

void NpyFile::require_shape(std::span<const uint64_t> sizes) const {
  const bool is_scalar = sizes_.empty() && sizes.size() == 1 && sizes[0] == 1;
  if (is_scalar || std::ranges::equal(sizes, sizes_)) return;
  refuse(fmt::format("has the shape {}, and the tensor {}; make them agree", shape_text(sizes_),
                     shape_text(sizes)));
}

void NpyFile::load() const {
  const std::lock_guard lock(loading_);
  if (!contents_.empty()) return;
  std::string contents = read_file(path_);
  if (file_stamp(path_) != stamp_) throw Failed(path_ + " changed while in use; run again");
  if (is_big_endian_) {
    for (uint64_t at = header_bytes_; at < contents.size(); at += width_) {
      std::reverse(&contents[at], &contents[at] + width_);
    }
  }
  contents_ = std::move(contents);
}

/// Where the first axis runs fastest.
uint64_t NpyFile::place_of(uint64_t index) const {
  const uint64_t part = index % parts_;
  index /= parts_;
  uint64_t place = 0;
  for (size_t axis = sizes_.size(); axis-- > 0; index /= sizes_[axis]) {
    place = place * sizes_[axis] + index % sizes_[axis];
  }
  return place * parts_ + part;
}

void NpyFile::read(assay_dtype dtype, const assay_elements& into) const {
  load();
  const char* elements = &contents_[header_bytes_];
  const bool is_rounded = dtype_bytes(dtype) != width_;
  if (!is_column_major_ && !is_rounded) {
    std::memcpy(into.data, elements + into.first * width_, into.count * width_);
    return require_4_bits_to_fit(dtype, into);
  }
  for (uint64_t i = 0; i < into.count; ++i) {
    const uint64_t index = into.first + i;
    const char* from = elements + (is_column_major_ ? place_of(index) : index) * width_;
    if (is_rounded) {
      float wide = 0;
      std::memcpy(&wide, from, sizeof wide);
      const double value = wide;
      if (is_narrow(dtype) && !holds(dtype, value))
        refuse(fmt::format("holds {}, which does not fit in {}; scale it or clip it", wide,
                           dtype_name(dtype)));
      encode(dtype, {&value, 1}, static_cast<char*>(into.data) + i * dtype_bytes(dtype));
    } else {
      std::memcpy(static_cast<char*>(into.data) + i * width_, from, width_);
    }
  }
  require_4_bits_to_fit(dtype, into);
}

/// A negative i4 may have ones above it, as in int8.
void NpyFile::require_4_bits_to_fit(assay_dtype dtype, const assay_elements& run) const {
  if (dtype_bits(dtype) != 4) return;
  const unsigned highest = type_ == "i1" ? 7 : 15;
  for (const uint8_t byte : std::span(static_cast<const uint8_t*>(run.data), run.count)) {
    if (byte <= highest || (dtype == ASSAY_I4 && byte >= 0xf8)) continue;
    refuse(
        fmt::format("holds values that do not fit in {}; save one value in each element, not "
                    "packed pairs or 8 bits",
                    dtype_name(dtype)));
  }
}

void NpyFile::refuse(const std::string& fault) const {
  throw Invalid(name_in(path_) + " " + fault);
}

}  // namespace assay::own
