"""Files that change or go missing under a shot, and rigs."""

import json
import shutil

import numpy as np
import pytest
import tyndall
from test_arrays import as_files, write

RIG = "name,x,y,z,target_x,target_y,target_z\nleft,-2,4,-5,0,0,-6\nright,2,4,-5,0,0,-6\n"


def test_an_image_that_changes_is_read_again(pictures, build, tmp_path):
    files = as_files(pictures, tmp_path)
    shot = build(files)
    for key, pixels in pictures.items():
        before = shot.render()
        write(files[key], pixels * np.float32(0.7))
        assert not np.array_equal(shot.render(), before)
        assert np.array_equal(shot.render(), build(files).render())
    files["plate.image"].unlink()
    with pytest.raises(tyndall.Error, match="does not exist"):
        shot.render()


def test_a_table_that_changes_is_read_again(wall, tmp_path):
    table = tmp_path / "flicker.csv"
    table.write_text("frame,key\n1,1\n")
    wall.sequence.frames = "1"
    wall.lights[0].intensity = {"table": table}
    before = wall.render(light_only=True)
    table.write_text("frame,key\n1,2.5\n")
    assert wall.lights[0].intensity == 2.5
    assert wall.render(light_only=True) == pytest.approx(2.5 * before, rel=1e-5)


def test_a_models_buffer_that_changes_is_read_again(build, tmp_path):
    def write_triangle(size):
        np.float32([[-size, -size, -5], [size, -size, -5], [0, size, -5]]).tofile(tmp_path / "a.bin")

    def shot_of_model():
        shot = build({"plate.size": (32, 24), "plate.depth.kind": None, "light.key.shadow": None})
        shot.meshes.add(file=tmp_path / "a.gltf")
        return shot

    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(model))
    write_triangle(1)
    shot = shot_of_model()
    before = shot.render()
    write_triangle(2)
    assert not np.array_equal(shot.render(), before)
    assert np.array_equal(shot.render(), shot_of_model().render())


@pytest.mark.parametrize(
    ("source", "name", "key"),
    [
        ("plate.image", "a.exr", "camera.focal"),
        ("plate.depth.file", "a.exr", "plate.depth.kind"),
        ("camera.from", "a.glb", "camera.matrix"),
        ("light.sun.from", "a.glb", "light.sun.intensity"),
        ("light.sun.shadow.file", "a.exr", "light.sun.shadow.kind"),
    ],
)
def test_no_default_stands_in_for_a_file_that_cannot_be_read(source, name, key, wall, tmp_path):
    wall[source] = tmp_path / name
    with pytest.raises(tyndall.Error, match=f"{name} does not exist"):
        wall[key]
    (tmp_path / name).write_text("damaged")
    with pytest.raises(tyndall.Error, match=name):
        wall[key]
    assert wall.lights.add().intensity == tyndall.Shot().lights.add().intensity


def test_a_fixture_refuses_the_keys_of_its_rig(examples, tmp_path):
    shot = tyndall.Shot(examples / "concert/shot.toml")
    cues = shutil.copy(examples / "concert/cues.csv", tmp_path)
    for key, value in [("light.rig.file", cues), ("light.truss_2.rig.interpolation", "step"), ("light[0].rig", None)]:
        with pytest.raises(tyndall.ParameterError, match="is a fixture of a rig"):
            shot[key] = value
    del shot.lights["truss_1"]
    shot.lights["glow"].rig = cues
    with pytest.raises(tyndall.ParameterError, match="is a fixture of a rig"):
        shot.lights["truss_2"].rig = cues


def test_a_rig_that_is_set_stays_one_light(pictures, build, tmp_path):
    (tmp_path / "rig.csv").write_text(RIG)
    shot, want = build(pictures), build(pictures)
    shot.lights.add(rig=tmp_path / "rig.csv", intensity=50)
    for x in -2, 2:
        want.lights.add(position=(x, 4, -5), target=(0, 0, -6), intensity=50)
    assert np.array_equal(shot.render(), want.render())
    assert len(shot.lights) == 2
    with pytest.raises(tyndall.Error, match="write the rig in a shot file"):
        shot["light.left.fov"] = 10
    with pytest.raises(KeyError, match="write the rig in a shot file"):
        shot.lights["left"]
