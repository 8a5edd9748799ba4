"""Each machine's benchmarks record their figures in bench/results/MACHINE.json (or in the folder BENCH_RESULTS).

    python bench/results.py

merges those files into the table of docs/performance.md.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
FOLDER = Path(os.environ.get("BENCH_RESULTS", ROOT / "bench/results"))
PAGE = ROOT / "docs/performance.md"
START, END = "<!-- bench/results.py writes this table -->", "<!-- up to here -->"
# The rows, with FreeSurfer's published times; docs/performance.md gives their sources.
FREESURFER = {
    "mri_em_register": "9 min",
    "mri_ca_register": "152 min",
    "mri_watershed": "24 s",
    "mri_synthstrip": "",
    "mri_ca_label": "72 min",
    "mri_robust_register": "",
    "mri_glmfit, Monte Carlo": "600 min",
    "mri_glmfit, permutation": "300 min",
    "mris_fix_topology": "34 min",
    "mris_sphere": "28 min",
    "mris_inflate": "30 s",
    "mris_flatten": "1 to 2 h",
    "mris_volmask": "13 min",
    "recon-all": "7.7 h",
}


def machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = f"{os.cpu_count()} cores of " + re.sub(r"\(\w+\)| Processor| CPU", "", model[0])
    if not shutil.which("nvidia-smi"):
        return name
    card = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader", "--id=0"], text=True)
    return f"{card.strip()} with {name}"


def record(tool: str, **figures: Any) -> None:
    """The table shows gpu_seconds and cpu_seconds, accuracy (text), and peer with peer_ratio and peer_unfinished."""
    path = FOLDER / (re.sub(r"\W+", "-", machine().lower()) + ".json")
    results: dict[str, Any] = json.loads(path.read_text()) if path.exists() else {"machine": machine(), "tools": {}}
    rounded = {key: float(f"{value:.4g}") if isinstance(value, float) else value for key, value in figures.items()}
    results["tools"].setdefault(tool, {}).update(rounded)
    FOLDER.mkdir(exist_ok=True)
    path.with_suffix(".tmp").write_text(json.dumps(results, indent=1, sort_keys=True) + "\n")
    path.with_suffix(".tmp").rename(path)


def row(tool: str, machines: list[dict[str, Any]]) -> str:
    def first_with(key: str) -> dict[str, Any]:
        return next((each["tools"][tool] for each in machines if key in each["tools"].get(tool, {})), {})

    times, peer = first_with("gpu_seconds"), first_with("peer")
    cells = [tool, "", "", "", first_with("accuracy").get("accuracy", ""), "", FREESURFER[tool]]
    if times:
        cpu, gpu = times["cpu_seconds"], times["gpu_seconds"]
        cells[1:4] = f"{cpu:.2f}", f"{gpu:.2f}", f"{cpu / gpu:.1f}"
    if peer:
        cells[5] = f"{'over ' * peer.get('peer_unfinished', False)}{peer['peer_ratio']:.0f} ({peer['peer']})"
    return "| " + " | ".join(cells) + " |"


def table() -> str:
    machines = [json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))]

    def where(key: str) -> str:
        return " and ".join(m["machine"] for m in machines if any(key in figures for figures in m["tools"].values()))

    heading = [
        f"Times: {where('gpu_seconds')}. Peers: {where('peer')}.",
        "",
        "| Tool | CPU, s | GPU, s | CPU over GPU | Accuracy | Peer's time over our CPU path's "
        "| FreeSurfer, on other hardware |",
        "|---|---:|---:|---:|---|---|---:|",
    ]
    return "\n".join([*heading, *(row(tool, machines) for tool in FREESURFER)])


def page_with_table() -> str:
    before, rest = PAGE.read_text().split(START)
    return f"{before}{START}\n\n{table()}\n\n{END}{rest.split(END)[1]}"


if __name__ == "__main__":
    PAGE.write_text(page_with_table())
