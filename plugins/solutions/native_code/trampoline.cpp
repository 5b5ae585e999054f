#include "trampoline.hpp"

#include <bit>
#include <utility>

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
  // Through a volatile pointer, or the compiler would drop work whose result is only returned.
  return fmt::format(
      "ASSAY_EXPORT const char* {}(const unsigned long* assay_words, void** assay_state) {{\n"
      "{} volatile assay_entry = &{};\n"
      "(void)assay_words; (void)assay_state;\n"
      "{}assay_entry({});\n{}\n}}\n",
      trampoline_name(index), language == Language::c ? "__typeof__(&" + call.entry + ")" : "auto*",
      call.entry, call.returns_state ? "*assay_state = (void*)" : "(void)", join(arguments),
      ending);
}

// x86-64 and 64-bit Arm pass reals in one set of registers, integers and pointers in another, and
// the rest on the stack in words of 8 bytes. A function ignores those that it does not expect. So
// one signature that fills both sets can call any function of such arguments.
#if defined(__x86_64__)
constexpr size_t integer_registers = 6;
#elif defined(__aarch64__)
constexpr size_t integer_registers = 8;
#else
constexpr size_t integer_registers = 0;
#endif
constexpr size_t most_integers = 22;
/// The words are the function, eight reals, the integers in registers, and the stack.
constexpr size_t first_integer = 9;

template <size_t... At>
Trampoline trampoline_of(std::index_sequence<At...> /*integers*/) {
  return [](const uint64_t* words, void** state) -> const char* {
    using Function = void* (*)(double, double, double, double, double, double, double, double,
                               decltype(uint64_t{At})...);
    const auto real = [&](size_t at) { return std::bit_cast<double>(words[at]); };
    *state = std::bit_cast<Function>(words[0])(real(1), real(2), real(3), real(4), real(5), real(6),
                                               real(7), real(8), words[first_integer + At]...);
    return nullptr;
  };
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

Trampoline prebuilt_trampoline(void* function, const Call& call, std::vector<uint64_t>& words) {
  if (integer_registers == 0) throw Unsupported("prebuilt functions need x86-64 or 64-bit Arm");
  constexpr size_t stack = first_integer + integer_registers;
  std::vector<uint64_t> placed(stack);
  placed[0] = std::bit_cast<uint64_t>(function);
  for (size_t at = 0, real = 1, integer = first_integer; at < words.size(); ++at) {
    const bool is_real = call.args[at].is_scalar() && is_floating(call.args[at].dtype);
    if (is_real ? real < first_integer : integer < stack) {
      placed[is_real ? real++ : integer++] = words[at];
    } else {
      placed.push_back(words[at]);
    }
  }
  words = placed;
  if (placed.size() == stack) return trampoline_of(std::make_index_sequence<integer_registers>());
  if (placed.size() > first_integer + most_integers)
    throw Unsupported("a prebuilt function may take at most 22 integers and pointers");
  words.resize(first_integer + most_integers);
  return trampoline_of(std::make_index_sequence<most_integers>());
}

}  // namespace assay::native
