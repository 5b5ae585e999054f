#include "common/code_report.hpp"

#include <assay/code_report.h>
#include <assay/error.hpp>
#include <assay/host.hpp>

#include "common/files.hpp"
#include "common/process.hpp"

namespace assay {
namespace {

const assay_code_report* code_report() {
  return detail::service<assay_code_report>(ASSAY_CODE_REPORT);
}

}  // namespace

bool wants_code_report() { return code_report() != nullptr; }

void report_code(const char* kind, const Value& item) {
  if (const auto* report = code_report()) report->add(kind, ValueView(item).get());
}

void report_note(const std::string& text) { report_code("note", Value::Map{{"text", text}}); }

std::string keep_file(const std::string& name, const char* contents, std::string_view data) {
  const auto* report = code_report();
  if (report == nullptr) throw Failed("the host keeps no file now");
  return call(report->keep, name.c_str(), contents, data.data(), data.size()).text();
}

void keep_disassembly(const std::string& name, const Words& command) {
  const std::string absent = "There is no " + name + ", as " + name_in(command.front());
  if (!find_program(command.front())) return report_note(absent + " is not installed.");
  const ProgramResult result =
      run_program({.arguments = command, .group = CommandLine::Group::ours});
  if (!result.end.succeeded())
    return report_note(absent + " " + result.end.text() + ": " + std::string(trim(result.err)));
  keep_file(name, "the assembly", result.out);
}

}  // namespace assay
