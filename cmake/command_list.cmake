# Writes tool_commands(), which calls the function that each file of src/commands is named after.
file(GLOB command_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/commands/*.cpp)
set(declarations "")
set(calls "")
foreach(source IN LISTS command_sources)
  get_filename_component(name ${source} NAME_WE)
  string(APPEND declarations "Command ${name}();\n")
  string(APPEND calls "commands::${name}(), ")
endforeach()
set(command_list ${PROJECT_BINARY_DIR}/generated/command_list.cpp)
file(CONFIGURE OUTPUT ${command_list} @ONLY CONTENT [[
#include "cli/command.h"
namespace gyrus::commands {
@declarations@}
const std::vector<gyrus::Command>& gyrus::tool_commands() {
  static const std::vector<Command> list{@calls@};
  return list;
}
]])
