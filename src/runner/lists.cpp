#include "runner/lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "support/choices.h"
#include "support/error.h"
#include "support/files.h"

namespace tilecheck::runner {
namespace {

using cases::Status;
using Fields = std::vector<std::string>;

constexpr std::uint64_t kLargestList = 64 << 20;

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

// No name or status holds a separator, so quotes carry no meaning, and any separator that a
// spreadsheet chooses will do. Empty cells are dropped.
Fields fields_of(std::string_view line) {
  constexpr std::string_view kPadding = " \"\xC2\xA0";  // The last two are a no-break space.
  line = line.substr(0, line.find('#'));
  Fields fields;
  while (!line.empty()) {
    std::string_view field = line.substr(0, line.find_first_of(",;\t"));
    line.remove_prefix(std::min(line.size(), field.size() + 1));
    field = field.substr(0, field.find_last_not_of(kPadding) + 1);
    if (!field.empty())
      fields.push_back(lower_case(field.substr(field.find_first_not_of(kPadding))));
  }
  return fields;
}

void for_each_row(const std::filesystem::path& path, const std::function<void(Fields)>& take) {
  const std::string text = read_text_file(path, kLargestList);
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(line.size());
    rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
    try {
      if (Fields fields = fields_of(line); !fields.empty()) take(std::move(fields));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
    }
  }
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
  for_each_row(path, [&](const Fields& fields) {
    const std::string& test = fields.front();
    if (fields.size() < 2) {
      throw InputError(fmt::format("expected 'name,Status', found '{}'", excerpt(test)));
    }
    if (baseline.empty() && fields[1] == "status") return;  // Column titles.
    const Status status = read_status(fields[1]);
    if (!is_made_of(test, "")) {
      throw InputError(fmt::format("'{}' is not the name of one case", excerpt(test)));
    }
    if (const auto [entry, is_new] = baseline.emplace(test, status); entry->second != status) {
      throw InputError(fmt::format("{} is listed as both {} and {}", excerpt(test),
                                   name(entry->second), name(status)));
    }
  });
  return baseline;
}

std::string write_failures(std::span<const Outcome> outcomes) {
  Baseline failures;
  for (const Outcome& outcome : outcomes) {
    if (is_failure(outcome.result.status)) failures[outcome.result.name] = outcome.result.status;
  }
  std::string text;
  for (const auto& [test, status] : failures) {
    const auto* const spelling =
        std::find_if(kSpellings.begin(), kSpellings.end(),
                     [wanted = status](const Spelling& one) { return one.status == wanted; });
    text += fmt::format("{},{}\n", test, spelling->word);
  }
  return text;
}

std::vector<std::string> read_skip_list(const std::filesystem::path& path) {
  std::vector<std::string> patterns;
  for_each_row(path, [&](const Fields& fields) {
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
