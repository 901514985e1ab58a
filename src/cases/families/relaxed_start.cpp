// Newer drafts let a Wave or ThreadGroup matrix start at any multiple of 4 bytes. Proposal 0035
// asks for 128, so these cases run only on request.
#include "cases/data/matrix_types.h"
#include "cases/families/family.h"
#include "cases/shaders/contention.h"
#include "cases/shaders/transfer.h"

namespace tilecheck::cases {
namespace {

// Each is aligned to one more power of two than the last.
constexpr auto kStarts = std::to_array<std::uint32_t>({4, 8, 48, 96, 192});

void add(Cases& cases, const MatrixType& type, Memory memory, MatrixLayout layout,
         std::uint32_t start) {
  const auto builder = [&](std::string_view operation) {
    CaseBuilder named("relaxed_start." + std::string(operation), operation);
    named = with_matrix(named.with("memory", memory), type);
    named.with("layout", layout).variant("start", std::to_string(start));
    named.purpose(fmt::format("The matrix starts at byte {}.", start));
    return named.level(Level::OnRequest).checks({Rule::RelaxedAlignment});
  };
  const Arrangement relaxed{layout, start};
  const Transfer load{
      .type = type, .from = memory, .source = relaxed, .alignment = kRelaxedMatrixAlignment};
  if (is_possible(load)) cases.push_back(transfer_case(builder("load"), load));
  const Transfer store{
      .type = type, .to = memory, .destination = relaxed, .alignment = kRelaxedMatrixAlignment};
  if (is_possible(store)) cases.push_back(transfer_case(builder("store"), store));

  const Contention sum{.type = type,
                       .destination = memory,
                       .layout = layout,
                       .alignment = kRelaxedMatrixAlignment,
                       .contenders = 6,
                       .offset = start};
  if (type.use == MatrixUse::Accumulator && is_possible(sum)) {
    cases.push_back(contention_case(builder("interlocked_accumulate"), sum));
  }
}

}  // namespace

Cases relaxed_start_cases() {
  Cases cases;
  std::size_t turn = 0;
  for (const auto& [type, level] : sampled_matrices(0)) {
    if (level != Level::Quick || is_large(type.shape)) continue;
    for (const Memory memory : {Memory::RwBuffer, shared_memory_for(type.component)}) {
      const MatrixLayout layout = kPlainLayouts[turn++ % 3 % 2];
      for (const std::uint32_t start : kStarts) {
        if (start % size_of(type.component) == 0) add(cases, type, memory, layout, start);
      }
    }
  }
  return cases;
}

}  // namespace tilecheck::cases
