#include "pipeline/write.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/limits.h"
#include "pipeline/outputs.h"
#include "support/add_once.h"
#include "support/ids.h"

namespace tilecheck::pipeline {
namespace {

using oracle::Acceptable;
using oracle::Bits;
using oracle::ExpectedBuffer;
using oracle::ExpectedResult;

// As text, this stays well inside the limit on a file's size.
constexpr std::uint64_t kMaxListedBytes = 1 << 20;

void admit(Alternatives& element, const Acceptable& acceptable) {
  const ComponentType type = component_of(element.format);
  const auto value = [&](Bits bits) { return oracle::decode(type, bits); };
  const auto add = [&](Bits bits) { add_once(element.patterns, bits); };
  if (acceptable.low != acceptable.high) {
    auto [low, high] = element.bounds.value_or(std::array{acceptable.low, acceptable.high});
    if (value(acceptable.low) < value(low)) low = acceptable.low;
    if (value(acceptable.high) > value(high)) high = acceptable.high;
    element.bounds = {low, high};
  } else if (value(acceptable.low).is_nan()) {
    element.any_nan = true;
  } else {
    add(acceptable.low);
  }
  if (acceptable.or_zero) {
    add(0);
    add(oracle::encode(type, -oracle::Number(0)));
  }
  element.any_nan |= acceptable.or_nan;
}

// Neighbours that admit the same values become one item.
void append_element(std::vector<Alternatives>& elements, Alternatives next) {
  if (!elements.empty()) {
    Alternatives continued = elements.back();
    continued.offset += std::uint64_t{continued.count} * size_of(continued.format);
    continued.count = 1;
    if (continued == next) {
      ++elements.back().count;
      return;
    }
  }
  elements.push_back(std::move(next));
}

std::vector<Alternatives> open_elements(const ExpectedBuffer& buffer,
                                        const oracle::LegalBytes& legal) {
  std::vector<Alternatives> elements;
  for (const ExpectedResult& result : buffer.results) {
    const oracle::AcceptableMatrix& first = result.alternatives.front();
    oracle::for_each_coordinate(first.shape, [&](Coordinate at) {
      const std::uint64_t offset = oracle::address(first.type, result.placement, at);
      if (legal.unique[offset]) return;
      Alternatives element{.offset = offset, .format = number_format(first.type)};
      for (const auto& alternative : result.alternatives) admit(element, alternative.at(at));
      append_element(elements, std::move(element));
    });
  }
  return elements;
}

template <typename Predicate>
std::uint64_t count_values(ComponentType type, ByteSpan bytes, const Predicate& wanted) {
  std::uint64_t count = 0;
  for (std::size_t at = 0; at < bytes.size(); at += size_of(type)) {
    if (wanted(oracle::decode(type, oracle::read_element(type, bytes, at)))) ++count;
  }
  return count;
}

// Whether the open elements are just the zeros and NaNs, open only in sign and payload. That is
// upstream's BufferFloatULP with no steps.
bool is_equality_of_numbers(Format format, ByteSpan legal, const std::vector<Alternatives>& open) {
  const ComponentType type = component_of(format);
  if (!is_float(type)) return false;
  const std::vector<Bits> zeros = {0, oracle::encode(type, -oracle::Number(0))};
  std::uint64_t listed = 0;
  for (const Alternatives& element : open) {
    const bool zero = !element.any_nan && std::ranges::is_permutation(element.patterns, zeros);
    const bool nan = element.any_nan && element.patterns.empty();
    if (component_of(element.format) != type || element.bounds || !(zero || nan)) return false;
    listed += element.count;
  }
  return listed == count_values(type, legal, [](const oracle::Number& value) {
           return value.is_zero() || value.is_nan();
         });
}

Format bits_format(ByteSpan bytes) {
  return bytes.size() % 4 == 0 ? Format::Hex32 : Format::Hex8;
}

// The format of upstream's that shows the results best, and loses no bit of the buffer.
Format result_format(const ExpectedBuffer& buffer, ByteSpan legal) {
  if (buffer.results.empty()) return bits_format(legal);
  const ComponentType type = buffer.results.front().alternatives.front().type;
  const bool is_uniform = std::ranges::all_of(buffer.results, [&](const ExpectedResult& result) {
    return result.alternatives.front().type == type && result.placement.offset % size_of(type) == 0;
  });
  if (!is_uniform || legal.size() % size_of(type) != 0) return bits_format(legal);
  if (size_of(type) == 1) return Format::Hex8;
  if (type == ComponentType::BFloat16) return Format::Hex16;
  if (type == ComponentType::F16) return Format::Float16;
  const auto is_nan = [](const oracle::Number& value) { return value.is_nan(); };
  const bool has_payloads =
      count_values(type, buffer.initial, is_nan) + count_values(type, legal, is_nan) != 0;
  return has_payloads ? bits_format(legal) : number_format(type);
}

std::string write_element(const Alternatives& element) {
  const auto list = [&](std::span<const Bits> values) {
    std::string text;
    for (const Bits bits : values) {
      text += (text.empty() ? "" : ", ") + write_value(element.format, bits);
    }
    return "[" + text + "]";
  };
  std::string text = fmt::format("      - {{ Offset: {}", element.offset);
  if (element.count != 1) text += fmt::format(", Count: {}", element.count);
  text += fmt::format(", Format: {}", name(element.format));
  if (!element.patterns.empty()) text += ", OneOf: " + list(element.patterns);
  if (element.bounds) text += ", Between: " + list(*element.bounds);
  return text + (element.any_nan ? ", AnyNaN: true }\n" : " }\n");
}

class Writer {
 public:
  Writer(const job::Job& job, const oracle::Expectation& expectation)
      : job_(job), expectation_(expectation) {
    for (const job::Buffer& buffer : job.buffers) {
      names_.push_back(fresh_name(buffer.name));
      formats_.push_back(bits_format(buffer.bytes));
    }
  }

