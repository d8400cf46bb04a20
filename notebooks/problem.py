# %% [markdown]
# # The problem and its derivatives
#
# A positive semidefinite matrix $M^* = ZZ^\top$ has size $n$ and rank $r$. We see its entries on a
# symmetric set $\Omega$, and want the rest. The Burer–Monteiro approach looks for an $n \times r$
# factor $X$ that minimises the paper's equation (2),
#
# $$f(X) = \|R\|_F^2, \qquad R = (XX^\top - M^*)_\Omega,$$
#
# where the subscript sets every unobserved entry to zero. All that follows rests on two derivatives.
#
# > **Equations (6) and (7).** The gradient is printed as $\nabla f(X) = 2RX$. The curvature along a direction $\Delta$ is
# >
# > $$\Delta : \nabla^2 f(X) : \Delta = 4\langle R, \Delta\Delta^\top\rangle + 2\|(X\Delta^\top + \Delta X^\top)_\Omega\|_F^2.$$
#
# To derive them, put $X + t\Delta$ into $f$. The residual becomes
# $R + t(X\Delta^\top + \Delta X^\top)_\Omega + t^2(\Delta\Delta^\top)_\Omega$. In its squared norm, the
# coefficient of $t^2$ is half of (7). The coefficient of $t$ is $4\langle RX, \Delta\rangle$, because $R$ is
# symmetric. So we expect the constant in (6) to be 4.

# %% tags=["parameters"]
n = 6  # size of the matrix
rank = 2  # columns of the factor
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np

import bmmc

bmmc.plot.use_style()

# %% [markdown]
# ## The smallest case
#
# A `Problem` holds the observed entries and nothing else. NaN marks an entry that we do not see.
# Here $z = (1, 2)$ fits, and the missing entry must be 4.

# %%
small = bmmc.Problem([[1, 2], [2, np.nan]], rank=1)
print("f(1, 2) =", small.value([[1], [2]]))
print("f(1, 1) =", small.value([[1], [1]]))

# %% [markdown]
# Both triangles count, so at $x = (1, 1)$ the one wrong entry costs twice.
#
# ## Checking the derivatives
#
# Take a random truth, mask, point and direction. If a Taylor polynomial of degree $k$ is right, its
# error falls like $t^{k+1}$. A wrong constant shows at once as a wrong slope.

# %%
rng = np.random.default_rng(seed)
z, x, delta = rng.standard_normal((3, n, rank))
upper = np.triu(rng.random((n, n)) < 0.6)
mask = upper | upper.T | np.eye(n, dtype=bool)
problem = bmmc.Instance(z, mask).problem

R = mask * (x @ x.T - z @ z.T)
slope = np.vdot(problem.gradient(x), delta)
printed_slope = np.vdot(2 * R @ x, delta)
curvature = 4 * np.vdot(R, delta @ delta.T) + 2 * np.sum(
    (mask * (x @ delta.T + delta @ x.T)) ** 2
)

# %%
t = np.geomspace(1e-4, 1e-1, 16)
change = problem.value(x + t[:, None, None] * delta) - problem.value(x)
errors = {
    "gradient $2RX$, as printed": abs(change - t * printed_slope),
    "gradient $4RX$": abs(change - t * slope),
    "gradient $4RX$ and equation (7)": abs(change - t * slope - t**2 * curvature / 2),
}
for power, (label, error) in enumerate(errors.items(), start=1):
    plt.loglog(t, error, "os^"[power - 1], label=label)
    plt.loglog(t, error[3] * (t / t[3]) ** power, "--", color="0.5", lw=0.8)
plt.gca().set(xlabel="step $t$", ylabel="error of the Taylor polynomial")
plt.legend()
bmmc.plot.show(
    "taylor",
    "Errors of three Taylor polynomials. Dashed lines have slopes 1, 2 and 3.",
)

orders = [round(np.log(e[3] / e[1]) / np.log(t[3] / t[1])) for e in errors.values()]
print("Orders of the three errors:", orders)

# %%
bmmc.verdict(
    "Equation (6)",
    "The gradient is 4RX; the printed 2RX is half of it. Critical points are the "
    "same, so no result changes.",
    check=orders[:2] == [1, 2] and np.allclose(problem.gradient(x), 4 * R @ x),
    shows="corrected",
)

# %%
bmmc.verdict(
    "Equation (7)",
    "The quadratic form leaves a Taylor error of third order, and agrees with the "
    "Hessian matrix.",
    check=orders[2] == 3
    and np.isclose(delta.ravel() @ problem.hessian(x) @ delta.ravel(), curvature),
)

# %% [markdown]
# ## Rotations
#
# $X$ and $XQ$ give the same matrix for every orthogonal $Q$. We call all such factors one *class*.
# In rank 1 a class is a pair $\pm x$. In higher rank it is a continuum, and at a critical point the
# Hessian has $r(r-1)/2$ zero eigenvalues that mean nothing. `min_curvature` leaves those directions out.
# A critical point at which it is positive is a strict minimum, up to rotation.

# %%
full = bmmc.Problem(z @ z.T, rank=rank)
eigenvalues = np.linalg.eigvalsh(full.hessian(z))
print("Zero eigenvalues at the truth:", np.sum(abs(eigenvalues) < 1e-9))
print("r(r − 1)/2:", rank * (rank - 1) // 2)
print(f"Smallest curvature beyond them: {full.min_curvature(z):.4f}")

# %% [markdown]
# ## Try this
#
# - Set `rank = 3`. Expect three zero eigenvalues, and the same three orders.
# - Evaluate `full.min_curvature(0 * z)`. Expect $-4$ times the largest eigenvalue of $M^*$: the origin
#   is always a critical point, and here it is a saddle.
