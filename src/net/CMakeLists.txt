find_package(CURL REQUIRED)
evenhand_library(net LINK evenhand_base)
target_link_libraries(evenhand_net PRIVATE $<LINK_ONLY:CURL::libcurl>)
