# Writes OUT, a source file in which FUNCTION, declared in HEADER, gives every file under ROOT. Run with cmake -P.
file(GLOB_RECURSE names RELATIVE "${ROOT}" "${ROOT}/*")
set(entries "")
foreach(name IN LISTS names)
  file(READ "${ROOT}/${name}" hex HEX)
  file(SIZE "${ROOT}/${name}" size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "  {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${OUT}" "#include \"${HEADER}\"
std::span<const evenhand::Asset> evenhand::${FUNCTION}() {
  static constexpr Asset assets[] = {\n${entries}};
  return assets;
}\n")
