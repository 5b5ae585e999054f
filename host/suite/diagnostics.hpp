// Faults in what the user wrote, gathered so that one run shows them all.
#pragma once

#include <memory>
#include <set>
#include <stdexcept>
#include <string>

#include <assay/error.hpp>

#include "common/words.hpp"

namespace assay::host {

struct Position {
  std::shared_ptr<const std::string> file;  ///< Or the flag that gave the text.
  int line = 0;                             ///< From 1; 0 for a flag, or for a whole file.
  int column = 0;

  static Position of(std::string source) {
    return {std::make_shared<const std::string>(std::move(source))};
  }
  /// FILE:LINE:COLUMN
  std::string text() const;
  /// That of its file; the working folder for a flag.
  std::string folder() const;
};

/// A single value as the user wrote it, and its position.
struct LocatedText {
  std::string text;
  Position at;
};

Words texts_of(const std::vector<LocatedText>& values);

/// The command line or an input file is wrong. Nothing has been measured.
struct InputError : std::runtime_error {
  explicit InputError(Words faults) : runtime_error(faults.front()), messages(std::move(faults)) {}
  InputError(const Position& at, const std::string& fault)
      : InputError({at.text() + ": " + fault}) {}
  Words messages;
};

/// Each message is kept once, however many cases lead to it.
class Diagnostics {
 public:
  void error(const Position& at, const std::string& fault);
  /// One that starts with its position already.
  void add_error_message(const std::string& message);
  void warning(const Position& at, const std::string& fault);

  /// Runs `body`; an Invalid that it throws becomes an error at `at`. Returns whether none did.
  template <class Body>
  bool attempt(const Position& at, const Body& body) {
    try {
      body();
      return true;
    } catch (const Invalid& fault) {
      error(at, fault.what());
      return false;
    }
  }

  const Words& errors() const { return errors_; }
  const Words& warnings() const { return warnings_; }
  /// Throws InputError if there has been an error.
  void require_none() const;

 private:
  Words errors_;
  Words warnings_;
  std::set<std::string> seen_;
};

}  // namespace assay::host
