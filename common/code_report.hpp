// A plugin's side of code_report.h.
#pragma once

#include <string>
#include <string_view>

#include <assay/value.hpp>

#include "common/words.hpp"

namespace assay {

/// Whether `assay explain` wants to hear about the code that is being compiled or launched.
bool wants_code_report();

/// These two do nothing unless it does.
void report_code(const char* kind, const Value& item);
void report_note(const std::string& text);

/// Returns the file's path. Throws Failed.
std::string keep_file(const std::string& name, const char* contents, std::string_view data);

/// Keeps what a disassembler prints; or adds a note, if it is not installed or fails.
void keep_disassembly(const std::string& name, const Words& command);

}  // namespace assay
