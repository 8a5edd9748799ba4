"""Times single commands, start to exit, in a copy of a finished subject folder. Prints the median of three.

    python bench/tools.py SUBJECT [--gpu] [--patch PATCH] [--only-table]

PATCH is a patch for mris_flatten, with its ?h.smoothwm beside it. --gpu times both back ends, and records them.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from results import FREESURFER, record
from timing import BIN, median_of_three, timed

PLACE = (
    "mris_place_surface --adgws-in ../surf/autodet.gw.stats.lh.dat --wm wm.mgz --invol brain.finalsurfs.mgz "
    "--seg aseg.presurf.mgz --lh --rip-label ../label/lh.cortex.label "
)
LINES = {
    "mri_watershed": "mri_watershed -T1 -brain_atlas default transforms/talairach_with_skull.lta T1.mgz out.mgz",
    "mri_synthstrip": "mri_synthstrip -i orig.mgz -m out.mgz",
    "mri_em_register": "mri_em_register -uns 3 -mask brainmask.mgz nu.mgz default out.lta",
    "mri_ca_normalize": "mri_ca_normalize -mask brainmask.mgz nu.mgz default transforms/talairach.lta out.mgz",
    "mri_ca_register": "mri_ca_register -T transforms/talairach.lta norm.mgz default out.m3z",
    "mri_ca_label": "mri_ca_label -prior 0.5 -align norm.mgz transforms/talairach.m3z default out.mgz",
    "mri_net_label": "mri_net_label nu.mgz transforms/talairach.xfm out.mgz",
    "mri_robust_register": "mri_robust_register --mov moved.mgz --dst nu.mgz --lta out.lta --satit --iscale",
    "mris_fix_topology": "mris_fix_topology -orig orig.nofix -out out -ga copy lh",
    "mris_place_surface, white": PLACE + "--white --i ../surf/lh.white.preaparc --o ../surf/lh.out",
    "mris_place_surface, pial": PLACE + "--pial --i ../surf/lh.white --o ../surf/lh.out",
    "mris_inflate": "mris_inflate ../surf/lh.smoothwm ../surf/lh.out",
    "mris_sphere": "mris_sphere ../surf/lh.inflated ../surf/lh.out",
    "mris_register": "mris_register -curv ../surf/lh.sphere default ../surf/lh.out",
    "mris_volmask": "mris_volmask --aseg_name aseg.presurf copy",
}
TURN = "MNI Transform File\nLinear_Transform =\n0.9848 -0.1736 0 5\n0.1736 0.9848 0 -8\n0 0 1 3;\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subject", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--patch", type=Path)
    parser.add_argument("--only-table", action="store_true", help="only the rows of the table in docs/performance.md")
    arguments = parser.parse_args()
    commands = {title: line.split() for title, line in LINES.items() if title in FREESURFER or not arguments.only_table}
    if arguments.patch:
        commands["mris_flatten"] = ["mris_flatten", str(arguments.patch.resolve()), "./lh.flat"]
    with tempfile.TemporaryDirectory() as subjects:
        shutil.copytree(arguments.subject, f"{subjects}/copy")
        os.environ["SUBJECTS_DIR"] = subjects
        os.chdir(f"{subjects}/copy/mri")
        Path("turn.xfm").write_text(TURN)
        timed([BIN / "mri_convert", "-at", "turn.xfm", "nu.mgz", "moved.mgz"])
        print("| Command | CPU, s | GPU, s |\n|---|---:|---:|")
        for title, (name, *words) in commands.items():
            cpu = median_of_three([BIN / name, *words]).wall
            gpu = median_of_three([BIN / f"{name}_cuda", *words]).wall if arguments.gpu else None
            print(f"| {title} | {cpu:.2f} | {f'{gpu:.2f}' if gpu else ''} |", flush=True)
            if gpu:
                record(title, cpu_seconds=cpu, gpu_seconds=gpu)


if __name__ == "__main__":
    main()
