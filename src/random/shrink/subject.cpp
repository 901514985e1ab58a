#include "random/shrink/subject.h"

#include <algorithm>
#include <array>
#include <set>

#include "cases/framework/procedure.h"
#include "kernel/rules.h"
#include "kernel/walk.h"
#include "random/model/illegal.h"
#include "random/shrink/edits.h"
#include "support/error.h"
#include "support/ids.h"
#include "support/overloaded.h"

namespace tilecheck::random {
namespace {

using namespace kernel;

// By EditKind.
constexpr std::array<bool (*)(Editing), kEditKinds> kEditors = {
    remove_range, remove_with_what_it_needs,
    unwrap,       show_early,
    load_instead, forward,
    remove_alone, fix_parameters,
    halve_groups, halve_threads,
    halve_loop,   shorten_side,
    simplify,     trim_buffer,
    zero_data};

// An edit must make this less, from the first member on, so shrinking comes to an end.
struct Size {
  std::size_t statements = 0;
  std::size_t operations = 0;  // The statements that do not just load an input.
  std::size_t parameters = 0;
  std::size_t threads = 0;
  std::size_t rows_of_threads = 0;
  std::size_t turns = 0;
  std::size_t sides = 0;
  std::size_t bytes = 0;
  std::size_t nodes = 0;
  std::size_t data = 0;

  auto operator<=>(const Size&) const = default;
};

Size size_of(Specimen specimen) {
  Kernel& kernel = specimen.kernel;
  Size size{.parameters = kernel.parameters.size(),
            .threads = std::size_t{specimen.groups} * kernel.group_size,
            .rows_of_threads = std::size_t{kernel.group_height} * kernel.group_depth};
  for (Statement* statement : statements_of(kernel)) {
    const Parts parts = parts_of(*statement);
    const bool loads = std::holds_alternative<MatrixLoad>(statement->action) ||
                       std::holds_alternative<BufferLoad>(statement->action);
    ++size.statements;
    if (!loads || !parts.buffer || kernel.buffers[index_of(*parts.buffer)].writable)
      ++size.operations;
    if (const auto* loop = std::get_if<For>(&statement->action)) {
      const double turns =
          constant_value(loop->end).value_or(0) - constant_value(loop->first).value_or(0);
      size.turns += static_cast<std::size_t>(std::max(turns, 0.0));
    }
  }
  for (const Variable& variable : kernel.variables) {
    if (const auto* vector = std::get_if<VectorType>(&variable.type)) size.sides += vector->length;
    if (const auto* matrix = std::get_if<MatrixType>(&variable.type)) {
      size.sides += matrix->shape.elements();
    }
  }
  change_expressions(kernel.body, [&](const Expr& node) {
    const std::optional<double> value = constant_value(node);
    size.nodes += !value ? 3 : *value != 0 ? 2 : 1;
    return node;
  });
  for (const BufferContents& buffer : specimen.buffers) {
    size.bytes += buffer.bytes.size();
    size.data += buffer.bytes.size() - std::ranges::count(buffer.bytes, 0);
  }
  return size;
}

// Empty for what nearly every kernel has.
std::string_view word_for(const Statement& statement, const Kernel& kernel) {
  using Word = std::string_view;
  const auto is_shared = [](const Place& place) { return place.memory.index() == 1; };
  return std::visit(
      Overloaded{[](const If&) -> Word { return "branch"; },
                 [](const Switch&) -> Word { return "branch"; },
                 [](const For&) -> Word { return "loop"; },
                 [](const Jump&) -> Word { return "jump"; },
                 [](const WaveActiveSum&) -> Word { return "wave-operation"; },
                 [](const WaveReadLaneFirst&) -> Word { return "wave-operation"; },
                 [](const WaveCall&) -> Word { return "wave-operation"; },
                 [&](const MatrixLoad& load) -> Word {
                   if (is_shared(load.place)) return "group-shared";
                   const BufferId buffer = std::get<BufferId>(load.place.memory);
                   return kernel.buffers[index_of(buffer)].writable ? "reload" : "";
                 },
                 [&](const MatrixStore& store) -> Word {
                   return is_shared(store.place) ? "group-shared" : "";
                 },
                 [](const MatrixInterlockedAccumulate&) -> Word { return "InterlockedAccumulate"; },
                 [](const VectorInterlockedAccumulate&) -> Word { return "InterlockedAccumulate"; },
                 [](const Splat&) -> Word { return "Splat"; },
                 [](const Cast&) -> Word { return "Cast"; },
                 [](const Length&) -> Word { return "elements"; },
                 [](const Multiply&) -> Word { return "Multiply"; },
                 [](const MultiplyAccumulate&) -> Word { return "Multiply"; },
                 [](const Accumulate&) -> Word { return "Accumulate"; },
                 [](const MatVec&) -> Word { return "MatVec"; },
                 [](const OuterProduct&) -> Word { return "OuterProduct"; },
                 [](const Convert&) -> Word { return "Convert"; },
                 [](const auto&) { return Word{}; }},
      statement.action);
}

std::string joined(const std::set<std::string_view>& words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : " ").append(word);
  return text;
}

void describe(const Kernel& kernel, Remnant& remnant) {
  std::set<std::string_view> operations;
  for_each_statement(kernel.body, [&](const Statement& statement) {
    ++remnant.statements;
    operations.insert(word_for(statement, kernel));
  });
  operations.erase("");
  remnant.operations = operations.empty() ? "Load Store" : joined(operations);
  std::set<std::string_view> scopes;
  std::set<std::string_view> components;
  for (const Variable& variable : kernel.variables) {
    if (const auto* vector = std::get_if<VectorType>(&variable.type)) {
      scopes.insert(name(MatrixScope::Thread));
      components.insert(name(vector->component));
    } else if (const auto* matrix = std::get_if<MatrixType>(&variable.type)) {
      scopes.insert(name(matrix->scope));
      components.insert(name(matrix->component));
    }
  }
  remnant.types = joined(scopes) + " " + joined(components);
}

void drop_number(std::string& name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  if (name[last] == '_') name.resize(last);
}

std::optional<Specimen> edited(Specimen specimen, const Judging& judging, Edit edit) {
  if (!kEditors.at(index_of(edit.kind))({specimen, judging, edit.way})) return std::nullopt;
  fold_constants(specimen.kernel);
  // Names are numbered anew, without the gaps of what is gone.
  for (Variable& variable : specimen.kernel.variables) drop_number(variable.name);
  for (Buffer& buffer : specimen.kernel.buffers) drop_number(buffer.name);
  for (SharedArray& array : specimen.kernel.shared_arrays) drop_number(array.name);
  std::ranges::for_each(specimen.kernel.parameters, drop_number);
  return tidied(std::move(specimen));
}

}  // namespace

