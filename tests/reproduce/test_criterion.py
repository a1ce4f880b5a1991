import json

import numpy as np
import pytest
from scipy import stats

from tailkit.cli.output import print_json
from tailkit.errors import InputError
from tailkit.figures.reproduce import drawing
from tailkit.reproduce import criterion, guesses, stored, subjects
from tailkit.reproduce.results import Result
from tailkit.reproduce.track_record import track_record
from tailkit.reproduce.trials import Trial


def test_a_family_never_sets_its_own_threshold():
    evidence, families = np.array([1.0, 2, 8, 9, 1, 2, 8, 9, 20]), [*"aaaabbbbc"]
    succeeded = np.array([1, 1, 0, 0, 1, 1, 0, 0, 1], bool)
    guessed = guesses.tuned_guesses(evidence, succeeded, families)
    assert guessed.tolist() == [*succeeded[:-1], False]


def test_the_p_value_is_fishers():
    guessed, succeeded = np.random.default_rng(0).random((2, 20)) < 0.5
    counts = stats.contingency.crosstab(guessed, succeeded).count
    assert guesses.chance(guessed, succeeded) == pytest.approx(stats.fisher_exact(counts, "greater").pvalue)


def test_a_true_generator_succeeds_and_a_clipped_one_fails(monkeypatch, capsys, empty_home):
    monkeypatch.setattr(subjects, "TRAINING_RECORDS", 60)
    monkeypatch.setattr(subjects, "REFERENCE_RECORDS", 1500)
    [subject] = [each for each in subjects.subjects(None) if each.name == "Student-t in blocks of 1"]
    monkeypatch.setattr(criterion, "subjects", lambda folder: [subject])

    def generate(trial, count, progress):
        true = subjects._student(np.random.default_rng(7), 3000, 1)
        return true if trial.settings.model == "auto" else np.clip(true, -3, 3)

    monkeypatch.setattr(Trial, "generate", generate)
    result = criterion.criterion(seeds=1)
    assert result.cases[0].succeeded == {
        f"{outcome}, {model}": model == "auto"
        for model in ("ddpm", "auto")
        for outcome in (criterion.GAIN, criterion.SHAPE)
    }
    assert [table['Always "fails"'].values for table in result.tables[4:]] == [(1,), (1,), (0,), (0,)]
    print_json(result.to_json())
    assert Result.from_json(json.loads(capsys.readouterr().out)) == result
    assert len(drawing(result).data) == 2 * 2 * 4


def test_the_stored_scores_follow_from_the_stored_outcomes():
    record = stored("criterion")
    assert criterion.scored(list(record.cases), record.protocol) == record
    assert len(record.cases) >= 15


def test_the_quoted_record_is_the_tables():
    record = stored("criterion")
    [table] = [table for table in record.tables if table.title.startswith("Plain DDPM extends")]
    ours, constant = (
        round(table[rule].values[0] * len(record.cases))
        for rule in ("Our verdict is interior", 'Always "fails"')
    )
    assert f"outcome {ours} times" in track_record("boundary")
    assert f"did {constant} times" in track_record("boundary")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="lacks usgs_plumtree"):
        subjects.subjects(tmp_path)


def test_the_families_move_from_local_to_whole_record_extremes(monkeypatch):
    monkeypatch.setattr(subjects, "REFERENCE_RECORDS", 1)

    def amplitude_spread(subject):
        return np.log(np.diff(subject.sets(0)[0].values).std(axis=1)).std()

    for family in ("volatility", "packets", "student"):
        members = [each for each in subjects.subjects(None) if each.family == family]
        assert amplitude_spread(members[-1]) > 2 * amplitude_spread(members[0])
