"""Regeneration after a change, on a few cases in a scratch checkout."""

import dataclasses
import re
import shutil
from pathlib import Path

import pytest

from conformance.tests.support import karat, save
from golden import casefile, model
from golden.model import pool
from golden.regenerate import RefusalError, main, regenerate
from golden.selection import Selection
from golden.survey import survey

CHANGED = "avg_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"


@pytest.fixture
def root(tmp_path):
    """A checkout with goldens for the cases in its folder `cases`."""
    few = [f"--filter={op}_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell" for op in ("avg", "max")]
    assert karat("export", tmp_path / "cases", *few).status == 0
    (tmp_path / "golden").mkdir()
    (tmp_path / "docs/spec").mkdir(parents=True)
    (tmp_path / "docs/spec/README.md").write_text(f"Spec version: {model.SPEC_VERSION}\n")
    assert not update(tmp_path)
    return tmp_path


def update(root, write=True, **selected):
    return regenerate(root, survey(root / "cases"), Selection(**selected), write=write)


def command(root, monkeypatch, capsys, *words):
    monkeypatch.setenv("BUILD_WORKSPACE_DIRECTORY", str(root))
    monkeypatch.setattr("sys.argv", ["regenerate", *words])
    capsys.readouterr()
    return main(), "".join(capsys.readouterr())


def snapshot(root):
    return {path: path.read_bytes() for path in (root / "golden").rglob("*.*")}


def negated(result):
    bits = result.outputs["output"].bits ^ 0x80000000
    return casefile.Result({"output": casefile.Tensor("f32", bits)})


def change_reference(root):
    for path in (root / "cases/avg_pool2d").rglob("*.safetensors"):
        case = casefile.load(path)
        save(path, case.inputs | negated(case.result).outputs, **case.metadata)


def change_model(monkeypatch):
    changed = dataclasses.replace(
        model.OPERATIONS["avg_pool2d"], compute=lambda *call: negated(pool.avg_pool2d(*call))
    )
    monkeypatch.setitem(model.OPERATIONS, "avg_pool2d", changed)


def raise_version(root, monkeypatch):
    version = model.SPEC_VERSION + 1
    monkeypatch.setattr(model, "SPEC_VERSION", version)
    for path in (root / "cases").rglob("*.safetensors"):
        case = casefile.load(path)
        save(path, case.inputs | case.result.outputs, **case.metadata | {"spec_version": version})
    with pytest.raises(RefusalError, match=r"in docs/spec/README\.md"):
        update(root)
    (root / "docs/spec/README.md").write_text(f"Spec version: {version}\n")


def test_a_second_regeneration_changes_nothing(root):
    before = snapshot(root)
    assert update(root)
    assert snapshot(root) == before
    assert len(list((root / "golden/samples").iterdir())) == 2


def test_a_changed_rule_is_refused_until_the_model_and_the_version_follow(
    root, monkeypatch, capsys
):
    before = snapshot(root)
    change_reference(root)
    with pytest.raises(RefusalError, match=r"(?s)disagree.*POOL-6: 4 of its 4 cases"):
        update(root)
    change_model(monkeypatch)
    with pytest.raises(RefusalError, match="the spec version is still"):
        update(root)
    raise_version(root, monkeypatch)
    assert not update(root, write=False)
    assert snapshot(root) == before

    capsys.readouterr()
    assert not update(root)
    printed = capsys.readouterr().out
    assert re.search(rf"(?s)changed cases \(4\):.*{CHANGED}.*POOL-6: 4 of its 4 cases", printed)
    assert "max_pool2d" not in printed
    samples = [path for path in before if path.parent.name == "samples"]
    assert [path.name[:3] for path in samples if path.read_bytes() != before[path]] == ["avg"]
    assert update(root)


def test_a_case_may_be_added_but_not_removed_within_a_version(root):
    assert karat("export", root / "cases", "--filter=random_bits/u32/5/any").status == 0
    assert not update(root)
    shutil.rmtree(root / "cases/random_bits")
    with pytest.raises(RefusalError, match=r"removed cases \(1\)"):
        update(root)


def test_an_enumeration_has_one_line_which_any_of_its_cases_changes(root):
    group = "random_bits/u32/*/every_shape"
    assert karat("export", root / "cases", "--depth=full", f"--filter={group}").status == 0
    assert not update(root)
    lines = (root / "golden/manifests/random.txt").read_text().splitlines()[1:]
    assert [line.split()[0] for line in lines] == [group]

    shutil.rmtree(root / "cases/random_bits/u32/2x3")
    with pytest.raises(RefusalError, match=rf"changed cases \(1\):\n  {re.escape(group)}"):
        update(root)
    shutil.rmtree(root / "cases/random_bits")
    assert update(root, write=False, listed_only=True)


def test_a_refusal_shows_a_value_of_each(root):
    path = root / f"cases/{CHANGED}.safetensors"
    case = casefile.load(path)
    bits = case.result.outputs["output"].bits.copy()
    right = int(bits[1, 2, 0, 1])
    bits[1, 2, 0, 1] = 0x3FC00000
    save(path, case.inputs | {"output": casefile.Tensor("f32", bits)}, **case.metadata)
    with pytest.raises(RefusalError) as refusal:
        update(root)
    assert re.search(
        rf"{CHANGED}\n  output\[1, 2, 0, 1\]: the reference has 1.5 \(0x3fc00000\), and the model "
        rf"\S+ \(0x{right:08x}\); 1 of 36 elements differ",
        str(refusal.value),
    )


def test_a_filter_adds_its_cases_and_leaves_the_rest(root, monkeypatch, capsys):
    before = snapshot(root)
    words = ("--filter=random_bits/u32/5/any", "--filter=random_bits/u32/2x3/*/every_shape")
    assert command(root, monkeypatch, capsys, "--check", *words)[0] == 1
    assert snapshot(root) == before
    assert command(root, monkeypatch, capsys, *words)[0] == 0
    after = snapshot(root)
    assert [path.name for path in before if before[path] != after[path]] == ["random.txt"]
    # The enumeration was taken whole, so its line is the project's.
    lines = (root / "golden/manifests/random.txt").read_text().splitlines()
    assert len(lines) == 3
    assert set(lines) <= set(Path("golden/manifests/random.txt").read_text().splitlines())


def test_a_filter_notices_a_case_that_has_gone_only_among_its_own(root):
    (root / f"cases/{CHANGED}.safetensors").unlink()
    assert update(root, filters=("max_pool2d/*",))
    with pytest.raises(RefusalError, match=r"removed cases \(1\)"):
        update(root, filters=("avg_pool2d/*",))


def test_what_cannot_work_is_refused_before_any_case_is_exported(root, monkeypatch, capsys):
    monkeypatch.setattr("golden.selection.survey", lambda _: pytest.fail("it has begun"))
    status, printed = command(root, monkeypatch, capsys, "--filter=maxpool/*")
    assert status == 2
    assert "no case matches the filter 'maxpool/*'" in printed

    path = root / "golden/manifests/pool.txt"
    path.write_text(path.read_text().replace(f"version {model.SPEC_VERSION}", "version 0"))
    status, printed = command(root, monkeypatch, capsys, "--listed")
    assert (status, "drop --listed" in printed) == (1, True)

    (root / "docs/spec/README.md").write_text("Spec version: 99\n")
    status, printed = command(root, monkeypatch, capsys)
    assert (status, "99 in docs/spec/README.md" in printed) == (1, True)
