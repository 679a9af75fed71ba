"""The schema of scenarios, and the built-in scenarios and studies."""

from pathlib import Path

SCENARIOS = Path(__file__).parent
STUDIES = SCENARIOS / "studies"


def built_in(shelf: Path) -> dict[str, Path]:
    """The TOML files in one of the two folders above, by name."""
    return {path.stem: path for path in sorted(shelf.glob("*.toml"))}
