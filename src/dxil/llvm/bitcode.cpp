#include "dxil/llvm/bitcode.h"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/raw_ostream.h>

#include "dxil/derivatives.h"
#include "dxil/llvm/constants.h"
#include "dxil/llvm/instructions.h"
#include "dxil/llvm/metadata.h"
#include "dxil/llvm/values.h"
#include "dxil/resources.h"
#include "support/error.h"

namespace tilecheck::dxil {
namespace {

constexpr std::string_view kReleasedPreview = " 1.10.2605.";

// Functions are read one by one because reading the module as a whole also "upgrades" its debug
// information, which drops DXC's lines if today's LLVM finds any fault in the rest.
std::unique_ptr<llvm::Module> parse(const Extent& bitcode, llvm::LLVMContext& context) {
  const auto check = [&](llvm::Error error) {
    if (error) bitcode.fail(0, bitcode.name + " is corrupt: " + llvm::toString(std::move(error)));
  };
  // LLVM refuses the layout of shaders without 16-bit types, and ValueTable has its own.
  const llvm::ParserCallbacks callbacks(
      [](llvm::StringRef /*triple*/, llvm::StringRef /*layout*/) { return "e-p:32:32"; });
  const llvm::StringRef bytes(reinterpret_cast<const char*>(bitcode.bytes.data()),
                              bitcode.bytes.size());
  auto module = llvm::getLazyBitcodeModule({bytes, ""}, context, /*ShouldLazyLoadMetadata=*/false,
                                           /*IsImporting=*/false, callbacks);
  check(module.takeError());
  for (llvm::Function& function : **module) check(function.materialize());
  return std::move(*module);
}

void verify_code(const llvm::Module& module, const Extent& bitcode) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  bool has_broken_debug_information = false;
  if (llvm::verifyModule(module, &stream, &has_broken_debug_information)) {
    bitcode.fail(0, bitcode.name + " is not valid: " + report.substr(0, report.find('\n')));
  }
}

MatrixTypes read_matrix_types(const llvm::Module& module) {
  MatrixTypes types;
  for (const Tuple& entry : named_tuples(module, "dx.targetTypes")) {
    const auto component = component_type_numbered(entry.number(1));
    if (!component) refuse(fmt::format("a matrix of component type {}", entry.number(1)));
    if (entry.number(4) > index_of(MatrixUse::Accumulator)) entry.fail(4, "a matrix use");
    if (entry.number(5) > index_of(MatrixScope::ThreadGroup)) entry.fail(5, "a matrix scope");
    types[entry.constant(0).getType()] = {*component,
                                          {entry.number(2), entry.number(3)},
                                          static_cast<MatrixUse>(entry.number(4)),
                                          static_cast<MatrixScope>(entry.number(5))};
  }
  return types;
}

// The lists of dx.resources, and the fields of their records.
enum ResourceList : std::uint8_t { kSrvs, kUavs, kCbvs, kSamplers };
enum ResourceField : std::uint8_t {
  kId = 0,
  kName = 2,
  kSpace = 3,
  kLowerBound = 4,
  kCount = 5,
  kShape = 6,
  kCbvSize = 6,
  kSamplerMode = 6,
  kUavIsCoherent = 7,
  kSrvTags = 8,
  kUavHasCounter = 8,
  kUavTags = 10,
};

template <typename Visit>
void for_each_resource(const llvm::Module& module, const Visit& visit) {
  for (const Tuple& lists : named_tuples(module, "dx.resources")) {
    for (const ResourceList list : {kSrvs, kUavs, kCbvs, kSamplers}) {
      const Tuple records = lists.tuple(list);
      for (unsigned i = 0; i < records.size(); ++i) visit(list, records.tuple(i));
    }
  }
}

void declare(Shader& shader, ResourceList list, const Tuple& record, std::string name) {
  constexpr std::uint32_t kUnbounded = 0xFFFFFFFF;
  constexpr std::uint32_t kElementTypeTag = 0;
  constexpr std::uint32_t kStrideTag = 1;
  constexpr std::uint32_t kComparisonMode = 1;

  const bool is_view = list == kSrvs || list == kUavs;
  const std::uint32_t fixed_kind = list == kCbvs ? kConstantBufferKind : kSamplerKind;
  Declaration declaration =
      declaration_of_kind(is_view ? record.number(kShape) : fixed_kind, list == kUavs);
  declaration.name = std::move(name);
  declaration.first = {static_cast<program::ResourceClass>(list), record.number(kSpace),
                       record.number(kLowerBound)};
  declaration.count = record.number(kCount);
  if (declaration.count == kUnbounded) declaration.count.reset();
  declaration.has_counter = list == kUavs && record.number(kUavHasCounter) != 0;
  if (list == kCbvs) declaration.size = record.number(kCbvSize);
  if (list == kSamplers && record.number(kSamplerMode) == kComparisonMode) {
    make_comparing(declaration);
  }
  if (is_view) {
    const Tuple tags = record.tuple(list == kSrvs ? kSrvTags : kUavTags);
    if (const auto at = tags.find(kStrideTag)) declaration.size = tags.number(*at);
    const bool has_elements =
        declaration.kind || declaration.type.find("Texture") != std::string::npos;
    if (const auto at = tags.find(kElementTypeTag); at && has_elements) {
      declaration.element = element_numbered(tags.number(*at));
    }
  }
  if (declaration.kind) {
    declaration.range = append<program::RangeId>(
        shader.module.program.resources,
        program::ResourceRange{
            .name = declaration.name,
            .first = declaration.first,
            .count = declaration.count,
            .kind = *declaration.kind,
            .size = declaration.size,
            .has_counter = declaration.has_counter,
            .is_coherent = list == kUavs && record.number(kUavIsCoherent) != 0,
            .dimension = declaration.dimension.value_or(TextureDimension::Texture2D),
            .element = declaration.element.value_or(ComponentType::F32),
            .compares = declaration.compares});
  }
  shader.declaration_ids[{list, record.number(kId)}] = shader.module.declarations.size();
  shader.module.declarations.push_back(std::move(declaration));
}

void read_resources(Shader& shader, const llvm::Module& module, const Container& container,
                    Purpose purpose) {
  std::map<std::pair<ResourceList, std::uint32_t>, std::string> reflected;
  llvm::LLVMContext context;
  const auto reflection = container.reflection ? parse(*container.reflection, context) : nullptr;
  if (reflection) {
    for_each_resource(*reflection, [&](ResourceList list, const Tuple& record) {
      reflected[{list, record.number(kId)}] = record.text(kName);
    });
  }
  for_each_resource(module, [&](ResourceList list, const Tuple& record) {
    const std::string name = record.text(kName);
    declare(shader, list, record, name.empty() ? reflected[{list, record.number(kId)}] : name);
  });
  if (purpose == Purpose::Inspect) {
    read_constants(reflection ? *reflection : module, shader.module.declarations);
  }
}

// The fields of a record of dx.entryPoints, and the tags of its properties.
enum EntryField : std::uint8_t { kFunction = 0, kEntryName = 1, kSignatures = 2, kProperties = 4 };
enum PropertyTag : std::uint8_t {
  kFlags = 0,
  kThreads = 4,
  kMeshState = 9,
  kAmplificationState = 10,
  kWaveSize = 11,
  kWaveSizeRange = 23,
  kGroupSharedLimit = 24,
};

void read_properties(Shader& shader, const Tuple& properties) {
  constexpr std::uint32_t kNative16BitFlag = 1U << 23;
  Module& module = shader.module;
  if (const auto at = properties.find(kFlags)) {
    shader.native_16_bit = (properties.number(*at) & kNative16BitFlag) != 0;
  }
  for (const PropertyTag tag : {kThreads, kMeshState, kAmplificationState}) {
    const auto at = properties.find(tag);
    if (!at) continue;
    const Tuple threads = tag == kThreads ? properties.tuple(*at) : properties.tuple(*at).tuple(0);
    module.program.threads = {threads.number(0), threads.number(1), threads.number(2)};
    module.has_groups = true;
  }
  if (const auto at = properties.find(kWaveSize)) {
    const std::uint32_t size = properties.tuple(*at).number(0);
    module.program.wave_size = {size, size};
  }
  if (const auto at = properties.find(kWaveSizeRange)) {
    // Zero stands for a maximum or a preference that was left out.
    const Tuple range = properties.tuple(*at);
    module.program.wave_size = {range.number(0), std::max(range.number(0), range.number(1))};
    if (range.number(2) != 0) module.program.wave_size->preferred = range.number(2);
  }
  if (const auto at = properties.find(kGroupSharedLimit)) {
    module.group_shared_limit = properties.number(*at);
  }
}

// The fields of a signature's records.
enum ElementField : std::uint8_t {
  kElementId = 0,
  kSemantic = 1,
  kElementType = 2,
  kSystemValue = 3,
  kSemanticIndices = 4,
  kInterpolation = 5,
  kColumns = 7,
  kStartRow = 8,
  kStartColumn = 9,
};

void read_signature(Shader& shader, const Tuple& records, Direction direction) {
  for (unsigned i = 0; i < records.size(); ++i) {
    const Tuple record = records.tuple(i);
    const auto type = element_numbered(record.number(kElementType));
    if (!type || size_of(*type) > 4) record.fail(kElementType, "a type of at most 32 bits");
    if (record.number(kColumns) - 1 >= 4) record.fail(kColumns, "from 1 to 4");
    if (record.number(kInterpolation) >
        index_of(program::Interpolation::LinearNoperspectiveSample)) {
      record.fail(kInterpolation, "an interpolation mode");
    }
    const auto start = static_cast<std::int32_t>(record.number(kStartRow));
    const Tuple indices = record.tuple(kSemanticIndices);
    std::vector<program::SignatureElement> rows;
    rows.reserve(indices.size());
    for (unsigned row = 0; row < indices.size(); ++row) {
      rows.push_back(
          {.semantic = record.text(kSemantic),
           .index = indices.number(row),
           .type = *type,
           .columns = record.number(kColumns),
           .interpolation = static_cast<program::Interpolation>(record.number(kInterpolation)),
           .row = start < 0 ? start : static_cast<std::int32_t>(record.number(kStartRow) + row),
           .first_column = start < 0 ? 0 : record.number(kStartColumn)});
    }
    if (rows.empty()) record.fail(kSemanticIndices, "a list of indices");
    declare_element(shader, direction, record.number(kElementId), record.number(kSystemValue),
                    std::move(rows));
  }
}

// A library has many entry points. Its requirements are those of all its functions together, which
// holds only if those with groups agree on them or no matrix spans threads.
void read_library(Shader& shader, const std::vector<Tuple>& entries, const MatrixTypes& matrices) {
  const bool spans_threads = llvm::any_of(
      matrices, [](const auto& entry) { return entry.second.scope != MatrixScope::Thread; });
  if (!spans_threads) return;
  std::optional<std::array<std::uint32_t, 3>> agreed;
  for (const Tuple& entry : entries) {
    Shader alone;
    read_properties(alone, entry.tuple(kProperties));
    if (!alone.module.has_groups) continue;
    const auto waves = alone.module.program.wave_size.value_or(program::WaveSizeRange{});
    const std::array sizes = {alone.module.program.group_size(), waves.min, waves.max};
    if (agreed.value_or(sizes) != sizes) {
      refuse("a library with Wave or ThreadGroup matrices and several group or wave sizes");
    }
    agreed = sizes;
    read_properties(shader, entry.tuple(kProperties));
  }
}

// Returns the functions to translate, the entry point first.
std::vector<const llvm::Function*> read_entry_points(Shader& shader, const llvm::Module& module,
                                                     const MatrixTypes& matrices, Purpose purpose) {
  const std::vector<Tuple> entries = named_tuples(module, "dx.entryPoints");
  if (entries.empty()) throw InputError("the dx.entryPoints metadata is missing");
  std::vector<const llvm::Function*> functions;
  if (shader.module.stage == "library") {
    read_library(shader, entries, matrices);
  } else {
    const Tuple& entry = entries[0];
    const auto* function = llvm::dyn_cast<llvm::Function>(&entry.constant(kFunction));
    if (function == nullptr || function->empty()) entry.fail(kFunction, "a function with a body");
    functions.push_back(function);
    shader.module.entry_point = entry.text(kEntryName);
    read_properties(shader, entry.tuple(kProperties));
    if (shader.module.program.stage != program::ShaderStage::Compute) {
      shader.module.program.threads = {program::kThreadsPerBatch, 1, 1};
      read_signature(shader, entry.tuple(kSignatures).tuple(0), Direction::Input);
      read_signature(shader, entry.tuple(kSignatures).tuple(1), Direction::Output);
    }
  }
  if (shader.module.stage == "compute" && !shader.module.has_groups) {
    throw InputError("the compute shader has no numthreads");
  }
  if (purpose == Purpose::Execute) return functions;
  for (const llvm::Function& function : module) {
    if (!function.empty() && !llvm::is_contained(functions, &function))
      functions.push_back(&function);
  }
  return functions;
}

std::optional<Dialect> dialect_of(const Module& module) {
  const bool is_open = module.dialects.contains(Dialect::Preview) &&
                       !(module.dialects & kMainDialects).empty() &&
                       module.compiler.find(kReleasedPreview) == std::string::npos;
  return is_open ? std::nullopt : std::optional(module.dialects.oldest());
}

}  // namespace

