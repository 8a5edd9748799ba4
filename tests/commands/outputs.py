"""Reads what the commands write."""

import nibabel as nib
import numpy as np


def voxels(path):
    return np.asarray(nib.load(path).dataobj)


def measures(table):
    rows = [line.split(", ") for line in table.read_text().splitlines() if line.startswith("# Measure")]
    return {row[1]: float(row[3]) for row in rows}
