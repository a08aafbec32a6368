"""Kernels from measurements as they come: with gaps, in a box, with error, or with none."""

import numpy as np
import pytest

import regbench
from regbench.families.operator import pairs as pairs_module
from regbench.families.particles import regression
from tests.helpers import relative

RADIUS, STEP = 1.2, 0.02


def force(r):
    return -6 * np.clip(1 - r / RADIUS, 0, None)


def simulate(box=None, strength=1.0):
    rng = np.random.default_rng(8)
    frames = [rng.uniform(0, 2.8, (50, 9, 2))]
    for _ in range(70):
        towards = frames[-1][:, None] - frames[-1][:, :, None]
        if box:
            towards -= box * np.round(towards / box)
        r = np.linalg.norm(towards, axis=-1, keepdims=True)
        drift = strength * (force(r) * towards / np.maximum(r, 1e-12)).mean(axis=2)
        frames.append(frames[-1] + STEP * drift + 0.03 * rng.standard_normal(drift.shape))
    return np.stack(frames, axis=1)


def track_error(positions, **options):
    r = np.linspace(0.15, RADIUS, 40)
    fit = regbench.learn_particles(positions, STEP, RADIUS, **options)
    assert fit.status == "ok"
    return relative(fit.function(r), force(r))


@pytest.mark.parametrize("share", [0.03, 0.25])
@pytest.mark.parametrize("masked", [False, True])
def test_tracks_with_gaps(share, masked):
    tracks = simulate()
    tracks[np.random.default_rng(1).random(tracks.shape[:3]) < share] = np.nan
    assert track_error(np.ma.masked_invalid(tracks) if masked else tracks) < 0.15


@pytest.mark.parametrize("size", [0.01, 0.05])
def test_error_in_the_positions(size):
    tracks = simulate()
    assert track_error(tracks + size * np.random.default_rng(2).standard_normal(tracks.shape)) < 0.2


@pytest.mark.parametrize("size", [0, 0.05])
def test_tracks_cut_into_pieces_give_the_same_kernel(size, monkeypatch):
    tracks = simulate()
    tracks += size * np.random.default_rng(2).standard_normal(tracks.shape)
    tracks[3, 20:23, 4] = np.nan
    whole = regbench.learn_particles(tracks, STEP, RADIUS, regularizer="h1", selector="gcv")
    monkeypatch.setattr(regression, "BLOCK_ROWS", 200)
    cut = regbench.learn_particles(tracks, STEP, RADIUS, regularizer="h1", selector="gcv")
    assert relative(cut.solution, whole.solution) < 1e-6


def test_too_much_error_in_the_positions_is_refused():
    tracks = simulate()
    with pytest.raises(regbench.InputError, match="error"):
        track_error(tracks + 0.3 * np.random.default_rng(2).standard_normal(tracks.shape))


def test_a_periodic_box():
    tracks = simulate(box=2.8) % 2.8
    assert track_error(tracks, box=2.8) < 0.15
    with pytest.raises(regbench.InputError, match="jump"):
        track_error(tracks)


def test_particles_that_do_not_interact_give_no_ok_kernel():
    assert regbench.learn_particles(simulate(strength=0), STEP, RADIUS).status != "ok"


def pairs(kind, points):
    """Waves are eigenfunctions, and the transform of φ(r) = exp(−3r) on [0, 1] is known."""
    x, k = np.linspace(0, 7, points), 0.9 * np.arange(1, 11)[:, None]
    wave = np.exp(1j * (k * x + k**2))
    transform = (1 - np.exp(-3 - 1j * k)) / (3 + 1j * k)
    factor = {
        "convolution": transform,
        "integral": 2 * transform.real,
        "nonlocal": 2 * transform.real - 2 * (1 - np.exp(-3)) / 3,
    }[kind]
    return wave.real, (factor * wave).real, x


@pytest.mark.parametrize("kind", ["convolution", "integral", "nonlocal"])
@pytest.mark.parametrize("points", [106, 281])
@pytest.mark.parametrize("input_noise", [0, 1e-5, 1e-3])
def test_exact_outputs(kind, points, input_noise):
    u, f, x = pairs(kind, points)
    u += input_noise * np.random.default_rng(3).standard_normal(u.shape)
    # A nonlocal operator is blind to the kernel near 0.
    r = np.linspace(0.15 if kind == "nonlocal" else 0, 0.99, 200)
    found = regbench.learn_operator(u, f, x, kind, 1.0).function(r)
    # Steps of the mesh's width miss this kernel by about that width.
    assert relative(found, np.exp(-3 * r)) < 0.07 + x[1]


@pytest.mark.parametrize("input_noise", [0, 1e-3])
def test_a_long_record_is_reduced_and_gives_the_same_kernel(input_noise, monkeypatch):
    u, f, x = pairs("convolution", 701)
    shakes = np.random.default_rng(3).standard_normal((2, *u.shape))
    measured = u + input_noise * shakes[0], f + 1e-3 * shakes[1], x, "convolution", 1.0
    whole = regbench.learn_operator(*measured, regularizer="h1", selector="gcv")
    monkeypatch.setattr(pairs_module, "MOST_ENTRIES", 200_000)
    reduced = regbench.learn_operator(*measured, regularizer="h1", selector="gcv")
    assert len(reduced.problem.data) < len(whole.problem.data) / 5
    assert relative(reduced.solution, whole.solution) < (0.01 if input_noise else 1e-6)


def test_a_fine_mesh_needs_no_number_of_intervals():
    u, f, x = pairs("convolution", 15_001)
    fit = regbench.learn_operator(u[:, :4600], f[:, :4600], x[:4600], "convolution", 1.0)
    r = np.linspace(0, 0.99, 200)
    assert relative(fit.function(r), np.exp(-3 * r)) < 0.07


def test_outputs_of_other_inputs_give_no_ok_kernel():
    u, f, x = pairs("integral", 141)
    assert regbench.learn_operator(u, f[::-1], x, "integral", 1.0).status != "ok"
