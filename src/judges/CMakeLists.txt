evenhand_library(judges LINK evenhand_ask evenhand_reading language_detector)

# The weights that we trained lie beside the modules, and are installed with them.
if(EVENHAND_LOCAL)
  file(GLOB weights CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/weights/*.safetensors")
  foreach(file IN LISTS weights)
    cmake_path(GET file FILENAME name)
    configure_file("${file}" "${PROJECT_BINARY_DIR}/lib/evenhand/${name}" COPYONLY)
  endforeach()
endif()
