// Elements that are looked for, or put, at the wrong address.
#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

// Makes a group-shared offset and stride count the scalars of the array, not those of the matrix.
void count_in_array_scalars(std::uint64_t& bytes, const Place& place) {
  bytes = bytes / size_of(place.stored) * size_of(place.array_element->component);
}

// Lengthens each row, or column, with zeros.
void pad_lines(Transfer& store, std::uint32_t multiple_of_bytes) {
  const std::uint32_t size = size_of(store.place.stored);
  Shape lines = store.lines();
  lines.columns = divide_up(round_up(lines.columns * size, multiple_of_bytes), size);
  const bool by_columns = store.place.layout == MatrixLayout::ColMajor;
  store.tile = store.tile.block({}, by_columns ? lines.transposed() : lines);
}

// Whether the wave's last load was of this type and shape, from this memory.
bool follows_a_like_load(const Transfer& load) {
  const Leftovers& last = *load.leftovers;
  return load.follows_its_own_wave() && last.place->memory.data == load.place.memory.data &&
         last.tile->type() == load.tile.type() && last.tile->shape() == load.tile.shape();
}

std::vector<PlantedFault> buffer_faults() {
  return {
      {"stride-in-elements", "A buffer's stride is taken as elements, not bytes.", kBufferSites,
       [](Transfer& t) {
         t.place.stride *= size_of(t.place.stored);
         t.run();
       }},
      {"load-ignores-stride", "A load takes the rows or columns to be tightly packed.", Site::Load,
       [](Transfer& t) {
         t.place.stride = t.lines().columns * size_of(t.place.stored);
         t.run();
       }},
      {"store-stride-rounded-to-32", "A store rounds its stride up to 32 bytes.", Site::Store,
       [](Transfer& t) {
         t.place.stride = round_up<std::uint64_t>(t.place.stride, 32);
         t.run();
       }},
      {"stride-wraps-at-4k", "A buffer's stride is kept in 12 bits.", kBufferSites,
       [](Transfer& t) {
         t.place.stride %= 4096;
         t.run();
       }},
      {"offset-wraps-at-64k", "A buffer's offset is kept in 16 bits.",
       kBufferSites | Site::VectorAccumulate,
       [](Transfer& t) {
         t.place.offset %= 65536;
         t.run();
       }},
      {"thread-offset-aligned-to-256", "A Thread matrix is taken to start at a multiple of 256.",
       Site::Load,
       [](Transfer& t) {
         if (t.scope == MatrixScope::Thread) t.place.offset -= t.place.offset % 256;
         t.run();
       }},
      {"accumulate-ignores-offset", "A matrix accumulates to the start of the buffer.",
       Site::AccumulateStore,
       [](Transfer& t) {
         t.place.offset = 0;
         t.run();
       }},
      {"vector-accumulate-operand-order",
       "A vector accumulation reads its alignment operand as the offset.", Site::VectorAccumulate,
       [](Transfer& t) {
         t.place.offset = 64;
         t.run();
       }},
      {"vector-accumulate-aligned-to-128", "A vector is taken to be aligned as a matrix is.",
       Site::VectorAccumulate,
       [](Transfer& t) {
         t.place.offset -= t.place.offset % 128;
         t.run();
       }},
      {"store-writes-padding", "A store writes each row or column in whole 16-byte pieces.",
       Site::Store,
       [](Transfer& t) {
         pad_lines(t, 16);
         t.run();
       }},
      {"store-drops-odd-row", "A store moves rows in pairs, and forgets a last odd one.",
       Site::Store,
       [](Transfer& t) { t.part({}, {t.tile.rows() / 2 * 2, t.tile.columns()}).run(); }},
      {"load-reused-across-store",
       "A group's second load from one address reuses the first, even after a store.",
       Site::Load | Site::SharedLoad,
       [](Transfer& t) {
         Leftovers& kept = *t.leftovers;
         if (!kept.caller || kept.caller->group != t.caller.group) kept = {.caller = t.caller};
         t.run();
         const Tile& first =
             kept.loaded.try_emplace({t.place.memory.data, t.place.offset}, t.tile).first->second;
         if (t.scope == MatrixScope::Thread || first.type() != t.tile.type()) return;
         if (first.shape() == t.tile.shape()) t.tile = first;
       }},
      {"thread-matrix-assumed-uniform",
       "All Thread matrices that a wave loads from one buffer come from the first one's offset.",
       Site::Load,
       [](Transfer& t) {
         if (t.scope != MatrixScope::Thread) return t.run();
         if (follows_a_like_load(t)) t.place.offset = t.leftovers->place->offset;
         t.run();
         *t.leftovers = {t.caller, t.place, t.tile};
       }},
  };
}

std::vector<PlantedFault> group_shared_faults() {
  return {
      {"shared-offset-in-bytes", "A group-shared offset is taken as bytes, not elements.",
       kSharedSites,
       [](Transfer& t) {
         t.place.offset /= size_of(t.place.stored);
         t.run();
       }},
      {"shared-stride-in-array-type",
       "A group-shared stride counts the array's scalars, not the matrix's.", kSharedSites,
       [](Transfer& t) {
         count_in_array_scalars(t.place.stride, t.place);
         t.run();
       }},
      {"shared-offset-in-vectors", "An offset into an array of vectors counts whole vectors.",
       kSharedSites,
       [](Transfer& t) {
         t.place.offset *= t.place.array_element->length;
         t.run();
       }},
      {"shared-converts-to-array-type",
       "Values are converted to an integer array's type, where their bits should be copied.",
       Site::SharedLoad | Site::SharedStore,
       [](Transfer& t) {
         const ComponentType array = t.place.array_element->component;
         if (array != unsigned_type(t.place.stored) || is_float(t.place.stored)) {
           count_in_array_scalars(t.place.offset, t.place);
           count_in_array_scalars(t.place.stride, t.place);
           t.place.stored = array;
         }
         t.run();
       }},
      {"shared-store-whole-words", "A group-shared store fills up the last word of each line.",
       Site::SharedStore,
       [](Transfer& t) {
         pad_lines(t, 4);
         t.run();
       }},
      {"shared-load-drops-high-word", "A group-shared load moves 32 bits of a 64-bit element.",
       Site::SharedLoad,
       [](Transfer& t) {
         t.run();
         t.tile = t.tile.with_bits_masked(0xffffffff);
       }},
  };
}

}  // namespace

std::vector<PlantedFault> addressing_faults() {
  return joined(buffer_faults(), group_shared_faults());
}

}  // namespace tilecheck::cpu
