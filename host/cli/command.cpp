#include "host/cli/command.hpp"

#include "host/system/record.hpp"

namespace assay::host {

Command Command::add(const char* name, const char* help, const Action& action) const {
  Command command(*app_.add_subcommand(name, help), context_, chosen_);
  command.repeated("--plugin-path", context_.plugin_folders, "DIR", "Look for plugins here first");
  command.add_log_level();
  command.app_.callback([&chosen = chosen_, action] { chosen = action; });
  return command;
}

Command Command::group(const char* name, const char* help) const {
  return {*app_.add_subcommand(name, help)->require_subcommand(1), context_, chosen_};
}

CLI::Option* Command::single(const char* name, const char* value, const std::string& help,
                             const std::function<void(const std::string&)>& take) const {
  return app_.add_option_function(name, take, help)
      ->option_text(value)
      ->check([](const std::string& written) { return written.empty() ? "it needs a value" : ""; });
}

CLI::Option* Command::text(const char* name, std::string& to, const char* value,
                           const std::string& help) const {
  return single(name, value, help, [&to](const std::string& written) { to = written; });
}

CLI::Option* Command::repeated(const char* name, Words& to, const char* value,
                               const char* help) const {
  return app_.add_option(name, to, help)->allow_extra_args(false)->option_text(value);
}

CLI::Option* Command::list(const char* name, Words& to, const char* value, const char* help) const {
  return repeated(name, to, value, help)->delimiter(',');
}

CLI::Option* Command::flag(const char* name, bool& to, const char* help) const {
  return app_.add_flag(name, to, help);
}

void Command::add_log_level() const {
  single("--log-level", "LEVEL", join(all_names<LogLevel>()), [](const std::string& name) {
    if (const auto level = enum_named<LogLevel>(lower(name))) return set_log_level(*level);
    throw InputError(Position::of("--log-level"),
                     unknown_name("level", name, all_names<LogLevel>()));
  });
}

void Command::add_formats(std::vector<LocatedText>& to) const {
  const auto take = [&to](const Words& formats) {
    for (const std::string& format : formats) to.push_back({format, Position::of("--format")});
  };
  app_.add_option_function<Words>("--format", take, "A report; to standard output without a path")
      ->allow_extra_args(false)
      ->option_text("NAME[,KEY=VALUE][:PATH]");
}

void Command::add_table_format(bool& is_json) const {
  single("--format", "NAME", "table or json", [&is_json](const std::string& name) {
    is_json = lower(name) == "json";
    if (!is_json && lower(name) != "table")
      throw InputError(Position::of("--format"), unknown_name("format", name, {"table", "json"}));
  });
}

}  // namespace assay::host
