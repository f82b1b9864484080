evenhand_library(interchange LINK evenhand_run)
