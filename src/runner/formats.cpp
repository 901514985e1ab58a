#include "runner/formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runner/mismatch_json.h"
#include "support/error.h"
#include "support/json.h"
#include "support/overloaded.h"
#include "support/printable.h"

namespace tilecheck::runner {
namespace {

using json::Json;
using json::or_null;

// Every string goes through here once, on its way out.
void make_printable(Json& json) {
  if (json.is_string()) json = printable(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& member : json) make_printable(member);
}

std::string dump(Json json, int indent) {
  make_printable(json);
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename Value>
void put_unless_empty(Json& object, const char* key, const Value& value) {
  if (!value.empty()) object[key] = value;
}

template <typename Value>
void take(const Json& object, const char* key, Value& value) {
  if (object.contains(key)) object.at(key).get_to(value);
}

cases::Status read_status(const Json& json) {
  const std::optional<cases::Status> status = parse_status(json.get<std::string>());
  if (!status) throw InputError(fmt::format("{} is not a status", json.dump()));
  return *status;
}

Stage read_stage(const Json& json) {
  const std::optional<Stage> stage = parse_stage(json.get<std::string>());
  if (!stage) throw InputError(fmt::format("{} is not a stage", json.dump()));
  return *stage;
}

Json write_evidence(const cases::Evidence& evidence) {
  Json mismatches = Json::array();
  for (const auto& mismatch : evidence.mismatches) mismatches.push_back(write_mismatch(mismatch));
  return {{"wave_size", evidence.launch.wave_size},
          {"group_size", evidence.launch.group_size},
          {"mismatches", std::move(mismatches)},
          {"shader", evidence.shader}};
}

cases::Evidence read_evidence(const Json& json) {
  cases::Evidence evidence{.launch = {json.at("wave_size"), json.at("group_size")},
                           .shader = json.at("shader")};
  evidence.mismatches.reserve(json.at("mismatches").size());
  for (const Json& one : json.at("mismatches")) evidence.mismatches.push_back(read_mismatch(one));
  return evidence;
}

// "--assume-caps" is "assume_caps".
std::string key_of(const Option& option) {
  std::string key = option.name.substr(2);
  std::ranges::replace(key, '-', '_');
  return key;
}

Json write_option(const Option& option) {
  return std::visit(Overloaded{
                        []<typename Value>(std::optional<Value>* value) { return or_null(*value); },
                        [](auto* value) { return Json(*value); },
                        [&](const auto&) { return or_null(value_of(option)); },
                    },
                    option.target);
}

void read_option(const Json& json, const Option& option) {
  std::visit(Overloaded{
                 [&]<typename Value>(std::optional<Value>* value) { *value = json.get<Value>(); },
                 [&](auto* value) { json.get_to(*value); },
                 [&](const auto&) { store(option, json.get<std::string>()); },
             },
             option.target);
}

Json write_options(RunOptions options) {
  const Selection& selection = options.selection;
  Json json = {{"patterns", selection.patterns},
               {"level", name(selection.level)},
               {"shard", selection.shard.index},
               {"shards", selection.shard.count}};
  for (const Option& option : options_of(options)) {
    if (option.bearing >= Bearing::Recorded) json[key_of(option)] = write_option(option);
  }
  return json;
}

RunOptions read_options(const Json& json) {
  RunOptions options;
  Selection& selection = options.selection;
  json.at("patterns").get_to(selection.patterns);
  selection.level = parse_level(json.at("level").get<std::string>());
  selection.shard = {json.at("shard"), json.at("shards")};
  const auto [index, count] = selection.shard;
  if (index < 1 || index > count || count > Shard::kMost) {
    throw InputError(fmt::format("there is no shard {}/{}", index, count));
  }
  for (const Option& option : options_of(options)) {
    if (option.bearing < Bearing::Recorded) continue;
    // A run from before an option existed has its default.
    const auto found = json.find(key_of(option));
    if (found != json.end() && !found->is_null()) read_option(*found, option);
  }
  return options;
}

void check_version(const Json& version) {
  if (!version.is_number_unsigned() || version < 1) {
    throw InputError(fmt::format("{} is not a format version", version.dump()));
  }
  if (version > kFormatVersion) {
    throw InputError(fmt::format(
        "it has format version {}, from a newer tilecheck; this one reads up to version {}",
        version.dump(), kFormatVersion));
  }
}

}  // namespace

std::string write_header(const Header& header, const std::optional<Tally>& tally) {
  Json json = {{"format_version", kFormatVersion},
               {"tool_version", header.tool_version},
               {"command", header.command},
               {"started", header.started},
               {"device", header.device.name},
               {"description", header.device.description},
               {"driver", header.device.driver},
               {"details", header.device.details},
               {"conformance_result", !header.options.device.assumed_caps},
               {"options", write_options(header.options)},
               {"case_count", header.case_count},
               {"case_digest", header.case_digest},
               {"complete", tally && tally->total() == header.case_count}};
  if (tally) {
    json["summary"] = {
        {"passed", tally->passed}, {"failed", tally->failed}, {"skipped", tally->skipped}};
  }
  for (const auto& [summary, cases, matches, explanation] : header.diagnoses) {
    json["diagnoses"].push_back({{"summary", summary},
                                 {"matches", matches},
                                 {"explanation", explanation},
                                 {"cases", cases}});
  }
  json["capabilities"] = header.capabilities ? json::parse(*header.capabilities) : Json();
  return dump(std::move(json), 1) + '\n';
}

Header read_header(std::string_view text) {
  return json::read(text, [](const Json& json) {
    check_version(json.at("format_version"));
    Header header{.tool_version = json.at("tool_version"),
                  .command = json.at("command"),
                  .started = json.at("started"),
                  .device = {json.at("device"), json.at("description"), json.at("driver")},
                  .options = read_options(json.at("options")),
                  .case_count = json.at("case_count"),
                  .case_digest = json.at("case_digest")};
    take(json, "details", header.device.details);
    if (const Json& table = json.at("capabilities"); !table.is_null()) {
      header.capabilities = table.dump();
    }
    for (const Json& diagnosis : json.value("diagnoses", Json::array())) {
      header.diagnoses.push_back({diagnosis.at("summary"), diagnosis.at("cases"),
                                  diagnosis.at("matches"), diagnosis.value("explanation", "")});
    }
    return header;
  });
}

std::string write_outcome(const Outcome& outcome) {
  const cases::Result& result = outcome.result;
  Json json = {{"name", result.name}, {"status", name(result.status)}};
  if (result.status != cases::Status::Pass) json["reason"] = result.reason;
  put_unless_empty(json, "stage", name(result.stage));
  if (outcome.expected) json["expected"] = name(*outcome.expected);
  put_unless_empty(json, "cause", outcome.cause);
  put_unless_empty(json, "matches", result.matches);
  put_unless_empty(json, "emulated", result.emulated);
  if (result.inexact) json["inexact"] = true;
  put_unless_empty(json, "adds_like", result.adds_like);
  put_unless_empty(json, "wave_sizes", result.wave_sizes);
  put_unless_empty(json, "failed_wave_sizes", result.failed_wave_sizes);
  json["seconds"] = std::round(outcome.seconds * 1e6) / 1e6;
  for (const auto& [key, value] : outcome.parameters) json["parameters"][key] = value;
  put_unless_empty(json, "advertised", outcome.advertised);
  put_unless_empty(json, "purpose", outcome.purpose);
  put_unless_empty(json, "output", outcome.output);
  if (result.evidence) json["evidence"] = write_evidence(*result.evidence);
  return dump(std::move(json), -1);
}

Outcome read_outcome(std::string_view line) {
  return json::read(line, [](const Json& json) {
    Outcome outcome{.result = {.name = json.at("name"), .status = read_status(json.at("status"))}};
    cases::Result& result = outcome.result;
    // Names go into CSV files and command lines as they are.
    if (result.name.empty() || result.name.find_first_not_of(kNameLetters) != std::string::npos) {
      throw InputError(fmt::format("'{}' is not the name of a case", result.name));
    }
    take(json, "reason", result.reason);
    if (json.contains("stage")) result.stage = read_stage(json.at("stage"));
    if (json.contains("expected")) outcome.expected = read_status(json.at("expected"));
    take(json, "cause", outcome.cause);
    take(json, "matches", result.matches);
    take(json, "emulated", result.emulated);
    take(json, "inexact", result.inexact);
    take(json, "adds_like", result.adds_like);
    take(json, "wave_sizes", result.wave_sizes);
    take(json, "failed_wave_sizes", result.failed_wave_sizes);
    take(json, "seconds", outcome.seconds);
    if (json.contains("parameters")) {
      for (const auto& [key, value] : json.at("parameters").items()) {
        outcome.parameters.push_back({key, value});
      }
    }
    take(json, "advertised", outcome.advertised);
    take(json, "purpose", outcome.purpose);
    take(json, "output", outcome.output);
    if (json.contains("evidence")) result.evidence = read_evidence(json.at("evidence"));
    return outcome;
  });
}

caps::Table read_capabilities(std::string_view json) {
  return json::read(json, caps::table_from_json);
}

}  // namespace tilecheck::runner
