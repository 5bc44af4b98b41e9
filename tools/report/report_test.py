"""Reports: what they bind, their other formats, and `karat report`."""

import hashlib
import json
import re
import shutil
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.tests.support import karat

PORT = Path("conformance/tests/libodd.so").absolute()
MANY = "--filter=max_pool2d/f32/nchw/2x3x[48]x*"
STORED = Path("tools/report/stored")


@pytest.fixture
def run(tmp_path):
    def run(name, *words, port=PORT, oddity=""):
        karat("run", port, MANY, *words, f"--json={tmp_path / name}", ODDITY=oddity)
        return tmp_path / name

    return run


def load(path):
    return json.loads(path.read_text())


def sha256(data):
    return "sha256:" + hashlib.sha256(data).hexdigest()


def test_a_report_binds_the_cases_and_the_port(run):
    report = load(run("one", "--shard=1/2", oddity="declares_alignment"))
    ids = sorted(karat("list", MANY).out.split())
    digest = sha256("".join(f"{each}\n" for each in ids).encode())
    assert report["case_list"] == {"count": len(ids), "digest": digest}
    assert (report["shard"], report["complete"]) == ({"index": 1, "count": 2}, True)
    (port,) = report["ports"]
    assert (port["digest"], port["device"]) == (sha256(PORT.read_bytes()), "CPU")
    assert port["kernels"][0]["alignment"] == 32


def test_a_whole_report_verifies_even_if_it_is_saved_again(run):
    path = run("whole", oddity="wrong_value")
    path.write_text("\ufeff" + json.dumps(load(path), indent=1, sort_keys=True), newline="\r\n")
    done = karat("report", "verify", path, MANY, f"--library={PORT}")
    assert done.status == 0
    assert re.search(r"^COMPLETE: .* and [1-9]\d* fell short$", done.out, re.M)


@pytest.mark.parametrize(
    ("of_run", "of_verify", "gap"),
    [
        ([], [], "lacks"),
        (["--exclude=*/bell"], [MANY], "lacks"),
        (["--shard=1/2"], [MANY], "it is shard 1 of 2"),
        (["--fail-fast"], [MANY], "ended early"),
        (["--no-guard-pages"], [MANY], "--no-guard-pages"),
        ([], [MANY, "--library=pyproject.toml"], "it is not about pyproject.toml"),
    ],
)
def test_a_gap_is_named(run, of_run, of_verify, gap):
    done = karat("report", "verify", run("part", *of_run, oddity="wrong_value"), *of_verify)
    assert (done.status, done.out.splitlines()[-1]) == (1, "INCOMPLETE")
    assert gap in done.out


def test_a_report_may_lack_only_operations_that_its_port_lacks(run):
    later = "--filter=rms_norm/*"
    assert karat("report", "verify", run("without"), MANY, later).status == 0
    done = karat("report", "verify", run("with", port="reference"), MANY, later)
    assert done.status == 1
    assert re.search(r"reference lacks \d+ of the \d+ cases, such as rms_norm/", done.out)
    assert "none of the chosen cases" in karat("report", "verify", run("without"), later).out


@pytest.mark.parametrize(
    "edit",
    [
        lambda report: report["cases"].pop(),
        lambda report: [case.update(status="exact", fell_short=False) for case in report["cases"]],
        lambda report: report["ports"][0].update(device="GPU"),
        lambda report: report["ports"][0].update(digest="sha256:0"),
        lambda report: report["ports"][0]["kernels"][0].update(alignment=64),
        lambda report: report.update(passed=True),
        lambda report: report.update(spec_version=2),
        lambda report: report.pop("seal"),
        lambda report: report["ports"][0]["operations"]["max_pool2d"].update(computed=1),
    ],
)
def test_an_edit_shows(run, edit):
    path = run("edited", "--no-diagnosis", oddity="wrong_value")
    report = load(path)
    edit(report)
    path.write_text(json.dumps(report))
    assert "has been changed" in karat("report", "verify", path, MANY).out
    assert "has been changed" in karat("report", "show", path).complaint()
    assert "has been changed" in karat("report", "merge", path, f"--json={path}2").complaint()
    assert "has been changed" in karat("report", "compare", path, path).complaint()


def test_results_without_a_seal_never_gain_one(run, tmp_path):
    sealed, bare, merged = run("sealed"), tmp_path / "bare", tmp_path / "merged"
    report = load(sealed)
    del report["seal"], report["complete"]
    bare.write_text(json.dumps(report))
    assert karat("report", "merge", bare, f"--json={merged}").status == 0
    assert karat("report", "show", merged).status == 0
    assert "GAP  it has no seal" in karat("report", "verify", merged, MANY).out
    assert (
        "only the older report has a seal" in karat("report", "compare", sealed, bare).complaint()
    )


