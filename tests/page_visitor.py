import csv

import numpy as np

MARGIN = 0.65  # around the map, in units


class Visitor:
    """Uses an explorer's page as a person would."""

    def __init__(self, page, folder):
        self.page, self.frame, self.folder = page, page.main_frame, folder

    def open(self, explorer, address=""):
        explorer.save(self.folder / "map.html")
        self.page.goto((self.folder / "map.html").as_uri() + address)
        return self.wait()

    def open_in_notebook(self, explorer):
        self.page.set_content(f"<p>A cell</p>{explorer._repr_html_()}")
        self.frame = self.page.frames[1]
        return self.wait()

    def wait(self):
        self.frame.wait_for_selector("#panel h2")
        self.frame.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        return self

    def __getitem__(self, selector):
        return self.frame.locator(selector)

    def press(self, name):
        self.frame.get_by_role("button", name=name, exact=True).click()

    def find(self, name):
        self["#search"].fill(name)
        self["#search"].press("Enter")

    def point(self, som, unit):
        """Of a unit's middle on the canvas, while the whole map is shown."""
        box, positions = self.wait()["#map"].bounding_box(), som.grid_.positions
        size, extent = np.array([box["width"], box["height"]]), positions.max(axis=0)
        x, y = size / 2 + (positions[unit] - extent / 2) * (size / (extent + 2 * MARGIN)).min()
        return {"x": float(x), "y": float(y)}

    def click_unit(self, som, unit, **options):
        self["#map"].click(position=self.point(som, unit), **options)

    def colour_at(self, point):
        channels = self.wait()["#map"].evaluate(
            "(map, {x, y}) => [...map.getContext('2d').getImageData(x, y, 1, 1).data]", point
        )
        return "#{:02x}{:02x}{:02x}".format(*channels)

    def picture(self):
        return self.wait()["#map"].evaluate("map => map.toDataURL()")

    def heading(self):
        return self["#panel h2"].text_content()

    def names(self, kind):
        return self[f"#panel .{kind} .name"].all_text_contents()

    def download(self):
        with self.page.expect_download() as download:
            self["#download"].click()
        with open(download.value.path(), encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream))
