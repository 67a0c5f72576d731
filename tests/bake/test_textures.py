"""`muster bake --textures`, against PIL's decoders."""
import struct

import numpy as np
from PIL import Image

from support.harness import ASSETS, Case, main
from support.textured import as_file, bumps, material, read_images, save_squares, waves


def rms(found, wanted, channels=3):
    return np.sqrt(np.mean((found - np.asarray(wanted.convert("RGBA"), int))[..., :channels] ** 2.0))


class Textures(Case):
    def bake(self, files, materials, *options, nearest=False):
        self.baked = self.folder / "out.muster"
        model = save_squares(self.folder / "in.gltf", files, materials, nearest)
        self.summary = self.muster_json("bake", model, "--rigid", "-o", self.baked, *options)
        return read_images(self.baked)

    def test_with_no_option_they_are_pixels(self):
        picture = waves(70, 90)
        image, = self.bake([as_file(picture)], [material(0)])
        self.assertEqual((image.encoding, rms(image.decode(), picture, 4)), ("rgba", 0))

    def test_the_same_pixels_are_stored_once_whatever_their_files(self):
        files = [as_file(waves(80, 80, seed), compress_level=level) for seed, level in enumerate((1, 9))]
        files.append(as_file(waves(80, 80), compress_level=9))
        for how in ("rgba", "encoded", "bc"):
            self.assertEqual(len(self.bake(files, [material(i) for i in range(3)], "--textures", how)), 2)

    def test_a_colour_and_a_linear_map_stay_two_images(self):
        self.assertEqual(len(self.bake([as_file(waves(80, 80))] * 2, [material(0, 1)])), 2)

    def test_a_cmyk_jpeg_becomes_a_png(self):
        waves(40, 40).convert("CMYK").save(self.folder / "print.jpg")
        files = [(self.folder / "print.jpg").read_bytes()]
        image, = self.bake(files, [material(0)], "--textures", "encoded")
        self.assertEqual(image.encoding, "png")
        self.assertLess(rms(image.decode(), waves(40, 40)), 6)

    def test_a_map_of_one_value_is_one_pixel(self):
        plain = Image.new("RGBA", (512, 256), (9, 200, 77, 255))
        nearly = plain.copy()
        nearly.putpixel((511, 255), (9, 200, 77, 254))
        for how in ("rgba", "encoded", "bc"):
            one, other = self.bake([as_file(plain), as_file(nearly)], [material(0, 1)], "--textures", how)
            self.assertEqual(one.decode().tolist(), [[[9, 200, 77, 255]]])
            self.assertEqual((other.width, other.height), (512, 256))

    def test_encoded_keeps_the_bytes_of_png_and_jpeg_and_converts_the_rest(self):
        files = [as_file(waves(70, 33)), as_file(waves(50, 61, 1), "jpeg"),
                 as_file(waves(40, 40, 2), "jpeg", progressive=True), as_file(waves(21, 30, 3), "tga")]
        images = self.bake(files, [material(i) for i in range(4)], "--textures", "encoded")
        self.assertEqual([image.encoding for image in images], ["png", "jpeg", "jpeg", "png"])
        self.assertEqual([image.data for image in images[:3]], files[:3])
        self.assertEqual(rms(images[3].decode(), waves(21, 30, 3), 4), 0)
        self.assertEqual([row["bytes"] for row in self.summary["textures"]], [len(i.data) for i in images])

    def test_bc_gives_each_use_its_format(self):
        clear = waves(128, 96, 1)
        clear.putalpha(waves(128, 96).getchannel("G"))
        unused_alpha = waves(128, 96, 2)
        unused_alpha.putalpha(0)
        pictures = [clear, waves(128, 96, 3), bumps(128, 96), waves(128, 96, 4), unused_alpha,
                    waves(128, 96, 5)]
        materials = [material(0, 1, normalTexture=2, occlusionTexture=3, alphaMode="BLEND"),
                     material(4, 5, occlusionTexture=5)]
        images = self.bake(list(map(as_file, pictures)), materials, "--textures", "bc")
        self.assertEqual([image.encoding for image in images], ["bc3", "bc1", "bc5", "bc4", "bc1", "bc1"])
        for image, picture, channels in zip(images, pictures, (4, 3, 2, 1, 3, 3), strict=True):
            self.assertLess(rms(image.decode(), picture, channels), 3 if channels > 2 else 1.5)
        self.assertEqual(images[4].decode()[..., 3].min(), 255)

    def test_bc_has_every_mip_at_odd_sizes_too(self):
        for size, stored, mips in (((256, 64), (256, 64), 9), ((101, 67), (104, 68), 7),
                                   ((4099, 2), (4100, 4), 13)):
            image, = self.bake([as_file(waves(*size))], [material(None, 0)], "--textures", "bc")
            self.assertEqual((image.width, image.height), stored)
            self.assertEqual(self.summary["textures"][0]["mips"], mips)
            for mip in (0, 1, 2, mips - 1):
                found = image.decode(mip)
                wanted = waves(*size).resize(found.shape[1::-1], Image.BOX)
                self.assertLess(rms(found, wanted), 4 if mip == mips - 1 else 12 if size[1] > 2 else 25)
                self.assertLess(np.abs(found.mean((0, 1)) - np.asarray(wanted).mean((0, 1))).max(), 4)

    def test_mips_average_light_and_unit_normals_and_leave_out_what_is_clear(self):
        def stripes(first, second):
            return as_file(Image.fromarray(np.tile(np.array([first, second], np.uint8), (128, 64, 1))))

        files = [stripes((0, 0, 0, 255), (255, 255, 255, 255)), stripes((255, 255, 255, 255), (0, 0, 0, 255)),
                 stripes((255, 128, 128, 255), (128, 128, 255, 255)),
                 stripes((255, 0, 0, 255), (0, 255, 0, 0))]
        images = self.bake(files, [material(0, 1, normalTexture=2), material(3, alphaMode="MASK")],
                           "--textures", "bc")
        for image, wanted in zip(images, ((188, 188, 188), (128, 128, 128), (218, 128), (255, 3, 0, 128))):
            np.testing.assert_allclose(image.decode(1)[5, 5, :len(wanted)], wanted, atol=3)

    def test_bc_leaves_palettes_and_odd_pixel_art_alone(self):
        for picture, nearest in ((waves(16, 16), False), (waves(101, 67), True)):
            image, = self.bake([as_file(picture)], [material(0)], "--textures", "bc", nearest=nearest)
            self.assertEqual((image.encoding, rms(image.decode(), picture, 4)), ("rgba", 0))

    def test_an_image_that_its_record_misdescribes_is_refused(self):
        width, height, encoding, size = 4, 8, 16, 20
        png, jpeg = as_file(waves(80, 80)), as_file(waves(80, 80), "jpeg")
        for file, how, field, value in ((png, "encoded", width, 79), (jpeg, "encoded", height, 81),
                                        (png, "encoded", encoding, 2), (png, "encoded", encoding, 7),
                                        (png, "encoded", size, 20), (png, "encoded", size, 1 << 30),
                                        (png, "bc", width, 78), (png, "bc", encoding, 4),
                                        (png, "rgba", size, 4)):
            self.bake([file], [material(0)], "--textures", how)
            damaged = bytearray(self.baked.read_bytes())
            records, = struct.unpack_from("<Q", damaged, damaged.index(b"IMAG") + 8)
            struct.pack_into("<I", damaged, records + field, value)
            self.baked.write_bytes(damaged)
            self.assertIn("damaged at image 0", self.muster("inspect", self.baked, status=1).stderr)

    def test_a_garment_takes_the_option_too(self):
        path = self.folder / "hat.muster"
        self.muster("wrap", ASSETS / "guard.glb", ASSETS / "garments/hat.glb", "--plain", "--no-report",
                    "--textures", "encoded", "-o", path)
        self.assertIn("png", [image.encoding for image in read_images(path)])

    def test_another_word_is_refused(self):
        done = self.muster("bake", ASSETS / "sword.glb", "--textures", "dds", "-o", self.folder / "a.muster",
                           status=2)
        self.assertIn("rgba, encoded or bc", done.stderr)


if __name__ == "__main__":
    main()
