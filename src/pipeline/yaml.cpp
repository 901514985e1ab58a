#include "pipeline/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <sstream>

#include "pipeline/format.h"
#include "pipeline/limits.h"
#include "support/choices.h"
#include "support/error.h"
#include "support/ids.h"

namespace tilecheck::pipeline::yaml {
namespace {

[[noreturn]] void refuse_line(std::string_view file, std::int64_t line, std::string_view cause) {
  throw InputError(fmt::format("{}:{}: {}", file, line, cause));
}

std::string too_deep() {
  return fmt::format("the nesting is deeper than the limit of {} levels", kMaxNesting);
}

// The parser scans a flow collection to its end before it reports the start, and drops control
// characters or takes them for the end of the file. So both are caught here.
void screen(std::string_view text, std::string_view file) {
  constexpr std::uint32_t kSurelyTooDeep = 1024;  // Brackets in comments and strings count too.
  std::uint32_t depth = 0;
  std::uint32_t line = 1;
  bool comment = false;
  for (const char c : text) {
    if (c == '\n') ++line;
    if (c == '\n' || c == '#') comment = c == '#';
    if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\r' && c != '\t') {
      refuse_line(file, line,
                  fmt::format("this is not a text file: it has the byte {:#04x}", int{c}));
    }
    if (comment) continue;
    if ((c == '[' || c == '{') && ++depth > kSurelyTooDeep) refuse_line(file, line, too_deep());
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
}

// What an editor or a paste leaves cannot be seen, and the parser's own words do not name it.
std::string_view unseen_cause(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (text.starts_with("```")) return "; remove the Markdown fence";
  if (has("\xc2\xa0")) return "; the file has a no-break space, which is no space to YAML";
  return has("\n\t") || has(" \t") ? "; YAML is indented with spaces, and the file has tabs" : "";
}

class Builder final : public YAML::EventHandler {
 public:
  Builder(const std::string& source, Document& document) : source_(source), document_(document) {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // LLVM's parser skips a doubled comma, and real files have them.
    const auto position = static_cast<std::size_t>(mark.pos);
    if (!open_.empty() && open_.back().kind == Kind::List && position < source_.size() &&
        source_[position] == ',') {
      return;
    }
    if (!open_.empty()) add({Kind::Null, line_of(mark)}, anchor, 1);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark, "an alias is inside the value that it names");
    attach(found->second, line_of(mark));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add({Kind::Scalar, line_of(mark), count(document_.text), count(value)}, anchor,
        1 + value.size() / kCharactersPerValue);
    document_.text += value;
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::List, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::Mapping, mark, anchor);
  }
  void OnMapEnd() override { close(); }

  bool has_root() const { return has_root_; }

 private:
  // A long scalar weighs more, so that aliases cannot multiply it either.
  static constexpr std::size_t kCharactersPerValue = 32;

  struct Subtree {
    std::uint32_t index = 0;
    std::uint64_t values = 0;
  };
  struct Open {
    Kind kind = Kind::List;
    std::uint32_t line = 0;
    YAML::anchor_t anchor = 0;
    std::uint64_t values = 1;
    std::vector<std::uint32_t> children;
  };

  static std::uint32_t line_of(const YAML::Mark& mark) { return mark.line + 1; }
  template <typename Table>
  static std::uint32_t count(const Table& table) {
    return static_cast<std::uint32_t>(table.size());
  }

  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view cause) const {
    refuse_line(document_.file, line_of(mark), cause);
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == kMaxNesting) refuse(mark, too_deep());
    open_.push_back({kind, line_of(mark), anchor});
  }

  void close() {
    const Open done = std::move(open_.back());
    open_.pop_back();
    auto& children = document_.children;
    add({done.kind, done.line, count(children), count(done.children)}, done.anchor, done.values);
    children.insert(children.end(), done.children.begin(), done.children.end());
  }

  void add(const Document::Entry& entry, YAML::anchor_t anchor, std::uint64_t values) {
    const Subtree subtree{count(document_.entries), values};
    document_.entries.push_back(entry);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = subtree;
    attach(subtree, entry.line);
  }

  void attach(const Subtree& subtree, std::uint32_t line) {
    if (open_.empty()) {
      if (has_root_) refuse_line(document_.file, line, "a second document starts here");
      has_root_ = true;
      document_.root = subtree.index;
      return;
    }
    Open& parent = open_.back();
    parent.children.push_back(subtree.index);
    parent.values += subtree.values;
    if (parent.values > kMaxValues) {
      refuse_line(document_.file, line,
                  fmt::format("with its aliases expanded, the file has more than the limit of {} "
                              "values",
                              kMaxValues));
    }
  }

  const std::string& source_;
  Document& document_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  bool has_root_ = false;
};

}  // namespace

