// Maps the rules of the specification to the cases that check them.

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "cases/catalogue.h"
#include "cases/framework/rule.h"
#include "cli/commands.h"
#include "devices/cpu/profile.h"
#include "support/choices.h"
#include "support/error.h"

namespace tilecheck::cli {
namespace {

constexpr const char* kIntroduction = R"(# Rules and their cases

What HLSL proposal 0035 and the Direct3D 12 runtime specification demand, and the families of cases
that check it. `tilecheck rules RULE` prints the names of a rule's cases, and `tilecheck show CASE`
the rules of a case. [Judgement](judgement.md) says how each disputed rule is read.

This page is the output of `tilecheck rules`.
)";

// `reference` advertises something of every kind.
std::vector<cases::Case> all_cases() {
  const caps::TableCapabilities reference(cpu::load_profile("reference").capabilities);
  return cases::catalogue(caps::native_configurations(reference));
}

bool checks(const cases::Case& test, cases::Rule rule) {
  return std::ranges::count(test.rules, rule) != 0;
}

// "`seed`, `matvec`"
std::string families_of(const std::vector<cases::Case>& all, cases::Rule rule) {
  std::string text;
  for (const cases::Case& test : all) {
    if (!checks(test, rule)) continue;
    const std::string family = fmt::format("`{}`", cases::family_of(test.name));
    if (text.find(family) == std::string::npos) text += (text.empty() ? "" : ", ") + family;
  }
  return text;
}

ExitCode print_table() {
  const std::vector<cases::Case> all = all_cases();
  std::string tables;
  std::string unchecked;
  std::string_view topic;
  for (const cases::RuleText& rule : cases::all_rules()) {
    if (rule.topic != topic) {
      topic = rule.topic;
      tables += fmt::format("\n## {}\n\n| Rule | Demand | Families |\n|---|---|---|\n", topic);
    }
    const std::string families = families_of(all, rule.rule);
    tables += fmt::format("| `{}` | {} | {} |\n", rule.name, rule.sentence,
                          families.empty() ? "**None**" : families);
    if (families.empty()) unchecked += fmt::format("- `{}`: {}\n", rule.name, rule.sentence);
  }
  fmt::print("{}\n## Rules with no case\n\n{}{}", kIntroduction, unchecked, tables);
  return ExitCode::Ok;
}

ExitCode print_cases(const std::string& name) {
  const std::span<const cases::RuleText> rules = cases::all_rules();
  const auto found = std::ranges::find(rules, name, &cases::RuleText::name);
  if (found == rules.end()) {
    std::vector<std::string> names;
    for (const cases::RuleText& rule : rules) names.emplace_back(rule.name);
    throw InputError(unknown_choice("rule", name, names));
  }
  std::vector<cases::Case> all = all_cases();
  std::erase_if(all, [&](const cases::Case& test) { return !checks(test, found->rule); });
  for (const cases::Case& test : all) fmt::print("{}\n", test.name);
  if (all.empty()) fmt::print(stderr, "note: no case checks the rule {}\n", name);
  return ExitCode::Ok;
}

}  // namespace

Command rules_command() {
  const auto name = std::make_shared<std::optional<std::string>>();
  return {
      .name = "rules",
      .summary = "Print the rules of the specification, and the cases that check each",
      .examples = "tilecheck rules\ntilecheck rules float-to-integer",
      .options = {{"RULE", "", "Print the names of this rule's cases, of every level", name.get()}},
      .run = [name] { return *name ? print_cases(**name) : print_table(); }};
}

}  // namespace tilecheck::cli
