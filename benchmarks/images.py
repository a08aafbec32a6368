"""Deblurring against scikit-image's `unsupervised_wiener`, on pictures that were not tuned on."""

import sys
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import regbench
from benchmarks.measure import run, seconds, table
from benchmarks.untuned import geometric_mean
from regbench.families.image.family import Image
from regbench.families.image.operators import coarsened, point_spread

PICTURES = (
    "astronaut",
    "chelsea",
    "coffee",
    "grass",
    "rocket",
    "cell",
    "retina",
    "immunohistochemistry",
)
BLURS = (("gaussian", 1.5), ("disc", 2.5), ("motion", 5.0))


def picture(name: str) -> Any:
    """512 × 512, from scikit-image's own samples; a smaller one is continued by its mirror."""
    from skimage import color, data

    image = getattr(data, name)()
    image = color.rgb2gray(image) if image.ndim == 3 else image / 255
    top, left = (max(side - 512, 0) // 2 for side in image.shape)
    return np.pad(image, ((0, 512), (0, 512)), "symmetric")[top : top + 512, left : left + 512]


def main() -> None:
    from skimage.restoration import unsupervised_wiener

    rng, rows, speeds, every = np.random.default_rng(0), [], [], []
    for name in PICTURES:
        fine, ratios = picture(name), []
        for (kind, width), sigma in product(BLURS, (0.03, 0.005)):
            blurred = (
                regbench.ConvolutionOperator(point_spread(kind, 2 * width), fine.shape)
                @ fine.ravel()
            )
            y = coarsened(blurred.reshape(fine.shape), 2) + sigma * rng.standard_normal((256, 256))
            psf, truth = point_spread(kind, width), coarsened(fine, 2).ravel()

            def own(*method: str, psf: Any = psf, y: Any = y) -> Any:
                return regbench.solve(
                    regbench.ConvolutionOperator(psf, y.shape), y, *method
                ).solution

            fits = (
                partial(unsupervised_wiener, y, psf, clip=False, rng=0),
                own,
                partial(own, "h1", "likelihood"),
            )
            peer, *ours = (
                np.linalg.norm(c.ravel() - truth) for c in (fits[0]()[0], fits[1](), fits[2]())
            )
            ratios.append(np.array(ours) / peer)
            if sigma == 0.03:
                peer, *ours = (seconds(fit, 0) for fit in fits)
                speeds.append(np.array(ours) / peer)
        every += ratios
        default, plain = np.transpose(ratios)
        rows.append([name, geometric_mean(default), default.max(), geometric_mean(plain)])
    default, plain = np.transpose(every)
    rows.append(["all", geometric_mean(default), default.max(), geometric_mean(plain)])
    headings = "picture", "default", "its worst", "h1 with likelihood"
    table("The error over unsupervised_wiener's, at 256²", headings, rows)
    spread = np.quantile(speeds, [0, 0.5, 1], axis=0).T
    table(
        "The time over its",
        ("method", "least", "median", "greatest"),
        [[name, *row] for name, row in zip(headings[1::2], spread, strict=True)],
    )
    usages = {b: run(sys.executable, "-m", "benchmarks.images", b) for b in ("periodic", "reflect")}
    rows = [[boundary, usage.wall, usage.megabytes] for boundary, usage in usages.items()]
    table("The default at 2048², in a whole process", ("edges", "seconds", "MB"), rows)


def large(boundary: str) -> None:
    [problem] = Image(phantom="scene", n=512).generate()
    truth = np.kron(problem.truth.coefficients.reshape(512, 512), np.ones((4, 4))).ravel()
    blur = regbench.ConvolutionOperator(point_spread("gaussian", 2), (2048, 2048), boundary)
    regbench.solve(blur, blur @ truth + 0.01 * np.random.default_rng(0).standard_normal(len(truth)))


if __name__ == "__main__":
    large(sys.argv[1]) if sys.argv[1:] else main()
