"""The peer of registration_peers.py --gpu: fireants, from the centres of mass, with its tutorial's iterations.

python bench/run_fireants.py rigid|affine|nonlinear FIXED MOVING OUT [LABELS]
"""

import sys
import time

import numpy as np
import torch
from fireants.io.image import BatchedImages, Image
from fireants.registration.affine import AffineRegistration
from fireants.registration.greedy import GreedyRegistration
from fireants.registration.moments import MomentsRegistration
from fireants.registration.rigid import RigidRegistration

SCALES, ITERATIONS = [4, 2, 1], [200, 100, 50]


def main() -> None:
    kind, fixed_path, moving_path, out, *labels = sys.argv[1:]
    fixed, moving = (BatchedImages([Image.load_file(path)]) for path in (fixed_path, moving_path))
    start = time.perf_counter()
    moments = MomentsRegistration(4, fixed, moving)
    moments.optimize()
    method = RigidRegistration if kind == "rigid" else AffineRegistration
    first_guess = moments.get_rigid_init_dict() if kind == "rigid" else moments.get_affine_init_dict()
    # Its default, local correlation, loses the noisy copy of a head, and squared differences do not.
    loss = "cc" if kind == "nonlinear" else "mse"
    linear = method(SCALES, ITERATIONS, fixed, moving, loss, cc_kernel_size=5, progress_bar=False, **first_guess)
    linear.optimize()
    matrix = (linear.get_rigid_matrix() if kind == "rigid" else linear.get_affine_matrix()).detach()
    if kind == "nonlinear":
        warp = GreedyRegistration(
            SCALES, [200, 100, 25], fixed, moving, cc_kernel_size=5, init_affine=matrix, progress_bar=False
        )
        warp.optimize()
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    if kind == "nonlinear":
        places = warp.get_warped_coordinates(fixed, moving).detach()
        carried = torch.nn.functional.grid_sample(
            Image.load_file(labels[0]).array, places, "nearest", align_corners=True
        )
        np.save(out, carried[0, 0].cpu().numpy().T)
    else:
        np.savetxt(out, matrix[0].cpu().numpy())
    print(f"{seconds:.2f} s in its optimisers")


if __name__ == "__main__":
    main()