  WrittenPipeline write() && {
    std::string launch;
    std::string steps;
    for (const job::Step& step : job_.steps) {
      if (const auto* dispatch = std::get_if<job::Dispatch>(&step)) {
        launch = write_dispatch(*dispatch);
        steps += "  - Dispatch: {}\n";
      } else {
        steps += write_conversion(std::get<job::LayoutConversion>(step));
      }
    }
    steps = job_.steps.size() == 1 ? "" : extension("Steps:\n" + steps);

    std::string results;
    std::string expected;
    for (const ExpectedBuffer& judged : expectation_.buffers) {
      results += write_result(judged, expected);
    }
    std::string buffers;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      buffers += write_buffer(names_[i], formats_[i], job_.buffers[i].bytes);
    }
    written_.text = fmt::format(
        "---\n{}Shaders:\n  - {{ Stage: Compute, Entry: main "
        "}}\n{}{}Results:\n{}Buffers:\n{}{}...\n",
        written_.needs_extensions ? fmt::format("TilecheckVersion: {}\n", kFormatVersion) : "",
        launch, steps, results, buffers, expected);
    return std::move(written_);
  }

 private:
  std::string extension(std::string text) {
    written_.needs_extensions = true;
    return text;
  }

  // It needs no quotes, and can name a file.
  std::string fresh_name(std::string_view wanted) {
    std::string stem = file_stem(wanted);
    while (!taken_.insert(stem).second) stem += '_';
    return stem;
  }

