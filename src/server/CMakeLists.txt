find_library(SODIUM sodium REQUIRED)
find_package(Threads REQUIRED)
evenhand_library(server LINK evenhand_explorer Threads::Threads ${SODIUM})
set_source_files_properties(listener.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O1)

# The front end is bundled, and then built into the program as assets/ is.
find_program(NPM npm REQUIRED)
set(web "${PROJECT_SOURCE_DIR}/web")
set(installed "${web}/node_modules/.installed")
add_custom_command(OUTPUT "${installed}" DEPENDS "${web}/package.json" WORKING_DIRECTORY "${web}"
  COMMAND "${NPM}" install --loglevel=error
  COMMAND "${CMAKE_COMMAND}" -E touch "${installed}" VERBATIM)

file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS "${web}/src/*")
set(bundle "${PROJECT_BINARY_DIR}/web")
set(embedded "${PROJECT_BINARY_DIR}/embedded_web.cpp")
add_custom_command(OUTPUT "${embedded}" WORKING_DIRECTORY "${web}"
  DEPENDS "${installed}" ${web_sources} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${bundle}"
  COMMAND "${NPM}" run --silent bundle -- "--outdir=${bundle}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${bundle}" "-DOUT=${embedded}" -DHEADER=server/pages.hpp
          -DFUNCTION=playground::web_files -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake" VERBATIM)
target_sources(evenhand_server PRIVATE "${embedded}")