void check_bitcode(const Container& container) {
  llvm::LLVMContext context;
  verify_code(*parse(container.bitcode, context), container.bitcode);
  llvm::LLVMContext other;
  if (container.reflection) parse(*container.reflection, other);
}

bool matches_its_hash(const Hashed& hashed) {
  const ByteSpan bytes = hashed.bitcode.bytes;
  return llvm::equal(llvm::MD5::hash({bytes.data(), bytes.size()}), hashed.md5);
}

void note_unsupported(Module& module, Purpose purpose, const std::string& reason) {
  if (purpose == Purpose::Execute) throw Unavailable(reason);
  if (!module.unsupported) module.unsupported = reason;
}

Module read_bitcode(const Container& container, Purpose purpose) {
  Shader shader;
  Module& result = shader.module;
  result.stage = container.stage;
  result.shader_model = fmt::format("{}.{}", container.major, container.minor);
  result.program.root_signature = container.root_signature;
  if (container.major != 6 || container.minor > 10) refuse("Shader Model " + result.shader_model);
  result.program.static_samplers = container.static_samplers;
  if (result.stage == "vertex") {
    result.program.stage = program::ShaderStage::Vertex;
  } else if (result.stage == "pixel") {
    result.program.stage = program::ShaderStage::Pixel;
  } else if (result.stage != "compute") {
    note_unsupported(
        result, purpose,
        fmt::format("the {} stage is not supported; only compute, vertex and pixel shaders run",
                    result.stage));
  }

  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parse(container.bitcode, context);
  verify_code(*module, container.bitcode);
  for (const Tuple& ident : named_tuples(*module, "llvm.ident")) result.compiler = ident.text(0);
  for (const Tuple& source : named_tuples(*module, "dx.source.contents")) {
    result.program.files.push_back({source.text(0), source.text(1)});
  }
  read_resources(shader, *module, container, purpose);
  for (const Declaration& declaration : result.declarations) {
    if (!declaration.range)
      note_unsupported(result, purpose, describe(declaration) + " is not supported");
  }

  MatrixTypes matrices = read_matrix_types(*module);
  for (const auto& [llvm_type, matrix] : matrices) {
    if (matrix.component == ComponentType::BFloat16) narrow_dialects(result, kMainDialects);
  }
  const auto functions = read_entry_points(shader, *module, matrices, purpose);
  // From Shader Model 6.6 on, the quads of a group with two even dimensions are squares.
  const auto& threads = result.program.threads;
  shader.square_quads = container.minor >= 6 && threads[0] % 2 == 0 && threads[1] % 2 == 0 &&
                        !functions.empty() && uses_quads(*functions[0]);

  Emitter out(result.program);
  ValueTable values(result.program, out, std::move(matrices));
  for (const llvm::Function* function : functions) {
    if (function->getFnAttribute("fp32-denorm-mode").getValueAsString() == "preserve") {
      out.preserve_subnormals();
    }
    result.program.wave_ops_include_helper_lanes |=
        function->hasFnAttribute("waveops-include-helper-lanes");
    translate_function(*function, shader, out, values, purpose);
  }
  hoist_derivatives(result.program, shader.derivative_reads);
  result.dialect = dialect_of(result);
  if (functions.empty()) result.program.blocks.emplace_back();
  return std::move(result);
}

}  // namespace tilecheck::dxil
