"""The page that `muster lod` writes."""
import base64
import io
import json
import struct
from html.parser import HTMLParser

import numpy as np
from PIL import Image

from support.harness import ASSETS, Case, main

HOSTILE = "<img src=x onerror=alert(1)>\"'&1,2"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.pictures, self.rows, self.text = set(), [], {}, [], ""
        self.in_cell = False
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.links += [attributes[name] for name in ("src", "href") if name in attributes]
        if tag == "img":
            data = base64.b64decode(attributes["src"].split(",")[1])
            pixels = np.asarray(Image.open(io.BytesIO(data)), int)
            self.pictures.setdefault(attributes["alt"], []).append(pixels)
        if tag == "tr":
            self.rows.append([])
        if tag == "td":
            self.rows[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag != "td"

    def handle_data(self, data):
        self.text += data
        if self.in_cell:
            self.rows[-1][-1] += data


class Report(Case):
    def build(self, model, *options):
        figures = self.muster_json("lod", model, "-o", self.folder / "out", "--rounds=0", *options)
        return figures, self.folder / "out" / f"{model.stem}.html"

    def boots_with_a_clip(self, name):
        data = (ASSETS / "parts/boots.glb").read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        document = json.loads(data[20:end])
        keys = np.array([0, 1, 0, 0, 0, 1, 0.6, 0, 0, 0.8], np.float32).tobytes()
        document["buffers"].append({"byteLength": 40, "uri": "data:application/octet-stream;base64,"
                                    + base64.b64encode(keys).decode()})
        document["bufferViews"].append({"buffer": 1, "byteLength": 40})
        floats = {"bufferView": len(document["bufferViews"]) - 1, "componentType": 5126, "count": 2}
        first = len(document["accessors"])
        document["accessors"] += [{**floats, "type": "SCALAR", "min": [0], "max": [1]},
                                  {**floats, "type": "VEC4", "byteOffset": 8}]
        foot = next(i for i, node in enumerate(document["nodes"]) if "foot" in node["name"].lower())
        channel = {"sampler": 0, "target": {"node": foot, "path": "rotation"}}
        document["animations"] = [{"name": name, "samplers": [{"input": first, "output": first + 1}],
                                   "channels": [channel]}]
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
        path = self.folder / "<b>boots.glb"
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return path

    def test_it_is_whole_offline_and_agrees_with_the_figures(self):
        figures, path = self.build(self.boots_with_a_clip(HOSTILE), "--level=0.04:1:nothing*")
        page, level = Page(path), figures["levels"][1]
        self.assertTrue(all(link.startswith("data:image/") for link in page.links))
        self.assertNotIn("script", page.tags)
        self.assertIn("Levels of <b>boots.glb", page.text)
        self.assertTrue(figures["warnings"])
        for warning in figures["warnings"]:
            self.assertIn(warning, page.text)

        summary, switch, weights, made_up = (row for row in page.rows if row[:1] == ["LOD1"])
        self.assertEqual(summary[2], f"{level['triangles']:,}")
        self.assertAlmostEqual(float(summary[9]), level["motion_max_mm"], delta=0.051)
        self.assertAlmostEqual(float(summary[10]), level["motion_rms_mm"], delta=0.051)
        self.assertEqual(summary[6:8], [str(level["draws"]), str(level["good_to_px"])])
        self.assertAlmostEqual(float(made_up[1]), level["made_up_max_mm"], delta=0.051)
        self.assertAlmostEqual(float(switch[1]), level["screen_height"], delta=1e-4)
        self.assertIn(level["weights"], weights[1])
        by_clip = next(row for row in page.rows if row[:1] == [HOSTILE])
        self.assertAlmostEqual(float(by_clip[2].split("/")[0]), level["motion_max_mm"], delta=0.051)

        _, dense = page.pictures[f"Original: {figures['levels'][0]['triangles']} triangles"]
        shaded, coarse = page.pictures[f"LOD1: {level['triangles']} triangles"]
        self.assertGreater(shaded.std(), 10)
        self.assertGreater((dense[..., 0] < 130).sum(), 2 * (coarse[..., 0] < 130).sum())
        (film,) = page.pictures["Original, level and difference"]
        original, drawn, difference = np.split(film, 3, 1)
        self.assertGreater(original.std(), 10)
        self.assertLess(np.abs(original - drawn).mean(), 0.2 * original.std())
        self.assertGreater(difference.std(), 1)
        self.assertIn("svg", page.tags)
        (heat,) = page.pictures[f"LOD1: {HOSTILE} at {level['worst_frame']['time']:.2f} s"]
        (cold,) = page.pictures["LOD0: no error"]
        self.assertGreater((heat[..., 0] - heat[..., 2] > 60).sum(), 500)
        self.assertEqual((cold[..., 0] - cold[..., 2] > 60).sum(), 0)

    def test_it_says_when_the_measuring_frames_chose_a_size(self):
        for size, said in [("9mm", True), ("0.3", False)]:
            _, path = self.build(ASSETS / "sword.glb", "--level", size)
            self.assertEqual("all frames chose its triangle count" in Page(path).text, said)

    def test_it_is_the_same_at_any_thread_count(self):
        pages = [self.build(ASSETS / "sword.glb", "--level=0.3:1", f"--threads={count}")[1].read_bytes()
                 for count in (1, 3)]
        self.assertEqual(*pages)


if __name__ == "__main__":
    main()
