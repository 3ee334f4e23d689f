#include "core/engine/function_text.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace traceglass::engine {
namespace {

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

// The length of the bracketed text with which `text` starts.
std::size_t bracketed_length(std::string_view text) {
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += std::string_view("<([{").find(text[at]) != std::string_view::npos;
        depth -= std::string_view(">)]}").find(text[at]) != std::string_view::npos;
        if (depth == 0) {
            return at + 1;
        }
    }
    return text.size();
}

// The length of the symbol after the word `operator`, such as `()` or `<<`.
std::size_t operator_length(std::string_view text) {
    if (text.starts_with("()") || text.starts_with("[]")) {
        return 2;
    }
    const std::size_t end =
        text.starts_with(' ') ? text.find_first_of("<(") : text.find_first_not_of("+-*/%^&|~!=<>,");
    const std::string_view symbol = text.substr(0, end);
    // In `operator+<float>` the last character opens the template arguments.
    const bool opens_arguments = symbol.size() > 1 && symbol.ends_with('<') && symbol != "<<";
    return symbol.size() - (opens_arguments ? 1 : 0);
}

/// Counts braces outside comments and literals, a line at a time.
class BraceCounter {
public:
    int depth() const { return depth_; }

    void read(std::string_view line) {
        for (std::size_t at = 0; at < line.size();) {
            const std::string_view rest = line.substr(at);
            if (!closer_.empty()) {
                at += skip_within(rest);
            } else if (rest.starts_with("//")) {
                return;
            } else {
                at += read_code(rest, at > 0 && std::isxdigit(line[at - 1] & 0x7f) != 0);
            }
        }
    }

private:
    std::size_t skip_within(std::string_view text) {
        if (text.starts_with(closer_)) {
            return std::exchange(closer_, {}).size();
        }
        return closer_.size() == 1 && text.front() == '\\' ? 2 : 1;
    }

    std::size_t read_code(std::string_view text, bool after_digit) {
        if (text.starts_with("/*")) {
            closer_ = "*/";
            return 2;
        }
        if (const auto open = text.find('('); text.starts_with("R\"") && open < text.size()) {
            closer_.append(")").append(text.substr(2, open - 2)).append("\"");
            return open + 1;
        }
        if (text.front() == '"' || (text.front() == '\'' && !after_digit)) {
            closer_ = text.front();
        }
        depth_ += (text.front() == '{') - (text.front() == '}');
        return 1;
    }

    int depth_ = 0;
    std::string closer_;  ///< What ends the comment or literal that is being read.
};

}  // namespace

std::string tidy_function_name(std::string_view name) {
    constexpr std::string_view kAnonymous = "(anonymous namespace)::";
    std::string tidy;
    while (!name.empty()) {
        std::size_t length = 1;
        if (name.starts_with(kAnonymous)) {
            length = kAnonymous.size();
        } else if (is_word_character(name.front())) {
            length = std::ranges::find_if_not(name, is_word_character) - name.begin();
            const std::string_view word = name.substr(0, length);
            length += word == "operator" ? operator_length(name.substr(length)) : 0;
            if (word != "const") {
                // A word that does not continue the name follows a return type.
                tidy.resize(tidy.ends_with(':') || tidy.ends_with('~') ? tidy.size() : 0);
                tidy += name.substr(0, length);
            }
        } else if (name.front() == ':' || name.front() == '~') {
            tidy += name.front();
        } else {
            length = bracketed_length(name);
            tidy += name.starts_with("{lambda") ? "lambda" : "";
        }
        name.remove_prefix(length);
    }
    if (tidy.ends_with("lambda::operator()")) {
        tidy.resize(tidy.rfind("::"));
    }
    return tidy;
}

int function_end(std::span<const std::string> lines, int first_line, int inner_line) {
    BraceCounter braces;
    bool opened = false;
    for (int line = first_line; line <= std::ssize(lines); ++line) {
        braces.read(lines[line - 1]);
        opened = opened || lines[line - 1].find('{') != std::string::npos;
        if (opened && line >= inner_line && braces.depth() <= 0) {
            return line;
        }
    }
    return inner_line;
}

}  // namespace traceglass::engine
