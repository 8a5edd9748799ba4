# Expands the packed template. It is remade when its sources change, not whenever the program does.
set(fsaverage_folder ${PROJECT_BINARY_DIR}/share/gyrus-home/subjects/fsaverage)
file(GLOB packed_fsaverage ${PROJECT_SOURCE_DIR}/data/fsaverage/*)
add_custom_command(OUTPUT ${fsaverage_folder}/NOTICE
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${fsaverage_folder}
  COMMAND gyrus fsaverage ${fsaverage_folder}
  DEPENDS ${packed_fsaverage} ${PROJECT_SOURCE_DIR}/src/commands/fsaverage.cpp)
add_custom_target(fsaverage ALL DEPENDS ${fsaverage_folder}/NOTICE)
add_dependencies(programs fsaverage)
