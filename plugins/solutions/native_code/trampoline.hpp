// Calling a function whose parameters are known only at run time. The call is a part of what is
// timed, so it must cost no more than a plain one; libffi's costs twenty times as much.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "user_code.hpp"

namespace assay::native {

/// Calls a user's function with the arguments in `words`, and may put what it returns in `state`.
/// Returns null, or the error that the GPU's runtime reports.
using Trampoline = const char* (*)(const uint64_t* words, void** state);

/// The text to compile: the macros, the user's source, and a trampoline for each call. So the
/// compiler checks the arguments against the function's parameters, and finds a C++ name.
std::string translation_unit(const UserCode& code, std::span<const Call> calls);
std::string trampoline_name(size_t call);

/// The trampoline for a function of a prebuilt library, which may be used without a compiler.
/// `words` has one for each argument, and is changed into what the trampoline takes.
Trampoline prebuilt_trampoline(void* function, const Call& call, std::vector<uint64_t>& words);

}  // namespace assay::native
