// Only yaml-cpp's events are used. Its own tree keeps the first of two equal keys, merges nothing,
// follows alias cycles, and converts numbers by the locale.
#include "host/suite/yaml.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <sstream>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "host/suite/encoding.hpp"
#include "host/suite/yaml_lint.hpp"

namespace assay::host {
namespace {

constexpr size_t most_levels = 64;
constexpr uint64_t most_values = 250'000;

std::string explain_space(const InvisibleSpace& space) {
  return space.name +
         " is here, which YAML does not read as a space; remove it, or type a plain space";
}

std::string explain_fault(const std::string& message) {
  namespace says = YAML::ErrorMsg;
  if (message == says::EOF_IN_SCALAR) return "a quote before here is not closed";
  if (message == says::END_OF_SEQ_FLOW) return "a [ before here is not closed; add its ]";
  if (message == says::END_OF_MAP_FLOW) return "a { before here is not closed; add its }";
  if (message == says::END_OF_MAP || message == says::END_OF_SEQ || message == says::MAP_VALUE) {
    return "this does not fit what comes before it; check its indentation, and look for a missing "
           "colon or quote; put text that contains \": \" in quotes";
  }
  if (message == says::UNKNOWN_TOKEN) {
    return "YAML cannot start a key or a value with this character; put the text in quotes, or "
           "remove the line if it is a Markdown fence";
  }
  if (message.starts_with(says::UNKNOWN_ANCHOR))
    return "this alias has no anchor before it; put text that starts with * in quotes";
  if (message.starts_with(says::INVALID_ESCAPE) || message == says::INVALID_HEX ||
      message.starts_with(says::INVALID_UNICODE)) {
    return "in double quotes a backslash starts an escape; write a Windows path with / or in "
           "single quotes";
  }
  return "this is not valid YAML: " + message;
}

/// Whether it starts, after any comments, with a brace and a quoted key.
bool is_json(std::string_view text) {
  for (text = trim(text); text.starts_with('#'); text = trim(text))
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

/// JSON writes a character beyond the first 65,536 as two escapes, and yaml-cpp takes only one.
std::string join_surrogates(const std::string& text) {
  const auto half_at = [&](size_t at, uint32_t first) {
    uint32_t code = 0;
    if (at + 6 <= text.size() && text.compare(at, 2, "\\u") == 0)
      std::from_chars(&text[at + 2], &text[at + 6], code, 16);
    return code >= first && code < first + 0x400 ? std::optional(code - first) : std::nullopt;
  };
  std::string joined;
  size_t copied = 0;
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    const auto high = half_at(at, 0xd800);
    const auto low = half_at(at + 6, 0xdc00);
    if (!high || !low) continue;
    joined += text.substr(copied, at - copied) +
              fmt::format("\\U{:08x}", 0x10000 + (*high << 10U) + *low);
    copied = at + 12;
  }
  return joined + text.substr(copied);
}

class TreeBuilder : public YAML::EventHandler {
 public:
  /// Without `has_lines`, as for a flag, every position is `source` itself.
  TreeBuilder(const std::string& text, Position source, bool has_lines, Diagnostics& diagnostics)
      : is_json_(is_json(text)),
        text_((is_json_ ? join_surrogates(text) : text) + "\n"),
        source_(std::move(source)),
        has_lines_(has_lines),
        diagnostics_(diagnostics) {}

  NodePtr build() {
    std::istringstream stream(text_);
    try {
      YAML::Parser parser(stream);
      // Empty documents are harmless, but after a stray comma yaml-cpp finds them without end.
      for (int documents = 0; parser.HandleNextDocument(*this); ++documents) {
        if (documents > 8) {
          throw InputError(position(text_.find_last_of(",]}")),
                           "a stray comma or bracket follows the document; remove it");
        }
      }
    } catch (const YAML::Exception& fault) {
      refuse(fault.mark, explain_fault(fault.msg));
    }
    return root_ ? root_ : share({.at = position(YAML::Mark())});
  }

