"""Fit the networks' starting weights, write them to cortexdb/learning/shipped, and score them.

    python tests/benchmarks/fit_networks.py DATA [SECTION ...]

Each is fitted by the product's own trainer, on a training part, and scored on a part held out.
"""

import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import corpora
import numpy as np
from harness import command_line, filled, table
from safetensors.numpy import save_file
from saved_vectors import SavedVectors

import cortexdb.learning.shipped
from cortexdb.arguments import ACTIONS
from cortexdb.knowledge import detection
from cortexdb.knowledge.pairs import pair_inputs
from cortexdb.learning import definitions, emotion, intent
from cortexdb.learning.checkpoints import InUse
from cortexdb.learning.fitting import fit
from cortexdb.learning.network import batched

OWN_DATA = Path(__file__).parent / "data"
SHIPPED = Path(cortexdb.learning.shipped.__file__).parent
STEPS = 300
# The detector's threshold lets through this share of hard compatible pairs, cross-validated.
FALSE_ALARMS = 0.06


def own(name):
    return [json.loads(line) for line in (OWN_DATA / name).read_text("utf-8").splitlines()]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def example(x, label):
    label = np.array([label], float)
    return {"x": x, "base": np.zeros(label.shape), "label": label}


def outputs(network, weights, examples):
    return network.correction(np, weights, batched(examples))[:, 0]


def fitted(network, examples, penalties, name=None):
    """With the penalty that does best on every fourth example, when fitted on the rest."""
    check, rest = batched(examples[::4]), batched([e for n, e in enumerate(examples) if n % 4])

    def score(candidate):
        found = candidate.correction(np, fit(candidate, rest, STEPS), check)
        return candidate.scores(found, check["label"]).mean()

    best = max((replace(network, penalty=penalty) for penalty in penalties), key=score)
    weights = fit(best, batched(examples), STEPS)
    save_file(weights, SHIPPED / f"{name or network.name}.safetensors")
    print(f"{name or network.name}: penalty {best.penalty}")
    return weights


def emotions(data, model):
    """EmoBank rates from 1 to 5. Nearly all of it lies within what is mapped to our ranges."""
    with (data / "emobank" / "emobank.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["text"].strip()]
    parts = {"train": [], "test": []}
    for row, vector in zip(
        rows, unit(model.embed_documents([r["text"] for r in rows])), strict=True
    ):
        label = float(row["V"]) - 3, (float(row["A"]) - 2.6) / 1.4
        x = emotion.inputs(row["text"], vector, None)["x"]
        parts["test" if row["split"] == "test" else "train"].append(example(x, label))
    weights = fitted(definitions.EMOTION, parts["train"], (3, 10, 30))
    truth, cues = (batched(parts["test"])[name][:, 0, -2:] for name in ("label", "x"))
    guesses = np.clip(outputs(definitions.EMOTION, weights, parts["test"]), (-1, 0), 1)
    rows = [
        (name, *(float(np.corrcoef(found[:, n], truth[:, n])[0, 1]) for n in (0, 1)))
        for name, found in (("cue words", cues), ("shipped", guesses))
    ]
    table(("EmoBank's test split", "Valence r", "Arousal r"), rows)


def intents(_, model):
    network, rows = definitions.QUERY_UNDERSTANDING, []

    def examples(part, has_vectors):
        found = []
        for case in own(f"intents-{part}.jsonl"):
            vector = unit(model.embed_query(case["text"])) if has_vectors else None
            label = [*(case["action"] == each for each in ACTIONS), case["time"], case["emotion"]]
            logged = intent.message_inputs(case["text"], vector, None)
            found.append(
                example(intent.features(logged), label) | {"rule": intent.by_cues(case["text"])[1]}
            )
        return found

    def scored(name, logits, test):
        truth = batched(test)["label"][:, 0]
        right = [logits[:, :3].argmax(1) == truth[:, :3].argmax(1), *((logits > 0) == truth).T[3:]]
        rows.append((name, *(float(each.mean()) for each in right)))

    for name, has_vectors in ((f"{network.name}.plain", False), (network.name, True)):
        weights = fitted(network, examples("train", has_vectors), (0.003, 0.01, 0.03, 0.1), name)
        test = examples("test", has_vectors)
        scored(
            "shipped" if has_vectors else "shipped, without vectors",
            outputs(network, weights, test),
            test,
        )
    scored("cue words", batched(test)["rule"], test)
    table(("Unseen utterances", "Action", "Time", "Emotion"), rows)


def updates(data, model):
    """Pairs, and as further negatives the rivals that detection meets in stores without updates.

    `knowledge.py pairs` scores it. Those stores are not the ones that `false_alarms` counts in.
    """
    found = []
    cases, rng = own("update-pairs-train.jsonl") + own("update-pairs-dev.jsonl"), random.Random(0)
    written = list(cases)
    for _ in range(
        3 * len(written)
    ):  # Most of the pairs in a store have nothing to do with each other.
        one, other = (rng.choice(written)[rng.choice(("older", "newer"))] for _ in "12")
        cases.append({"older": one, "newer": other, "replaces": False})
    for case in cases:
        pair = [
            {"text": case[age], "speaker": None, "conversation": None} for age in ("older", "newer")
        ]
        vectors = unit(model.embed_documents([each["text"] for each in pair]))
        inputs = pair_inputs(*pair, vectors, bool(detection.why_replaced(*pair)), None)
        found.append(example(inputs["x"], [case["replaces"]]))
    facts = [case["older"] for case in own("update-pairs-train.jsonl")]
    lines = corpora.utterances(data / "utterances", 1500)
    for texts in (facts[0::3], facts[1::3], facts[2::3], lines):
        corpus = corpora.Corpus("", [{"text": text} for text in texts], texts, [])
        with filled(corpus, model) as store:
            db = store.cortex._db
            for node in map(dict, db.run("SELECT * FROM node")):
                rivals = detection.rivalries(db, InUse(db), node)
                found += [example(inputs["x"], [0]) for *_, reason, inputs in rivals if not reason]
    network, logits = replace(definitions.INTERFERENCE, penalty=3), []
    for fold in range(5):  # Only the training pairs: the word rules were tuned on the others.
        weights = fit(network, batched([e for n, e in enumerate(found) if n % 5 != fold]), STEPS)
        compatible = [e for e in found[fold : len(facts) : 5] if not e["label"].any()]
        logits += outputs(network, weights, compatible)[:, 0].tolist()
    weights = fit(network, batched(found), STEPS)
    weights["bias"] -= np.float32(np.quantile(logits, 1 - FALSE_ALARMS))
    save_file(weights, SHIPPED / f"{network.name}.safetensors")


SECTIONS = {f.__name__: f for f in (emotions, intents, updates)}

if __name__ == "__main__":
    data, sections = command_line(__doc__, SECTIONS)
    for section in sections:
        section(data, SavedVectors())
