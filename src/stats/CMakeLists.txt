find_path(BOOST_MATH_INCLUDE boost/math/distributions/students_t.hpp REQUIRED)
evenhand_library(stats LINK evenhand_domain)
target_include_directories(evenhand_stats SYSTEM PRIVATE ${BOOST_MATH_INCLUDE})
