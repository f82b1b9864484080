find_package(Threads REQUIRED)
evenhand_library(topics LINK evenhand_base Threads::Threads)
# Fused multiply-adds round differently, and topics must not depend on the processor.
set_target_properties(evenhand_topics PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_compile_options(evenhand_topics PRIVATE -O3 -ffp-contract=off -fno-math-errno -Wno-psabi)
