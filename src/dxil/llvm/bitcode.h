#pragma once

#include "dxil/container.h"
#include "dxil/intrinsics.h"
#include "dxil/reader.h"

namespace tilecheck::dxil {

// Parses the container's bitcode, and translates its metadata and its code. The program is neither
// pruned nor verified.
Module read_bitcode(const Container& container, Purpose purpose);

// Just LLVM's share of that work, so that a fuzzer can tell its crashes from ours.
void check_bitcode(const Container& container);

bool matches_its_hash(const Hashed& hashed);

// Throws Unavailable with `reason`, but under Purpose::Inspect only records it.
void note_unsupported(Module& module, Purpose purpose, const std::string& reason);

}  // namespace tilecheck::dxil
