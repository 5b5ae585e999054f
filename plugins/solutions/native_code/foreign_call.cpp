// libffi knows where each argument goes, but takes tens of nanoseconds to put it there. So it is
// used once, before timing, to call a recorder whose parameters cover every register and stack slot
// that an argument may be in. Calling the user's function through the recorder's type, with the
// recorded values, then fills the same places at the cost of a plain call.
#include "foreign_call.hpp"

#include <bit>
#include <utility>

#include <ffi.h>

#include <assay/error.hpp>

namespace assay::native {
namespace {

ffi_type* ffi_type_of(const Arg& arg) {
  if (!arg.is_scalar()) return &ffi_type_pointer;
  switch (arg.dtype) {
    case ASSAY_F32: return &ffi_type_float;
    case ASSAY_F64: return &ffi_type_double;
    case ASSAY_I32: return &ffi_type_sint32;
    case ASSAY_U8: return &ffi_type_uint8;
    case ASSAY_U32: return &ffi_type_uint32;
    default: return &ffi_type_uint64;
  }
}

thread_local std::vector<uint64_t> recorded_words;

template <class Type, size_t /*place*/>
using OneFor = Type;

template <class Integers, class Reals = std::make_index_sequence<8>>
struct Signature;

template <size_t... integer, size_t... real>
struct Signature<std::index_sequence<integer...>, std::index_sequence<real...>> {
  static void* record(OneFor<uint64_t, integer>... integers, OneFor<double, real>... reals) {
    recorded_words = {std::bit_cast<uint64_t>(reals)..., integers...};
    return nullptr;
  }

  /// The function's address follows the recorded words.
  static const char* replay(const uint64_t* words, void** state) {
    const uint64_t* integers = words + sizeof...(real);
    const auto function = std::bit_cast<decltype(&record)>(integers[sizeof...(integer)]);
    *state = function(integers[integer]..., std::bit_cast<double>(words[real])...);
    return nullptr;
  }
};

template <size_t most_arguments>
Trampoline record_call(void* function, const Call& call, std::vector<uint64_t>& words) {
  using Wide = Signature<std::make_index_sequence<most_arguments>>;
  // The recorder reads stack slots that a call with fewer arguments does not have.
  uint64_t padding = 0;
  std::vector<ffi_type*> types(words.size() + most_arguments, &ffi_type_uint64);
  std::vector<void*> values(types.size(), &padding);
  for (size_t at = 0; at < words.size(); ++at) {
    types[at] = ffi_type_of(call.args[at]);
    values[at] = &words[at];
  }

  ffi_cif interface {};
  if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, static_cast<unsigned>(types.size()),
                   &ffi_type_pointer, types.data()) != FFI_OK) {
    throw Failed("libffi cannot call " + call.entry + " with these arguments");
  }
  ffi_arg result = 0;
  ffi_call(&interface, FFI_FN(&Wide::record), &result, values.data());
  words = std::exchange(recorded_words, {});
  words.push_back(std::bit_cast<uint64_t>(function));
  return Wide::replay;
}

}  // namespace

Trampoline foreign_trampoline(void* function, const Call& call, std::vector<uint64_t>& words) {
  // Each stack slot costs a copy in every call.
  if (words.size() <= 6) return record_call<6>(function, call, words);
  if (words.size() <= 16) return record_call<16>(function, call, words);
  if (words.size() <= 64) return record_call<64>(function, call, words);
  throw Failed("a prebuilt function may take at most 64 arguments, and " + call.entry +
               " has more");
}

}  // namespace assay::native
