"""Where the Snakefile, the default studies and the profiles are."""

from pathlib import Path


def bundle_root() -> Path:
    """Inside the package when it came from a wheel; else the checkout."""
    package = Path(__file__).parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parents[1]
