evenhand_library(explorer LINK evenhand_report)
