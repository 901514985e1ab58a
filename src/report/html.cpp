// Writes the data that page/page.js draws. The two change together, so it is no format.

#include "report/html.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>
#include <unordered_map>

#include "report/comparison.h"
#include "report/groups.h"
#include "report/text.h"
#include "runner/mismatch_json.h"
#include "spec/matrix.h"
#include "support/printable.h"

namespace tilecheck::report {
namespace {

using cases::Status;
using Json = nlohmann::ordered_json;
using runner::Outcome;
using runner::Run;

constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kPlaceOfData = "@data@";

Json printable_lines(const std::vector<std::string>& lines) {
  Json json = Json::array();
  for (const std::string& line : lines) json.push_back(printable(line));
  return json;
}

std::vector<std::string> details_of(const Run& run) {
  const runner::Header& header = run.header;
  std::vector<std::string> lines = {
      header.command,
      fmt::format("started {} by tilecheck {}", header.started, header.tool_version)};
  for (const auto& [key, value] : header.device.details) {
    lines.push_back(fmt::format("{}: {}", key, value));
  }
  return lines;
}

// The data is a list of [kind, value] records, each written as soon as it is made.
class PageData {
 public:
  PageData(std::span<const Run> runs, OutputFile& file) : runs_(runs), file_(file) {}

  void write() && {
    file_.write(R"([["texts",""])");
    for (const ComponentType type : kComponentTypes) record("types", name(type));
    for (const auto scope : {MatrixScope::Thread, MatrixScope::Wave, MatrixScope::ThreadGroup}) {
      record("scopes", name(scope));
    }
    for (const Run& run : runs_) {
      for (const Outcome& outcome : run.outcomes) add_case(outcome);
    }
    for (const Run& run : runs_) {
      record("runs", write_run(run));
      for (const Outcome& outcome : run.outcomes) {
        record("outcome",
               Json::array({case_places_.at(outcome.result.name), write_outcome(outcome)}));
      }
    }
    file_.write("]");
  }

 private:
  void record(std::string_view kind, const Json& value) {
    const std::string line = fmt::format(R"(,["{}",{}])", kind, value.dump());
    std::string_view rest = line;
    // Without a '<', no text can end the script element that holds the data.
    for (std::size_t at = 0; (at = rest.find('<')) != std::string_view::npos;) {
      file_.write(rest.substr(0, at));
      file_.write("\\u003c");
      rest.remove_prefix(at + 1);
    }
    file_.write(rest);
  }

  // Reasons, parameters and the lines of shaders repeat a great deal, so each is stored once. Only
  // so many are remembered, and one that comes again after that is stored again.
  std::size_t text(const std::string& words) {
    constexpr std::size_t kMostRemembered = 8 << 20;
    constexpr std::size_t kBytesForEntry = 80;
    if (words.empty()) return 0;
    if (remembered_bytes_ > kMostRemembered) {
      text_places_.clear();
      remembered_bytes_ = 0;
    }
    const auto [entry, is_new] = text_places_.try_emplace(words, text_count_);
    if (is_new) {
      record("texts", printable(words));
      ++text_count_;
      remembered_bytes_ += words.size() + kBytesForEntry;
    }
    return entry->second;
  }

  // From 1.
  std::size_t shader(const std::string& source) {
    const auto [entry, is_new] = shader_places_.try_emplace(source, shader_places_.size() + 1);
    if (is_new) {
      Json lines = Json::array();
      for (const std::string& line : lines_of(source)) lines.push_back(text(line));
      record("shaders", lines);
    }
    return entry->second;
  }

  void add_case(const Outcome& outcome) {
    if (!case_places_.try_emplace(outcome.result.name, case_places_.size()).second) return;
    Json parameters = Json::array();
    for (const auto& [key, value] : outcome.parameters) {
      parameters.push_back(text(fmt::format("{}={}", key, value)));
    }
    record("cases", Json::array({outcome.result.name, std::move(parameters)}));
  }

  Json write_mismatch(const oracle::Mismatch& mismatch) {
    Json json = {{"buffer", printable(mismatch.buffer)},
                 {"rule", text(mismatch.rule)},
                 {"wrong", mismatch.wrong},
                 {"total", mismatch.total},
                 {"first", Json::array()}};
    for (const auto& [place, expected, actual] : mismatch.first) {
      json["first"].push_back({text(place), text(expected), text(actual)});
    }
    for (const auto& [place, values] : mismatch.inputs) {
      json["inputs"].push_back({text(place), text(joined(values, ", "))});
    }
    if (mismatch.figures && mismatch.wrong > 1) {
      json["figures"] = text(joined(describe_figures(*mismatch.figures, "found", "expected"), ";"));
    }
    if (mismatch.wrong_elements.empty()) return json;
    json["rows"] = mismatch.shape.rows;
    json["columns"] = mismatch.shape.columns;
    json["map"] = text(runner::write_flags(mismatch.wrong_elements));
    return json;
  }

