"""Moves points by gradient descent until their hologram matches a given one: ./dev python examples/fit_points.py"""

import torch

import holosum

SIZE, PITCH, WAVELENGTH, STEPS = 256, 8e-6, 532e-9, 400
device = "cuda" if torch.cuda.is_available() else "cpu"
bench = holosum.Evaluator(size=(SIZE, SIZE), pitch=PITCH, wavelength=WAVELENGTH)
torch.manual_seed(0)


def hologram(points: torch.Tensor, phase: torch.Tensor) -> torch.Tensor:
    # A step of half a wavelength in depth would turn a wave's phase right over. Counted at the hologram's middle, the
    # phase stays put while the point moves.
    field: torch.Tensor = bench.evaluate(points, 1, phase - 2 * torch.pi / WAVELENGTH * points.norm(dim=1))
    return field


# The given hologram is of a tilted ring, 100 mm behind it.
angle = torch.arange(12, dtype=torch.float64, device=device) * torch.pi / 6
ring = torch.stack([6e-4 * angle.cos(), 6e-4 * angle.sin(), 5e-3 * angle.sin() - 0.1], dim=1)
given = hologram(ring, 3 * angle)

# A point finds its place only from within its own blur. Light from the middle of the hologram is the most blurred, so
# the fit starts there and widens. Moves are counted in the first blur's width and depth.
blur = torch.tensor([6e-5, 6e-5, 4e-3], device=device)
moves = (2 * torch.rand_like(ring) - 1).requires_grad_()
phase = torch.zeros_like(angle, requires_grad=True)
optimiser = torch.optim.Adam([{"params": moves, "lr": 0.05}, {"params": phase, "lr": 0.3}], betas=(0.9, 0.9))
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
across = torch.linspace(-1, 1, SIZE, device=device)
for step in range(STEPS + 1):
    window = torch.exp(-(across[:, None] ** 2 + across**2) / (0.2 + 2 * (step / STEPS) ** 2) ** 2)
    difference = hologram(ring + moves * blur, phase) - given
    loss = (window * difference.abs() ** 2).sum() / (window * given.abs() ** 2).sum()
    if step % 100 == 0:
        x, y, z = (1e6 * moves * blur).abs().amax(dim=0).tolist()
        print(
            f"step {step:3}: misfit {loss.item() ** 0.5:.4f}, off by up to {max(x, y):.2f} um across, {z:.0f} um in z"
        )
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    schedule.step()
