import csv
import io

import numpy as np
from browsers import until

MARGIN = 0.65  # around the map, in units


class Visitor:
    """Uses an explorer's page as a person would."""

    def __init__(self, browser, folder):
        self.browser, self.run, self.key, self.folder = browser, browser.run, browser.key, folder

    def open(self, explorer, address=""):
        explorer.save(self.folder / "map.html")
        return self.open_file(self.folder / "map.html", address)

    def open_file(self, path, address=""):
        self.browser.go(path.as_uri() + address)
        return self.wait()

    def open_in_notebook(self, explorer):
        path = self.folder / "notebook.html"
        path.write_text(f'<meta charset="utf-8"><p>A cell</p>{explorer._repr_html_()}', "utf-8")
        self.browser.go(path.as_uri())
        self.browser.enter_frame()
        return self.wait()

    def wait(self):
        until(lambda: self.texts("h2"))
        self.run("() => new Promise(on => requestAnimationFrame(() => requestAnimationFrame(on)))")
        return self

    def each(self, selector, expression):
        """The value of the expression for each element, which it calls ``it``."""
        return self.run(f"s => [...document.querySelectorAll(s)].map(it => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "it.innerText")

    def text(self, selector):
        return self.texts(selector)[0]

    def boxes(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")

    def click(self, selector, at=0):
        box = self.run(
            """([selector, at]) => {
                const it = document.querySelectorAll(selector)[at];
                it.scrollIntoView({ block: "nearest" });
                return it.getBoundingClientRect().toJSON();
            }""",
            [selector, at],
        )
        self.browser.mouse((box["x"] + 6, box["y"] + min(box["height"] / 2, 9)), "down", "up")

    def press(self, name):
        self.click("button", self.each("button", "it.ariaLabel ?? it.textContent").index(name))

    def go_back(self):
        heading = self.heading()
        self.press("← Back")
        until(lambda: self.heading() != heading)

    def search(self, query):
        self.run(
            """query => {
                const box = document.getElementById("search");
                box.focus();
                box.value = query;
                box.dispatchEvent(new Event("input"));
            }""",
            query,
        )

    def find(self, name):
        self.search(name)
        self.key("Enter")

    def colour_by(self, column):
        self.run(
            """name => {
                const list = document.getElementById("column");
                list.value = [...list.options].find(option => option.text === name).value;
                list.dispatchEvent(new Event("change"));
            }""",
            column,
        )

    def point(self, som, unit, shift=(0, 0)):
        """Of a unit's middle in the window, while the whole map is shown."""
        box, positions = self.wait().boxes("#map")[0], som.grid_.positions
        size, extent = np.array([box["width"], box["height"]]), positions.max(axis=0)
        scale = (size / (extent + 2 * MARGIN)).min()
        x, y = size / 2 + (positions[unit] + shift - extent / 2) * scale
        return float(box["x"] + x), float(box["y"] + y)

    def click_unit(self, som, unit, shift=False):
        self.browser.mouse(self.point(som, unit), "down", "up", shift=shift)

    def colour_at(self, point):
        channels = self.run(
            """([x, y]) => {
                const map = document.getElementById("map"), box = map.getBoundingClientRect();
                return [...map.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
            }""",
            list(point),
        )
        return "#{:02x}{:02x}{:02x}".format(*channels)

    def picture(self):
        return self.wait().each("#map", "it.toDataURL()")[0]

    def heading(self):
        return self.each("h2", "it.textContent")[0]

    def names(self, kind):
        return self.each(f"#panel .{kind} .name", "it.textContent")

    def traits(self):
        return self.each(".traits li", "it.textContent")

    def download(self):
        content = self.browser.downloaded(lambda: self.click("#download"))
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
