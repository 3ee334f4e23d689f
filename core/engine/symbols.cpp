#include "core/engine/symbols.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <mutex>
#include <ranges>
#include <unordered_map>

#include <boost/core/demangle.hpp>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include "core/engine/function_text.h"

namespace traceglass::engine {
namespace {

constexpr std::array<std::string_view, 4> kLibraryFolders = {
    TRACEGLASS_CORE_FOLDER, "/usr/include/", "/include/c++/", "/include/traceglass/"};

bool is_library_file(std::string_view file) {
    return file.empty() || std::ranges::any_of(kLibraryFolders, [&](std::string_view folder) {
               return file.find(folder) != std::string_view::npos;
           });
}

template <typename Visit>
void for_each_child(Dwarf_Die parent, Visit&& visit) {
    Dwarf_Die child;
    for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        visit(child);
    }
}

int number_attribute(Dwarf_Die die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &number);
    return static_cast<int>(number);
}

// The entry that stands where the function was declared, among its namespaces and classes.
Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute attribute;
    while (dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ||
           dwarf_attr(&die, DW_AT_specification, &attribute)) {
        if (!dwarf_formref_die(&attribute, &die)) {
            break;
        }
    }
    return die;
}

// The entries that enclose `die`, outermost first. Entries lie in the order of a depth-first walk.
std::vector<Dwarf_Die> enclosing(Dwarf_Die die) {
    std::vector<Dwarf_Die> path;
    Dwarf_Die at;
    dwarf_diecu(&die, &at, nullptr, nullptr);
    while (dwarf_child(&at, &at) == 0) {
        for (Dwarf_Die next; dwarf_siblingof(&at, &next) == 0 && next.addr <= die.addr;) {
            at = next;
        }
        if (at.addr >= die.addr) {
            break;
        }
        path.push_back(at);
    }
    return path;
}

bool is_class(Dwarf_Die die) {
    return dwarf_tag(&die) == DW_TAG_structure_type || dwarf_tag(&die) == DW_TAG_class_type;
}

struct Function {
    std::string name;
    int line = 0;
};

// A class without a name is a closure, whose call operator is the lambda.
bool is_closure(Dwarf_Die die) {
    return is_class(die) && !dwarf_diename(&die);
}

Function describe_function(Dwarf_Die die) {
    std::vector<Dwarf_Die> path = enclosing(declaration_of(die));
    const bool is_lambda = !path.empty() && is_closure(path.back());
    const char* name = dwarf_diename(&die);
    Function function{is_lambda ? "lambda" : tidy_function_name(name ? name : "??"),
                      number_attribute(die, DW_AT_decl_line)};
    if (is_lambda && function.line == 0) {
        function.line = number_attribute(path.back(), DW_AT_decl_line);
    }
    for (Dwarf_Die part : std::views::reverse(path)) {
        if (dwarf_tag(&part) == DW_TAG_subprogram) {
            function.name.insert(0, describe_function(part).name + "::");
            break;
        }
        if (const char* outer = dwarf_diename(&part)) {
            function.name.insert(0, tidy_function_name(outer) + "::");
        }
    }
    return function;
}

/// The functions of one translation unit, by their addresses.
class Unit {
public:
    explicit Unit(Dwarf_Die root) : root_(root) { add_functions(root); }

    /// Empty if no function is known at `address`.
    std::vector<Location> locate(Dwarf_Addr address) {
        const auto range = std::ranges::find_if(ranges_, [&](const Range& range) {
            return range.begin <= address && address < range.end;
        });
        Dwarf_Line* row = dwarf_getsrc_die(&root_, address);
        if (range == ranges_.end() || !row) {
            return {};
        }
        std::vector<Dwarf_Die> calls = {range->function};
        add_inlined(range->function, address, calls);

        std::vector<Location> locations;
        std::string file = full_path(dwarf_linesrc(row, nullptr, nullptr));
        int line = 0;
        dwarf_lineno(row, &line);
        for (const Dwarf_Die& call : std::views::reverse(calls)) {
            Function function = describe_function(call);
            locations.push_back(
                {std::move(function.name), file, line, function.line, is_library_file(file)});
            file = numbered_file(number_attribute(call, DW_AT_call_file));
            line = number_attribute(call, DW_AT_call_line);
        }
        return locations;
    }

private:
    struct Range {
        Dwarf_Addr begin = 0;
        Dwarf_Addr end = 0;
        Dwarf_Die function;
    };

