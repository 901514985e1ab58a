// What a device says about itself: malformed, contradictory, short of Tier 1, or untrue.
#include "devices/cpu/faults/catalogue.h"
#include "job/device.h"

namespace tilecheck::cpu {
namespace {

using namespace caps;
using enum ComponentType;

template <typename Kind>
const Kind* granted(const Configuration& asked) {
  return asked.answer.flags != 0 ? std::get_if<Kind>(&asked.query) : nullptr;
}

void set(Answer& answer, SupportFlag flag) {
  answer.flags |= static_cast<std::uint32_t>(flag);
}

}  // namespace

std::vector<PlantedFault> answer_faults() {
  return {
      {"no-tier", "The device reports no tier, while its operation queries say yes.", Site::Queries,
       [](Limits& limits) { limits.tier = Tier::None; }},
      {"tier-is-one", "The tier is 1, as in a draft of the specification, not 0x10.", Site::Queries,
       [](Limits& limits) { limits.tier = Tier{1}; }},
      {"true-is-minus-one", "The outer product query says yes with all bits set.", Site::Queries,
       [](Configuration& c) {
         if (granted<OuterProductQuery>(c) != nullptr) c.answer.flags = 0xffffffff;
       }},
      {"transpose-flag-on-wave-multiply", "A Wave product's answer carries TRANSPOSE.",
       Site::Queries,
       [](Configuration& c) {
         if (granted<WaveMultiplyQuery>(c) != nullptr) set(c.answer, SupportFlag::Transpose);
       }},
      {"preferred-group-size-not-allowed", "The preferred group size is above the maximum.",
       Site::Queries,
       [](Configuration& c) {
         GroupSizes& sizes = c.answer.group_sizes;
         if (granted<ThreadGroupMultiplyQuery>(c) != nullptr) sizes.preferred = 2 * sizes.max;
       }},
      {"query-fails-for-bfloat16", "A question about BFloat16 gets an error, not an answer.",
       Site::Queries,
       [](Configuration& c) {
         const auto* query = std::get_if<AccumulateStoreQuery>(&c.query);
         if (query != nullptr && query->type == BFloat16) throw QueryFailure("E_INVALIDARG");
       }},
      {"denies-f32-with-i8", "The mandatory product of an F32 vector and an I8 matrix is refused.",
       Site::Queries,
       [](Configuration& c) {
         const auto* query = granted<VectorMatrixQuery>(c);
         if (query != nullptr && query->vector == F32 && query->matrix == I8) c.answer = {};
       }},
      {"denies-bias-with-fp8", "A mandatory FP8 product is refused when it has a bias.",
       Site::Queries,
       [](Configuration& c) {
         const auto* query = granted<VectorMatrixQuery>(c);
         if (query != nullptr && is_fp8(query->matrix) && query->bias) c.answer = {};
       }},
      {"mandatory-type-emulated",
       "The product of an F32 vector and an I8 matrix, which must be native, is flagged as "
       "emulated.",
       Site::Queries,
       [](Configuration& c) {
         const auto* query = granted<VectorMatrixQuery>(c);
         if (query != nullptr && query->vector == F32 && query->matrix == I8) {
           set(c.answer, SupportFlag::EmulatedInputs);
         }
       }},
      {"denies-u8-matrix-multiply", "The mandatory U8 matrix product is refused at every shape.",
       Site::Queries,
       [](Configuration& c) {
         const auto* wave = granted<WaveMultiplyQuery>(c);
         const auto* group = granted<ThreadGroupMultiplyQuery>(c);
         if (wave != nullptr && wave->types.a == U8) c.answer = {};
         if (group != nullptr && group->types.a == U8) c.answer = {};
       }},
      {"multiplies-what-it-cannot-build", "B matrices of a type that is multiplied are refused.",
       Site::Queries,
       [](Configuration& c) {
         const auto* query = granted<ConstructionQuery>(c);
         if (query != nullptr && query->matrix.use == MatrixUse::B &&
             query->matrix.component == F16) {
           c.answer = {};
         }
       }},
      {"refuses-matrices-at-one-group-size",
       "ThreadGroup matrices are refused in a group of 96 threads, where products are allowed.",
       Site::Queries,
       [](Configuration& c) {
         const auto* query = granted<ConstructionQuery>(c);
         if (query != nullptr && query->matrix.scope == MatrixScope::ThreadGroup &&
             query->group_size == 96)
           c.answer = {};
       }},
      {"product-needs-too-many-threads",
       "A ThreadGroup product of F64 needs 2048 threads, which no group can have.", Site::Queries,
       [](Configuration& c) {
         const auto* query = granted<ThreadGroupMultiplyQuery>(c);
         if (query != nullptr && query->types.a == F64) c.answer.group_sizes = {2048, 2048};
       }},
      {"pipeline-fails-at-one-group-size",
       "Matrices are granted in a group of 256 threads, but no such pipeline can be made.",
       Site::Multiply,
       [](const Pipeline& pipeline) {
         if (pipeline.program.group_size() == 256 &&
             sites_of(pipeline.program).meet(Site::Multiply)) {
           throw job::DeviceFailure(Stage::Pipeline, "the group does not fit");
         }
       }},
      {"enumeration-disagrees", "The enumeration lists a product that the query refuses.",
       Site::Queries,
       [](Enumeration& e) {
         e.entries.push_back({VectorMatrixQuery{I8, F16, std::nullopt, F16}, {.flags = 1}});
       }},
      {"enumeration-incomplete", "The enumeration leaves out the outer products.", Site::Queries,
       [](Enumeration& e) {
         std::erase_if(e.entries, [](const Configuration& c) {
           return granted<OuterProductQuery>(c) != nullptr;
         });
       }},
      {"advertises-missing-unit",
       "F64 matrix products are advertised, but no pipeline can be made.", Site::Multiply,
       [](const Pipeline& pipeline) {
         const bool needs_it = pipeline.any_instruction([&](const program::Instruction& one) {
           return one.op == program::Op::MatrixMultiply &&
                  pipeline.program.type_of(one.operands.front()).matrix->component == F64;
         });
         if (needs_it)
           throw job::DeviceFailure(Stage::Pipeline, "no instruction multiplies F64 matrices");
       }},
  };
}

}  // namespace tilecheck::cpu
