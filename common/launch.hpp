// A solution's side of the compiler ability: a compiled kernel with its grid and arguments.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include <assay/abilities/compiler.h>
#include <assay/error.hpp>
#include <assay/job.hpp>

namespace assay {

struct Source {
  const char* language;
  std::string file;
  std::string text;
  std::string entry;
  Value defines{};
  std::vector<const char*> flags{};
};

/// A tensor, a workspace or a scalar, as a kernel's argument.
class Argument {
 public:
  Argument(assay_buffer* buffer, uint64_t bytes, uint64_t offset_bytes = 0)
      : argument_{sizeof argument_, buffer, offset_bytes, bytes, nullptr} {}
  Argument(const Tensor& tensor)
      : Argument(tensor.buffer, extent_bytes(tensor), tensor.offset_bytes) {}
  /// Its C++ type must be as wide as the kernel's parameter.
  template <class Scalar>
  requires std::is_arithmetic_v<Scalar> Argument(Scalar scalar) : Argument(nullptr, sizeof scalar) {
    static_assert(sizeof scalar <= sizeof scalar_);
    std::memcpy(&scalar_, &scalar, sizeof scalar);
  }
  /// For a __local pointer of an OpenCL kernel.
  static Argument local(uint64_t bytes) {
    Argument argument(nullptr, bytes);
    argument.is_local_ = true;
    return argument;
  }

 private:
  friend class Launch;
  assay_argument argument_;
  bool is_local_ = false;
  uint64_t scalar_ = 0;
};

struct Extent {
  uint64_t x = 1;
  uint64_t y = 1;
  uint64_t z = 1;
};

/// Does all its work as it is made, so that `enqueue` is one call.
class Launch {
 public:
  Launch(const Job& job, Source source, Extent grid, Extent block, std::vector<Argument> arguments,
         uint64_t shared_bytes = 0);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() { compiler_.release(device_, kernel_); }

  /// As compiler.h describes them; null if the backend does not tell.
  const Value& parameters() const { return parameters_; }

  /// Has `enqueue` launch the same kernel once more, after the launches before.
  void then(Extent grid, std::vector<Argument> arguments);

  void enqueue() {
    for (const Call& call : calls_) {
      reply_.check(compiler_.launch(device_, kernel_, &call.launch, reply_.sink()));
    }
  }

 private:
  /// Each member points into the elements of the one before, which stay in place as it moves.
  struct Call {
    std::vector<Argument> arguments;
    std::vector<const assay_argument*> list{};
    assay_launch launch{};
  };

  assay_compiler compiler_;
  assay_device* device_;
  Extent block_;
  uint64_t shared_bytes_;
  std::vector<Call> calls_;
  assay_kernel* kernel_ = nullptr;
  Value parameters_;
  Reply reply_;
};

}  // namespace assay
