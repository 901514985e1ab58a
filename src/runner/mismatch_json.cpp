#include "runner/mismatch_json.h"

#include "support/bytes.h"
#include "support/error.h"

namespace tilecheck::runner {
namespace {

using json::Json;

constexpr std::string_view kHexDigits = "0123456789abcdef";

std::vector<bool> read_flags(const std::string& digits, std::uint64_t count) {
  if (digits.size() != divide_up<std::uint64_t>(count, 4) ||
      digits.find_first_not_of(kHexDigits) != std::string::npos) {
    throw InputError("a map of wrong elements does not fit its shape");
  }
  std::vector<bool> flags(count);
  for (std::size_t i = 0; i < count; ++i) {
    flags[i] = (kHexDigits.find(digits[i / 4]) & (8U >> i % 4)) != 0;
  }
  return flags;
}

Json write(const oracle::Difference& one) {
  return {{"place", one.place}, {"expected", one.expected}, {"actual", one.actual}};
}

oracle::Difference read_difference(const Json& json) {
  return {json.at("place"), json.at("expected"), json.at("actual")};
}

oracle::Figures read_figures(const Json& json) {
  oracle::Figures figures{.total = json.at("total"),
                          .differing = json.at("differing"),
                          .largest_error = json.at("largest_error"),
                          .rms_error = json.at("rms_error"),
                          .actual = {json.at("nans"), json.at("infinities")},
                          .expected = {json.at("expected_nans"), json.at("expected_infinities")}};
  if (const Json& worst = json.at("worst"); !worst.is_null())
    figures.worst = read_difference(worst);
  return figures;
}

}  // namespace

Json write_mismatch(const oracle::Mismatch& mismatch) {
  Json json = {{"buffer", mismatch.buffer},
               {"rule", mismatch.rule},
               {"wrong", mismatch.wrong},
               {"total", mismatch.total},
               {"first", Json::array()}};
  for (const oracle::Difference& one : mismatch.first) json["first"].push_back(write(one));
  for (const auto& [place, values] : mismatch.inputs) {
    json["inputs"].push_back({{"place", place}, {"values", values}});
  }
  if (mismatch.figures) json.update(write_figures(*mismatch.figures));
  if (!mismatch.wrong_elements.empty()) {
    json["rows"] = mismatch.shape.rows;
    json["columns"] = mismatch.shape.columns;
    json["map"] = write_flags(mismatch.wrong_elements);
  }
  return json;
}

oracle::Mismatch read_mismatch(const Json& json) {
  oracle::Mismatch mismatch{.buffer = json.at("buffer"),
                            .rule = json.at("rule"),
                            .wrong = json.at("wrong"),
                            .total = json.at("total")};
  mismatch.first.reserve(json.at("first").size());
  for (const Json& first : json.at("first")) mismatch.first.push_back(read_difference(first));
  for (const Json& input : json.value("inputs", Json::array())) {
    mismatch.inputs.push_back(
        {input.at("place"), input.at("values").get<std::vector<std::string>>()});
  }
  if (json.contains("differing")) mismatch.figures = read_figures(json);
  if (json.contains("map")) {
    mismatch.shape = {json.at("rows"), json.at("columns")};
    mismatch.wrong_elements =
        read_flags(json.at("map"), std::uint64_t{mismatch.shape.rows} * mismatch.shape.columns);
  }
  return mismatch;
}

Json write_figures(const oracle::Figures& figures) {
  return {{"total", figures.total},
          {"differing", figures.differing},
          {"largest_error", figures.largest_error},
          {"rms_error", figures.rms_error},
          {"worst", figures.worst ? write(*figures.worst) : Json()},
          {"nans", figures.actual.nans},
          {"expected_nans", figures.expected.nans},
          {"infinities", figures.actual.infinities},
          {"expected_infinities", figures.expected.infinities}};
}

std::string write_flags(const std::vector<bool>& flags) {
  std::string digits;
  for (std::size_t first = 0; first < flags.size(); first += 4) {
    std::size_t digit = 0;
    for (std::size_t i = first; i < first + 4; ++i) {
      digit = digit * 2 + (i < flags.size() && flags[i] ? 1 : 0);
    }
    digits += kHexDigits[digit];
  }
  return digits;
}

}  // namespace tilecheck::runner
