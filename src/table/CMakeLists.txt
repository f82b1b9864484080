find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(Parquet REQUIRED)
find_library(ZSTD zstd REQUIRED)
# The shared libarchive brings in LZO, whose licence would keep it out of the wheel. The static one needs these.
find_library(STATIC_ARCHIVE libarchive.a REQUIRED)
find_library(BZIP2 bz2 REQUIRED)
find_library(LZMA NAMES lzma liblzma.so.5 REQUIRED NAMES_PER_DIR)
find_library(XML2 NAMES xml2 libxml2.so.16 REQUIRED NAMES_PER_DIR)
find_library(ICONV iconv REQUIRED)
find_library(EXPAT expat REQUIRED)
evenhand_library(table EXCLUDE "parquet_module" LINK evenhand_base encoding_detector ICU::uc
  ${STATIC_ARCHIVE} ${BZIP2} ${LZMA} ${XML2} ${ICONV} OpenSSL::Crypto ZLIB::ZLIB ${ZSTD} ${EXPAT})

# Arrow brings dozens of libraries, which would slow every start.
evenhand_module(parquet SOURCES parquet_module.cpp LINK Parquet::parquet_shared nlohmann_json::nlohmann_json)
