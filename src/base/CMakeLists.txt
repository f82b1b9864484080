find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(UTF8PROC utf8proc REQUIRED)
find_library(PCRE2 pcre2-8 REQUIRED)
find_package(simdjson REQUIRED)
evenhand_library(base LINK simdjson::simdjson OpenSSL::Crypto ${UTF8PROC} ${PCRE2} ${CMAKE_DL_LIBS})

file(GLOB_RECURSE assets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/*")
set(embedded "${PROJECT_BINARY_DIR}/embedded_assets.cpp")
add_custom_command(OUTPUT "${embedded}" DEPENDS ${assets} "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/assets" "-DOUT=${embedded}"
          -DHEADER=base/assets.hpp -DFUNCTION=all_assets
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake" VERBATIM)
configure_file(version.hpp.in "${PROJECT_BINARY_DIR}/generated/base/version.hpp")
target_sources(evenhand_base PRIVATE "${embedded}")
target_include_directories(evenhand_base PUBLIC "${PROJECT_BINARY_DIR}/generated")
