# The headers that nearly every file needs are compiled once.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/shared_headers.cpp" CONTENT "")
add_library(shared_headers OBJECT "${PROJECT_BINARY_DIR}/shared_headers.cpp")
target_link_libraries(shared_headers PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(shared_headers PRIVATE <algorithm> <chrono> <filesystem> <fstream> <functional> <map> <memory>
  <optional> <set> <span> <string> <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)

# Most of a file's compile time goes to templates that its neighbours use too, so each folder is one translation unit.
# Names in anonymous namespaces must therefore differ within a folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${EVENHAND_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# evenhand_library(NAME [LINK lib...] [EXCLUDE regex]): the current folder's sources as the library evenhand_NAME.
function(evenhand_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "LINK")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  add_library(evenhand_${name} STATIC ${sources})
  set_property(GLOBAL APPEND PROPERTY EVENHAND_LIBRARIES evenhand_${name})
  compile_by_folder(evenhand_${name} ${sources})
  target_include_directories(evenhand_${name} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(evenhand_${name} PUBLIC fmt::fmt nlohmann_json::nlohmann_json ${arg_LINK})
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(evenhand_${name} REUSE_FROM shared_headers)
  endif()
endfunction()

# evenhand_module(NAME SOURCES file... LINK lib...): code with heavy libraries, which base/context.hpp loads on first use.
function(evenhand_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(module_${name} MODULE ${arg_SOURCES})
  compile_by_folder(module_${name} ${arg_SOURCES})
  target_include_directories(module_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(module_${name} PRIVATE ${arg_LINK})
  set_target_properties(module_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX ".so"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/evenhand")
endfunction()
