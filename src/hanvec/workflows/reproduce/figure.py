"""Figure 4: similarity against the size of the corpus."""

import io


def draw(curves: dict[tuple[str, str], dict[float, float | None]]) -> bytes:
    """Draw a panel for each benchmark, with a line for each system, as a PNG."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.4), layout="constrained")
    names = dict.fromkeys(name for _, name in curves)
    panels = dict(zip(names, figure.subplots(1, len(names), sharey=True), strict=True))
    for (system, name), scores in curves.items():
        panel, sizes = panels[name], list(scores)
        values = [float("nan") if score is None else 100 * score for score in scores.values()]
        panel.plot(sizes, values, "s--" if panel.lines else "o-", label=system)
        panel.set(title=name, xscale="log", xlabel="Corpus size (MB)")
        panel.set_xticks(sizes, [f"{size:.3g}" for size in sizes])
        panel.minorticks_off()
        panel.grid(alpha=0.3)
        panel.legend()
    figure.axes[0].set_ylabel("Spearman × 100, all pairs")
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
