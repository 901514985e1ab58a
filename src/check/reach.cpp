#include "check/reach.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "check/variations.h"

namespace tilecheck::check {
namespace {

constexpr std::size_t kOthersShown = 3;

// By file and line. Without debug information, all are on line 0.
using Lines = std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<const Site*>>;

Finding explain(const job::Shader& shader, const std::vector<const Site*>& missed,
                bool has_any_run) {
  const bool has_line = missed.front()->instruction->location.line != 0;
  Finding finding{
      .kind = Kind::NotReached,
      .severity = Severity::Warning,
      .text = missed.size() == 1 ? fmt::format("{} was never reached", missed.front()->name)
                                 : fmt::format("{} LinAlg operations{} were never reached",
                                               missed.size(), has_line ? " of this line" : ""),
      .values = {{"operations", missed.size()}},
      .rule = "The checks see only what runs.",
      .fix = "Give the pipeline constants, data and a dispatch size that take this path.",
      .party = party_at(shader, *missed.front())};
  if (!has_any_run) finding.text += "; no LinAlg operation of the shader ran";
  for (std::size_t i = 1; !has_line && i < missed.size() && i <= kOthersShown; ++i) {
    finding.related.push_back(party_at(shader, *missed[i]));
  }
  return finding;
}

}  // namespace

std::vector<Finding> find_unreached(const job::Job& job, std::span<const Trace* const> traces) {
  std::vector<Finding> findings;
  for (const job::Shader* shader : shaders_of(job)) {
    // A compiler may copy an operation, and one copy that ran is enough.
    const std::vector<Site> sites = sites_of(shader->program);
    std::vector<bool> has_run(sites.size());
    for (const Trace* trace : traces) {
      const auto reached = trace->reached.find(shader);
      if (reached == trace->reached.end()) continue;
      for (const Site& site : sites) {
        if (reached->second[index_of(site.id)]) has_run[index_of(site.original)] = true;
      }
    }
    Lines missed;
    for (const Site& site : sites) {
      if (!is_linalg(site.op()) || site.original != site.id || has_run[index_of(site.id)]) continue;
      const program::SourceLocation& location = site.instruction->location;
      missed[{location.line == 0 ? 0 : location.file, location.line}].push_back(&site);
    }
    const bool has_any_run = std::ranges::count(has_run, true) != 0;
    for (const auto& [line, there] : missed)
      findings.push_back(explain(*shader, there, has_any_run));
  }
  return findings;
}

}  // namespace tilecheck::check
