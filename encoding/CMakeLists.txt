find_program(CARGO cargo REQUIRED)
find_package(Threads REQUIRED)
set(built "${CMAKE_CURRENT_BINARY_DIR}/release/libencoding.a")
add_custom_command(OUTPUT "${built}" DEPENDS Cargo.toml src/lib.rs
  COMMAND "${CARGO}" build --quiet --release --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Building the Rust encoding detector" VERBATIM)
add_custom_target(build_encoding_detector DEPENDS "${built}")

add_library(encoding_detector INTERFACE)
target_link_libraries(encoding_detector INTERFACE "${built}" Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(encoding_detector build_encoding_detector)
