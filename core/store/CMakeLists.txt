find_package(SQLiteCpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

traceglass_library(store
    SOURCES
        checksum.cpp
        contents.cpp
        database.cpp
        encoding.cpp
        inserter.cpp
        load.cpp
        trace_file.cpp
        trace_writer.cpp
        validate.cpp
    PUBLIC traceglass::trace
    PRIVATE SQLiteCpp nlohmann_json::nlohmann_json)
target_include_directories(traceglass_store SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
