// SARIF 2.1.0, which code review tools read.

#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <string>

#include "cli/exec_output.h"
#include "support/ids.h"
#include "support/json.h"
#include "support/version.h"

namespace tilecheck::cli {
namespace {

using json::Json;

// Relative to the working directory if the file is below it, as review tools want.
std::string uri_of(const std::string& file) {
  std::error_code unknown;
  std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  const std::filesystem::path below =
      path.lexically_relative(std::filesystem::current_path(unknown));
  if (path.is_absolute() && !below.empty() && *below.begin() != "..") path = below;
  const std::string text = path.generic_string();
  std::string uri = !path.is_absolute() ? "" : text.starts_with('/') ? "file://" : "file:///";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                          std::string_view("-._~/").find(letter) != std::string_view::npos ||
                          (letter == ':' && path.is_absolute());
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// Brackets would make links, and braces placeholders.
Json message(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    if (letter == '{' || letter == '}') escaped += letter;
    escaped += letter;
  }
  return {{"text", escaped}};
}

Json location_of(const check::Party& party, const std::string& file) {
  Json place = {{"artifactLocation", {{"uri", uri_of(party.source ? party.source->file : file)}}}};
  if (const auto& source = party.source) {
    place["region"] = {{"startLine", source->line}};
    if (source->column != 0) place["region"]["startColumn"] = source->column;
  }
  return {{"physicalLocation", place}, {"message", message(describe(party))}};
}

Json result_of(const exec::Finding& finding, bool warnings_are_fatal) {
  const check::Finding& found = finding.found;
  const std::string when = found.when.empty() ? "" : fmt::format(", {}", found.when);
  Json result = {
      {"ruleId", name(found.kind)},
      {"ruleIndex", index_of(found.kind)},
      {"level", warnings_are_fatal ? "error" : name(found.severity)},
      {"message", message(fmt::format("{}{}. {} {}", found.text, when, found.rule, found.fix))},
      {"locations", Json::array({location_of(found.party, finding.files.at(0))})},
      {"occurrenceCount", found.count},
      {"properties", {{"waveSizes", found.wave_sizes}}}};
  for (std::size_t i = 0; i < found.related.size(); ++i) {
    Json related = location_of(found.related[i], finding.files.at(i + 1));
    related["id"] = i + 1;
    result["relatedLocations"].push_back(related);
  }
  if (found.acceptance != check::Acceptance::None) {
    const bool in_source = found.acceptance == check::Acceptance::ByComment;
    result["suppressions"].push_back(Json{{"kind", in_source ? "inSource" : "external"}});
  }
  return result;
}

}  // namespace

std::string as_sarif(const exec::Run& run, bool warnings_are_fatal) {
  Json driver = {{"name", "tilecheck"}, {"version", tool_version()}};
  for (const std::string& kind : check::kind_names()) driver["rules"].push_back(Json{{"id", kind}});
  Json invocation = {{"executionSuccessful", !run.trouble}};
  if (run.trouble) {
    invocation["toolExecutionNotifications"].push_back(
        Json{{"level", "error"}, {"message", message(run.trouble->text)}});
  }
  Json results = Json::array();
  for (const exec::Finding& finding : run.findings.value()) {
    results.push_back(result_of(finding, warnings_are_fatal));
  }
  const Json whole = {{"tool", {{"driver", driver}}},
                      {"invocations", Json::array({invocation})},
                      {"results", results}};
  return json::for_output({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                           {"version", "2.1.0"},
                           {"runs", Json::array({whole})}});
}

}  // namespace tilecheck::cli
