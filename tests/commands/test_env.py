"""gyrus env, applied by the real shells."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, HOME
from machines import Tree

ODD = 'it\'s "a" $HOME `id` !1 \\n [*] {x ~#;é’'
# How each shell is started, applies what gyrus env prints, and reads a saved script.
SHELLS = {
    "bash": (["bash", "-euc"], 'eval "$(gyrus env {})"', ". ./{}"),
    "dash": (["dash", "-ec"], "eval $(gyrus env {})", ". ./{}"),
    "tcsh": (["tcsh", "-fec"], 'eval "`gyrus env --shell csh {}`"', "source {}"),
    "fish": (["fish", "-Nc"], "gyrus env --shell fish {} | source", "source {}"),
    "pwsh": (["pwsh", "-nop", "-c"], "gyrus env --shell pwsh {} | Out-String | iex", "Get-Content -Raw {} | iex"),
}
LISTS = ("PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH")


class User:
    """Has two toolkits that no search would find, behind the links `odd` and `plain`."""

    def __init__(self, folder, shell):
        self.home, self.shell = folder, shell
        self.odd, self.plain = folder / "x" / ODD, folder / "x/plain"
        self.tree = Tree(folder).toolkit(self.odd, "91.1").toolkit(self.plain, "92.2")
        self.tree.link("odd", self.odd).link("plain", self.plain).link("bin/gyrus", BIN / "gyrus")
        self.variables = {"HOME": str(folder), "LANG": "C.UTF-8", "PATH": f"{folder}/bin:/my {ODD}:/usr/bin:/bin"}

    def after(self, *lines):
        """The variables after these lines; those that start with a dash, and the empty one, are flags of gyrus env."""
        (program, *flags), applying, _ = SHELLS[self.shell]
        script = [applying.format(line) if line[:1] in ("", "-") else line for line in lines]
        words = [shutil.which(program), *flags, "\n".join([*script, "/usr/bin/env -0"])]
        done = subprocess.run(words, cwd=self.home, env=self.variables, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        pairs = (entry.split("=", 1) for entry in done.stdout.split("\0")[:-1])
        return {name: value.split(":") if name in LISTS else value for name, value in pairs if name != "_"}

    def save(self, name, shell, *flags):
        words = [BIN / "gyrus", "env", "--shell", shell, *flags]
        self.tree.put(name, subprocess.check_output(words, cwd=self.home, env=self.variables, text=True))


@pytest.fixture(params=[name for name in SHELLS if name != "pwsh" or shutil.which(name)])
def user(request, tmp_path):
    return User(tmp_path, request.param)


def test_twice_is_once_and_a_switch_leaves_no_trace(user):
    user.variables |= {"LD_LIBRARY_PATH": f"/my {ODD}:{user.home}/plain/lib64/stubs", "CUDACXX": "old"}
    own = user.after()["PATH"]
    once = user.after("--cuda odd")
    assert once["PATH"] == [f"{user.odd}/bin", str(BIN), *own]
    assert once["LD_LIBRARY_PATH"] == [f"{user.odd}/lib64", f"/my {ODD}"]
    assert (once["CUDA_HOME"], once["CUDACXX"]) == (str(user.odd), f"{user.odd}/bin/nvcc")
    assert "FREESURFER_HOME" not in once
    assert user.after("--cuda odd", "--cuda 91", "") == once
    assert user.after("--cuda plain", "--cuda odd") == once
    assert user.after("--cuda odd", "--cuda plain/bin/nvcc") == user.after("--cuda plain")


def test_saved_scripts_switch_and_keep_later_entries(user):
    name = {"dash": "sh"}.get(user.shell, user.shell)
    user.save("a", name, "--cuda", "odd")
    user.save("b", name, "--cuda", "plain")
    user.variables["PATH"] += ":/added/later"
    first, second = (SHELLS[user.shell][2].format(script) for script in "ab")
    assert user.after(first, second, second) == user.after("--cuda plain")


def test_tools_adds_the_plain_names_and_keeps_a_freesurfer_home(user):
    found = user.after("--tools --cuda plain", "--tools")
    assert found == user.after("--tools --cuda plain")
    assert (Path(found["PATH"][0]) / "recon-all").exists() and found["FREESURFER_HOME"] == str(HOME)
    user.variables["FREESURFER_HOME"] = "/opt/freesurfer"
    assert user.after("--tools")["FREESURFER_HOME"] == "/opt/freesurfer"


def test_a_switch_removes_a_toolkit_set_by_hand_but_not_an_active_conda(tmp_path):
    user = User(tmp_path, "bash")
    user.tree.conda("conda", "93.3")
    user.variables["PATH"] = f"{tmp_path}/conda/bin:{tmp_path}/plain/bin/:" + user.variables["PATH"]
    assert user.after("")["LD_LIBRARY_PATH"] == [f"{tmp_path}/conda/targets/x86_64-linux/lib"]
    found = user.after("", "--cuda odd")
    assert found["PATH"][:4] == [f"{user.odd}/bin", str(BIN), f"{tmp_path}/conda/bin", f"{tmp_path}/bin"]
    assert found["LD_LIBRARY_PATH"] == [f"{user.odd}/lib64"]


def test_a_modulefile_loads_switches_and_unloads(tmp_path):
    user = User(tmp_path, "bash")
    for name in ("odd", "plain"):
        user.save(f"modules/gyrus/{name}", "modulefile", "--tools", "--cuda", name)
    start = ("set +u", ". /usr/share/modules/init/bash", "module use modules")
    own = user.after(*start)
    loaded = user.after(*start, "module load gyrus/plain", "module -s switch gyrus/odd", "module load gyrus/odd")
    assert loaded["PATH"][1:] == [f"{user.odd}/bin", str(BIN), *own["PATH"]]
    assert (loaded["CUDA_HOME"], loaded["FREESURFER_HOME"]) == (str(user.odd), str(HOME))
    assert user.after(*start, "module load gyrus/odd", "module unload gyrus") | {"LOADEDMODULES": ""} == own


def test_what_cannot_work_is_refused(run, tmp_path):
    Tree(tmp_path).toolkit("a:b", "91.1")
    for flags, cause in [
        (("--shell", "cmd"), "fish"),
        (("--cuda", "."), "no CUDA toolkit"),
        (("--cuda", "a:b"), "colon"),
    ]:
        refusal = run("gyrus", "env", *flags, fails=True)
        assert cause in refusal.stderr and refusal.stdout == ""
