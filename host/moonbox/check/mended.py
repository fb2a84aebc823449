"""A project with stand-ins for what is known to be broken, so that a run gets past it to the next mistake."""

from collections.abc import Iterable

from moonbox.check.catalog import Catalog
from moonbox.core.errors import Refusal
from moonbox.project.paths import Project

_SPARES = {"sprites": "crate.png", "sounds": "coin.wav"}  # bundled, for each folder of assets


class Mended(Project):
    def __init__(self, project: Project, catalog: Catalog, bad_assets: Iterable[str]) -> None:
        vars(self).update(vars(project))
        self._catalog = catalog
        self._left_out = catalog.namesakes()
        self._forgiven = set(bad_assets)
        self._refused: set[str] = set()
        self.broken: set[str] = set()  # class files

    def classes(self) -> list[str]:
        return [file for file in super().classes() if file not in self._left_out]

    def read_script(self, name: str) -> bytes:
        return self._bare_classes(name).encode() if name in self.broken else super().read_script(name)

    def find_asset(self, path: str, folder: str, callers: Iterable[str]) -> str:
        try:
            return super().find_asset(_SPARES.get(folder, path) if path in self._forgiven else path, folder, callers)
        except Refusal:
            self._refused.add(path)
            raise

    def forgive(self) -> bool:
        """From now on, the assets that a run has missed are found. Gives whether there were any."""
        missed = self._refused - self._forgiven
        self._forgiven |= missed
        return bool(missed)

    def _bare_classes(self, file: str) -> str:
        names = {each.name: self._catalog.built_in_ancestor(each) for each in self._catalog.originals(file)}
        return "\n".join(
            f'{name} = class("{name}"{f", {parent}" if parent else ""})'
            for name, parent in names.items()
            if name.isascii() and name.isidentifier()
        )
