#include "measure/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "caps/rules.h"
#include "caps/survey.h"
#include "cases/shaders/instances.h"
#include "cases/shaders/products.h"
#include "measure/data.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/ids.h"

namespace tilecheck::measure {
namespace {

using enum ComponentType;
using cases::Plan;
using cpu::ProductKind;
using kernel::Expr;
using oracle::Matrix;

// Two of the largest blocks that any hardware has.
constexpr std::uint32_t kDepth = 64;
constexpr std::uint32_t kVectorRows = 32;
constexpr std::uint32_t kVectorsOfAGroup = 64;
constexpr std::uint32_t kUsualWaveSize = 32;

MatrixScope scope_of(ProductKind kind) {
  return kind == ProductKind::ThreadGroup ? MatrixScope::ThreadGroup : MatrixScope::Wave;
}

// The framework wants an expectation, from which `results_of` learns where the results lie.
oracle::AcceptableMatrix placeholder(ComponentType type, Shape shape) {
  return oracle::uniformly(type, shape, {});
}

bool is_probed(ProductKind kind, const caps::ProductTypes& types) {
  const auto [a, b, result] = types;
  const bool is_narrowable = kind == ProductKind::Vector && size_of(a) == 1 && is_native(b) &&
                             size_of(b) <= 4 && (is_float(b) || b == I32);
  if (!is_float(result)) {
    return size_of(result) == 4 && (a == I8 || a == U8) && (b == I8 || b == U8 || is_narrowable);
  }
  if (!is_float(a) || !is_float(b) || is_fp8(result)) return false;
  return a == b || (kind != ProductKind::Outer && is_fp8(a) && is_fp8(b)) || is_narrowable;
}

class ProbeFinder {
 public:
  explicit ProbeFinder(const caps::Capabilities& capabilities)
      : capabilities_(capabilities), wave_sizes_(caps::wave_sizes_of(capabilities.limits())) {
    std::ranges::rotate(wave_sizes_, std::ranges::lower_bound(wave_sizes_, kUsualWaveSize));
  }

  std::optional<ProductProbe> find(ProductKind kind, const caps::ProductTypes& types) const {
    if (kind == ProductKind::Wave || kind == ProductKind::ThreadGroup) return matrices(kind, types);
    const auto [a, b, result] = types;
    const caps::Query query = kind == ProductKind::Vector
                                  ? caps::Query(caps::VectorMatrixQuery{b, a, result, result})
                                  : caps::Query(caps::OuterProductQuery{a, result});
    const caps::Answer answer = caps::answer_to(query, capabilities_);
    if (!answer.has(caps::SupportFlag::Supported)) return std::nullopt;
    if (kind == ProductKind::Vector ? !is_native(result) : !is_native(a)) return std::nullopt;
    return ProductProbe{types,
                        kind,
                        {kVectorRows, kDepth, kVectorRows},
                        answer.has(caps::SupportFlag::EmulatedInputs),
                        wave_sizes_};
  }

 private:
  // The deepest, and of those the smallest: some drivers are slow to compile large matrices.
  std::optional<ProductProbe> matrices(ProductKind kind, const caps::ProductTypes& types) const {
    for (std::uint32_t k = kDepth; k >= 4; k /= 2) {
      for (const std::uint32_t m : {8U, 16U, 32U, 4U}) {
        for (const std::uint32_t n : {8U, 16U, 32U, 4U, 64U}) {
          ProductProbe probe{types, kind, {m, k, n}, false, wave_sizes_};
          std::erase_if(probe.wave_sizes, [&](auto size) { return !is_offered(probe, size); });
          if (!probe.wave_sizes.empty()) return probe;
        }
      }
    }
    return std::nullopt;
  }

