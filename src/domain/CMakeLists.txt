evenhand_library(domain LINK evenhand_base)
