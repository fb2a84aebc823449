"""Runs one entry of the REPL, and prints what it gave."""

from concurrent.futures import Future

from moonbox.errors import ScriptError, describe
from moonbox.repl.printing import show_values
from moonbox.session import Session


class Lines:
    def __init__(self, session: Session, errors_count: bool) -> None:
        """With `errors_count`, an error in a line makes the exit status 1."""
        self._errors_count = errors_count
        self._session = session

    def submit(self, code: str) -> Future[None]:
        return self._session.submit(lambda: self._run(code))

    def _run(self, code: str) -> None:
        simulation = self._session.simulation
        try:
            values = simulation.run_line(code)
        except ScriptError as error:
            simulation.errors.ever |= self._errors_count
            simulation.on_message(describe(error))
        else:
            if values:
                print(show_values(values), flush=True)