def test_waivers_are_listed_and_must_be_those_of_every_shard(run, tmp_path):
    (tmp_path / "known").write_text("max_pool2d/* rule=POOL-4 Bug 7.")
    (tmp_path / "wider").write_text("max_pool2d/* Bug 7.")
    known, wider = (f"--waivers={tmp_path}/{name}" for name in ("known", "wider"))
    whole = run("whole", known, oddity="wrong_value")
    count = load(whole)["ports"][0]["counts"]["waived"]
    out = karat("report", "verify", whole, MANY).out
    assert f"waived {count}: max_pool2d/* rule=POOL-4  Bug 7." in out
    assert out.endswith(f"besides {count} that are waived\n")
    assert karat("report", "compare", run("good"), whole).status == 1

    first = run("first", "--shard=1/2", known)
    for other, cause in [
        (run("plain", "--shard=2/2"), "was run with waivers, and"),
        (run("other", "--shard=2/2", wider), "other waivers"),
    ]:
        for parts in ([first, other], [other, first]):
            assert cause in karat("report", "merge", *parts, f"--json={tmp_path}/all").complaint()


def test_cases_or_a_port_that_have_vanished_are_worse(run):
    one, both = run("one"), run("both", "reference")
    assert karat("report", "compare", one, both).status == 0
    assert karat("report", "compare", both, one).status == 1
    assert karat("report", "compare", one, run("fewer", "--exclude=*/bell")).status == 1


def test_merged_shards_are_the_whole_run(run, tmp_path):
    (tmp_path / "waivers").write_text("*/2x3x4x6/*/bell Known.\n*/no/such Unmet.\n")
    words, oddity = [f"--waivers={tmp_path}/waivers", "--no-diagnosis"], "wrong_value no_plan"
    whole = load(run("whole", *words, oddity=oddity))
    shards = [run(f"shard{i}", *words, f"--shard={i}/3", oddity=oddity) for i in (3, 1, 2)]
    assert karat("report", "merge", *shards, f"--json={tmp_path}/all").status == 1
    merged = load(tmp_path / "all")
    assert karat("report", "verify", tmp_path / "all", MANY).status == 0
    for report in (whole, merged):
        report["cases"].sort(key=lambda case: case["id"])
        report["ports"][0]["untested_rules"].sort()
        report["findings"] = [
            (each["rule"], each["count"], each["of"]) for each in report["findings"]
        ]
        del report["seal"]
    assert merged == whole


def test_reports_that_do_not_belong_together_are_refused(run, tmp_path):
    first, out = run("first", "--shard=1/2"), tmp_path / "out"
    rebuilt = Path(shutil.copyfile(PORT, tmp_path / "rebuilt.so"))
    rebuilt.write_bytes(PORT.read_bytes() + b"\0")
    for other, cause in [
        (first, "an earlier report has the case"),
        (run("rebuilt", "--shard=2/2", port=rebuilt), "another `digest`"),
        (run("declared", "--shard=2/2", oddity="declares_flush"), "another `kernels`"),
        (run("fewer", "--shard=2/2", "--exclude=*/bell"), "another `excluded`"),
        (STORED / "check.json", "only reports of `karat run`"),
    ]:
        assert cause in karat("report", "merge", first, other, f"--json={out}").complaint()
        assert not out.exists()
    assert "a shard is missing" in karat("report", "merge", first, f"--json={out}").complaint()
    assert (load(out)["complete"], load(out)["passed"]) == (False, False)


def test_runs_of_different_ports_merge(run, tmp_path):
    reports = run("odd"), run("reference", port="reference")
    assert karat("report", "merge", *reports, f"--json={tmp_path}/both").status == 0
    assert [port["name"] for port in load(tmp_path / "both")["ports"]] == ["odd", "reference"]


def test_a_comparison_says_what_got_worse_or_better(run):
    good, bad, shy = run("good"), run("bad", oddity="wrong_value"), run("shy", oddity="decline")
    failed = load(bad)["ports"][0]["counts"]["fail"]
    worse, better = karat("report", "compare", good, bad), karat("report", "compare", bad, good)
    assert (worse.status, better.status) == (1, 0)
    assert f"  {failed} exact -> fail\n      max_pool2d/f32/nchw/2x3x4x6/" in worse.out
    assert f"{failed} are fixed" in better.out
    assert karat("report", "compare", bad, bad).status == 0
    assert karat("report", "compare", bad, shy).status == 1
    assert "in common" in karat("report", "compare", good, STORED / "check.json").complaint()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= set(attributes)

    def handle_data(self, data):
        self.text += data


def test_junit_has_each_case(run, tmp_path):
    report = load(
        run("json", f"--junit={tmp_path}/xml", "--require=reference", oddity="wrong_value no_plan")
    )
    root = ElementTree.parse(tmp_path / "xml").getroot()
    kinds = {"exact": [], "fail": ["failure"], "unsupported": ["skipped"]}
    assert [
        (each.get("name"), [child.tag for child in each]) for each in root.iter("testcase")
    ] == [(case["id"], kinds[case["status"]]) for case in report["cases"]]
    assert int(root.get("failures")) == report["findings"][0]["count"] > 0
    assert (
        int(root.get("tests"))
        == sum(int(suite.get("tests")) for suite in root)
        == len(report["cases"])
    )
    assert report["findings"][0]["repeat"] in root.find("testsuite[@name='odd']/system-out").text


