"""Which rows are samples, which are runs of one, and which share a subject."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nia
from nia.core.errors import InputError
from nia.preprocess import Auto, average_replicates, drop_controls, log
from nia.preprocess.controls import STUDY, sample_kinds
from nia.preprocess.likeness import Likeness
from nia.preprocess.repeats import with_repeats

PATIENTS = [f"P{i:02}" for i in range(24)]


def noise(n, sd, seed=0, p=30):
    return np.random.default_rng(seed).normal(0, sd, (n, p))


def table(ids, logs=None, **columns):
    logs = noise(len(ids), 0.4) if logs is None else logs
    values = pd.DataFrame(np.exp(logs + 9), ids).add_prefix("f")
    return nia.Dataset(values, samples=pd.DataFrame(columns, ids))


def repeated(stems, ending, cv, spread=0.5, runs=3, seed=0, **columns):
    ids = [stem + ending.format(k + 1, "abcdefgh"[k]) for stem in stems for k in range(runs)]
    logs = noise(len(stems), spread, seed).repeat(runs, axis=0) + noise(len(ids), cv, seed + 1)
    return table(ids, logs, **{name: np.repeat(labels, runs) for name, labels in columns.items()})


def numbered(header, levels, size, share=0.0, seed=0, subject="mouse", visits=1):
    """Numbers 1 to `size` in each group. `share` of the variance goes with the number."""
    group, number = np.divmod(np.arange(len(levels) * size), size)
    logs = noise(len(group), 0.4 * (1 - share) ** 0.5, seed) + noise(size, 0.4, seed + 1)[
        number
    ] * np.sqrt(share)
    logs = (logs + noise(len(levels), 0.5, seed + 2)[group]).repeat(visits, axis=0)
    columns = {header: np.array(levels)[group].repeat(visits), subject: number.repeat(visits) + 1}
    ids = [f"S{i:03}" for i in range(len(logs))]
    return table(ids, logs + noise(len(logs), 0.3 * (visits > 1), seed + 3), **columns)


def counted(data, compared=None, ignore=()):
    """Rows, and independent samples."""
    done = with_repeats(log(data.comparing(compared)), ignore, data.scale == "raw")
    subject = done.design.subject
    return len(done.values), subject.labels.nunique() if subject else len(done.values)


def test_controls_are_told_by_kind_in_any_spelling():
    kinds = {
        "pool": ["PBQC_1", "pooledQC1", "QCpool2", "Pool 3", "20240105_studypool_pos.mzML"],
        "QC sample": ["TQC", "qc07", "B1QC2", "sQC-4", "HQC_1", "Quality Control 2", "SST1"],
        "blank": ["ProcBlank1", "EXTBLANK", "blk_2", "QC_blank", "Solvent 1"],
        "reference sample": ["LTR", "LTR_02", "NIST1950", "SRM 1950 a", "LongTermRef3"],
        "calibrator": ["Cal1", "STD_05", "Calibrator B", "Std 10 uM"],
        "kit control": ["CONTROL_SAMPLE_AS 1", "NEG_CTRL_EX_1", "PLATE_CTRL_2", "IPC 1"],
        STUDY: [
            *("Control_1", "Ctrl2", "HEALTHY_CONTROL", "Liverpool", "Poole", "Blankenship"),
            *("Nistor", "CAL27", "CAL51_BREAST", "A7QC2KX", "nonQC_1", "Standard_diet_1"),
            *PATIENTS,
        ],
    }
    expected = {one: kind for kind, ids in kinds.items() for one in ids}
    assert sample_kinds(table(list(expected))).to_dict() == expected


def test_a_column_of_types_says_more_than_one_of_groups():
    labels = ["Standard", "Reference", "Negative control", "HEALTHY_CONTROL"] * 6
    assert Counter(sample_kinds(table(PATIENTS, group=labels))) == {STUDY: 24}
    found = sample_kinds(table(PATIENTS, injection_type=labels))
    assert found[:4].tolist() == ["calibrator", "reference sample", "kit control", STUDY]


@pytest.mark.parametrize("word", ["Pool", "LTR", "STD"])
def test_many_samples_with_a_doubtful_name_are_judged_by_their_values(word):
    ids = [*(f"{word}_{i}" for i in range(8)), *PATIENTS[:16]]
    kept = drop_controls(table(ids))
    assert len(kept.values) == 24
    assert kept.notes[0].samples == tuple(ids[:8])
    one_material = noise(24, 0.4) * np.repeat([0.2, 1], [8, 16])[:, None]
    assert drop_controls(table(ids, one_material)).values.index.tolist() == PATIENTS[:16]


def test_a_blank_group_is_untreated_animals_unless_it_is_empty():
    group = np.repeat(["Blank", "Model", "Drug"], 8)
    assert len(drop_controls(table(PATIENTS, group=group)).values) == 24
    empty = noise(24, 0.4) - 4 * (group == "Blank")[:, None]
    assert len(drop_controls(table(PATIENTS, empty, group=group)).values) == 16


@pytest.mark.parametrize("form", ["liver_pool_{}", "QCstudy_{}", "QC_project_{}"])
def test_a_word_of_the_whole_study_marks_no_control(form):
    ids = [form.format(end) for end in [*PATIENTS, "QC1", "blank"]]
    assert drop_controls(table(ids)).values.index.tolist() == ids[:24]


def test_the_notes_say_what_was_taken_and_name_no_sample():
    data = table([*PATIENTS, "TQC1", "TQC2", "ProcBlank1"])
    dropped, method = drop_controls(data).notes
    assert dropped.text == "Dropped 3 of 27 samples as controls: 2 QC samples and 1 blank."
    assert dropped.samples == ("TQC1", "TQC2", "ProcBlank1")
    assert method.method == "Control samples were removed (2 QC samples and 1 blank)."
    assert "(1 blank and 1 control)" in drop_controls(data, "p00|proc").notes[1].method
    assert not drop_controls(table(PATIENTS)).notes


@pytest.mark.parametrize("header", ["genotype", "treatment", "diet", "time"])
def test_numbers_that_restart_are_separate_animals(header):
    data = numbered(header, ["a", "b", "c"], 7)
    assert counted(data) == counted(data, header) == (21, 21)
    assert counted(replace(data, subject="mouse")) == (21, 7)


def test_the_values_show_one_subject_in_several_conditions():
    data = numbered("treatment", ["a", "b", "c"], 7, share=0.4)
    assert counted(data) == counted(data, "treatment") == (21, 7)


def test_animals_that_are_numbered_anew_keep_their_own_visits():
    assert counted(numbered("genotype", ["WT", "KO"], 6, visits=3)) == (36, 12)


@pytest.mark.parametrize(
    ("header", "levels", "subject"),
    [("visit", "12", "patient"), ("group", ["pre", "post"], "mouse"), ("group", "ab", "pair")],
)
def test_visits_and_pairs_need_no_proof(header, levels, subject):
    assert counted(numbered(header, list(levels), 8, subject=subject), header) == (16, 8)


def test_ids_that_count_nothing_are_believed():
    data = numbered("group", ["a", "b"], 8)
    assert counted(replace(data, samples=data.samples.eval("mouse = 37 * mouse"))) == (16, 8)


def test_a_doubtful_pairing_is_asked_about():
    data = numbered("treatment", ["a", "b"], 4, share=0.2, seed=23)
    with pytest.raises(InputError, match="same subject") as asked:
        counted(data)
    paired, apart = asked.value.options
    assert counted(replace(data, subject=paired.value)) == (8, 4)
    assert counted(data, ignore=apart.value) == (8, 8)


@pytest.mark.parametrize("ending", ["_r{0}", "_{0}", "-{1}", "{1}", "_inj{0}", "Rep{0}_pos.mzML"])
def test_injections_are_averaged(ending):
    data = repeated(PATIENTS[:10], ending, 0.1, group=["a", "b"] * 5)
    assert counted(data) == counted(data, "group") == (10, 10)


def test_the_average_is_that_of_the_logs():
    data = repeated(PATIENTS[:10], "_r{0}", 0.1)
    expected = np.log2(data.values.to_numpy()).reshape(10, 3, -1).mean(axis=1)
    np.testing.assert_allclose(with_repeats(log(data), (), True).values, expected)


def test_noisy_repeats_are_neither_averaged_nor_independent():
    assert counted(repeated(PATIENTS[:10], "_rep{0}", 0.3)) == (30, 10)
    assert counted(repeated(PATIENTS[:10], "_{0}", 0.3)) == (30, 10)
    assert counted(repeated(PATIENTS[:10], "_inj{0}", 0.3)) == (10, 10)
    assert counted(repeated(PATIENTS[:10], "_{0}", 0.3, spread=0)) == (30, 30)
    assert counted(repeated(PATIENTS[:10], "_{0}", 0.05, runs=8)) == (80, 10)


def test_a_subjects_visits_are_not_averaged_however_alike():
    data = repeated(PATIENTS[:10], "_{0}", 0.05)
    data = replace(data, samples=data.samples.assign(visit=[1, 2, 3] * 10))
    assert counted(data) == (30, 10)


@pytest.mark.parametrize("ending", ["_rep{0}", "_{0}", "_biorep{0}"])
def test_biological_replicates_stay(ending):
    stems = [f"{arm}_{time}h" for arm in ("Ctrl", "Drug") for time in (1, 2, 6, 12, 24)]
    data = repeated(stems, ending, 0.18, spread=1, treatment=np.repeat(["Ctrl", "Drug"], 5))
    assert counted(data) == counted(data, "treatment") == (30, 30)
    assert counted(repeated(["G1", "G2", "G3"], ending, 0.18, spread=1)) == (9, 9)


def test_logs_of_an_unknown_base_do_not_pass_for_precise():
    data = repeated(["Ctrl_2h", "Ctrl_6h", "Drug_2h", "Drug_6h"], "_rep{0}", 0.25)
    assert counted(replace(data, values=np.log10(data.values), scale="log")) == (12, 12)


def test_a_column_of_samples_is_believed_over_noisier_runs():
    names = ["lake", "river", "sea", "well"]
    assert counted(repeated(names, "_rep{0}", 0.2, sample=names)) == (4, 4)
    assert counted(repeated(names, "_rep{0}", 0.2)) == (12, 12)


def test_each_answer_about_close_replicates_works(tmp_path):
    data = repeated(["Ctrl_2h", "Ctrl_6h", "Drug_2h", "Drug_6h"], "_rep{0}", 0.08)
    data.values.rename_axis("sample").to_csv(path := tmp_path / "runs.csv")
    with pytest.raises(InputError, match="4 or 12 samples") as asked:
        nia.infer_network(path)
    assert "Ctrl" not in str(asked.value)
    for answer, expected in zip(asked.value.options, (4, 12), strict=True):
        given = {answer.key.removeprefix("preprocess."): answer.value}
        assert nia.infer_network(path, "pearson", **given).metrics["n_samples"] == expected
    assert len(Auto(replicates="id")(data).values) == 4
    with pytest.raises(InputError, match="No two ids"):
        average_replicates(table(PATIENTS), "id")


def test_a_group_that_is_one_sample_is_not_compared_in_silence():
    with pytest.raises(InputError, match="cannot be compared"):
        counted(repeated(["A", "B"], "_r{0}", 0.1, group=["A", "B"]), "group")


@pytest.mark.parametrize(
    ("stems", "ending", "cv", "spread", "expected"),
    [
        (["WT", "KO", "HET"], "_{0}", 0.1, 1, (9, 9)),  # cultures can be this close
        (["lake", "river", "sea"], "_{0}", 0.03, 1, (3, 3)),
        (["S1", "S2", "S3", "S4"], "_rep{0}", 0.4, 2, (12, 12)),
        (PATIENTS[:10], "_{0}", 0.1, 0.13, (30, 10)),  # precise, but so are the differences
        (PATIENTS[:10], "_rep{0}", 0.1, 0.07, (30, 10)),
        ([f"P{i}" for i in range(100)], "_{0}", 0.4, 0.12, (300, 300)),  # shown, but slight
    ],
)
def test_both_the_noise_and_the_share_count(stems, ending, cv, spread, expected):
    assert counted(repeated(stems, ending, cv, spread)) == expected


def test_logs_are_averaged_when_nearly_all_variance_is_between_samples():
    data = repeated(PATIENTS[:10], "_r{0}", 0.08)
    assert counted(replace(data, values=np.log10(data.values), scale="log")) == (10, 10)


def test_a_subjects_rows_are_averaged_only_if_nearly_the_same():
    for cv, rows in (0.03, 10), (0.2, 30):
        data = repeated(PATIENTS[:10], "_{0}", cv, donor=PATIENTS[:10])
        assert counted(data) == (rows, 10)


def test_a_genotype_needs_more_proof_than_a_treatment():
    assert counted(numbered("genotype", ["a", "b"], 4, share=0.2, seed=23)) == (8, 8)


def test_a_large_share_in_few_rows_is_no_reason_to_ask():
    data = numbered("treatment", ["a", "b"], 3, seed=1)
    assert counted(data.select(data.names[:4])) == (6, 6)


def test_a_real_exports_injections_are_averaged(shared):
    data = drop_controls(nia.read(shared / "data/exports/progenesis_mpact.csv"))
    assert len(Auto()(data).values) == 9
    with pytest.raises(InputError, match="9 or 27 samples"):
        Auto()(data.comparing("group"))


def test_noisy_runs_of_numbered_samples_are_asked_about_when_each_is_a_group():
    names = ["S1", "S2", "S3", "S4"]
    with pytest.raises(InputError, match="4 or 12 samples"):
        counted(repeated(names, "_r{0}", 0.18, group=names), "group")


@pytest.mark.slow
def test_few_rows_do_not_show_likeness_by_chance():
    def chance(seed):
        x = noise(6, 1, seed, 300) + noise(6, 0.7, seed + 500, 10).repeat(30, axis=1)
        return Likeness.of(pd.DataFrame(x), np.tile(range(3), 2), np.repeat([0, 1], 3)).chance

    assert min(map(chance, range(40))) > 0.005


@pytest.mark.slow
@pytest.mark.parametrize("size", [3, 7, 20])
def test_separate_animals_are_rarely_merged_or_asked_about(size):
    def is_right(seed):
        try:
            return counted(numbered("treatment", ["a", "b"], size, seed=4 * seed))[1] == 2 * size
        except InputError:
            return False

    assert np.mean([is_right(seed) for seed in range(200)]) > 0.94
