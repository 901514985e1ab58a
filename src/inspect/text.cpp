#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "dxil/resources.h"
#include "inspect/write.h"
#include "pipeline/sampler.h"
#include "program/registers.h"
#include "support/printable.h"

namespace tilecheck::inspect {
namespace {

using dxil::Declaration;
using program::RootParameter;
using Row = std::vector<std::string>;

std::string section(std::string_view title, const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text = fmt::format("{}\n", title);
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("  {:{}}", row[i], widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text + (rows.empty() ? "  none\n" : "");
}

std::string wave_size_text(const std::optional<program::WaveSizeRange>& range) {
  if (!range) return "any";
  if (range->min == range->max) return std::to_string(range->min);
  return fmt::format("{} to {}{}", range->min, range->max,
                     range->preferred ? fmt::format(", preferring {}", *range->preferred) : "");
}

std::vector<Row> summary(const dxil::Module& module) {
  const program::Program& program = module.program;
  std::vector<Row> rows = {{"Stage", module.stage}, {"Shader model", module.shader_model}};
  if (!module.entry_point.empty()) rows.push_back({"Entry point", module.entry_point});
  if (!module.compiler.empty()) rows.push_back({"Compiler", module.compiler});
  if (module.dialect) rows.push_back({"LinAlg dialect", std::string(name(*module.dialect))});
  if (module.has_groups) {
    const auto [x, y, z] = program.threads;
    rows.push_back({"Group size", fmt::format("{} ({} x {} x {})", program.group_size(), x, y, z)});
    const auto limit = module.group_shared_limit;
    rows.push_back({"Group-shared", fmt::format("{} bytes{}", caps::group_shared_bytes(program),
                                                limit ? fmt::format(", limit {}", *limit) : "")});
  }
  rows.push_back({"Wave size", wave_size_text(program.wave_size)});
  if (module.unsupported) rows.push_back({"Not for exec", *module.unsupported});
  return rows;
}

std::string details(const Declaration& declaration) {
  if (declaration.kind == program::ResourceKind::Constant) {
    return fmt::format("{} bytes", declaration.size);
  }
  if (declaration.kind == program::ResourceKind::Structured) {
    return fmt::format("stride {}{}", declaration.size,
                       declaration.has_counter ? ", with a counter" : "");
  }
  if (!declaration.element) return "";
  return fmt::format("{}{}", spec_name(*declaration.element),
                     declaration.channels > 1U ? fmt::format(" x {}", *declaration.channels) : "");
}

std::string extent(std::optional<std::uint32_t> count) {
  if (!count) return "[]";
  return count == 1U ? "" : fmt::format("[{}]", *count);
}

std::vector<Row> bindings(const dxil::Module& module) {
  std::vector<Row> rows;
  rows.reserve(module.declarations.size() + module.heap.size());
  for (const Declaration& declaration : module.declarations) {
    rows.push_back({describe(declaration.first), declaration.type,
                    declaration.name + extent(declaration.count), details(declaration)});
  }
  for (const Declaration& use : module.heap) {
    rows.push_back(
        {fmt::format("{}heap[{}]", use.kind == program::ResourceKind::Sampler ? "sampler " : "",
                     use.count ? std::to_string(use.first.number) : "run-time index"),
         use.type, "", details(use)});
  }
  return rows;
}

std::vector<Row> root_signature(const std::vector<RootParameter>& parameters) {
  std::vector<Row> rows;
  for (const RootParameter& parameter : parameters) {
    const std::string index = std::to_string(rows.size());
    if (parameter.kind == RootParameter::Kind::Constants) {
      rows.push_back(
          {index, fmt::format("{} constants", parameter.words), describe(parameter.place)});
    } else if (parameter.kind == RootParameter::Kind::Descriptor) {
      rows.push_back({index, "descriptor", describe(parameter.place)});
    } else {
      std::string ranges;
      for (const program::DescriptorRange& range : parameter.ranges) {
        ranges += (ranges.empty() ? "" : "; ") + describe(range.first) + extent(range.count);
      }
      rows.push_back({index, "table", ranges});
    }
  }
  return rows;
}

std::vector<Row> static_samplers(const program::Program& program) {
  std::vector<Row> rows;
  rows.reserve(program.static_samplers.size());
  for (const auto& [place, sampler] : program.static_samplers) {
    rows.push_back({describe(place), pipeline::write_sampler(sampler).keys});
  }
  return rows;
}

std::vector<Row> signature(const std::vector<program::SignatureElement>& elements) {
  std::vector<Row> rows;
  rows.reserve(elements.size());
  for (const program::SignatureElement& element : elements) {
    rows.push_back({one_line(element.name()),
                    fmt::format("{}{}", spec_name(element.type),
                                element.columns > 1 ? fmt::format(" x {}", element.columns) : ""),
                    element.belongs_to_system                                   ? "system value"
                    : element.interpolation == program::Interpolation::Constant ? "not interpolated"
                                                                                : ""});
  }
  return rows;
}

std::string query_text(const Need& need, std::uint32_t first_wave_size) {
  std::string text = describe(need.asked.front());
  const std::string exact = fmt::format("wave size {}", first_wave_size);
  return need.asked.size() == 1 ? text
                                : text.replace(text.find(exact), exact.size(), "wave size W");
}

std::string queries(const Needs& needs) {
  constexpr std::array kTier1Words = {"guaranteed", "types only", "optional"};
  std::vector<Row> rows;
  bool depend_on_wave_size = false;
  for (const Need& need : needs.queries) {
    rows.push_back({kTier1Words[index_of(need.tier1)], query_text(need, needs.wave_sizes.front())});
    if (!need.remark.empty()) rows.push_back({"", fmt::format("({})", need.remark)});
    depend_on_wave_size = depend_on_wave_size || need.asked.size() > 1;
  }
  if (depend_on_wave_size) {
    rows.push_back({fmt::format("Ask with each wave size W from {} to {} that the device has.",
                                needs.wave_sizes.front(), needs.wave_sizes.back())});
  }
  return section("Capability queries, and what Tier 1 says of each", rows);
}

std::string tier1(const Needs& needs) {
  if (!needs.uses_linalg) return "The shader uses no linear algebra, so it needs no tier.\n";
  if (needs.beyond_tier1.empty()) return "Tier 1 guarantees all the linear algebra that it uses.\n";
  std::vector<Row> rows;
  rows.reserve(needs.beyond_tier1.size());
  for (const std::string& reason : needs.beyond_tier1) rows.push_back({reason});
  return section("Tier 1 does not guarantee that a device runs the shader:", rows);
}

std::vector<Row> profiles(const Needs& needs) {
  std::vector<Row> rows;
  for (const auto& [profile, wave_size, missing] : needs.profiles) {
    if (wave_size) rows.push_back({profile, fmt::format("runs, at wave size {}", *wave_size)});
    for (std::size_t i = 0; i < missing.size(); ++i) {
      rows.push_back({i == 0 ? profile : "", "missing " + missing[i]});
    }
  }
  return rows;
}

}  // namespace

std::string as_text(std::string_view file, const dxil::Module& module, const Needs& needs) {
  std::string text = section(file, summary(module)) + '\n' + section("Bindings", bindings(module));
  if (const auto& parameters = module.program.root_signature) {
    text += '\n' + section("Root signature", root_signature(*parameters));
  }
  const program::Program& program = module.program;
  if (!program.static_samplers.empty())
    text += '\n' + section("Static samplers", static_samplers(program));
  if (program.stage != program::ShaderStage::Compute) {
    text += '\n' + section("Inputs", signature(program.inputs));
    text += '\n' + section("Outputs", signature(program.outputs));
  }
  return fmt::format("{}\n{}\n{}\n{}", text, queries(needs), tier1(needs),
                     section("Profiles", profiles(needs)));
}

}  // namespace tilecheck::inspect
