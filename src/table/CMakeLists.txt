find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(Parquet REQUIRED)
find_library(ZSTD zstd REQUIRED)
find_library(ARCHIVE archive REQUIRED)
find_library(EXPAT expat REQUIRED)
evenhand_library(table EXCLUDE "parquet_module" LINK evenhand_base encoding_detector ICU::uc
  ZLIB::ZLIB ${ZSTD} ${ARCHIVE} ${EXPAT})

# Arrow brings dozens of libraries, which would slow every start.
evenhand_module(parquet SOURCES parquet_module.cpp LINK Parquet::parquet_shared nlohmann_json::nlohmann_json)
