set(CMAKE_AUTOMOC ON)

foreach(folder workspace theme graph)
    add_subdirectory(${folder})
endforeach()
