#include "setup/shells.h"

#include <map>

#include "io/path.h"

namespace gyrus::setup {
namespace {

const std::map<std::string, Shell> shell_names{{"sh", Shell::sh},
                                               {"bash", Shell::sh},
                                               {"zsh", Shell::sh},
                                               {"csh", Shell::csh},
                                               {"tcsh", Shell::csh},
                                               {"fish", Shell::fish},
                                               {"pwsh", Shell::powershell},
                                               {"powershell", Shell::powershell},
                                               {"modulefile", Shell::modulefile}};

// Every statement for sh and csh ends in a semicolon, since eval may get the lines joined into one.

/// Prints $1, and then the entries of $3 that are in neither $1 nor $2.
const std::string sh_function = R"sh(gyrus_list() ( list=$1; rest=${3:+$3:}; while [ -n "$rest" ]; do
  entry=${rest%%:*}; rest=${rest#*:}; key=${entry%/};
  case ":$1:$2:" in *":${key:-.}:"*) ;; *) list=${list:+$list:}$entry ;; esac; done; printf '%s\n' "$list" );
)sh";

std::string sh_call(const ListChange& change, bool switches) {
  return format(R"(gyrus_list {} {}{} "${{{}-}}")", shell_line({join(change.first, ":")}),
                shell_line({join(change.removed, ":")}),
                switches ? format(R"(:"${{{}-}}")", toolkit_folders_variable) : "", change.name);
}

std::string quoted_list(Shell shell, const Paths& paths, const std::string& separator) {
  Paths words;
  for (const std::string& path : paths) words.push_back(quoted(shell, path));
  return join(words, separator);
}

std::string list_statement(Shell shell, const ListChange& change, bool switches) {
  Paths unwanted = change.first;
  unwanted.insert(unwanted.end(), change.removed.begin(), change.removed.end());
  const std::string& earlier = toolkit_folders_variable;
  switch (shell) {
    case Shell::sh:
      return format("export {}=\"$({})\";\n", change.name, sh_call(change, switches));
    case Shell::csh:
      // csh cannot loop inside an eval, so sh does the work.
      return format(
          "setenv GYRUS_CALL {};\nsetenv {} \"`( printenv GYRUS_FUNCTION; printenv GYRUS_CALL ) | /bin/sh`\";\n",
          quoted(shell, sh_call(change, switches)), change.name);
    case Shell::fish:
      return format(
          "set -gx --path {0} {1} (for gyrus_entry in ${0}; contains -- (string trim -r -c / -- $gyrus_entry) {2}{3}; "
          "or printf '%s\\n' $gyrus_entry; end);\n",
          change.name, quoted_list(shell, change.first, " "), quoted_list(shell, unwanted, " "),
          switches ? format(" (string split -n : -- \"${}\")", earlier) : "");
    case Shell::powershell:
      return format(
          "$env:{0} = (@({1}) + @(\"$env:{0}\" -split ':' | Where-Object {{ $_ -and $_.TrimEnd('/') -cnotin "
          "(@({2}){3}) }})) -join ':';\n",
          change.name, quoted_list(shell, change.first, ", "), quoted_list(shell, unwanted, ", "),
          switches ? format(" + \"$env:{}\".Split(':')", earlier) : "");
    case Shell::modulefile:
      break;
  }
  std::string lines;
  for (const std::string& path : change.removed)
    lines += format("remove-path {} {}\n", change.name, quoted(shell, path));
  if (!change.first.empty())
    lines += format("prepend-path {} {}\n", change.name, quoted(shell, join(change.first, ":")));
  return lines;
}

std::string default_statement(Shell shell, const std::string& name, const std::string& value) {
  const std::string setting = assignment(shell, name, value);
  switch (shell) {
    case Shell::sh:
      return format("[ -n \"${{{}-}}\" ] || {};\n", name, setting);
    case Shell::csh:
      return format("if ( $?{} == 0 ) {};\n", name, setting);
    case Shell::fish:
      return format("test -n \"${}\"; or {};\n", name, setting);
    case Shell::powershell:
      return format("if (-not $env:{}) {{ {} }};\n", name, setting);
    case Shell::modulefile:
      break;
  }
  // The second test lets an unload take it away again.
  return format("if {{![info exists env({0})] || $env({0}) eq {1}}} {{ {2} }}\n", name, quoted(shell, value), setting);
}

}  // namespace

Shell shell_named(const std::string& name) {
  const auto found = shell_names.find(lower_case(name));
  if (found == shell_names.end())
    throw Error("--shell {} is not known; give sh, csh, fish, powershell or modulefile", name);
  return found->second;
}

Shell login_shell() {
  const auto found = shell_names.find(file_name_of(variable("SHELL")));
  return found == shell_names.end() ? Shell::sh : found->second;
}

std::string quoted(Shell shell, const std::string& text) {
  std::string word = text;
  switch (shell) {
    case Shell::sh:
      return shell_line({text});
    case Shell::csh:
      // Quotes do not stop its history.
      return replace_all(shell_line({text}), "!", "'\\!'");
    case Shell::fish:
      return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
    case Shell::powershell:
      for (const char* mark : {"'", "‘", "’", "‚", "‛"}) word = replace_all(word, mark, format("{0}{0}", mark));
      return "'" + word + "'";
    case Shell::modulefile:
      break;
  }
  for (const char* mark : {"\\", "\"", "$", "[", "]", "{", "}"}) word = replace_all(word, mark, format("\\{}", mark));
  return '"' + word + '"';
}

std::string assignment(Shell shell, const std::string& name, const std::string& value) {
  const std::string word = quoted(shell, value);
  if (shell == Shell::sh) return format("export {}={}", name, word);
  if (shell == Shell::powershell) return format("$env:{} = {}", name, word);
  return format("{} {} {}", shell == Shell::fish ? "set -gx" : "setenv", name, word);
}

std::string applying(Shell shell, const std::vector<std::string>& flags) {
  const std::string words = quoted_list(shell, flags, " ");
  if (shell == Shell::csh) return format("eval \"`gyrus env --shell csh {}`\"", words);
  if (shell == Shell::fish) return format("gyrus env --shell fish {} | source", words);
  if (shell == Shell::powershell)
    return format("gyrus env --shell powershell {} | Out-String | Invoke-Expression", words);
  return format("eval \"$(gyrus env {})\"", words);
}

std::string script_of(const Settings& settings, Shell shell) {
  std::string script;
  if (shell == Shell::sh) script = sh_function;
  if (shell == Shell::csh) script = assignment(shell, "GYRUS_FUNCTION", join(split(sh_function), " ")) + ";\n";
  if (shell == Shell::modulefile)
    script = "#%Module1.0\nmodule-whatis \"gyrus and its CUDA toolkit\"\nconflict gyrus\n";
  for (const ListChange& change : settings.lists)
    script += list_statement(shell, change, settings.toolkit_folders.has_value());
  if (shell == Shell::sh) script += "unset -f gyrus_list;\n";
  if (shell == Shell::csh) script += "unsetenv GYRUS_FUNCTION;\nunsetenv GYRUS_CALL;\n";

  auto values = settings.values;
  if (settings.toolkit_folders) values.emplace_back(toolkit_folders_variable, join(*settings.toolkit_folders, ":"));
  for (const auto& [name, value] : values)
    script += assignment(shell, name, value) + (shell == Shell::modulefile ? "\n" : ";\n");
  for (const auto& [name, value] : settings.defaults) script += default_statement(shell, name, value);
  return script;
}

}  // namespace gyrus::setup
