"""Debian's source packages, which the measurements fetch and never commit."""

import re
import subprocess
from pathlib import Path


def upstream_archive(package: str, folder: Path, cache: Path) -> Path:
    """Downloads into the folder. apt gets a list of sources of its own in the cache, so the system's stays as it is."""
    lists, sources = cache / "apt/lists", cache / "apt/sources"
    for needed in (folder, lists / "partial", sources):
        needed.mkdir(parents=True, exist_ok=True)
    stanza = Path("/etc/apt/sources.list.d/debian.sources").read_text().split("\n\n")[0]
    (sources / "debian.sources").write_text(re.sub(r"(?m)^Types:.*", "Types: deb-src", stanza))
    apt = ["apt-get", "-qq", f"-oDir::State::Lists={lists}", f"-oDir::Etc::SourceParts={sources}"]
    apt += ["-oDir::Etc::SourceList=/dev/null", "-oDir::Cache::PkgCache=", "-oDir::Cache::SrcPkgCache="]
    apt += ["-oAPT::Sandbox::User=root"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "source", "--download-only", "--tar-only", package], cwd=folder, check=True)
    return next(folder.glob("*.orig.tar.*"))


def unpacked(package: str, cache: Path, part: str) -> Path:
    """A file or folder of the package, which is fetched and unpacked in the cache unless it is there."""
    if not any(cache.glob(f"*/{part}")):
        subprocess.run(["tar", "-xf", upstream_archive(package, cache, cache)], cwd=cache, check=True)
    return next(cache.glob(f"*/{part}"))
