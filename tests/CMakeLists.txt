find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# One program for all folders, since linking costs more than any test in it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${sources})
compile_by_folder(unit_tests ${sources})
foreach(folder base domain stats net table store hub topics neural models ask reading judges posts
    suites analysis run interchange cluster report studies api server)
  if(TARGET evenhand_${folder})
    target_link_libraries(unit_tests PRIVATE evenhand_${folder})
  endif()
endforeach()
target_link_libraries(unit_tests PRIVATE GTest::gtest_main GTest::gmock rapidcheck)
target_include_directories(unit_tests PRIVATE .)
target_compile_definitions(unit_tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -O0)
target_precompile_headers(unit_tests PRIVATE <filesystem> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h>
  <nlohmann/json.hpp>)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_executable(local_probe models/local/probe.cpp)
target_link_libraries(local_probe PRIVATE evenhand_models)
target_compile_options(local_probe PRIVATE -O0)
set_target_properties(local_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(unit_tests local_probe)
if(EVENHAND_LOCAL)
  add_dependencies(local_probe module_neural module_tokenizer)
endif()

# The manual's worked example must keep compiling.
add_library(example_suite OBJECT ../examples/suite/deference.cpp)
target_link_libraries(example_suite PRIVATE evenhand_suites)
target_compile_options(example_suite PRIVATE -O0)
add_dependencies(unit_tests example_suite)
