#include "runner/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <set>
#include <utility>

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

struct Line {
  std::string_view whole;  // With its end.
  Fields fields;
  bool is_comment = false;  // And nothing else.
  std::string_view cause;   // The comment that applies to its fields.
};

void for_each_line(std::string_view text, const std::filesystem::path& path,
                   const std::function<void(const Line&)>& take) {
  std::string above;
  bool after_comment = false;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view content = text.substr(0, text.find_first_of("\r\n"));
    const std::size_t end_size = text.substr(content.size()).starts_with("\r\n") ? 2 : 1;
    const std::size_t mark = std::min(content.find('#'), content.size());
    const std::string_view comment = trimmed(content.substr(mark), "# \",;\t");
    Line line{text.substr(0, content.size() + end_size), fields_of(content.substr(0, mark))};
    text.remove_prefix(line.whole.size());
    line.is_comment = line.fields.empty() && mark < content.size();
    if (line.fields.empty() && !(line.is_comment && after_comment)) above.clear();
    if (line.is_comment && !comment.empty() && above.size() < kLongestCause) {
      above += fmt::format("{}{}", above.empty() ? "" : "\n", comment);
    }
    after_comment = line.is_comment;
    line.cause = (comment.empty() ? std::string_view(above) : comment).substr(0, kLongestCause);
    try {
      take(line);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
}

// Gives each row that has fields, with the comment that applies to it.
void for_each_row(const std::filesystem::path& path,
                  const std::function<void(const Fields&, std::string_view comment)>& take) {
  for_each_line(read_text_file(path, kLargestList), path, [&](const Line& line) {
    if (!line.fields.empty()) take(line.fields, line.cause);
  });
}

// A space after each separator keeps a spreadsheet from taking what follows for a formula.
std::string write_comment(std::string_view cause) {
  std::string text = "# ";
  for (const char letter : printable(cause)) {
    if (kSeparators.find(text.back()) != std::string_view::npos && letter != ' ') text += ' ';
    text += letter == '\n' ? "\n# " : std::string(1, letter);
  }
  return text + '\n';
}

std::string excerpt(std::string_view field) {
  constexpr std::size_t kLongestShown = 120;
  return one_line(field.substr(0, kLongestShown));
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

// By cause, and then by name.
std::string write_baseline(const Baseline& baseline) {
  std::map<std::string_view, std::string> by_cause;
  for (const auto& [test, listed] : baseline) {
    const auto* const spelling = std::ranges::find(kSpellings, listed.status, &Spelling::status);
    by_cause[listed.cause] += fmt::format("{},{}\n", test, spelling->word);
  }
  std::string text;
  for (const auto& [cause, entries] : by_cause) {
    if (!cause.empty()) text += (text.empty() ? "" : "\n") + write_comment(cause);
    text += entries;
  }
  return text;
}

// What a baseline should list once these outcomes are known.
Baseline brought_up_to_date(Baseline baseline, std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    const cases::Result& result = outcome.result;
    const auto listed = baseline.find(result.name);
    if (listed != baseline.end()) {
      if (listed->second.status == result.status || is_withheld(result.stage)) continue;
      baseline.erase(listed);
    }
    if (!is_failure(result.status)) continue;
    const bool known = baseline_verdict(outcome) == BaselineVerdict::KnownFailure;
    baseline[result.name] = {result.status, known ? outcome.cause : ""};
  }
  return baseline;
}

// Without the lines of these cases. A comment goes with the last entry that it is the cause of, and
// a paragraph that is left empty takes a blank line along.
std::string without_entries(std::string_view text, const std::set<std::string>& dropped) {
  std::string kept;
  std::string comment;      // That no kept entry has followed yet.
  bool lost_entry = false;  // Since that comment, or the last blank line.
  bool starts_paragraph = true;
  for_each_line(text, {}, [&](const Line& line) {
    if (!line.fields.empty() && dropped.contains(line.fields.front())) {
      lost_entry = true;
      return;
    }
    const bool is_blank = line.fields.empty() && !line.is_comment;
    const bool is_orphan = std::exchange(lost_entry, false) && line.fields.empty();
    if (is_orphan) comment.clear();
    if (line.is_comment) {
      comment += line.whole;
    } else if (!(is_blank && is_orphan && starts_paragraph)) {
      kept += std::exchange(comment, {});
      kept += line.whole;
      starts_paragraph = is_blank;
    }
  });
  return lost_entry ? kept : kept + comment;
}

// Appends a paragraph, so that no earlier comment becomes its cause. Lines end as the text's do.
void append_paragraph(std::string& text, std::string_view paragraph) {
  if (paragraph.empty()) return;
  const std::string line_end = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (!text.empty()) text += line_end + line_end;
  for (const char& letter : paragraph) {
    text += letter == '\n' ? std::string_view(line_end) : std::string_view(&letter, 1);
  }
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
  return write_baseline(brought_up_to_date({}, outcomes));
}

std::string update_baseline(const std::filesystem::path& path, std::span<const Outcome> outcomes,
                            Baseline others) {
  const Baseline listed = read_baseline(path);
  for (const auto& [test, entry] : listed) others[test] = entry;
  Baseline missing = brought_up_to_date(std::move(others), outcomes);
  std::set<std::string> outdated;
  for (const auto& [test, entry] : listed) {
    if (const auto now = missing.find(test);
        now != missing.end() && now->second.status == entry.status) {
      missing.erase(now);
    } else {
      outdated.insert(test);
    }
  }
  std::string text = without_entries(read_text_file(path, kLargestList), outdated);
  append_paragraph(text, write_baseline(missing));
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
