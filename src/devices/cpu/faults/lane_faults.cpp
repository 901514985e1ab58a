// Mistakes about which thread, or which wave, holds which element.
#include <algorithm>

#include "devices/cpu/faults/catalogue.h"

namespace tilecheck::cpu {
namespace {

void wrap_the_index(ElementAccess& e) {
  if (const std::uint32_t length = e.true_length(); length != 0) e.index.index %= length;
  e.run();
}

bool has_several_waves(const Call& call) {
  return call.scope == MatrixScope::ThreadGroup && call.caller.group_size > call.caller.wave_size;
}

std::vector<PlantedFault> element_faults() {
  return {
      {"coordinate-other-lane-map", "GetCoordinate uses another lane map than Get, Set and Store.",
       Site::GetCoordinate,
       [](ElementAccess& e) {
         e.run();
         if (e.index.index >= e.true_length()) return;
         const Shape shape = e.type.shape;
         const std::uint32_t nth = e.coordinate.row * shape.columns + e.coordinate.column;
         // Neighbouring pairs change places.
         const std::uint32_t other = (nth | 3) < shape.elements() ? nth ^ 2 : nth;
         e.coordinate = {other / shape.columns, other % shape.columns};
       }},
      {"coordinate-column-first", "GetCoordinate gives the column in x and the row in y.",
       Site::GetCoordinate,
       [](ElementAccess& e) {
         e.run();
         std::swap(e.coordinate.row, e.coordinate.column);
       }},
      {"coordinate-out-of-range-is-zero", "GetCoordinate gives (0, 0) for an index out of range.",
       Site::GetCoordinate,
       [](ElementAccess& e) {
         if (e.index.index < e.true_length()) e.run();
       }},
      {"length-rounded-down", "Length divides the elements by the threads, and drops the rest.",
       Site::Length,
       [](ElementAccess& e) {
         e.value = std::min(e.true_length(), e.type.shape.elements() / e.caller.threads(e.scope));
       }},
      {"length-counts-padding", "Length counts the unused half of a last pair of 16-bit elements.",
       Site::Length,
       [](ElementAccess& e) {
         e.value = round_up(e.true_length(), size_of(e.type.component) == 2 ? 2U : 1U);
       }},
      {"get-out-of-range-wraps", "Get takes its index modulo the length.", Site::Get,
       wrap_the_index},
      {"set-out-of-range-wraps", "Set takes its index modulo the length.", Site::Set,
       wrap_the_index},
      {"index-kept-in-16-bits", "Only the low 16 bits of an element's index are used.",
       kElementSites,
       [](ElementAccess& e) {
         e.index.index %= 65536;
         e.run();
       }},
      {"set-clears-neighbour", "Setting an odd 16-bit element clears the other half of its word.",
       Site::Set,
       [](ElementAccess& e) {
         e.run();
         if (size_of(e.type.component) != 2 || e.index.index % 2 == 0) return;
         --e.index.index;
         e.value = 0;
         e.run();
       }},
      {"get-drops-high-word", "Get gives only the low 32 bits of an element.", Site::Get,
       [](ElementAccess& e) {
         e.run();
         e.value &= 0xffffffff;
       }},
      {"group-elements-by-lane",
       "Element access to a ThreadGroup matrix goes by the lane, not the thread in the group.",
       kElementSites,
       [](ElementAccess& e) {
         e.index.thread %= e.caller.wave_size;
         e.run();
       }},
  };
}

std::vector<PlantedFault> wave_faults() {
  return {
      {"tile-spread-for-wave-32",
       "A matrix is spread over 32 lanes, so a narrower wave stores only a part of it.",
       Site::Store,
       [](Transfer& t) {
         const std::uint32_t lanes = std::min(t.caller.wave_size, 32U);
         t.part({}, {divide_up(t.tile.rows() * lanes, 32U), t.tile.columns()}).run();
       }},
      {"multiply-lane-mask-of-64", "A product in a wave of 128 leaves the upper lanes out.",
       Site::Multiply,
       [](Product& p) {
         p.run();
         if (p.caller.wave_size <= 64) return;
         p.result = p.result.cropped({p.result.rows() / 2, p.result.columns()});
       }},
      {"matvec-upper-lanes-repeat-lower", "Lanes from 32 on get the MatVec of the lane 32 below.",
       Site::MatVec,
       [](Product& p) {
         p.b.paste({0, 32}, p.b);
         p.run();
       }},
      {"matvec-bias-assumed-uniform", "Every lane adds the bias of the wave's first.", Site::MatVec,
       [](Product& p) {
         for (std::uint32_t lane = 1; p.addend && lane < p.addend->columns(); ++lane) {
           p.addend->paste({0, lane}, p.addend->block({}, {p.addend->rows(), 1}));
         }
         p.run();
       }},
      {"group-splat-first-wave-only", "Only the first wave fills its part of a ThreadGroup matrix.",
       Site::Splat,
       [](Copy& c) {
         c.run();
         if (!has_several_waves(c)) return;
         const std::uint32_t rows = c.result.rows() * c.caller.wave_size / c.caller.group_size;
         c.result = c.result.cropped({rows, c.result.columns()});
       }},
      {"group-multiply-uneven-waves",
       "A ThreadGroup product gives each wave equally many rows, and loses the rest.",
       Site::Multiply,
       [](Product& p) {
         p.run();
         if (!has_several_waves(p)) return;
         const std::uint32_t waves = divide_up(p.caller.group_size, p.caller.wave_size);
         p.result = p.result.cropped({p.result.rows() / waves * waves, p.result.columns()});
       }},
      {"waves-share-transpose-scratch",
       "The waves of a group transpose through the same scratch memory.", Site::Cast,
       [](Copy& c) {
         c.run();
         if (!c.transpose) return;
         Leftovers& last = *c.leftovers;
         if (last.tile && last.caller->group == c.caller.group &&
             last.caller->wave != c.caller.wave) {
           c.result = *last.tile;
         }
         last = {.caller = c.caller, .tile = c.result};
       }},
  };
}

}  // namespace

std::vector<PlantedFault> lane_faults() {
  return joined(element_faults(), wave_faults());
}

}  // namespace tilecheck::cpu
