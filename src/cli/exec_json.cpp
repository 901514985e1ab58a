#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/exec_report.h"

namespace tilecheck::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kJsonVersion = 1;

Json to_json(const check::Party& party, const FileNames& files) {
  Json json = {{"operation", party.operation}, {"file", files.of(party)}};
  if (const auto& source = party.source) {
    json["file"] = source->file;
    json["line"] = source->line;
    if (source->column != 0) json["column"] = source->column;
    if (!source->text.empty()) json["source"] = source->text;
  }
  if (const auto& thread = party.thread) {
    json.update({{"group", thread->group}, {"wave", thread->wave}, {"lane", thread->lane}});
  }
  return json;
}

class JsonReport final : public ExecReport {
 public:
  void add_notes(std::span<const std::string> notes) override {
    for (const std::string& note : notes) json_["notes"].push_back(note);
  }

  void add_result(const pipeline::Result& result,
                  const std::optional<oracle::Mismatch>& mismatch) override {
    Json item = {{"name", result.label}, {"status", mismatch ? "fail" : "pass"}};
    if (mismatch) {
      item.update({{"buffer", mismatch->buffer},
                   {"rule", mismatch->rule},
                   {"wrong", mismatch->wrong},
                   {"total", mismatch->total},
                   {"first", Json::array()}});
      for (const auto& [place, expected, actual] : mismatch->first) {
        item["first"].push_back({{"place", place}, {"expected", expected}, {"actual", actual}});
      }
    }
    json_["results"].push_back(std::move(item));
  }

  void add_findings(std::span<const check::Finding> findings, const FileNames& files) override {
    Json& list = json_["findings"];
    if (list.is_null()) list = Json::array();
    for (const check::Finding& finding : findings) {
      Json item = {{"kind", name(finding.kind)},
                   {"severity", name(finding.severity)},
                   {"text", finding.text}};
      item.update(to_json(finding.party, files));
      item.update({{"values", Json::object()},
                   {"rule", finding.rule},
                   {"fix", finding.fix},
                   {"count", finding.count},
                   {"related", Json::array()}});
      for (const auto& [key, value] : finding.values) item["values"][key] = value;
      for (const check::Party& other : finding.related) {
        item["related"].push_back(to_json(other, files));
      }
      list.push_back(std::move(item));
    }
  }

  void finish() override {
    constexpr bool kOnlyAscii = true;
    fmt::print("{}\n", json_.dump(2, ' ', kOnlyAscii, Json::error_handler_t::replace));
  }

 private:
  Json json_ = {
      {"format_version", kJsonVersion}, {"results", Json::array()}, {"notes", Json::array()}};
};

}  // namespace

std::unique_ptr<ExecReport> json_report() {
  return std::make_unique<JsonReport>();
}

}  // namespace tilecheck::cli
