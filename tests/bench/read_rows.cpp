// Reads every cell of a trace's steps once: the floor against which opening is measured.
#include <cstdint>
#include <iostream>

#include "core/store/database.h"
#include "core/store/query.h"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: traceglass-bench-rows FILE\n";
        return 2;
    }
    SQLite::Database database = traceglass::open_database(argv[1]);
    traceglass::Query row(database,
                          "SELECT id, call, scope, frame, forward, operands, results FROM steps");
    std::int64_t sum = 0;
    while (row.next()) {
        for (int column = 0; column < row.column_count(); ++column) {
            sum += column < 5 ? row.integer(column) : std::ssize(row.text(column));
        }
    }
    std::cout << sum << '\n';
}
