"""Chromium and Firefox behind the few methods that a Visitor needs.

Playwright drives only its own build of Firefox, so that one is spoken to in Marionette, its
built-in form of WebDriver: JSON over a local socket, each message led by its length.
"""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

PATIENCE = 60  # seconds
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "Escape": "\ue00c"}
KEYS |= {"ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"No {names[0]}")


def until(found):
    deadline = time.monotonic() + PATIENCE
    while not (result := found()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.03)
    return result


class Chromium:
    @classmethod
    @contextmanager
    def started(cls, _folder):
        path = program("chromium", "chromium-browser")
        with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=path)
            yield cls(browser)
            browser.close()

    def __init__(self, browser):
        self.browser = browser

    @contextmanager
    def window(self, width, height):
        size, faults = {"width": width, "height": height}, []
        page = self.page = self.browser.new_page(offline=True, viewport=size, has_touch=True)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request", lambda sent: sent.url.startswith(("file", "blob")) or faults.append(sent)
        )
        yield
        page.close()
        assert not faults

    def go(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        self.frame = self.page.main_frame

    def enter_frame(self):
        self.frame = self.page.frames[1]

    def reload(self):
        with self.frame.expect_navigation():
            self.frame.evaluate("location.reload()")

    def run(self, function, argument=None):
        return self.frame.evaluate(function, argument)

    def mouse(self, *steps, shift=False):
        """A step is a point to move to, "down", "up", or the turn of the wheel."""
        box = self.frame.parent_frame and self.frame.frame_element().bounding_box()
        left, top = (box["x"], box["y"]) if box else (0, 0)
        if shift:
            self.page.keyboard.down("Shift")
        for step in steps:
            if isinstance(step, tuple):
                self.page.mouse.move(left + step[0], top + step[1])
            elif isinstance(step, str):
                getattr(self.page.mouse, step)()
            else:
                self.page.mouse.wheel(0, step)
        self.page.keyboard.up("Shift")

    def key(self, *held):
        self.page.keyboard.press("+".join(held))

    def downloaded(self, click):
        with self.page.expect_download() as download:
            click()
        return download.value.path().read_bytes()


class Firefox:
    @classmethod
    @contextmanager
    def started(cls, folder):
        path, downloads = program("firefox-esr", "firefox"), folder / "downloads"
        downloads.mkdir()
        settings = {
            "marionette.port": 0,
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
            "browser.download.alwaysOpenPanel": False,
        }
        lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items()]
        (folder / "user.js").write_text("\n".join(lines))
        command = [path, "--headless", "--marionette", "--no-remote", "--profile", folder]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, **quiet) as process:
            try:
                port_file = folder / "MarionetteActivePort"
                port = int(until(lambda: port_file.exists() and port_file.read_text()))
                with (
                    socket.create_connection(("127.0.0.1", port), PATIENCE) as connection,
                    connection.makefile("rwb") as stream,
                ):
                    yield cls(stream, downloads)
            finally:
                process.terminate()

    def __init__(self, stream, downloads):
        self.stream, self.downloads = stream, downloads
        self._receive()
        self._ask("NewSession")

    def _receive(self):
        digits = b""
        while (byte := self.stream.read(1)) not in (b":", b""):
            digits += byte
        return json.loads(self.stream.read(int(digits)))

    def _ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        assert not error, error["message"]
        return result

    @contextmanager
    def window(self, width, height):
        """It may be a little wider: Firefox has a narrowest window."""
        self._ask("SetWindowRect", width=width, height=height + 85)
        yield
        assert not self.run("() => window.faults")

    def go(self, url):
        self._ask("Navigate", url="about:blank")
        self._ask("Navigate", url=url)
        self._watch()

    def _watch(self):
        self.run("() => { window.faults = []; window.onerror = (text) => { faults.push(text) } }")

    def enter_frame(self):
        self._ask("SwitchToFrame", id=0)
        self._watch()

    def reload(self):
        self._ask("Refresh")

    def run(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self._ask("ExecuteScript", script=script, args=[argument])["value"]

    def _act(self, kind, *actions):
        self._ask("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def mouse(self, *steps, shift=False):
        if shift:
            self._act("key", {"type": "keyDown", "value": KEYS["Shift"]})
        for step in steps:
            if isinstance(step, tuple):
                place = {"x": round(step[0]), "y": round(step[1])}
                self._act("pointer", {"type": "pointerMove", **place})
            elif isinstance(step, str):
                self._act("pointer", {"type": f"pointer{step.title()}", "button": 0})
            else:
                self._act("wheel", {"type": "scroll", "deltaX": 0, "deltaY": step, **place})
        self._ask("ReleaseActions")

    def key(self, *held):
        downs = [{"type": "keyDown", "value": KEYS[name]} for name in held]
        self._act("key", *downs, *({**down, "type": "keyUp"} for down in reversed(downs)))

    def downloaded(self, click):
        click()
        path = self.downloads / "selection.csv"
        until(lambda: [*self.downloads.iterdir()] == [path] and path.stat().st_size)
        content = path.read_bytes()
        path.unlink()
        return content
