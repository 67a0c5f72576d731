"""Runs of Muster, as generators that do a little at a time and yield their progress.

None changes anything in the file until its last step.
"""
import re
import tempfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Generator, Iterator

import bpy
from bpy.types import Object, Scene

from . import garment as garments, levels, motion, program, source as sources
from .glb import Glb
from .level_file import meshes_of
from .program import Progress
from .source import Character, Refusal
from .write_mesh import Colours
from .write_model import ModelWriter

SAMPLING_SHARE = 0.2  # of the progress bar
FBX_ENGINES = ("unity", "unreal")
Steps = Generator[Progress, None, str]  # it returns what to tell the user


def in_blenders_terms(message: str, file_name: str) -> str:
    """Without the temporary file's name, or a cure that only the command line has."""
    text = message.removeprefix(f"{file_name}: ").replace("the real clips with --clips", "an action")
    return text[:1].upper() + text[1:]


def file_name(settings: Any) -> str:
    stem = re.sub(r"[^\w-]", "_", settings.export_name.strip()) or bpy.path.clean_name(settings.source.name)
    return f"{stem.lstrip('-') or 'model'}.glb"


def colours_for(engine: str, settings: Any) -> Colours:
    if engine not in FBX_ENGINES:
        return Colours.TINT_FIRST
    return Colours.TINT_FIRST_IN_FBX if settings.may_bake() else Colours.OWN


class Run:
    def __init__(self, scene: Scene, character: Character, folder: Path, engine: str) -> None:
        settings = scene.muster
        self.scene, self.character, self.folder = scene, character, folder
        self.program = program.find_program()
        self.notices = sources.check_all(character)
        rest, colours = motion.rest_of(character), colours_for(engine, settings)
        self.writer = ModelWriter(character, rest, self.notices, settings.painted_groups(), colours)
        self.name = file_name(settings)

    def call(self, command: str, options: list[str]) -> Generator[Progress, None, dict[str, Any]]:
        for share in self.writer.write(self.folder / self.name):
            yield share * SAMPLING_SHARE, "Sampling the actions"
        words = [self.program, command, self.name, *options]
        try:
            result = yield from program.call(words, self.folder, SAMPLING_SHARE)
        except Refusal as fault:
            raise Refusal(in_blenders_terms(str(fault), self.name)) from None
        self.notices += [in_blenders_terms(warning, self.name) for warning in result["warnings"]]
        return result

    def make_chain(self, options: list[str]) -> Generator[Progress, None, dict[str, Any]]:
        settings = self.scene.muster
        for name in settings.painted_groups().values():
            if not any(name in each.vertex_groups for each in self.character.meshes):
                raise Refusal(f"No mesh has the vertex group '{name}'; choose another, or clear it")
        self.notices += sources.list_what_is_left_out(self.character, self.scene)
        return (yield from self.call("lod", ["--progress", *settings.arguments(), *options]))

    def name_frame(self, moment: dict[str, Any] | None) -> str:
        clip = next((clip for clip in self.writer.clips if moment and clip.name == moment["clip"]), None)
        if not moment or not clip:
            return (moment or {}).get("clip") or "-"
        render = self.scene.render
        return f"{clip.name}, frame {clip.frames[0] + round(moment['time'] * render.fps / render.fps_base)}"

    def record_notices(self) -> None:
        settings = self.scene.muster
        build = settings.build_of(settings.source) or settings.builds.add()
        build.source = build.source or settings.source
        build.notices.clear()
        for text in dict.fromkeys(self.notices):
            build.notices.add().text = text


@contextmanager
def running(scene: Scene, character: Character, engine: str = "") -> Iterator[Run]:
    bpy.context.view_layer.update()  # a script may have moved the armature
    with tempfile.TemporaryDirectory(prefix="muster") as folder:
        yield Run(scene, character, Path(folder), engine)


@contextmanager
def unedited(character: Character) -> Iterator[None]:
    before = sources.outline(character)
    yield
    if sources.outline(character) != before:
        raise Refusal("The character was edited meanwhile; leave Edit Mode, and try again")


def build_levels(scene: Scene) -> Steps:
    character = sources.find_character(scene)
    with running(scene, character) as run, unedited(character):
        chain = yield from run.make_chain(["--split", "--output=levels"])
        sources.check_all(character)
        paths = [run.folder / "levels" / name for name in chain["files"][-len(chain["levels"]):]]
        files = [Glb.load(path) for path in paths]
    meshes = [meshes_of(file, character.armature) for file in files]
    build = levels.replace_levels(scene, meshes, run.writer)
    for result, level in zip(build.results, chain["levels"]):
        for key in ("triangles", "bones", "influences", "draws", "good_to_px", "screen_height"):
            setattr(result, key, level[key])
        result.motion_mm, result.rest_mm = level["motion_max_mm"], level["rest_max_mm"]
        result.worst_frame = run.name_frame(level["worst_frame"] if level["motion_max_mm"] > 0 else None)
    run.record_notices()
    return f"Built {len(files)} levels in '{build.collection.name}'"


def export(scene: Scene, engine: str, destination: str) -> Steps:
    if not destination or (destination.startswith("//") and not bpy.data.filepath):
        raise Refusal("Choose a folder to export into; one that starts with // needs a saved file")
    folder = Path(bpy.path.abspath(destination)).resolve()
    with running(scene, sources.find_character(scene), engine) as run:
        yield from run.make_chain([f"--for={engine}", f"--output={folder}"])
    run.record_notices()
    return f"Exported to {folder}"


def wrap(scene: Scene, garment: Object) -> Steps:
    """Onto the skinned meshes, and so over any other garment that is already fitted."""
    whole, earlier = sources.find_character(scene), garments.fit_of(scene, garment)
    skinned = [each for each in whole.meshes if sources.is_skinned(each)]
    body = Character(whole.armature, [each for each in skinned if not earlier or each != earlier.fitted])
    if not body.meshes:
        raise Refusal("The character has no skinned mesh to wrap a garment onto; give it one")
    alone = Character(whole.armature, [garment])
    with running(scene, body) as run, unedited(alone):
        placed = replace(motion.rest_as_shown(alone), world=run.writer.rest.world)
        ModelWriter(alone, placed, [], {}, Colours.OWN).write_boneless(run.folder / "the garment.glb")
        options = ["--pose=rest", "--no-report", "--output=the result.glb"]
        yield from run.call("wrap", ["the garment.glb", *options])
        file = meshes_of(Glb.load(run.folder / "the result.glb"), body.armature)[0]
    fitted = garments.replace_fitted(scene, garment, placed.matrices[0], body, file)
    run.record_notices()
    return f"Made '{fitted.name}'"
