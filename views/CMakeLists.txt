set(CMAKE_AUTOMOC ON)

foreach(folder
        workspace theme controls
        backtrace banner findings graph outputs source start stepping steps tensor timeline)
    add_subdirectory(${folder})
endforeach()
