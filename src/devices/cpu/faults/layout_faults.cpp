// Rows that are taken for columns, in memory and between matrices.
#include <map>

#include "devices/cpu/faults/catalogue.h"
#include "job/device.h"

namespace tilecheck::cpu {
namespace {

using enum MatrixLayout;

// The layout operand is not a constant, or a branch leads to stores in two layouts.
bool chooses_a_layout_at_run_time(const Pipeline& pipeline) {
  constexpr std::size_t kLayoutOperand = 3;
  const program::Program& program = pipeline.program;
  std::map<Bytes, const program::Block*> stored_in;
  for (const program::Block& block : program.blocks) {
    for (const program::Instruction& instruction : block.instructions) {
      if (instruction.op != program::Op::MatrixStore) continue;
      const std::optional<Bytes>& layout =
          program.value(instruction.operands[kLayoutOperand]).constant;
      if (!layout) return true;
      stored_in[*layout] = &block;
    }
  }
  return stored_in.size() > 1 && stored_in.begin()->second != stored_in.rbegin()->second;
}

std::vector<PlantedFault> memory_faults() {
  return {
      {"layouts-swapped", "RowMajor and ColMajor are swapped, in loads and stores alike.",
       kBufferSites | kSharedSites,
       [](Transfer& t) {
         if (!is_optimal(t.place.layout)) {
           t.place.layout = t.place.layout == RowMajor ? ColMajor : RowMajor;
         }
         t.run();
       }},
      {"thread-load-ignores-column-major", "A column-major Thread matrix is loaded by rows.",
       Site::Load,
       [](Transfer& t) {
         if (t.scope == MatrixScope::Thread && t.place.layout == ColMajor)
           t.place.layout = RowMajor;
         t.run();
       }},
      {"accumulate-ignores-column-major", "A matrix always accumulates by rows.",
       Site::AccumulateStore | Site::SharedAccumulate,
       [](Transfer& t) {
         if (t.place.layout == ColMajor) t.place.layout = RowMajor;
         t.run();
       }},
      {"byte-b-always-column-major", "An 8-bit B matrix is always loaded by columns.", Site::Load,
       [](Transfer& t) {
         if (t.use == MatrixUse::B && size_of(t.tile.type()) == 1) t.place.layout = ColMajor;
         t.run();
       }},
      {"transposed-layout-ignored", "A transposed optimal layout is loaded as the plain one.",
       Site::Load,
       [](Transfer& t) {
         t.place.layout = stored_layout(t.place.layout);
         t.run();
       }},
      {"outer-product-in-mul-optimal", "A Thread matrix accumulates in the wrong optimal layout.",
       Site::AccumulateStore,
       [](Transfer& t) {
         if (is_optimal(t.place.layout)) t.place.layout = MulOptimal;
         t.run();
       }},
      {"layout-conversion-ignores-stride", "The conversion API takes its source as tightly packed.",
       Site::LayoutConversion,
       [](LayoutConversion& c) {
         const std::uint32_t line = c.source.layout == ColMajor ? c.shape.rows : c.shape.columns;
         c.source.stride = line * size_of(c.source.stored);
       }},
      {"layout-conversion-swaps-dimensions", "The conversion API swaps the row and column counts.",
       Site::LayoutConversion, [](LayoutConversion& c) { c.shape = c.shape.transposed(); }},
      {"pipeline-fails-on-run-time-layout",
       "Pipeline creation fails when a run-time value picks a store's layout.", Site::Store,
       [](const Pipeline& pipeline) {
         if (chooses_a_layout_at_run_time(pipeline)) {
           throw job::DeviceFailure(Stage::Pipeline,
                                    "the layout of a matrix store is not a constant");
         }
       }},
  };
}

std::vector<PlantedFault> register_faults() {
  return {
      {"transpose-keeps-dimensions", "A transposing cast gives the source's rows and columns.",
       Site::Cast,
       [](Copy& c) {
         c.run();
         if (c.transpose)
           c.result = c.result.block({}, c.source.shape()).block({}, c.result.shape());
       }},
      {"transpose-lost-in-conversion", "A cast that changes the type does not transpose as well.",
       Site::Cast,
       [](Copy& c) {
         if (c.source.type() != c.result.type()) c.transpose = false;
         c.run();
       }},
      {"transpose-within-tiles", "A cast transposes each 16x16 tile, but leaves it in its place.",
       Site::Cast,
       [](Copy& c) {
         c.run();
         if (!c.transpose || c.result.rows() != c.result.columns()) return;
         const Tile right = c.result;
         for (std::uint32_t row = 0; row < right.rows(); row += 16) {
           for (std::uint32_t column = 0; column < right.columns(); column += 16) {
             c.result.paste({row, column}, right.block({column, row}, {16, 16}));
           }
         }
       }},
      {"cast-to-b-keeps-registers", "A cast from an accumulator to a B matrix moves no element.",
       Site::Cast,
       [](Copy& c) {
         c.run();
         if (c.source_use == MatrixUse::Accumulator && c.use == MatrixUse::B) {
           c.result = c.result.read_as(c.result.shape().transposed()).transposed();
         }
       }},
      {"accumulate-b-as-a", "Accumulate adds a B matrix as if it were laid out as an A matrix.",
       Site::Accumulate,
       [](Sum& s) {
         if (s.use == MatrixUse::B) s.addend = s.addend.transposed();
         s.run();
       }},
      {"outer-product-transposed", "An outer product swaps its two vectors.", Site::OuterProduct,
       [](Product& p) {
         p.run();
         p.result = p.result.transposed();
       }},
      {"accumulator-layout-is-accumulator", "AccumulatorLayout() gives neither A nor B.",
       Site::AccumulatorLayout, [](MatrixUse& layout) { layout = MatrixUse::Accumulator; }},
  };
}

}  // namespace

std::vector<PlantedFault> layout_faults() {
  return joined(memory_faults(), register_faults());
}

}  // namespace tilecheck::cpu
