evenhand_library(neural LINK evenhand_base EXCLUDE "^(torch|kernels)/")
target_compile_definitions(evenhand_neural PRIVATE EVENHAND_LOCAL=$<BOOL:${EVENHAND_LOCAL}>)
if(NOT EVENHAND_LOCAL)
  return()
endif()

# Not find_package(Torch): for a CUDA build it demands the CUDA toolkit, though nothing here is CUDA code.
set(EVENHAND_TORCH "$ENV{CONDA_PREFIX}" CACHE PATH "The libtorch to use: a folder that holds include/ and lib/")
if(NOT EXISTS "${EVENHAND_TORCH}/include/ATen/core/Tensor.h")
  message(FATAL_ERROR "No libtorch in '${EVENHAND_TORCH}'. Set EVENHAND_TORCH, or -DEVENHAND_LOCAL=OFF.")
endif()
set(torch_libraries torch torch_cpu c10)
list(TRANSFORM torch_libraries REPLACE ".+" "${EVENHAND_TORCH}/lib/lib\\0${CMAKE_SHARED_LIBRARY_SUFFIX}")

file(GLOB sources CONFIGURE_DEPENDS torch/*.cpp)
evenhand_module(neural SOURCES ${sources} LINK ${torch_libraries})
target_include_directories(module_neural SYSTEM PRIVATE "${EVENHAND_TORCH}/include")
target_precompile_headers(module_neural PRIVATE <ATen/core/Tensor.h> <filesystem> <map> <span>)
# The time is spent inside libtorch, so optimising this code further only slows the build.
target_compile_options(module_neural PRIVATE -O1)
set_target_properties(module_neural PROPERTIES BUILD_RPATH "${EVENHAND_TORCH}/lib;${CMAKE_BUILD_RPATH}")
if(LINUX)
  # No symbol of libtorch.so is used, but it is what brings in the CUDA kernels.
  target_link_options(module_neural PRIVATE LINKER:--no-as-needed)
endif()

if(LINUX AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # at::parallel_for is a template over OpenMP, and runs on one thread without this.
  target_compile_options(module_neural PRIVATE -fopenmp)
  target_link_options(module_neural PRIVATE -fopenmp)

  # A module for each instruction set, so that no code built for one can be called on a processor that lacks it.
  file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp)
  set(flags_avx2 -mavx2 -mfma)
  set(flags_avx512 -mavx512f -mavx512bw -mfma)
  set(flags_avx512vnni ${flags_avx512} -mavx512vnni)
  foreach(set avx2 avx512 avx512vnni)
    evenhand_module(kernels_${set} SOURCES ${sources})
    # Left to fuse multiplies and adds, the compiler might round a row differently in a smaller tile.
    target_compile_options(module_kernels_${set} PRIVATE ${flags_${set}} -O2 -ffp-contract=off -fno-math-errno)
    add_dependencies(module_neural module_kernels_${set})
  endforeach()
endif()
