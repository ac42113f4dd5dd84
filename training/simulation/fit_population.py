"""Fits `population.json`, the figures from which walkers are drawn, to freely licensed measurements.

    python -m training.simulation.fit_population FOLDER

FOLDER holds `ansur2.npz`, `schreiber.npz`, `cmu.npz` and `leg_angles.npz`, which the model card describes.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch

from training.simulation import body
from training.simulation.angles import ANGLES, ARM_SWING, TERMS, to_angles, waves
from training.simulation.motion import load_motion
from training.simulation.population import FILE

FACTORS = 12
GRAVITY = 9.81
SCHREIBER_SHARE = 0.65  # of the variance between people: CMU's walks repeat a few people, on one skeleton
THIGH, KNEE = ANGLES.index("thigh"), ANGLES.index("knee")


def fit_builds(path: Path) -> np.ndarray:
    """The Cholesky factor of the covariance of log lengths: each kind of bone, then the body mass index."""
    with np.load(path) as file:
        of = dict(zip(file["names"], file["values"].T.astype(float), strict=True))
    hip, knee, shoulder = (of[f"{name}height"] for name in ("trochanterion", "lateralfemoralepicondyle", "acromial"))
    across = [of["hipbreadth"], of["biacromialbreadth"] + of["bideltoidbreadth"], of["headbreadth"]]
    # An estimator's shoulder is the joint, about 4 cm below the acromion.
    midline = [shoulder - 40 - hip, of["stature"] - of["tragiontopofhead"] - shoulder + 40, of["headlength"]]
    limbs = [of["acromionradialelength"], of["radialestylionlength"], hip - knee, knee - of["lateralmalleolusheight"]]
    return np.linalg.cholesky(np.cov(np.log([*across, *midline, *limbs, of["weightkg"] / of["stature"] ** 2])))


def fourier_terms(angles: torch.Tensor, strides: torch.Tensor) -> torch.Tensor:
    """Angles [side, angle, T] at the times `strides` [T] → [side, angle, TERMS], each side in its own phase."""
    apart = angles[0, THIGH] - angles[1, THIGH]
    terms = torch.linalg.lstsq(waves(2 * torch.pi * strides).T, apart[:, None]).solution[:, 0]
    phase = 2 * torch.pi * strides - terms[1 + TERMS // 2].atan2(terms[1])
    return torch.linalg.lstsq(waves(torch.stack([phase, phase + torch.pi])).mT, angles.mT).solution.mT


def manners(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Each walk's manner [N, side, value], and the logarithm of its speed in Froude's scaling."""
    motion, rows, paces = load_motion(path), [], []
    with np.load(path) as file:
        speeds = file["speed"]
    for walk, speed in zip(motion.walks(), speeds, strict=True):
        bones = body.to_bones(walk.double())
        angles, seconds = to_angles(bones[None])[0], torch.arange(len(walk)).double() / motion.fps
        slowest = max(0.6, 0.95 / float(seconds[-1]))  # less than one stride would fit anything
        rates, legs = torch.linspace(slowest, 1.4, 321).double(), angles[:, [THIGH, KNEE]].flatten(0, 1).T
        basis = waves(2 * torch.pi * rates[:, None] * seconds).mT
        rate = rates[(basis @ basis.pinverse() @ legs - legs).square().sum((1, 2)).argmin()]
        curves = fourier_terms(angles, rate * seconds)
        swing = (curves[:, 0, 1:] + curves[:, 1, 1:] / 2).norm(dim=1).clamp(min=3)  # of the wrist about the shoulder
        curves[:, ARM_SWING, 1:] /= swing[:, None, None]
        leg = body.lengths(bones)[:, body.LEGS].mean(0).sum() / 2
        cadence = (2 * rate * (leg / GRAVITY).sqrt()).log().expand(2)
        rows.append(torch.cat([curves.flatten(1), swing.log()[:, None], cadence[:, None]], 1).numpy())
        paces.append(np.log(speed / np.sqrt(GRAVITY * float(leg))))
    return np.array(rows), np.array(paces)


def leg_spread(path: Path) -> np.ndarray:
    """The spread between people [2, TERMS - 1] of the thigh's and knee's harmonics."""
    with np.load(path) as file:
        columns = [list(file["names"]).index(name) for name in ("LHipZ", "LKneeZ")]
        left = torch.from_numpy(file["degrees"][:, :100, columns]).double().mT
    angles = torch.zeros(len(left), 2, len(ANGLES), 100).double()
    angles[:, :, [THIGH, KNEE]] = torch.stack([left, left.roll(50, -1)], 1)
    terms = torch.stack([fourier_terms(person, torch.arange(100).double() / 100) for person in angles])
    return terms[:, 0, [THIGH, KNEE], 1:].std(0).numpy()


def fit(folder: Path) -> dict[str, np.ndarray]:
    (paired, paces), (cmu, cmu_paces) = manners(folder / "schreiber.npz"), manners(folder / "cmu.npz")
    own, fast, faster = paired[::2], paired[1::2], paces[1::2] - paces[::2]
    by_pace = faster @ (fast - own).mean(1) / (faster @ faster)
    # Everyone is moved to one pace, and a fast walk is a second look at its walker.
    people = (paired - (paces - paces[::2].mean())[:, None, None] * by_pace).reshape(-1, 2, *own.shape[1:]).mean(1)
    cmu = cmu - cmu_paces[:, None, None] * by_pace
    sets = ((people, SCHREIBER_SHARE), (cmu, 1 - SCHREIBER_SHARE))
    deviations = np.concatenate([(rows - rows.mean(0)) * np.sqrt(share / (len(rows) - 1)) for rows, share in sets])
    symmetric, asymmetric = deviations.mean(1), np.diff(deviations, axis=1)[:, 0] / 2
    spread = np.linalg.norm(symmetric, axis=0)
    _, strengths, directions = np.linalg.svd(symmetric / np.maximum(spread, 1e-6), full_matrices=False)
    loadings = strengths[:FACTORS, None] * directions[:FACTORS]
    loadings *= np.sign(loadings.sum(1, keepdims=True))
    legs = spread[:-2].reshape(-1, TERMS)[THIGH : KNEE + 1, 1:]
    legs[:] = np.sqrt((2 * legs**2 + leg_spread(folder / "leg_angles.npz") ** 2) / 3)
    return {
        "build": fit_builds(folder / "ansur2.npz"),
        "mean": people.mean((0, 1)),
        "by_pace": by_pace,
        "spread": spread,
        "asymmetry": np.linalg.norm(asymmetric, axis=0),
        "loadings": loadings.round(2),
    }


if __name__ == "__main__":
    figures = {name: (values.round(4) + 0.0).tolist() for name, values in fit(Path(sys.argv[1])).items()}
    lines = [f'"{name}":{json.dumps(values, separators=(",", ":"))}' for name, values in figures.items()]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