Document parse(const std::string& text, std::string file) {
  screen(text, file);
  Document document{.file = std::move(file)};
  Builder builder(text, document);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    // After some stray tokens the parser reports empty documents for ever.
    for (std::uint32_t documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMaxNesting) refuse_line(document.file, 1, "this is not one YAML document");
    }
  } catch (const YAML::Exception& error) {
    refuse_line(document.file, std::max(error.mark.line, 0) + 1,
                fmt::format("bad YAML: {}{}", error.msg, unseen_cause(text)));
  }
  if (!builder.has_root()) refuse_line(document.file, 1, "the file is empty");
  return document;
}

std::string Node::origin() const {
  return fmt::format("{}:{}", document_->file, entry().line);
}

void Node::refuse(std::string_view cause) const {
  refuse_line(document_->file, entry().line, cause);
}

void Node::expect(Kind wanted) const {
  constexpr std::array kNames = {"nothing", "a single value", "a list", "keys with values"};
  if (kind() == wanted) return;
  refuse(fmt::format("expected {}, but found {}", kNames[index_of(wanted)],
                     kind() == Kind::Scalar
                         ? excerpt({&document_->text[entry().begin], entry().size})
                         : kNames[index_of(kind())]));
}

Node Node::child(std::uint32_t position) const {
  return {*document_, document_->children[entry().begin + position]};
}

std::string_view Node::text() const {
  expect(Kind::Scalar);
  return std::string_view(document_->text).substr(entry().begin, entry().size);
}

bool Node::boolean() const {
  std::string word(text());
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (word == "true" || word == "yes" || word == "on" || word == "y") return true;
  if (word == "false" || word == "no" || word == "off" || word == "n") return false;
  refuse(fmt::format("expected true or false, but found {}", excerpt(text())));
}

std::uint64_t Node::integer(std::uint64_t min, std::uint64_t max) const {
  const auto value = parse_unsigned(text());
  if (!value || *value < min || *value > max) {
    refuse(fmt::format("expected a whole number from {} to the limit of {}, but found {}", min, max,
                       excerpt(text())));
  }
  return *value;
}

std::uint32_t Node::uint32(std::uint32_t min, std::uint32_t max) const {
  return static_cast<std::uint32_t>(integer(min, max));
}

double Node::number() const {
  const auto value = parse_number(text());
  if (!value) refuse(fmt::format("expected a number, but found {}", excerpt(text())));
  return *value;
}

std::size_t Node::choice(std::string_view what, std::span<const std::string_view> choices) const {
  const auto found = std::find(choices.begin(), choices.end(), text());
  if (found == choices.end()) {
    refuse(unknown_choice(what, shortened(text()),
                          std::vector<std::string>(choices.begin(), choices.end())));
  }
  return found - choices.begin();
}

std::vector<Node> Node::items() const {
  if (kind() == Kind::Null) return {};
  expect(Kind::List);
  std::vector<Node> result;
  result.reserve(entry().size);
  for (std::uint32_t i = 0; i < entry().size; ++i) result.push_back(child(i));
  return result;
}

void Node::allow_keys(std::initializer_list<std::string_view> keys) const {
  expect(Kind::Mapping);
  std::vector<bool> seen(keys.size());
  for (std::uint32_t i = 0; i < entry().size; i += 2) {
    const Node key = child(i);
    const std::size_t position = key.choice("key", {keys.begin(), keys.size()});
    if (seen[position]) key.refuse(fmt::format("the key '{}' is given twice", key.text()));
    seen[position] = true;
  }
}

std::optional<Node> Node::find(std::string_view key) const {
  expect(Kind::Mapping);
  for (std::uint32_t i = 0; i + 1 < entry().size; i += 2) {
    if (child(i).text() == key) return child(i + 1);
  }
  return std::nullopt;
}

Node Node::operator[](std::string_view key) const {
  const auto value = find(key);
  if (!value) refuse(fmt::format("the key '{}' is missing", key));
  return *value;
}

std::vector<Node> items_up_to(const std::optional<Node>& list, std::uint32_t limit) {
  if (!list) return {};
  std::vector<Node> items = list->items();
  if (items.size() > limit) {
    list->refuse(fmt::format("this list has more than the limit of {} items", limit));
  }
  return items;
}

void unsupported(const Node& node, std::string_view what) {
  throw Unavailable(fmt::format("{}: {} is not supported", node.origin(), what));
}

std::string shortened(std::string_view text) {
  std::size_t size = 60;
  if (text.size() <= size) return std::string(text);
  while (size > 0 && (text[size] & 0xc0) == 0x80) --size;  // Not inside a UTF-8 character.
  return std::string(text.substr(0, size)) + "...";
}

std::string excerpt(std::string_view text) {
  return "'" + shortened(text) + "'";
}

}  // namespace tilecheck::pipeline::yaml