  void OnDocumentStart(const YAML::Mark& mark) override { document_ = mark; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (open_.empty()) return;
    // An empty value's mark is that of whatever follows it.
    const auto& key = open_.back().key;
    finish({share({.at = key ? key->at : position(mark)})}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    start_node(mark, tag);
    if (tag == "!") check_quoted();
    if (tag == "?") check_unquoted(mark, text);
    finish({share({Node::Kind::scalar, position(mark), text})}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end())
      throw InputError(position(mark),
                       "this alias stands inside its own anchor, so it would repeat forever");
    count(known->second.values - 1, known->second.levels, position(mark));
    finish(known->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    begin(Node::Kind::list, mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    begin(Node::Kind::map, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  /// A finished node, with its size once aliases are expanded.
  struct Built {
    NodePtr node;
    uint64_t values = 1;
    size_t levels = 0;
  };
  /// A list or a map that has not ended yet.
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    bool is_block;
    uint64_t values_before;
    size_t levels = 0;
    std::optional<LocatedText> key{};  ///< One that waits for its value.
    std::map<std::string, Position> keys{};
    std::vector<NodePtr> merged{};
  };

  Position position(const YAML::Mark& mark) const {
    if (!has_lines_) return source_;
    return {source_.file, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }
  Position position(size_t offset) const {
    return has_lines_ ? position_in(text_, offset, source_) : source_;
  }

  /// For a fault of structure. Its cause is often a character near it that cannot be seen; but that
  /// may be part of a text, so the fault itself is given too.
  [[noreturn]] void refuse(const YAML::Mark& mark, const std::string& fault) const {
    const size_t offset = std::min(static_cast<size_t>(mark.pos), text_.size() - 1);
    Words messages;
    if (const auto space = find_misplaced_space(
            std::string_view(text_).substr(0, text_.find('\n', offset)), content_)) {
      messages.push_back(position(space->offset).text() + ": " + explain_space(*space));
    } else if (const auto tab = find_indenting_tab(text_, offset);
               tab && !is_json_ && (open_.empty() || open_.back().is_block)) {
      messages.push_back(position(*tab).text() + ": a tab cannot indent YAML; use spaces");
    }
    messages.push_back(position(mark).text() + ": " + fault);
    throw InputError(messages);
  }

  void start_node(const YAML::Mark& mark, const std::string& tag) {
    if (root_) {
      refuse(document_,
             "a second document starts here, or text follows the first; a file holds one suite, "
             "so split it and name each file");
    }
    content_ = static_cast<size_t>(mark.pos);
    if (content_ < text_.size() && text_[content_] == '&')
      content_ = text_.find_first_not_of(" \t\n", text_.find_first_of(" \t\n", content_));
    content_ = std::min(content_, text_.size() - 1);
    // Quoted text has the tag "!" too.
    const bool is_tagged = tag.size() > 1 || (tag == "!" && text_[content_] == '!');
    if (is_tagged && !tag.starts_with("tag:yaml.org,2002:")) {
      diagnostics_.error(
          position(mark),
          "the tag " + in_quotes(tag) +
              " means nothing here; put text that starts with ! in quotes, or remove the tag");
    }
  }

  void check_quoted() const {
    if (text_[content_] != '"' && text_[content_] != '\'') return;
    const bool follows_key = !open_.empty() && open_.back().is_block && open_.back().key;
    if (is_unclosed_quote(text_, content_, follows_key ? open_.back().key->at.column : 0))
      throw InputError(position(content_), "this quote is not closed; end the text with another");
  }

  void check_unquoted(const YAML::Mark& mark, const std::string& text) {
    const bool is_prose = std::ranges::any_of(open_, [](const Open& each) {
      return each.key && (each.key->text == "description" || each.key->text == "metadata");
    });
    // After a colon or a dash it turns a key or an item into text. Later errors would only mislead.
    if (const auto space = find_misplaced_space(text);
        space && !(is_prose && open_.back().key && open_.back().key->text != "metadata")) {
      throw InputError(position(text_.find(text.substr(space->offset, space->bytes), content_)),
                       explain_space(*space));
    }
    if (open_.empty() || is_json_) return;
    if (const auto number =
            number_with_commas(text_, content_, open_.back().node.is(Node::Kind::list));
        number && !open_.back().is_block) {
      diagnostics_.error(position(mark), in_quotes(*number) +
                                             " is ambiguous; write thousands as 1_024, and put a "
                                             "space after each comma of a list");
    }
    if (const auto item = find_folded_item(text_, content_, text); item && !is_prose) {
      diagnostics_.error(position(*item),
                         "this would be read as part of the line before it; check its "
                         "indentation, or put text of several lines in quotes");
    }
  }

  void count(uint64_t values, size_t levels, const Position& at) {
    values_ += values;
    if (values_ > most_values) {
      throw InputError(at,
                       "the file has more than 250,000 values, counting keys and all that aliases "
                       "repeat; write long lists as ranges, or split it into several suites");
    }
    if (open_.size() + levels > most_levels)
      throw InputError(at, "this is more than 64 levels deep");
  }

  void begin(Node::Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
             YAML::EmitterStyle::value style) {
    start_node(mark, tag);
    count(0, 1, position(mark));
    open_.push_back({{kind, position(mark)}, anchor, style == YAML::EmitterStyle::Block, values_});
  }

  void end() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const NodePtr& source : done.merged) {
      if (!source->is(Node::Kind::map)) diagnostics_.error(source->at, "<< can merge only maps");
      for (const Node::Member& member : source->members) {
        if (done.keys.emplace(member.key.text, member.key.at).second)
          done.node.members.push_back(member);
      }
    }
    finish({share(std::move(done.node)), values_ - done.values_before + 1, done.levels + 1},
           done.anchor);
  }

  void finish(const Built& built, YAML::anchor_t anchor) {
    count(1, 0, built.node->at);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = built;
    if (open_.empty()) {
      root_ = built.node;
      return;
    }
    Open& parent = open_.back();
    parent.levels = std::max(parent.levels, built.levels);
    if (parent.node.is(Node::Kind::list)) {
      parent.node.items.push_back(built.node);
    } else if (parent.key) {
      add_member(parent, {*std::exchange(parent.key, std::nullopt), built.node});
    } else if (built.node->is(Node::Kind::scalar)) {
      parent.key = {built.node->text, built.node->at};
    } else {
      throw InputError(built.node->at, "expected a key here: a plain word, followed by a colon");
    }
  }

  void add_member(Open& map, const Node::Member& member) {
    const auto [first, is_new] = map.keys.emplace(member.key.text, member.key.at);
    if (!is_new) {
      diagnostics_.error(member.key.at, "the key " + in_quotes(member.key.text) +
                                            " is repeated; keep this or the one at " +
                                            first->second.text());
    } else if (member.key.text != "<<") {
      map.node.members.push_back(member);
    } else {
      map.merged =
          member.value->is(Node::Kind::list) ? member.value->items : std::vector{member.value};
    }
  }

  bool is_json_;
  std::string text_;  ///< It ends with a line break.
  Position source_;
  bool has_lines_;
  Diagnostics& diagnostics_;
  YAML::Mark document_;
  size_t content_ = 0;  ///< The offset of the latest node, past its anchor.
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Built> anchors_;
  uint64_t values_ = 0;
  NodePtr root_;
};

}  // namespace

NodePtr parse_yaml(std::string_view bytes, const Position& file, Diagnostics& diagnostics) {
  if (bytes.size() > max_suite_bytes) {
    throw InputError({file.file, 1, 1},
                     "the file is larger than 1 MiB; write long lists as ranges, or split it into "
                     "several suites");
  }
  return TreeBuilder(plain_text(bytes, file), file, /*has_lines=*/true, diagnostics).build();
}

NodePtr parse_flag_value(const std::string& text, const Position& flag, Diagnostics& diagnostics) {
  if (!text.starts_with('[') && !text.starts_with('{'))
    return share({Node::Kind::scalar, flag, text});
  return TreeBuilder(text, flag, /*has_lines=*/false, diagnostics).build();
}

}  // namespace assay::host
