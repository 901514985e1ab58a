#include "runner/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "support/choices.h"
#include "support/error.h"
#include "support/files.h"
#include "support/printable.h"

namespace tilecheck::runner {
namespace {

using cases::Status;
using Fields = std::vector<std::string>;

constexpr std::uint64_t kLargestList = 64 << 20;
constexpr std::size_t kLongestCause = 1000;
// Whichever a spreadsheet chooses.
constexpr std::string_view kSeparators = ",;\t";

struct Spelling {
  std::string_view word;
  Status status;
};

// Ours come first. The rest are what deqp-runner writes for a result that it had a baseline for.
constexpr std::array<Spelling, 9> kSpellings = {{
    {"Pass", Status::Pass},
    {"Fail", Status::Fail},
    {"Skip", Status::Skip},
    {"Crash", Status::Crash},
    {"Timeout", Status::Timeout},
    {"ExpectedFail", Status::Fail},
    {"UnexpectedPass", Status::Pass},
    {"UnexpectedImprovement(Pass)", Status::Pass},
    {"Warn", Status::Pass},
}};

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

std::string_view trimmed(std::string_view text, std::string_view padding) {
  text = text.substr(0, text.find_last_not_of(padding) + 1);
  return text.substr(std::min(text.size(), text.find_first_not_of(padding)));
}

// No name or status holds a separator, so quotes carry no meaning. Empty cells are dropped.
Fields fields_of(std::string_view line) {
  constexpr std::string_view kPadding = " \"\xC2\xA0";  // The last two are a no-break space.
  Fields fields;
  while (!line.empty()) {
    const std::string_view cell = line.substr(0, line.find_first_of(kSeparators));
    line.remove_prefix(std::min(line.size(), cell.size() + 1));
    const std::string_view field = trimmed(cell, kPadding);
    if (!field.empty()) fields.push_back(lower_case(field));
  }
  return fields;
}

// Gives each row that has fields, with the comment that applies to it.
void for_each_row(const std::filesystem::path& path,
                  const std::function<void(const Fields&, std::string_view comment)>& take) {
  const std::string text = read_text_file(path, kLargestList);
  std::string_view rest = text;
  std::string above;
  bool after_comment = false;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
    const std::size_t mark = std::min(line.find('#'), line.size());
    const std::string_view comment = trimmed(line.substr(mark), "# \",;\t");
    const Fields fields = fields_of(line.substr(0, mark));
    const bool is_comment = fields.empty() && mark < line.size();
    if (fields.empty() && !(is_comment && after_comment)) above.clear();
    if (is_comment && !comment.empty() && above.size() < kLongestCause) {
      above += fmt::format("{}{}", above.empty() ? "" : "\n", comment);
    }
    after_comment = is_comment;
    try {
      if (!fields.empty())
        take(fields,
             (comment.empty() ? std::string_view(above) : comment).substr(0, kLongestCause));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
}

// A space after each separator keeps a spreadsheet from taking what follows for a formula.
std::string write_comment(const std::string& cause) {
  std::string text = "# ";
  for (const char letter : printable(cause)) {
    if (kSeparators.find(text.back()) != std::string_view::npos && letter != ' ') text += ' ';
    text += letter == '\n' ? "\n# " : std::string(1, letter);
  }
  return text + '\n';
}

std::string_view excerpt(std::string_view field) {
  constexpr std::size_t kLongestShown = 120;
  return field.substr(0, kLongestShown);
}

Status read_status(const std::string& word) {
  std::vector<std::string> choices;
  for (const Spelling& spelling : kSpellings) {
    if (lower_case(spelling.word) == word) return spelling.status;
    choices.emplace_back(spelling.word);
  }
  if (word.ends_with("flake")) {
    throw InputError("a baseline cannot forgive a result that changes; use --skips for this case");
  }
  throw InputError(unknown_choice("status", excerpt(word), choices));
}

bool is_made_of(const std::string& text, std::string_view others) {
  return text.find_first_not_of(fmt::format("{}{}", kNameLetters, others)) == std::string::npos;
}

}  // namespace

Baseline read_baseline(const std::filesystem::path& path) {
  Baseline baseline;
  for_each_row(path, [&](const Fields& fields, std::string_view comment) {
    const std::string& test = fields.front();
    if (fields.size() < 2) {
      throw InputError(fmt::format("expected 'name,Status', found '{}'", excerpt(test)));
    }
    if (baseline.empty() && fields[1] == "status") return;  // Column titles.
    const Status status = read_status(fields[1]);
    if (!is_made_of(test, "")) {
      throw InputError(fmt::format("'{}' is not the name of one case", excerpt(test)));
    }
    const Listed& listed =
        baseline.emplace(test, Listed{status, std::string(comment)}).first->second;
    if (listed.status != status) {
      throw InputError(fmt::format("{} is listed as both {} and {}", excerpt(test),
                                   name(listed.status), name(status)));
    }
  });
  return baseline;
}

void apply_baseline(const Baseline& baseline, Outcome& outcome) {
  const auto listed = baseline.find(outcome.result.name);
  const bool is_listed = listed != baseline.end();
  outcome.expected = is_listed ? std::optional(listed->second.status) : std::nullopt;
  outcome.cause = is_listed ? listed->second.cause : "";
}

std::string write_failures(std::span<const Outcome> outcomes) {
  std::map<std::string, std::map<std::string, Status>> by_cause;
  for (const Outcome& outcome : outcomes) {
    if (!is_failure(outcome.result.status)) continue;
    const bool known = baseline_verdict(outcome) == BaselineVerdict::KnownFailure;
    by_cause[known ? outcome.cause : ""][outcome.result.name] = outcome.result.status;
  }
  std::string text;
  for (const auto& [cause, failures] : by_cause) {
    if (!cause.empty()) text += (text.empty() ? "" : "\n") + write_comment(cause);
    for (const auto& [test, status] : failures) {
      const auto* const spelling = std::ranges::find(kSpellings, status, &Spelling::status);
      text += fmt::format("{},{}\n", test, spelling->word);
    }
  }
  return text;
}

std::vector<std::string> read_skip_list(const std::filesystem::path& path) {
  std::vector<std::string> patterns;
  for_each_row(path, [&](const Fields& fields, std::string_view /*comment*/) {
    if (fields.size() > 1) {
      throw InputError(fmt::format(
          "a skip list has one pattern a line, but '{}' follows this one; is this a baseline?",
          excerpt(fields[1])));
    }
    if (!is_made_of(fields.front(), "*?")) {
      throw InputError(
          fmt::format("'{}' is not a pattern: a name, in which only * and ? are special",
                      excerpt(fields.front())));
    }
    patterns.push_back(fields.front());
  });
  return patterns;
}

}  // namespace tilecheck::runner