@pytest.mark.long
def test_junit_groups_the_cases_of_a_long_run_and_loses_none(tmp_path):
    (tmp_path / "port.py").write_text(
        "import karat\n"
        "def slice(input, begin, size, alignment):\n"
        "    return karat.reference.slice(input, begin=begin, size=size)[..., None]\n"
    )
    words = ["--filter=*slice/*", "--no-diagnosis", f"--junit={tmp_path}/xml"]
    done = karat("run", tmp_path / "port.py", "reference", *words)
    assert (tmp_path / "xml").stat().st_size < 1e6
    for suite in ElementTree.parse(tmp_path / "xml").getroot():
        cases = [case for case in done.cases if case["port"] == suite.get("name")]
        listed = [each for each in suite.iter("testcase") if "*" not in each.get("name")]
        failed = [case["id"] for case in cases if case["fell_short"]]
        assert [each.get("name") for each in listed] == failed[:1000]
        counted = Counter({"failure": len(listed)})
        for group in suite.iter("testcase"):
            if "*" in group.get("name"):
                counted[group[0].tag] += int(group[0].text.split()[0])
        kinds = {"exact": "system-out", "fail": "failure", "unsupported": "skipped"}
        assert counted == Counter(kinds[case["status"]] for case in cases)
        assert int(suite.get("failures")) == len(suite.findall("testcase/failure"))
    assert done.report["ports"][0]["counts"]["fail"] > 1000


def test_the_page_stands_alone_and_has_it_all(run, tmp_path):
    report = load(run("json", f"--html={tmp_path}/html", oddity="wrong_value no_plan"))
    page, (finding,) = Page(tmp_path / "html"), report["findings"]
    assert page.tags.isdisjoint({"script", "link", "img", "iframe"})
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert {("class", "partly"), ("class", "right"), ("role", "img")} < page.attributes
    bound = [report["seal"], report["case_list"]["digest"], report["ports"][0]["digest"]]
    shown = [*bound, finding["repeat"], finding["text"], *finding["shared"], f"{finding['count']}/"]
    assert [each for each in shown if each not in page.text] == []
    assert re.search(r"^POOL-9 .*untested$", page.text, re.M)
    assert re.search(r"^POOL-4 .*\d, broken$", page.text, re.M)
    assert karat("report", "show", tmp_path / "json", f"--html={tmp_path}/again").status == 0
    assert (tmp_path / "again").read_text() == (tmp_path / "html").read_text()


def test_text_from_a_port_or_a_file_stays_text(tmp_path):
    markup = "<script>\"'&amp;]]>\x01\x1b\ufffe"
    library = shutil.copy(PORT, tmp_path / markup)
    (tmp_path / "waivers").write_text(f"*/bell {markup}\n")
    (tmp_path / f"{markup}.safetensors").write_text(markup)
    formats = [f"--{kind}={tmp_path}/{kind}" for kind in ("junit", "html")]
    for words in (["run", library, MANY, f"--waivers={tmp_path}/waivers"], ["check", tmp_path]):
        done = karat(*words, *formats, ODDITY="print wrong_value hostile_name")
        page, root = Page(tmp_path / "html"), ElementTree.parse(tmp_path / "junit").getroot()
        assert "script" not in page.tags
        for text in (page.text, ElementTree.tostring(root, "unicode"), done.out + done.err):
            assert "script" in text
            assert not re.search("[\x00-\x08\x0b-\x1f\ufffe]", text)


@pytest.mark.parametrize("name", sorted(path.name for path in STORED.iterdir()))
def test_a_stored_report_opens_whole(tmp_path, name):
    copies = [f"--{kind}={tmp_path}/{kind}" for kind in ("json", "junit", "html")]
    assert karat("report", "show", STORED / name, *copies).out.endswith("FAILED\n")
    assert load(tmp_path / "json") == load(STORED / name)
    tests = ElementTree.parse(tmp_path / "junit").getroot().get("tests")
    assert int(tests) == len(load(STORED / name)["cases"])
    assert karat("report", "compare", STORED / name, tmp_path / "json").status == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100000, "maximum parsing depth"),
        ("[]", "no report of Karat's"),
        ('{"format_version": 2}', "format version 2"),
        ('{"format_version": 1, "command": "bench", "results": []}', "not the report of"),
        ('{"format_version": 1, "command": "check", "cases": [7]}', "entry 0"),
        (
            '{"format_version": 1, "command": "run", "cases": [{"id": "a", "status": "fail"}]}',
            "`ports`",
        ),
    ],
    ids=range(7),
)
def test_a_bad_report_gets_one_line(tmp_path, text, cause):
    (tmp_path / "bad").write_text(text)
    assert cause in karat("report", "show", tmp_path / "bad").complaint()


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "vast").open("w") as file:
        file.truncate(1 << 40)
    assert "larger than 1024 MiB" in karat("report", "show", tmp_path / "vast").complaint()


def test_the_manual_has_each_field_of_a_finding():
    manual = Path("docs/formats.md").read_text().partition("\n## Case files\n")[0]
    for finding in load(STORED / "findings.json")["findings"]:
        parts = [finding, finding["case"], finding["map"], *finding["matches"]]
        assert [key for part in parts for key in part if f"`{key}`" not in manual] == []