Subject::Subject(cases::Case test, const caps::Capabilities& capabilities,
                 const cases::CaseOptions& options)
    : test_(std::move(test)) {
  const std::vector<cases::PlannedLaunch> launches = plan_launches(test_, capabilities, options);
  const cases::PlannedLaunch* planned = most_promising(launches);
  if (planned == nullptr) throw Unavailable(test_.name + " does not apply to this device");
  wave_size_ = planned->launch.wave_size;
  judging_ = {planned->allowances, true};
  whole_ = specimen_of(cases::TestJobCache(test_, options.seed).of(*planned));
  if (whole_) current_ = *whole_;
}

void Subject::advance(const Edits& edits, std::size_t count) {
  if (kept_.size() > count || !std::equal(kept_.begin(), kept_.end(), edits.begin())) {
    kept_.clear();
    current_ = *whole_;
  }
  while (kept_.size() < count) {
    current_ = edited(current_, judging_, edits[kept_.size()]).value();
    kept_.push_back(edits[kept_.size()]);
  }
}

Remnant Subject::examine(const Edits& edits) {
  Remnant remnant{.wave_size = wave_size_};
  try {
    demand(whole_.has_value(), "it binds a part of a buffer");
    advance(edits, edits.empty() ? 0 : edits.size() - 1);
    const std::optional<Specimen> left =
        edits.empty() ? current_ : edited(current_, judging_, edits.back());
    if (!left) return {.state = Remnant::State::NoSuchWay};
    demand(edits.empty() || size_of(*left) < size_of(current_), "the edit gains nothing");
    test_job_ = std::make_shared<const cases::TestJob>(test_job_of(*left, judging_));
    examined_ = edits;
    describe(left->kernel, remnant);
    remnant.state = Remnant::State::Legal;
  } catch (const std::logic_error& illegal) {
    remnant.obstacle = illegal.what();
  }
  return remnant;
}

cases::Case Subject::cut_down(const Edits& edits) {
  if (!test_job_ || examined_ != edits) {
    if (examine(edits).state != Remnant::State::Legal) {
      throw Unavailable(test_.name + " is no longer the case that was shrunk");
    }
  }
  cases::Case left = test_;
  const cases::WholeTest make = [made = test_job_](const caps::Capabilities&,
                                                   std::optional<std::uint32_t>) { return made; };
  left.procedure = std::make_shared<const cases::Procedure>(cases::Procedure{make});
  return left;
}

}  // namespace tilecheck::random
