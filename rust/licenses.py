"""Prints THIRD-PARTY-LICENSES: the notices of every crate that is linked into the extension."""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NOTICES = ("LICENSE", "LICENCE", "COPYING", "NOTICE")


def cargo(command: str) -> str:
    return subprocess.run(["cargo", *command.split(), "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    tree = cargo("tree -p textcleanse-bindings --target all -e normal,no-proc-macro --prefix none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, set[str]] = defaultdict(set)
    for crate in json.loads(cargo("metadata --format-version 1"))["packages"]:
        if crate["source"] and (crate["name"], "v" + crate["version"]) in linked:
            # Subfolders too: a crate can carry a C library with a licence of its own.
            files = Path(crate["manifest_path"]).parent.rglob("*")
            notices = [file for file in files if file.name.upper().startswith(NOTICES) and file.is_file()]
            for text in [file.read_text("utf-8").strip() for file in notices] or [f"Licence: {crate['license']}"]:
                users[text].add(crate["name"])
    sections = sorted((", ".join(sorted(names)), text) for text, names in users.items())
    sys.stdout.buffer.write("".join(f"{'=' * 80}\n{names}\n\n{text}\n\n" for names, text in sections).encode())


if __name__ == "__main__":
    main()
