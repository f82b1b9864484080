evenhand_library(analysis LINK evenhand_suites)
