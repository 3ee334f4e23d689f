// From an address in this process to functions, files and lines.
#pragma once

#include <string>
#include <vector>

namespace traceglass::engine {

/// A place in the program. Without debug information it has a function's name at most.
struct Location {
    std::string function;
    std::string file;
    int line = 0;
    int function_line = 0;  ///< Where the function's definition starts in `file`; 0 if not known.
    bool library = true;    ///< In Traceglass or a system library, or without a file.
};

/// The calls that are in progress at a return address, innermost first: more than one where
/// functions were inlined. Each address is looked up once, and its result lives as long as the
/// process. May be called from any thread.
const std::vector<Location>& locate(const void* return_address);

/// Whether `file` was changed after this program was linked, so that its lines may have moved.
bool is_newer_than_program(const std::string& file);

}  // namespace traceglass::engine