  bool is_offered(const ProductProbe& probe, std::uint32_t wave_size) const {
    const caps::Query query =
        probe.kind == ProductKind::Wave
            ? caps::Query(caps::WaveMultiplyQuery{probe.types, probe.shape, wave_size})
            : caps::Query(
                  caps::ThreadGroupMultiplyQuery{probe.types, probe.shape, wave_size, wave_size});
    return caps::answer_to(query, capabilities_).has(caps::SupportFlag::Supported);
  }

  const caps::Capabilities& capabilities_;
  std::vector<std::uint32_t> wave_sizes_;
};

template <typename Product>
cases::Case case_of(const Product& product, cases::GroupSizes groups, std::uint32_t first_flavour) {
  const cases::Sampler sampler = [=](cases::Data& data, const cases::OperandRequest& request,
                                     std::uint32_t index) {
    const auto flavour = static_cast<Flavour>((first_flavour + index) % kFlavours);
    return cases::Sample{draw_operands(data.random(), request, flavour),
                         placeholder(request.types.accumulator, request.shape.accumulator())};
  };
  return builder_of("measure", product).runs(std::move(groups), [=](Plan& plan) {
    plan_product(plan, product, sampler);
  });
}

cases::Case case_of(const ProductProbe& probe, std::uint32_t wave_size, std::uint32_t flavour) {
  const auto [a, b, result] = probe.types;
  if (probe.kind == ProductKind::Outer) {
    // One wave, because waves add in no fixed order.
    return case_of(cases::OuterProduct{a, result, probe.shape.accumulator(), wave_size},
                   cases::threads(wave_size), flavour);
  }
  if (probe.kind == ProductKind::Vector) {
    const cases::VectorProduct product{
        .types = {b, a, result},
        .shape = probe.shape.a(),
        .layout = probe.is_optimal ? MatrixLayout::MulOptimal : MatrixLayout::RowMajor,
        .bias = cases::Bias{result, cases::BiasForm::Memory},
        .threads = kVectorsOfAGroup,
        .samples = probe.is_optimal ? 1 : kFlavours};
    return case_of(product, cases::threads(product.threads), flavour);
  }
  const MatrixScope scope = scope_of(probe.kind);
  return case_of(cases::MatrixProduct{scope, probe.types, probe.shape, true, {}, 2 * kFlavours},
                 cases::instance_groups(scope), flavour);
}

template <typename Visit>
void for_each_result(const cases::TestJob& test_job, const Visit& visit) {
  for (const oracle::ExpectedBuffer& buffer : test_job.expectation.buffers) {
    for (const oracle::ExpectedResult& result : buffer.results) {
      if (!result.rule.empty()) visit(buffer, result);
    }
  }
}

// From the job's own bytes, which are what the device was given.
Recording recording_of(ProductKind kind, const job::Job& job, const oracle::ExpectedResult& place,
                       Matrix result) {
  const auto input = [&](std::size_t i) {
    const oracle::Input& in = place.inputs.at(i);
    return read_matrix(job.buffers[in.buffer].bytes, in.placement, in.type, in.shape);
  };
  const ComponentType type = result.type;
  if (kind == ProductKind::Vector) {
    return {{input(0), transposed(input(1)), type, transposed(input(2))}, transposed(result)};
  }
  return {{kind == ProductKind::Outer ? transposed(input(0)) : input(0), input(1), type, input(2)},
          std::move(result)};
}

void plan_conversion(Plan& plan, ComponentType from, ComponentType to,
                     std::optional<Shape> accumulator) {
  constexpr std::uint32_t kCount = 64;
  constexpr std::uint32_t kLength = 16;
  const cases::Region source = accumulator ? plan.input("source", from, *accumulator)
                                           : plan.input_vectors("source", {from, kLength}, kCount);
  const cases::Region result = accumulator ? plan.output("result", to, *accumulator)
                                           : plan.output_vectors("result", {to, kLength}, kCount);
  if (accumulator) {
    const Expr loaded = plan.load(source, MatrixUse::Accumulator, MatrixScope::Wave);
    plan.store(result, plan.shader().cast("converted", loaded, to, MatrixUse::Accumulator));
  } else {
    cases::for_each_instance(plan, MatrixScope::Thread, kCount, [&](const Expr& i) {
      plan.store(result, plan.shader().convert("converted", to, plan.load_vector(source, i)), i);
    });
  }
  plan.data([=](cases::Data& data) {
    data.put(source, draw_for_conversion(data.random(), from, to, source.shape));
    data.expect(result, placeholder(to, result.shape), {});
  });
}

void plan_coordinates(Plan& plan, const MatrixType& type) {
  // Room for a device that holds each element four times.
  const std::uint32_t most = 4 * divide_up(type.shape.elements(), plan.group_size());
  const cases::Region source = plan.input("source", type.component, type.shape);
  const cases::Region result = plan.output("result", U32, {plan.group_size(), most});
  kernel::Builder& shader = plan.shader();
  const Expr matrix = plan.load(source, type.use, type.scope);
  const Expr row =
      result.offset_parameter + builtin(kernel::Builtin::GroupIndex) * result.stride_parameter;
  shader.loop("i", 0, minimum(shader.length("count", matrix), most), 1, [&](const Expr& i) {
    const Expr at = shader.get_coordinate("at", matrix, i);
    shader.store(result.buffer.bound, row + i * 4,
                 element(at, 0) * type.shape.columns + element(at, 1));
  });
  plan.data([=](cases::Data& data) { data.expect(result, placeholder(U32, result.shape), {}); });
}

// A kernel asks for its vector to be narrowed. Without that, a probe sees what the device chooses.
void leave_vectors_as_they_are(job::Job& job) {
  for (job::Step& step : job.steps) {
    auto* dispatch = std::get_if<job::Dispatch>(&step);
    if (dispatch == nullptr) continue;
    const auto shader = std::make_shared<job::Shader>(*dispatch->shader);
    for (program::Block& block : shader->program.blocks) {
      for (program::Instruction& instruction : block.instructions) {
        auto* product = std::get_if<program::MatVec>(&instruction.attribute);
        if (product != nullptr && is_float(product->input))
          product->interpretation = product->input;
      }
    }
    dispatch->shader = shader;
  }
}

cases::CaseBuilder plain_builder(const char* operation, cases::Rule rule) {
  return cases::CaseBuilder("measure", operation).checks({rule});
}

}  // namespace

std::string describe(const ProductProbe& probe) {
  constexpr std::array kKinds = {"Wave", "ThreadGroup", "Vector", "Outer"};
  return fmt::format("{} {} x {} -> {}", kKinds.at(index_of(probe.kind)), spec_name(probe.types.a),
                     spec_name(probe.types.b), spec_name(probe.types.accumulator));
}

std::vector<ProductProbe> product_probes(const caps::Capabilities& capabilities) {
  const ProbeFinder finder(capabilities);
  std::vector<ProductProbe> probes;
  for (const ProductKind kind :
       {ProductKind::Wave, ProductKind::ThreadGroup, ProductKind::Vector, ProductKind::Outer}) {
    for (const ComponentType a : kComponentTypes) {
      for (const ComponentType b : kComponentTypes) {
        for (const ComponentType result : kComponentTypes) {
          if (!is_probed(kind, {a, b, result}) || (kind == ProductKind::Outer && a != b)) continue;
          if (auto probe = finder.find(kind, {a, b, result})) probes.push_back(std::move(*probe));
        }
      }
    }
  }
  return probes;
}

std::vector<Matrix> results_of(const cases::TestJob& test_job, const job::Execution& execution) {
  std::vector<Matrix> results;
  for_each_result(test_job, [&](const auto& buffer, const oracle::ExpectedResult& result) {
    const oracle::AcceptableMatrix& form = result.alternatives.front();
    results.push_back(read_matrix(execution.buffers.at(buffer.buffer).bytes, result.placement,
                                  form.type, form.shape));
  });
  return results;
}

std::optional<Recorder::Run> Recorder::run(const cases::Case& probe,
                                           std::optional<std::uint32_t> wave_size) try {
  Run run{first_test_job(probe, device_.capabilities(), {.seed = seed_++, .wave_size = wave_size})};
  job::Job& job = run.test_job.job;
  leave_vectors_as_they_are(job);
  job::Execution execution = device_.run(job);
  // A driver that converts a layout wrongly would hide how it adds.
  const bool converts = job.steps.size() > 1;
  for (job::Suspect& suspect : converts ? device_.suspects(job) : std::vector<job::Suspect>()) {
    if (suspect.stage != Stage::Conversion) continue;
    if (results_of(run.test_job, execution).front().bits !=
        results_of(run.test_job, suspect.without).front().bits) {
      add_once(detours_, suspect.clause);
    }
    execution = std::move(suspect.without);
  }
  run.results = results_of(run.test_job, execution);
  return run;
} catch (const job::Declined&) {
  return std::nullopt;
} catch (const Unavailable&) {
  return std::nullopt;
}

std::vector<Recording> Recorder::record(const ProductProbe& probe, std::uint32_t wave_size) {
  std::vector<Recording> recordings;
  while (recordings.size() < kFlavours) {
    const auto flavour = static_cast<std::uint32_t>(recordings.size());
    std::optional<Run> ran = run(case_of(probe, wave_size, flavour), wave_size);
    if (!ran) return {};
    auto next = ran->results.begin();
    for_each_result(ran->test_job, [&](const auto&, const oracle::ExpectedResult& place) {
      recordings.push_back(recording_of(probe.kind, ran->test_job.job, place, std::move(*next++)));
    });
  }
  return recordings;
}

std::vector<cases::Case> conversion_probes(const std::vector<ProductProbe>& products) {
  std::vector<cases::Case> probes;
  const auto add = [&](ComponentType from, ComponentType to, std::optional<Shape> accumulator) {
    probes.push_back(
        plain_builder("convert", cases::Rule::FloatToFloat).runs(cases::waves(1), [=](Plan& plan) {
          plan_conversion(plan, from, to, accumulator);
        }));
  };
  for (const ComponentType to : {F16, BFloat16, E4M3FN, E5M2}) add(F32, to, std::nullopt);
  for (const ComponentType to : {E4M3FN, E5M2}) add(F16, to, std::nullopt);
  for (const ProductProbe& product : products) {
    if (product.kind == ProductKind::Wave && product.types == caps::ProductTypes{F16, F16, F32}) {
      add(F32, F16, product.shape.accumulator());
    }
  }
  return probes;
}

std::vector<cases::Case> lane_probes(const std::vector<ProductProbe>& products, ProductKind kind) {
  const MatrixScope scope = scope_of(kind);
  std::set<MatrixType> types;
  for (const ProductProbe& product : products) {
    if (product.kind != kind || product.types.a != product.types.b) continue;
    const auto [a, b, result] = product.types;
    const ProductShape shape = product.shape;
    // Beside the product's own, several tiles each way and less than one.
    for (const auto& [type, use] :
         {std::pair(a, MatrixUse::A), {b, MatrixUse::B}, {result, MatrixUse::Accumulator}}) {
      for (const Shape each : {caps::shape_of(use, shape), Shape{2 * shape.m, 2 * shape.n},
                               Shape{16, 8}, Shape{8, 8}}) {
        types.insert({type, each, use, scope});
      }
    }
  }
  std::vector<cases::Case> probes;
  for (const MatrixType& type : types) {
    if (!is_native(type.component)) continue;
    probes.push_back(
        plain_builder("get_coordinate", cases::Rule::Length)
            .runs(cases::groups_for(scope), [=](Plan& plan) { plan_coordinates(plan, type); }));
  }
  return probes;
}

}  // namespace tilecheck::measure
