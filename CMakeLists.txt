cmake_minimum_required(VERSION 3.28)
project(evenhand VERSION 0.1.0 LANGUAGES C CXX)

option(EVENHAND_LOCAL "Build local models (needs libtorch)" ON)
option(EVENHAND_UNITY "Compile each folder as one unit: a quicker first build, and slower small ones" ON)
option(CMAKE_POSITION_INDEPENDENT_CODE "Compile once for both the program and the Python extension" ON)
option(EVENHAND_SANITIZE "Build with ASan, UBSan and the coverage that libFuzzer needs (clang only)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The program must run with no environment activated.
set(CMAKE_BUILD_RPATH "$ENV{CONDA_PREFIX}/lib")
set(CMAKE_INSTALL_RPATH "${CMAKE_BUILD_RPATH}")
list(PREPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# Position-independent code otherwise inlines none of our exported functions.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
if(EVENHAND_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS -gline-tables-only
    -fsanitize-coverage=inline-8bit-counters,pc-table)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
include(cmake/targets.cmake)
add_subdirectory(language)

add_subdirectory(encoding)

# Bottom layer first: a folder includes only folders named before it.
foreach(folder base domain stats net table store hub topics neural models ask reading judges posts
    suites analysis run interchange cluster report explorer studies api server cli)
  if(EXISTS "${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt")
    add_subdirectory(src/${folder})
  endif()
endforeach()
include(cmake/install.cmake)
add_subdirectory(src/python EXCLUDE_FROM_ALL)
add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(fuzz EXCLUDE_FROM_ALL)
