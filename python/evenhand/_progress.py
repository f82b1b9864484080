"""Notices and progress, in a notebook or on standard error."""

import html
import sys
import time
from dataclasses import dataclass, field
from typing import Any


def _notebook() -> Any:
    """IPython's display module, under a kernel that can show HTML. Otherwise None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return sys.modules.get("IPython.display") if hasattr(shell, "kernel") else None


def _duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}h{minutes % 60:02}m" if minutes >= 60 else f"{minutes}m{rest:02}s" if minutes else f"{rest}s"
    )


@dataclass
class _Bar:
    began: float = field(default_factory=time.monotonic)
    drawn: float = field(default_factory=time.monotonic)
    display: Any = None


class Progress:
    def __init__(self) -> None:
        self._notebook = _notebook()
        self._is_terminal = not self._notebook and sys.stderr is not None and sys.stderr.isatty()
        self._bars: dict[int, _Bar] = {}

    def say(self, line: str, end: str = "\n") -> None:
        # A notebook shows standard error in red.
        if stream := sys.stdout if self._notebook else sys.stderr:
            print("\r\033[K" * self._is_terminal + line, end=end, file=stream, flush=True)

    def show(self, work: int, label: str, done: int, total: int, is_bytes: bool, has_ended: bool) -> None:
        bar = self._bars.setdefault(work, _Bar())
        now = time.monotonic()
        is_live = self._notebook or self._is_terminal
        is_due = (done or bar.display) if has_ended else now - bar.drawn >= (0.2 if is_live else 10)
        if not total or not is_due:
            return
        bar.drawn = now
        figures = f"{done / 1e6:,.0f}/{total / 1e6:,.0f} MB" if is_bytes else f"{done:,}/{total:,}"
        if has_ended:
            figures += f", took {_duration(now - bar.began)}"
        elif done:
            figures += f", {_duration((now - bar.began) * max(total - done, 0) / done)} left"
        if self._notebook:
            markup = f'<div><progress value="{done}" max="{total}"></progress> {html.escape(label)}: {figures}</div>'
            shown = {"text/html": markup, "text/plain": f"{label}: {figures}"}
            if bar.display:
                bar.display.update(shown, raw=True)
            else:
                bar.display = self._notebook.display(shown, raw=True, display_id=True)
        elif self._is_terminal:
            self.say(f"{label[:30]}: {figures}", "\n" if has_ended else "")
        else:
            self.say(f"{label}: {figures}")
