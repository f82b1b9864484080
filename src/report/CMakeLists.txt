evenhand_library(report LINK evenhand_cluster)
