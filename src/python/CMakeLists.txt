# BUILD/python is the package as the wheel lays it out, made of links, so that tests import it with no installing.
set(site "${PROJECT_BINARY_DIR}/python")
set(package "${site}/evenhand")
file(MAKE_DIRECTORY "${package}")
file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/python"
  "${PROJECT_SOURCE_DIR}/python/*.py" "${PROJECT_SOURCE_DIR}/python/evenhand/*")
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/python/${entry}" "${site}/${entry}" SYMBOLIC)
endforeach()
foreach(folder bin lib)
  file(CREATE_LINK "${PROJECT_BINARY_DIR}/${folder}" "${package}/${folder}" SYMBOLIC)
endforeach()

# All that does not depend on Python's version is in one library, from the objects that the program is made of.
evenhand_library(python EXCLUDE "^module" LINK evenhand_cli)
get_property(libraries GLOBAL PROPERTY EVENHAND_LIBRARIES)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(python_core SHARED ${objects})
target_link_libraries(python_core PRIVATE evenhand_python)
# Its calls stay inside it, whatever else the process has loaded.
target_link_options(python_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions,--exclude-libs,ALL,-z,defs>)
set_target_properties(python_core PROPERTIES OUTPUT_NAME evenhand LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY "${package}")

# One build makes an extension for several Pythons, which FindPython and nanobind's own CMake cannot. The headers are
# in pixi's other environments, which ./dev installs only when it builds these targets.
cmake_path(SET environments NORMALIZE "$ENV{CONDA_PREFIX}/..")
set(nanobind "${environments}python311/lib/python3.11/site-packages/nanobind")
file(CONFIGURE OUTPUT nanobind.cpp CONTENT "#include <nb_combined.cpp>\n")

# python_extension(MINOR SUFFIX): the target extension_3MINOR. Python chooses among the files by their suffixes.
function(python_extension minor suffix)
  set(target extension_3${minor})
  add_library(${target} MODULE module.cpp "${CMAKE_CURRENT_BINARY_DIR}/nanobind.cpp")
  target_include_directories(${target} SYSTEM PRIVATE "${environments}python3${minor}/include/python3.${minor}"
    "${nanobind}/include" "${nanobind}/ext/robin_map/include" "${nanobind}/src")
  target_compile_definitions(${target} PRIVATE NB_COMPACT_ASSERTIONS NB_DOMAIN=evenhand)
  target_compile_options(${target} PRIVATE -O1 -fno-strict-aliasing -fvisibility=hidden)
  target_link_libraries(${target} PRIVATE python_core fmt::fmt $<COMPILE_ONLY:evenhand_python>)
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX "${suffix}"
    LIBRARY_OUTPUT_DIRECTORY "${package}" EXPORT_COMPILE_COMMANDS OFF)
endfunction()

python_extension(10 .cpython-310-x86_64-linux-gnu.so)
python_extension(11 .cpython-311-x86_64-linux-gnu.so)
# nanobind can keep to the stable ABI from 3.12 on. That allows the fewest calls, so it is what clang-tidy checks.
python_extension(12 .abi3.so)
target_compile_definitions(extension_312 PRIVATE Py_LIMITED_API=0x030C0000)
set_target_properties(extension_312 PROPERTIES EXPORT_COMPILE_COMMANDS ON)
