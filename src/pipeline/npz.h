#pragma once

#include <map>
#include <string>

#include "pipeline/file_part.h"

namespace tilecheck::pipeline {

// The .npy files in a ZIP archive, as numpy.savez and savez_compressed write it, by the names of
// their arrays. Throws InputError with the cause alone, also if there is none.
std::map<std::string, FilePart> list_npz(const FilePart& archive);

}  // namespace tilecheck::pipeline
