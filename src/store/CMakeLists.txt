find_library(SQLITE sqlite3 REQUIRED)
evenhand_library(store LINK evenhand_domain ${SQLITE})
