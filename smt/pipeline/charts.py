"""Small charts as inline SVG."""

from collections.abc import Sequence
from html import escape

_WIDTH, _HEIGHT, _LEFT, _MARGIN, _BOTTOM = 420, 190, 50, 14, 36
_MOST_TICKS = 10


def curve(values: Sequence[float], best: float, steps: str, first_step: int) -> str:
    """A line through the values, with the best one marked."""
    low, high = min(values), max(values)

    def x(at: int) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _MARGIN) * (at + 0.5) / len(values), 1)

    def y(value: float) -> float:
        height = (value - low) / (high - low) if high > low else 0.5
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _BOTTOM - _MARGIN) * height, 1)

    parts = []
    for level in sorted({low, (low + high) / 2, high}):
        parts.append(f'<path class="rule" d="M{_LEFT} {y(level)}H{_WIDTH - _MARGIN}"/>')
        parts.append(
            f'<text x="{_LEFT - 6}" y="{y(level) + 4}" text-anchor="end">{level:.2f}</text>'
        )
    for at in range(0, len(values), -(-len(values) // _MOST_TICKS)):
        parts.append(
            f'<text x="{x(at)}" y="{_HEIGHT - 18}" text-anchor="middle">{at + first_step}</text>'
        )
    parts.append(
        f'<text x="{_WIDTH - _MARGIN}" y="{_HEIGHT - 3}" text-anchor="end">{escape(steps)}</text>'
    )
    points = " ".join(f"{x(at)},{y(value)}" for at, value in enumerate(values))
    parts.append(f'<polyline points="{points}"/>')
    for at, value in enumerate(values):
        radius = 5 if at == values.index(best) else 2.5
        parts.append(
            f'<circle cx="{x(at)}" cy="{y(value)}" r="{radius}"><title>{value:.3f}</title></circle>'
        )
    return f'<svg class="curve" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img">{"".join(parts)}</svg>'
