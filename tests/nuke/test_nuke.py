"""The script's two commands, against the stand-in for Nuke. Its nodes and its shots are really rendered."""

import math
import os
import runpy
from pathlib import Path

import nuke
import numpy as np
import pytest
import tomllib
import tyndall_nuke
from ofx_host import Host
from pages import blocks
from pictures import HEIGHT, WIDTH, assert_lit_alike, command_line, make_set, write_exr

PLATE, DEPTH = make_set()
RGBA = ["rgba.red", "rgba.green", "rgba.blue", "rgba.alpha"]
FALLOFFS = ["No Falloff", "Linear", "Quadratic", "Cubic"]
DOWN = -math.pi / 2


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OCIO", raising=False)
    nuke.reset(Host(os.environ["TYNDALL_BUNDLE"]))
    runpy.run_path(Path(tyndall_nuke.__file__).parents[1] / "menu.py")


def pose(position, tilt=0.0):
    x, y, z = position
    return [1, 0, 0, x, 0, math.cos(tilt), -math.sin(tilt), y, 0, math.sin(tilt), math.cos(tilt), z, 0, 0, 0, 1]


def camera(mode=0, **knobs):
    defaults = {"focal": 20, "haperture": 24.576, "win_translate": [0, 0], "win_scale": [1, 1], "winroll": 0}
    modes = nuke.Knob(mode, ["perspective", "orthographic", "uv", "spherical"])
    return nuke.Node(
        "Camera3", "Camera1", projection_mode=modes, **({"world_matrix": nuke.IDENTITY} | defaults | knobs)
    )


def light(kind=2, name="Light1", falloff=2, **knobs):
    defaults = {"color": 1, "intensity": 50, "cone_angle": 40, "cone_penumbra_angle": 5}
    defaults |= {"world_matrix": pose((-1, 4, -4), -1.3), "falloff_type": nuke.Knob(falloff, FALLOFFS)}
    return nuke.Node("Light3", name, light_type=nuke.Knob(kind, ["point", "directional", "spot"]), **defaults | knobs)


def read(file="plate.exr", name="Read1", depth=DEPTH, pixels=PLATE, **knobs):
    for frame in (2, 3) if "%" in file else [None]:
        layers = [pixels] + ([] if depth is None else [depth])
        write_exr(file % frame if frame else file, np.dstack(layers), "RGBAZ")
    channels = RGBA + ([] if depth is None else ["depth.Z"])
    node = nuke.Node("Read", name, channels, **{"file": file, "frame": "", "first": 2, "last": 3} | knobs)
    node.pixels, node.depth = pixels, depth
    return node


def make():
    nuke.state.commands["Light from selection"]()
    return [node for node in nuke.state.nodes if node.Class().startswith("OFX")]


def write(*answers):
    nuke.state.answers = list(answers or ["shot"])
    nuke.state.commands["Write shot from selection..."]()
    return Path("shot.toml")


def frame_of(shot, frame):
    return command_line(shot, options=["--frames", frame])


@pytest.mark.parametrize(("kind", "intensity", "mode"), [(0, 50, 0), (1, 2, 0), (2, 50, 0), (2, 50, 1)])
def test_the_linked_node_and_the_shot_give_one_picture(kind, intensity, mode):
    read("plate.%04d.exr")
    lens = {"focal": lambda frame: 4 if mode else 18 + frame, "win_translate": [0.2, -0.1], "win_scale": [1.2, 1.1]}
    camera(mode, world_matrix=lambda frame: pose((frame / 4, 1, 1), -0.1), winroll=7, **lens)
    light(kind, color=[1, 0.5, 0.25], intensity=lambda frame: intensity * frame, cone_penumbra_angle=-6)
    shot, (node,) = write(), make()
    assert not nuke.state.messages
    assert tomllib.loads(shot.read_text())["sequence"]["frames"] == "2-3"
    for frame in (2, 3):
        assert_lit_alike(nuke.render(node, frame), frame_of(shot, frame), PLATE, 1e-3)


def test_the_node_follows_later_changes_and_spells_out_what_a_shot_would():
    read(), camera()
    lamp = light()
    (node,) = make()
    lamp["cone_angle"].setValue(60)
    lamp["falloff_type"].setValue("Linear")
    fade = 1 - math.tan(math.radians(30)) / math.tan(math.radians(35))
    Path("typed.toml").write_text(f"""
        plate = {{ image = "plate.exr", depth.kind = "z" }}
        camera = {{ position = [0, 0, 0], rotation = [0, 0, 0], focal = 20, aperture = 24.576 }}
        medium.anisotropy = 0.6
        [[light]]
        position = [-1, 4, -4]
        rotation = [{math.degrees(-1.3)}, 0, 0]
        fov = 70
        edge_fade = {fade}
        falloff = 1
        intensity = {50 * math.pi}
        shadow.estimate = true
    """)
    assert_lit_alike(nuke.render(node, 0), command_line("typed.toml"), PLATE, 1e-3)