  std::string write_dispatch(const job::Dispatch& dispatch) {
    std::string text = fmt::format(
        "DispatchParameters:\n  DispatchGroupCount: [{}, {}, {}]\nDescriptorSets:\n  - "
        "Resources:\n",
        dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
    for (const auto& [place, view, kind] : dispatch.bindings) {
      const std::size_t buffer = index_of(view.buffer);
      if (view.kind == program::ResourceKind::Constant) formats_[buffer] = Format::UInt32;
      text += fmt::format(
          "      - {{ Name: {}, Kind: {}, DirectXBinding: {{ Register: {}, Space: {} }}",
          names_[buffer], name(ResourceType{place.resource_class, view.kind}), place.number,
          place.space);
      if (view.offset != 0) text += extension(fmt::format(", Offset: {}", view.offset));
      if (view.length) text += extension(fmt::format(", Length: {}", *view.length));
      text += " }\n";
    }
    return text;
  }

  std::string write_conversion(const job::LayoutConversion& conversion) {
    const auto place = [&](const job::MatrixInBuffer& matrix) {
      if (is_optimal(matrix.layout)) sized_by_device_.insert(index_of(matrix.buffer));
      return fmt::format(
          "{{ Name: {}, Layout: {}, Offset: {}{} }}", names_[index_of(matrix.buffer)],
          spec_name(matrix.layout), matrix.offset,
          is_optimal(matrix.layout) ? "" : fmt::format(", Stride: {}", matrix.stride));
    };
    return fmt::format(
        "  - ConvertLayout:\n      Format: {}\n      Rows: {}\n      Columns: {}\n"
        "      From: {}\n      To: {}\n",
        name(number_format(conversion.component)), conversion.shape.rows, conversion.shape.columns,
        place(conversion.source), place(conversion.destination));
  }

  std::string write_buffer(const std::string& buffer_name, Format format, const Bytes& bytes) {
    const std::string text =
        fmt::format("  - Name: {}\n    Format: {}\n", buffer_name, name(format));
    if (listed_bytes_ + bytes.size() <= kMaxListedBytes) {
      listed_bytes_ += bytes.size();
      return text + "    Data: " + write_list(format, bytes, 6) + "\n";
    }
    written_.data_files[buffer_name + ".bin"] = bytes;
    return text + extension(fmt::format("    DataFile: {}.bin\n", buffer_name));
  }

  // Adds the buffer of expected values to `expected`.
  std::string write_result(const ExpectedBuffer& judged, std::string& expected) {
    for (const oracle::Relation& relation : judged.relations) {
      written_.unchecked.insert(relation.rule);
    }
    for (const ExpectedResult& result : judged.results) {
      if (result.alternatives.size() == 1) continue;
      written_.unchecked.insert("A result fits one of its legal alternatives as a whole.");
    }
    const oracle::LegalBytes legal = oracle::legal_bytes(judged);
    const Format format = formats_[judged.buffer] = result_format(judged, legal.bytes);
    const std::string& actual = names_[judged.buffer];
    const std::string wanted = fresh_name(actual + "_expected");
    expected += write_buffer(wanted, format, legal.bytes);

    std::string text =
        fmt::format("  - Result: {0}\n    Actual: {0}\n    Expected: {1}\n", actual, wanted);
    if (sized_by_device_.contains(judged.buffer)) {
      text += extension(fmt::format("    Length: {}\n", legal.bytes.size()));
    }
    const std::vector<Alternatives> open = open_elements(judged, legal);
    if (open.empty()) return text + "    Rule: BufferExact\n";
    if (is_equality_of_numbers(format, legal.bytes, open)) {
      return text + "    Rule: BufferFloatULP\n    ULPT: 0\n    DenormMode: Preserve\n";
    }
    text += extension("    Rule: BufferAlternatives\n    Elements:\n");
    for (const Alternatives& element : open) text += write_element(element);
    return text;
  }

  const job::Job& job_;
  const oracle::Expectation& expectation_;
  std::set<std::string> taken_;
  std::vector<std::string> names_;
  std::vector<Format> formats_;
  std::set<std::size_t> sized_by_device_;
  std::uint64_t listed_bytes_ = 0;
  WrittenPipeline written_;
};

}  // namespace

WrittenPipeline write_pipeline(const job::Job& job, const oracle::Expectation& expectation) {
  return Writer(job, expectation).write();
}

}  // namespace tilecheck::pipeline
