#include "foreign_call.hpp"

#include <utility>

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

}  // namespace

ForeignCall::ForeignCall(void* function, const Call& call, std::vector<uint64_t> words)
    : function_(function), words_(std::move(words)) {
  for (uint64_t& word : words_) values_.push_back(&word);
  for (const Arg& arg : call.args) types_.push_back(ffi_type_of(arg));
  if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, static_cast<unsigned>(types_.size()),
                   call.result == Call::Result::pointer ? &ffi_type_pointer : &ffi_type_void,
                   types_.data()) != FFI_OK) {
    throw Failed("libffi cannot call " + call.entry + " with these arguments");
  }
}

void* ForeignCall::operator()() {
  void* state = nullptr;
  ffi_call(&interface_, FFI_FN(function_), static_cast<void*>(&state), values_.data());
  return state;
}

}  // namespace assay::native
