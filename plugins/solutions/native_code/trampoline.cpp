#include "trampoline.hpp"

#include <fmt/core.h>

#include <assay/dtype.hpp>

#include "source_text.hpp"

namespace assay::native {
namespace {

constexpr std::string_view trampoline_prelude = R"(
#pragma GCC diagnostic error "-Wconversion"
#pragma GCC diagnostic error "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wstrict-aliasing"
#ifdef __cplusplus
struct assay_address {
  void* assay_to;
  template <class assay_type> operator assay_type*() const { return (assay_type*)assay_to; }
};
#define ASSAY_ADDRESS(at) assay_address{*(void* const*)(assay_words + at)}
#define ASSAY_EXPORT extern "C" __attribute__((visibility("default")))
#else
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define ASSAY_ADDRESS(at) *(void* const*)(assay_words + at)
#define ASSAY_EXPORT __attribute__((visibility("default")))
#endif
)";

std::string c_type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return "float";
    case ASSAY_F64: return "double";
    case ASSAY_I32: return "int";
    case ASSAY_I64: return "long";
    case ASSAY_U8: return "unsigned char";
    case ASSAY_U32: return "unsigned";
    case ASSAY_U64: return "unsigned long";
    default: throw Invalid("C has no " + dtype_name(dtype) + "; pass a host function f32 instead");
  }
}

std::string trampoline_text(const Call& call, size_t index, Language language) {
  Words arguments;
  for (const Arg& arg : call.args) {
    const size_t at = arguments.size();
    arguments.push_back(
        arg.is_scalar() ? fmt::format("*(const {}*)(assay_words + {})", c_type_of(arg.dtype), at)
                        : fmt::format("ASSAY_ADDRESS({})", at));
  }
  std::string ending = "return 0;";
  if (language == Language::cuda || language == Language::hip) {
    ending = fmt::format(
        "const {0}Error_t assay_error = {0}GetLastError();\n"
        "return assay_error == {0}Success ? 0 : {0}GetErrorString(assay_error);",
        language == Language::cuda ? "cuda" : "hip");
  }
  const char* keep = call.result == Call::Result::pointer ? "*assay_state = (void*)" : "(void)";
  if (call.result == Call::Result::integer) {
    keep = "const long assay_result = ";
    ending = "*assay_state = (void*)assay_result;\n" + ending;
  }
  // Through a volatile pointer, or the compiler would drop work whose result is only returned.
  return fmt::format(
      "ASSAY_EXPORT const char* {}(const unsigned long* assay_words, void** assay_state) {{\n"
      "{} volatile assay_entry = &{};\n"
      "(void)assay_words; (void)assay_state;\n"
      "{}assay_entry({});\n{}\n}}\n",
      trampoline_name(index), language == Language::c ? "__typeof__(&" + call.entry + ")" : "auto*",
      call.entry, keep, join(arguments), ending);
}

}  // namespace

std::string trampoline_name(size_t call) { return fmt::format("assay_call_{}", call); }

std::string translation_unit(const UserCode& code, std::span<const Call> calls) {
  std::string text = code.language == Language::hip ? "#include <hip/hip_runtime.h>\n" : "";
  for (const auto& [name, value] : code.macros.map())
    text += fmt::format("#define {} {}\n", name, literal_of(value));
  text += fmt::format("#include \"{}\"\n#line 1 \"{}\"{}", code.file, generated_file,
                      trampoline_prelude);
  for (size_t index = 0; index < calls.size(); ++index)
    text += trampoline_text(calls[index], index, code.language);
  return text;
}

}  // namespace assay::native
