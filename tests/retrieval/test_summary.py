import pytest
from fakes import ids, texts

from cortexdb import InputError


@pytest.fixture
def project(cortex):
    cortex.remember_many(
        [
            {
                "text": "Billing uses Postgres.",
                "kind": "decision_made",
                "fields": {"rationale": "We need transactions"},
            },
            {"kind": "qa", "fields": {"question": "Who is on call?"}},
            {
                "kind": "problem_solved",
                "fields": {"problem": "Slow export", "solution": "An index"},
            },
            {"text": "Elsewhere", "kind": "decision_made", "namespace": "other"},
        ]
    )
    return cortex


def test_fields_are_kept_searched_and_quoted(project):
    [hit] = project.recall("transactions", limit=1)
    assert (hit.text, hit.fields) == (
        "Billing uses Postgres.",
        {"rationale": "We need transactions"},
    )
    assert (
        project.recall("transactions").quotes()[0]
        == "Billing uses Postgres. Rationale: We need transactions"
    )
    assert texts(project.recall("x", kind="problem_solved")) == [
        "Problem: Slow export\nSolution: An index"
    ]
    assert project.check().ok and project.purge(hit.id) and project.check().ok


def test_the_summary_holds_only_what_stands(project):
    summary = project.summary()
    assert list(map(ids, (summary.decisions, summary.questions, summary.insights))) == [
        [1],
        [2],
        [3],
    ]
    assert {"Billing", "Postgres"} <= {entity.name for entity in summary.entities}
    assert project.summary(include=["questions"]).decisions == ()
    answered = project.revise(2, fields={"answer": "Dana"})
    assert answered.text == "Question: Who is on call?\nAnswer: Dana"
    project.forget(1)
    summary = project.summary()
    assert (summary.decisions, summary.questions, ids(summary.insights)) == (
        (),
        (),
        [answered.id, 3],
    )
    assert "Postgres" not in project.brief()


def test_a_question_closes_when_it_is_remembered_with_its_answer(project):
    project.remember(kind="qa", fields={"question": "Who is on call?", "answer": "Dana"})
    assert project.summary().questions == ()


def test_the_brief_keeps_to_its_budget(project):
    assert project.brief().startswith(
        "Decisions:\n- [2026-03-04] Billing uses Postgres. Rationale: We need transactions\n"
        "Open questions:\n"
    )
    assert all(
        len(project.brief(budget, count_tokens=len)) <= budget for budget in range(0, 300, 7)
    )


@pytest.mark.parametrize("fields", [["a"], {"a": 1}, {"a": "x" * 70000}, {"a": None}])
def test_bad_fields_are_refused(cortex, fields):
    with pytest.raises(InputError):
        cortex.remember(kind="qa", fields=fields)


def test_a_brief_names_nothing_that_is_outdated(cortex):
    cortex.remember_many(["Ann lives in Berlin.", "Ann moved to Lisbon."])
    assert {entity.name for entity in cortex.summary().entities} == {"Ann", "Lisbon"}
