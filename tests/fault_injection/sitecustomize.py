"""Make a Python process crash or hang when it tokenizes or renders a text that contains a trigger word.

Python imports this module at startup if its directory is on `PYTHONPATH`, so it also reaches workers and flow runs.
`tests.processes.create_fault_injection_environment` sets that up.
"""

import os
import signal
import sys
import time
from functools import wraps
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path

FUNCTIONS_BY_MODULE = {
    "ce_models.text.tokenizer": "tokenize",
    "beam_jobs.readers.mediawiki.wikitext.render": "render_wikitext",
}


def inject_faults(function):
    """Wrap `function`, whose first parameter is a text or a sequence of texts."""

    @wraps(function)
    def call_with_faults(texts, *arguments, **options):
        joined_text = texts if isinstance(texts, str) else " ".join(texts)
        if os.environ["FAULT_CRASH_TRIGGER"] in joined_text:
            os.kill(os.getpid(), signal.SIGKILL)
        if os.environ["FAULT_HANG_TRIGGER"] in joined_text:
            Path(os.environ["FAULT_PID_DIRECTORY"], f"{os.getpid()}.pid").touch()
            time.sleep(3600)
        return function(texts, *arguments, **options)

    return call_with_faults


class FaultInjector(SourceFileLoader):
    """Patches a module as it is imported, so that processes that do not need it do not load it."""

    @classmethod
    def find_spec(cls, name, path, target=None):
        if name not in FUNCTIONS_BY_MODULE:
            return None
        spec = PathFinder.find_spec(name, path, target)
        spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module):
        super().exec_module(module)
        function_name = FUNCTIONS_BY_MODULE[self.name]
        setattr(module, function_name, inject_faults(getattr(module, function_name)))


sys.meta_path.insert(0, FaultInjector)
