find_package(CLI11 REQUIRED)
evenhand_library(cli EXCLUDE "^main" LINK evenhand_api evenhand_server)
target_link_libraries(evenhand_cli PRIVATE $<LINK_ONLY:CLI11::CLI11>)
set_source_files_properties(command.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O1
  COMPILE_DEFINITIONS "$<TARGET_PROPERTY:CLI11::CLI11,INTERFACE_COMPILE_DEFINITIONS>")

add_executable(evenhand main.cpp)
if(LINUX AND NOT EVENHAND_SANITIZE)
  # glibc's allocator fragments on large runs. Only a program may choose another, so the Python extension has glibc's.
  find_library(JEMALLOC NAMES jemalloc libjemalloc.so.2 REQUIRED NAMES_PER_DIR)
  target_link_libraries(evenhand PRIVATE -Wl,--push-state,--no-as-needed "${JEMALLOC}" -Wl,--pop-state)
endif()
target_link_libraries(evenhand PRIVATE evenhand_cli)
set_target_properties(evenhand PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
