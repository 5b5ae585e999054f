#include "reply.hpp"

#include <nlohmann/json.hpp>

#include <assay/host.hpp>
#include <assay/workload.hpp>

#include "native_code/include_scan.hpp"

namespace assay::python {
namespace {

Value value_of_json(const nlohmann::json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_unsigned()) return json.get<uint64_t>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_null()) return {};
  Value::List items;
  Value::Map members;
  for (auto each = json.begin(); each != json.end(); ++each) {
    if (json.is_array()) items.push_back(value_of_json(*each));
    if (json.is_object()) members.emplace_back(each.key(), value_of_json(*each));
  }
  return json.is_array() ? Value(std::move(items)) : Value(std::move(members));
}

}  // namespace

Value read_reply(std::string_view json) {
  const Value reply = value_of_json(nlohmann::json::parse(json));
  for (const Value& warning : reply["warnings"].list()) warn(warning.text());
  for (const Value& file : reply["files"].list()) native::report_source(file.text());
  if (!reply.has("status")) return reply["value"];
  const std::string& message = reply["message"].text();
  if (reply.has("tensor") && reply.has("index"))
    throw WrongElement(reply["tensor"].text(), reply["index"].count(), message, reply["expected"]);
  throw_for(static_cast<assay_status>(reply["status"].integer()), message);
}

}  // namespace assay::python
