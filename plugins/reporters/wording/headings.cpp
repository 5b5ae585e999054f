#include "headings.hpp"

#include "common/text.hpp"

namespace assay::wording {

const std::string& text_in(const Value& value) {
  static const std::string nothing;
  return value.is_text() ? value.text() : nothing;
}

std::vector<const Value*> runs_in(const Value& run) {
  std::vector<const Value*> runs;
  for (const Value& each : run["runs"].list()) runs.push_back(&each);
  if (runs.empty()) runs.push_back(&run);
  return runs;
}

std::string title_of_run(const Value& run) {
  std::string title = text_in(run["suite"]);
  if (const std::string& label = text_in(run["label"]); !label.empty())
    title = label + ": " + title;
  if (const std::string& machine = text_in(run["machine"]["name"]); !machine.empty())
    title += " on " + machine;
  if (const std::string& started = text_in(run["started"]); !started.empty())
    title += ", " + started;
  return title;
}

Words unmet_in(const Value& run) {
  Words reasons;
  for (const Value* each : runs_in(run)) {
    const std::string& label = text_in((*each)["label"]);
    for (const Value& unmet : (*each)["unmet"].list())
      reasons.push_back((label.empty() ? "" : label + ": ") + unmet["reason"].text());
  }
  return reasons;
}

std::string summary_of_device(const Value& device) {
  std::string summary = text_in(device["name"]);
  if (device.has("threads")) summary += ", " + counted(device["threads"].count(), "thread");
  if (device.has("memory_bytes")) summary += ", " + bytes_text(device["memory_bytes"].count());
  if (device["driver"].is_text()) summary += ", " + device["driver"].text();
  return summary;
}

std::string name_of_result(const Value& result) {
  const std::string& id = result["id"].text();
  return result["run"].is_text() ? result["run"].text() + ": " + id : id;
}

}  // namespace assay::wording
