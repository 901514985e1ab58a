#pragma once

#include <cstdint>

#include "pipeline/file_part.h"

namespace tilecheck::pipeline {

enum class FileKind : std::uint8_t { Raw, Npy, Npz };

// What a DataFile is, by its first bytes and its name. Throws InputError, with the cause alone, for
// a file whose bytes are plainly not a buffer's.
FileKind kind_of(const FilePart& file);

}  // namespace tilecheck::pipeline
