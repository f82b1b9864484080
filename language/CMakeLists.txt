find_program(CARGO cargo REQUIRED)
find_path(DICTIONARIES en_US.dic PATHS "$ENV{CONDA_PREFIX}/share/hunspell_dictionaries" NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS src/*.rs)
set(built "${CMAKE_CURRENT_BINARY_DIR}/release/liblanguage.a")
add_custom_command(OUTPUT "${built}" DEPENDS Cargo.toml ${sources}
  COMMAND "${CMAKE_COMMAND}" -E env "DICTIONARIES=${DICTIONARIES}"
          "${CARGO}" build --quiet --release --target-dir "${CMAKE_CURRENT_BINARY_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Building the Rust language detector" VERBATIM)
add_custom_target(build_language_detector DEPENDS "${built}")

add_library(language_detector INTERFACE)
target_link_libraries(language_detector INTERFACE "${built}" Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(language_detector build_language_detector)