def test_a_lamp_glows_where_nukes_own_projection_puts_it():
    read(depth=0 * DEPTH, pixels=0 * PLATE)
    camera(win_translate=[0.3, -0.2], win_scale=[1.25, 1.25], winroll=25)
    light(0, world_matrix=pose((2.5, 0.3, -5)))
    # As in Nuke's snap3d: project, move the window, scale it, and then turn anticlockwise.
    seen = (complex(2.5, 0.3) / 5 * 2 * 20 / 24.576 - complex(0.3, -0.2)) / 1.25 * np.exp(1j * math.radians(25))
    glow = nuke.render(make()[0], 1)[..., 0]
    row, column = np.unravel_index(glow.argmax(), glow.shape)
    assert (column + 0.5, row + 0.5) == pytest.approx(
        (WIDTH / 2 * (1 + seen.real), (HEIGHT - WIDTH * seen.imag) / 2), abs=0.6
    )


def test_several_lights_make_a_chain_over_a_separate_depth_pass():
    plate = read(depth=None)
    depth = read("passes.exr", "DepthPass", pixels=0 * PLATE)
    camera()
    light(name="Key")
    nuke.Node("DirectLight", "Sun", color=1, intensity=1, world_matrix=pose((0, 9, 0), DOWN))
    nuke.Node("BackdropNode", "Backdrop1", RGBA)
    shot, (first, second) = write(), make()
    assert (first.input(0), second.input(0), second.input(1).input(0)) == (plate, first, depth)
    assert second.input(2) is None
    expected = command_line(shot, "plate.edges=hard", options=["--frames", 1])
    for node in (first, second):
        node["plate_edges"].setValue("hard")
    assert_lit_alike(nuke.render(second, 1), expected, PLATE, 1e-3)


def test_depth_from_scanline_render_is_inverse():
    camera(), light()
    render = nuke.Node("ScanlineRender", "ScanlineRender1", [*RGBA, "depth.Z"])
    render.setSelected(False)
    nuke.Node("Grade", "Grade1", render.channels()).setInput(0, render)
    assert make()[0]["plate_depth_kind"].value() == "inverse"


def test_a_mesh_casts_the_shadows_and_can_stand_in_for_the_plate():
    folder = Path('pro "ject" é \\ [x]')
    folder.mkdir()
    (folder / "flag.obj").write_text("v -3 2 -6\nv -1 2 -6\nv -1 2 -2\nf 1 2 3\n")
    nuke.state.project = str(folder.absolute())
    camera(), light()
    nuke.Node("ReadGeo2", "ReadGeo1", file="flag.obj", translate=[0, 0, 0], uniform_scale=1)
    shadowed = frame_of(write(), 1)
    bare = command_line("shot.toml", "light.shadow.casters=false", options=["--frames", 1])
    assert shadowed.shape[:2] == (64, 96)
    assert 0.1 < shadowed.sum() / bare.sum() < 0.9


def test_the_manuals_script_makes_a_node_and_a_shot_alike():
    read("plate.%04d.exr"), camera(), light()
    names = {"nuke": nuke}
    exec(blocks("nuke.md", "python")[-1], names)
    assert_lit_alike(nuke.render(names["nodes"][-1], 2), frame_of("shot.toml", 2), PLATE, 1e-3)


def test_an_earlier_shot_is_replaced_only_if_the_user_agrees():
    read(), camera(), light()
    Path("shot.toml").write_text("mine")
    assert write(None).read_text() == write("shot.toml", False).read_text() == "mine"
    assert "[[light]]" in write("shot.toml", True).read_text()
    write("nowhere/shot.toml")
    assert nuke.state.messages == ["Cannot write nowhere/shot.toml: No such file or directory."]
    assert sorted(map(str, Path().iterdir())) == ["plate.exr", "shot.toml"]


@pytest.mark.parametrize(
    ("select", "message"),
    [
        (lambda: [light()], "Select a Camera"),
        (lambda: [camera(), nuke.Node("SpotLight1", "New")], "Select a Light"),
        (lambda: [camera(), light(), nuke.Node("Camera2", "Other")], "not Camera1, Other"),
        (lambda: [camera(3), light(), read()], "is spherical"),
        (lambda: [camera(), light(), read(), read(name="Read2")], "select one plate"),
    ],
)
def test_a_wrong_selection_is_explained_and_makes_nothing(select, message):
    nodes = select()
    assert not write().exists()
    make()
    assert nuke.state.nodes == nodes
    assert [message in text for text in nuke.state.messages] == [True, True]


@pytest.mark.parametrize(
    ("select", "message"),
    [
        (lambda: read(depth=None), "needs depth"),
        (lambda: read(frame="frame + 5"), "changes its frame numbers"),
        (lambda: read("plate.%04d.exr", first=8, last=9), "none of the script's frames"),
        (lambda: nuke.Node("Grade", "Grade1", [*RGBA, "depth.Z"]), "Grade1 is no Read"),
        (lambda: nuke.Node("ReadGeo2", "ReadGeo1", file="set.abc"), "as OBJ or FBX"),
        (lambda: nuke.Node("ReadGeo2", "ReadGeo1", file="set.obj", rotate=[0, 9, 0]), "moves its mesh"),
    ],
)
def test_what_a_shot_cannot_name_is_explained(select, message):
    camera(), light(), select()
    assert not write().exists()
    assert message in nuke.state.messages[0]


def test_says_so_if_the_bundle_is_not_loaded():
    nuke.state.host = None
    selected = [read(), camera(), light()]
    assert not make()
    assert "OFX_PLUGIN_PATH" in nuke.state.messages[0]
    assert nuke.selectedNodes()[::-1] == selected
