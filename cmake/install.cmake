# bin/evenhand finds its modules in ../lib/evenhand, so these places are fixed.
install(TARGETS evenhand RUNTIME DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/evenhand" DESTINATION lib USE_SOURCE_PERMISSIONS)

# The program writes its own completions, from its commands.
set(shells bash zsh fish)
set(places bash-completion/completions/evenhand zsh/site-functions/_evenhand fish/vendor_completions.d/evenhand.fish)
foreach(shell place IN ZIP_LISTS shells places)
  set(script "${PROJECT_BINARY_DIR}/completions/${shell}")
  cmake_path(GET place PARENT_PATH folder)
  cmake_path(GET place FILENAME name)
  install(CODE "file(MAKE_DIRECTORY \"${PROJECT_BINARY_DIR}/completions\")
    execute_process(COMMAND \"$<TARGET_FILE:evenhand>\" completions ${shell} OUTPUT_FILE \"${script}\"
      COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES "${script}" DESTINATION share/${folder} RENAME ${name})
endforeach()

install(FILES LICENSE README.md DESTINATION share/doc/evenhand)
install(DIRECTORY language/licences DESTINATION share/doc/evenhand)
install(DIRECTORY docs examples DESTINATION share/doc/evenhand PATTERN .evenhand EXCLUDE PATTERN __pycache__ EXCLUDE)