  Json write_outcome(const Outcome& outcome) {
    const cases::Result& result = outcome.result;
    Json json = {{"status", runner::name(result.status)}};
    const auto put = [&](const char* key, const std::string& words) {
      if (!words.empty()) json[key] = text(words);
    };
    put("reason", result.reason);
    put("note", baseline_note(outcome).value_or(""));
    put("emulated", joined(result.emulated, ", "));
    if (result.status == Status::Pass && json.size() == 1) return 0;
    put("purpose", outcome.purpose);
    put("waves", failed_wave_sizes(result));
    put("output", outcome.output);
    if (runner::baseline_verdict(outcome) == runner::BaselineVerdict::KnownFailure)
      json["known"] = true;
    if (!result.matches.empty()) json["matches"] = printable_lines(result.matches);
    if (!result.evidence) return json;
    json["shader"] = shader(result.evidence->shader);
    Json& mismatches = json["mismatches"] = Json::array();
    for (const auto& one : result.evidence->mismatches) mismatches.push_back(write_mismatch(one));
    return json;
  }

  Json write_group(const CaseGroup& group) const {
    Json members = Json::array();
    for (const std::string& name : group.cases) {
      if (const auto place = case_places_.find(name); place != case_places_.end()) {
        members.push_back(place->second);
      }
    }
    return {{"title", printable(group.title)},
            {"subtitle", printable(group.subtitle)},
            {"explanation", printable_lines(lines_of(group.explanation))},
            {"cases", std::move(members)}};
  }

  Json write_groups(const std::vector<CaseGroup>& groups) const {
    Json json = Json::array();
    for (const CaseGroup& group : groups) json.push_back(write_group(group));
    return json;
  }

  Json write_changes(const Run& run) const {
    Json json = Json::array();
    for (const auto& [kind, changes] : compare(runs_.front(), run).changes) {
      CaseGroup group{.title = std::string(title(kind))};
      for (const Change& change : changes) group.cases.push_back(change.name());
      json.emplace_back(write_group(group))["kind"] = kind == ChangeKind::Regression ? "fail"
                                                      : kind == ChangeKind::Fix      ? "pass"
                                                                                     : "skip";
    }
    return json;
  }

  Json write_run(const Run& run) {
    std::vector<std::string> warnings = incompleteness(run);
    if (const auto warning = caveat(run.header)) warnings.push_back(*warning);
    if (const auto reason = nothing_tested(run)) warnings.push_back("In this run " + *reason + '.');
    Json not_executed = Json::array();
    for (const std::string& line : runner::not_executed(run)) not_executed.push_back(text(line));
    const std::vector<std::string> arguments = runner::result_arguments(run.header.options);
    return {{"name", printable(run.name)},
            {"device", printable(run.header.device.name)},
            {"description",
             printable(describe_device(run.header).substr(run.header.device.name.size()))},
            {"scope", printable(fmt::format("{}: {}", run.name, describe_scope(run)))},
            {"details", printable_lines(details_of(run))},
            {"warnings", printable_lines(warnings)},
            {"arguments", printable(runner::quote_command(arguments))},
            {"changes", write_changes(run)},
            {"diagnoses", write_groups(failures_by_diagnosis(run))},
            {"known", write_groups(known_failures_by_cause(run))},
            {"surprises", write_groups(surprises(run))},
            {"skips", write_groups(skips_by_reason(run))},
            {"advertised", run.advertised.size()},
            {"not_executed", std::move(not_executed)}};
  }

  std::span<const Run> runs_;
  OutputFile& file_;
  std::size_t text_count_ = 1;  // The first is empty.
  std::size_t remembered_bytes_ = 0;
  std::unordered_map<std::string, std::size_t> text_places_;
  std::unordered_map<std::string_view, std::size_t> shader_places_;
  std::unordered_map<std::string_view, std::size_t> case_places_;
};

}  // namespace

void write_html(std::span<const Run> runs, OutputFile& file) {
  const std::size_t place = kPage.find(kPlaceOfData);
  file.write(kPage.substr(0, place));
  PageData(runs, file).write();
  file.write(kPage.substr(place + kPlaceOfData.size()));
}

}  // namespace tilecheck::report
