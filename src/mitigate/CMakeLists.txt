evenhand_library(mitigate LINK evenhand_audit)
