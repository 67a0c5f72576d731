"""The viewer draws an asset alike however its images are stored."""
from support.harness import main
from support.textured import as_file, bumps, material, save_squares, waves
from view.viewing import ViewCase


class Textures(ViewCase):
    def picture(self, model, *options):
        baked = self.folder / "out.muster"
        self.muster("bake", model, "--rigid", "-o", baked, *options)
        return self.film(baked, shot=[0])["shot"]

    def test_each_storage_gives_the_same_picture(self):
        cut = waves(128, 128, 2)
        cut.putalpha(cut.getchannel("G"))
        files = [as_file(waves(101, 67), "jpeg"), as_file(waves(96, 96, 1)), as_file(bumps(96, 96)),
                 as_file(cut)]
        materials = [material(0, 1, normalTexture=2), material(3, 1, alphaMode="MASK")]
        model = save_squares(self.folder / "in.gltf", files, materials)
        pixels = self.picture(model)
        bare = self.picture(save_squares(self.folder / "bare.gltf", files, [material(), material()]))
        self.assertGreater(pixels.differs(bare).sum(), 3000)
        self.assertEqual(pixels.differs(self.picture(model, "--textures", "encoded"), by=0).sum(), 0)
        self.assertLess(pixels.differs(self.picture(model, "--textures", "bc"), by=12).sum(), 150)


if __name__ == "__main__":
    main()
