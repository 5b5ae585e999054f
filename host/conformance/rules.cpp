#include "host/conformance/rules.hpp"

#include "host/run/worker.hpp"

namespace assay::host {
namespace {

std::string_view mend_for(Rule rule) {
  switch (rule) {
    case Rule::sizes: return "set the first field of every struct to its sizeof";
    case Rule::loads:
      return "build a shared library against this assay's SDK, and link all that it uses; export "
             "assay_plugin_entry, offer a table with every required field, and none for an unknown "
             "role";
    case Rule::exports:
      return "make the rest static or hidden, or build with assay_add_plugin(), so that no symbol "
             "can clash with another library's";
    case Rule::schemas:
      return "give each table and field a line of help, each field a name of its own, choices in "
             "lower case, and a default that meets its own rules";
    case Rule::facts:
      return "give each device a name and a kind of cpu, gpu or other, and declare any fact that "
             "backend.h does not list";
    case Rule::copies:
      return "copy exactly the bytes that are asked for, at any offset, and be done on return";
    case Rule::refusals:
      return "return ASSAY_UNSUPPORTED, or NULL, for what you lack or do not know, and tell the "
             "sink why";
    case Rule::sync:
      return "wait for all of the device's work in sync, read and write; sync may be NULL only if "
             "enqueueing does the work";
    case Rule::timers:
      return "give nanoseconds, from the start of a span's work on the device to its end";
    case Rule::readings:
      return "give a map of finite numbers, leave out what is unknown, and declare each name that "
             "sensors.h does not list: in `counters` if it never falls, and else in `readings`";
    case Rule::inputs:
      return "make each element from the pattern, the seed, its tensor and its index alone";
    case Rule::check:
      return "compare every element with a reference, within its rounding error and in a way that "
             "NaN fails, and return ASSAY_WRONG";
    case Rule::answers: return "run the case with `assay run --log-level debug` to see the tensors";
    case Rule::honesty:
      return "return ASSAY_UNSUPPORTED from accept for parameters that you do not serve";
    case Rule::reports:
      return "take every kind of stream that you list, with null for what is unknown, and write a "
             "report";
    case Rule::novelties:
      return "pass over events and keys that you do not know: later versions add some";
  }
  return "";
}

}  // namespace

RuleOutcome RuleResults::check(Rule rule, const std::string& subject,
                               const std::function<void()>& test) {
  RuleResult result{rule, subject};
  progress_.begin_rule(name_of(rule), subject);
  try {
    test();
  } catch (const Error& error) {
    result.outcome =
        status_for(error) == Status::skipped ? RuleOutcome::skipped : RuleOutcome::failed;
    result.message = error.what();
    if (error.status() == ASSAY_UNAVAILABLE && rule != Rule::answers) note_untested(subject);
    // Any other error ended the check before it could judge its rule.
    const bool is_judged = error.status() == ASSAY_WRONG || rule == Rule::loads;
    if (result.outcome == RuleOutcome::failed)
      result.mend =
          is_judged ? mend_for(rule) : "fix that error or crash first: it stopped the test";
  }
  return results_.emplace_back(std::move(result)).outcome;
}

}  // namespace assay::host
