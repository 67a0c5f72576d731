"""Real garments on a real body. The fitted files are posed and measured by the judge's own code."""
import numpy as np

from support.harness import SHARED, Case, main, needs_shared

BODY = SHARED / "data/characters/body.glb"
GARMENTS = SHARED / "data/garments"
FRAMES = 12  # of each clip
# Garments that span two limbs tear under the plain binding, and the solved one cuts their worst edge growth
# to about 0.4 of that. Others only have to be no worse.
SPANNING_GROWTH_SHARE = 0.45
# How far a close-fitting garment may be from its reference, which has an authored binding.
CLOSE_FIT_RMS_MM = 4


def posed(model, body, clip, time):
    """With the clip's morphs, which the judge leaves out. A reference has no clips, and uses the body's."""
    from model import sample
    model.clips = model.clips or body.clips
    positions = model.positions.copy()
    targets = model.doc["meshes"][0]["primitives"][0]["targets"]
    for _, path, times, values, mode in model.clips[clip]["tracks"]:
        if path == "weights":
            weights = sample(times, values.reshape(len(times), -1), mode, False, time)
            positions += sum(w * model.accessor(t["POSITION"]) for w, t in zip(weights, targets))
    blend = model.blend(model.palette(clip, time))
    return np.einsum("vij,vj->vi", blend[:, :, :3], positions) + blend[:, :, 3]


def edge_lengths(model, positions):
    return np.linalg.norm(positions[model.triangles] - positions[np.roll(model.triangles, 1, 1)], axis=2)


@needs_shared
class Garments(Case):
    def check(self, name, growth_share, most_rms_mm=None):
        from model import Model
        output = self.folder / "fitted.glb"
        result = self.muster_json("wrap", BODY, GARMENTS / f"{name}.glb", "-o", output, "--no-report")
        plain = result["plain"]
        self.assertLessEqual(result["binding_bytes_per_vertex"], 32)
        for form in result["live"], result["fitted"]:
            self.assertLess(form["rest_max_mm"], 0.1)
            self.assertLessEqual(form["edge_growth_max_mm"], growth_share * plain["edge_growth_max_mm"])
            self.assertLessEqual(form["poke_through_percent"], plain["poke_through_percent"])
        body, fitted, reference = Model(BODY), Model(output), Model(GARMENTS / f"reference/{name}.glb")
        rest = edge_lengths(fitted, reference.positions)
        growth, squares = 0, []
        for clip, motion in enumerate(body.clips):
            for time in np.linspace(motion["start"], motion["end"], FRAMES):
                positions = posed(fitted, body, clip, time)
                growth = max(growth, (edge_lengths(fitted, positions) - rest).max())
                if most_rms_mm:
                    squares.append(((positions - posed(reference, body, clip, time)) ** 2).sum(1).mean())
        self.assertLessEqual(1000 * growth, growth_share * plain["edge_growth_max_mm"])
        if most_rms_mm:
            self.assertLessEqual(1000 * np.sqrt(np.mean(squares)), most_rms_mm)

    def test_suit(self):
        self.check("male_casualsuit04", SPANNING_GROWTH_SHARE)

    def test_dress(self):
        self.check("female_elegantsuit01", SPANNING_GROWTH_SHARE)

    def test_tights(self):
        self.check("tights", 1, most_rms_mm=CLOSE_FIT_RMS_MM)

    def test_socks(self):
        self.check("better_socks_low", 1, most_rms_mm=CLOSE_FIT_RMS_MM)

    def test_fedora(self):
        self.check("fedora", 1, most_rms_mm=CLOSE_FIT_RMS_MM)

    def test_shoes(self):
        self.check("shoes03", 1)


if __name__ == "__main__":
    main()
