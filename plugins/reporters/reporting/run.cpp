#include "run.hpp"

#include "common/text.hpp"

namespace assay::reporting {

std::vector<Run> Run::runs() const {
  std::vector<Run> all;
  for (const Value& each : fields["runs"].list()) all.push_back({each});
  if (all.empty()) all.push_back(*this);
  return all;
}

std::vector<Run::Device> Run::devices() const {
  std::vector<Device> all;
  for (const Value& device : fields["devices"].list()) {
    Words parts{text_in(device["name"])};
    if (device.has("threads")) parts.push_back(counted(device["threads"].count(), "thread"));
    if (device.has("memory_bytes")) parts.push_back(bytes_text(device["memory_bytes"].count()));
    if (device["driver"].is_text()) parts.push_back(device["driver"].text());
    all.push_back({text_in(device["id"]), join(parts)});
  }
  return all;
}

std::string Run::title() const {
  return (label.empty() ? "" : label + ": ") + suite + (machine.empty() ? "" : " on " + machine) +
         (started.empty() ? "" : ", " + started);
}

Words Run::unmet_requirements() const {
  Words reasons;
  for (const Run& run : runs()) {
    for (const Value& unmet : run.fields["unmet"].list())
      reasons.push_back((run.label.empty() ? "" : run.label + ": ") + unmet["reason"].text());
  }
  return reasons;
}

Words texts_in(const Value& list) {
  Words texts;
  for (const Value& text : list.list()) texts.push_back(text.text());
  return texts;
}

std::vector<OwnReading> SensorSummary::own_readings() const {
  std::vector<OwnReading> readings;
  for (const auto& [name, unit] : fields["units"].map()) {
    if (fields.has(name)) readings.push_back({name, text_in(unit), fields[name]});
  }
  return readings;
}

}  // namespace assay::reporting
