# SPDX-License-Identifier: Apache-2.0
# mypy: disable-error-code="import"
"""Runs a plugin's file, and turns whatever its stages raise into errors that name the file and the line."""

import contextlib
import os
import re
import sys
import traceback
import types
from typing import Any, Callable

# loader.c sets these.
LIBRARY: str = globals()["LIBRARY"]
IS_EMBEDDED: bool = globals()["IS_EMBEDDED"]


def import_library() -> Any:
    """The typelib lies below the library's folder, or in a build tree beside the library."""
    folder = os.path.dirname(os.path.realpath(LIBRARY))
    before = os.environ.get("GI_TYPELIB_PATH")
    os.environ["GI_TYPELIB_PATH"] = ":".join(filter(None, [f"{folder}/girepository-1.0", folder, before]))
    try:
        import gi

        gi.require_versions({"Profpipe": "1", "Json": "1.0"})
        from gi.repository import GLib, GObject, Profpipe

        return GLib, GObject, Profpipe
    finally:
        del os.environ["GI_TYPELIB_PATH"]
        if before is not None:
            os.environ["GI_TYPELIB_PATH"] = before


if IS_EMBEDDED:
    # They come last, and none is the working directory, so that no capture can replace a module.
    sys.path += [entry for entry in os.environ.get("PYTHONPATH", "").split(":") if os.path.isabs(entry)]
GLib, GObject, Profpipe = import_library()
MAIN_METHODS = {Profpipe.Parser: "do_parse", Profpipe.PostHook: "do_run"}


class Refusal(Exception):
    pass


def explain(error: BaseException, path: str) -> str:
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename == path:
        lines, text = [error.lineno or 1], error.msg
    if isinstance(error, SystemExit):
        text = f"it called sys.exit({error.code!r})"
    elif not isinstance(error, Refusal):
        text = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return f"line {lines[-1]}: {text}" if lines else text


def tell(error: BaseException, path: str) -> Any:
    """Prints the traceback, and returns an error for the library."""
    if not isinstance(error, Refusal):
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
    message = f"{path}: {explain(error, path)}".encode(errors="replace").decode().replace("\0", " ")
    return GLib.Error.new_literal(Profpipe.error_quark(), message, Profpipe.Error.FAILED)


def guard_setup(method: Callable[..., Any]) -> Callable[..., None]:
    """For methods that cannot fail: the stage fails when it is called."""

    def guarded(self: Any, *arguments: Any) -> None:
        try:
            method(self, *arguments)
        except BaseException as error:
            self._profpipe_fault = error

    return guarded


def guard_call(name: str, method: Callable[..., Any], path: str) -> Callable[..., Any]:
    def guarded(self: Any, context: Any, cancellable: Any) -> Any:
        try:
            if self._profpipe_fault is not None:
                raise self._profpipe_fault
            result = method(self, context, cancellable)
            if name == "do_probe" and not isinstance(result, int):
                raise Refusal(f"do_probe() returned {result!r}, which is no Profpipe.Confidence")
            if name != "do_probe" and not result:
                raise Refusal(f"{name}() returned {result!r}; it returns True or raises an exception")
            return result
        except GLib.Error:
            raise
        except BaseException as error:
            raise tell(error, path) from None

    return guarded


def is_own(method: Any) -> bool:
    """For a method that a class does not define, PyGObject gives a stand-in of its own."""
    return method is not None and type(method).__module__.split(".")[0] != "gi"


def guard_stage(stage: Any, path: str) -> Any:
    """PyGObject binds a class's methods when it is made, so the guards need a class of their own."""
    kinds = [kind for kind in MAIN_METHODS if isinstance(stage, type) and issubclass(stage, kind)]
    if len(kinds) != 1 or not issubclass(stage, GObject.Object):
        raise Refusal(f"{stage!r} is no class of GObject.Object and either Profpipe.Parser or Profpipe.PostHook")
    if not is_own(getattr(stage, MAIN_METHODS[kinds[0]], None)):
        raise Refusal(f"{stage.__name__} has no method {MAIN_METHODS[kinds[0]]}(self, context, cancellable)")

    members = {"__module__": stage.__module__, "_profpipe_fault": None, "__init__": guard_setup(stage.__init__)}
    for name in ("do_describe", "do_probe", "do_parse", "do_run"):
        method: Any = getattr(stage, name, None)
        if is_own(method):
            members[name] = guard_setup(method) if name == "do_describe" else guard_call(name, method, path)
    guarded = type(stage)(f"{stage.__name__}Stage", (stage, kinds[0]), members)

    # A stage whose description breaks off would be left out of pipelines without a word.
    trial = guarded()
    if "do_describe" in members and trial._profpipe_fault is None:
        trial.do_describe(GObject.new(Profpipe.Description))
    if trial._profpipe_fault is not None:
        raise trial._profpipe_fault
    return guarded


class Registry:
    """What register() is given. The stages count only if it returns."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.stages: list[tuple[str, str]] = []

    def add_stage(self, name: str, stage: Any) -> bool:
        self.stages.append((name, guard_stage(stage, self.path).__gtype__.name))
        return True


def run_file(path: str) -> list[tuple[str, str]]:
    module = types.ModuleType("profpipe_plugin_" + re.sub("[^0-9A-Za-z]", "_", os.path.basename(path)[:-3]))
    module.__file__ = path
    sys.modules[module.__name__] = module
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec"), module.__dict__)
    if not callable(getattr(module, "register", None)):
        raise Refusal("it defines no register(registry); the name of a module that plugins import begins with _")
    registry = Registry(path)
    module.register(registry)
    return registry.stages


def load(path: str) -> list[tuple[str, str]]:
    """Returns the name and the type of each stage. Standard output may be carrying results."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return run_file(path)
    except BaseException as error:
        raise Refusal(explain(error, path)) from None