    // libdw's own search misses functions within namespaces and lambdas within functions.
    void add_functions(Dwarf_Die parent) {
        for_each_child(parent, [&](Dwarf_Die child) {
            const int tag = dwarf_tag(&child);
            if (tag == DW_TAG_subprogram) {
                if (dwarf_hasattr(&child, DW_AT_declaration)) {
                    return;
                }
                Range range{.function = child};
                Dwarf_Addr base = 0;
                for (std::ptrdiff_t at = 0;
                     (at = dwarf_ranges(&child, at, &base, &range.begin, &range.end)) > 0;) {
                    ranges_.push_back(range);
                }
            }
            const bool is_local_class = is_class(child) && dwarf_tag(&parent) != DW_TAG_namespace;
            if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace ||
                tag == DW_TAG_lexical_block || is_local_class) {
                add_functions(child);
            }
        });
    }

    static void add_inlined(Dwarf_Die parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
        for_each_child(parent, [&](Dwarf_Die child) {
            if (dwarf_haspc(&child, address) > 0) {
                if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
                    calls.push_back(child);
                }
                add_inlined(child, address, calls);
            }
        });
    }

    std::string numbered_file(int number) {
        Dwarf_Files* files = nullptr;
        dwarf_getsrcfiles(&root_, &files, nullptr);
        return full_path(dwarf_filesrc(files, number, nullptr, nullptr));
    }

    std::string full_path(const char* file) {
        if (!file) {
            return {};
        }
        Dwarf_Attribute attribute;
        const char* folder = dwarf_formstring(dwarf_attr(&root_, DW_AT_comp_dir, &attribute));
        return (std::filesystem::path(folder ? folder : "") / file).lexically_normal();
    }

    Dwarf_Die root_;
    std::vector<Range> ranges_;
};

// Only the debug information within a program is read: none from a debuginfod server.
constexpr Dwfl_Callbacks kCallbacks = {
    .find_elf = dwfl_linux_proc_find_elf,
    .find_debuginfo = [](Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*,
                         GElf_Word, char**) { return -1; },
};

class Symbols {
public:
    const std::vector<Location>& locate(const void* return_address) {
        const std::scoped_lock lock(mutex_);
        auto [entry, is_new] = locations_.try_emplace(return_address);
        if (is_new) {
            // The byte before a return address belongs to the call.
            entry->second = look_up(reinterpret_cast<Dwarf_Addr>(return_address) - 1);
        }
        return entry->second;
    }

private:
    std::vector<Location> look_up(Dwarf_Addr address) {
        Dwfl_Module* module = module_at(address);
        Dwarf_Addr bias = 0;
        for (Dwarf_Die* root = nullptr; (root = dwfl_module_nextcu(module, root, &bias));) {
            if (dwarf_haspc(root, address - bias) > 0) {
                Unit& unit = units_.try_emplace(root->addr, *root).first->second;
                if (auto locations = unit.locate(address - bias); !locations.empty()) {
                    return locations;
                }
            }
        }
        const char* symbol = dwfl_module_addrname(module, address);
        return {{.function = symbol ? tidy_function_name(boost::core::demangle(symbol)) : "??"}};
    }

    Dwfl_Module* module_at(Dwarf_Addr address) {
        if (Dwfl_Module* module = dwfl_addrmodule(process_.get(), address)) {
            return module;
        }
        // A library has been loaded since the last look.
        dwfl_report_begin(process_.get());
        dwfl_linux_proc_report(process_.get(), getpid());
        dwfl_report_end(process_.get(), nullptr, nullptr);
        units_.clear();
        return dwfl_addrmodule(process_.get(), address);
    }

    std::mutex mutex_;
    std::unique_ptr<Dwfl, decltype(&dwfl_end)> process_{dwfl_begin(&kCallbacks), dwfl_end};
    std::unordered_map<const void*, Unit> units_;
    std::unordered_map<const void*, std::vector<Location>> locations_;
};

}  // namespace

const std::vector<Location>& locate(const void* return_address) {
    static Symbols symbols;
    return symbols.locate(return_address);
}

bool is_newer_than_program(const std::string& file) {
    std::error_code missing;
    return std::filesystem::last_write_time(file, missing) >
           std::filesystem::last_write_time("/proc/self/exe", missing);
}

}  // namespace traceglass::engine
