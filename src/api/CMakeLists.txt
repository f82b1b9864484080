evenhand_library(api LINK evenhand_studies)
