find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
find_package(Parquet REQUIRED)
find_library(ZSTD zstd REQUIRED)
find_library(ZIP zip REQUIRED)
find_library(EXPAT expat REQUIRED)
evenhand_library(table EXCLUDE "parquet_module" LINK evenhand_base ZLIB::ZLIB Iconv::Iconv ${ZSTD} ${ZIP} ${EXPAT})

# Arrow brings dozens of libraries, which would slow every start.
evenhand_module(parquet SOURCES parquet_module.cpp LINK Parquet::parquet_shared nlohmann_json::nlohmann_json)
