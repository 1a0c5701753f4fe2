"""Read public data sets, in their publishers' formats, as stores to fill and questions to ask."""

import gzip
import json
import random
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Question:
    text: str
    gold: frozenset  # labels of the items that answer it
    category: str = ""


@dataclass(frozen=True)
class Corpus:
    name: str
    items: list  # mappings for `remember_many`
    labels: list  # what each item is called in `Question.gold`; never stored
    questions: list
    now: datetime = datetime(2025, 1, 1, tzinfo=UTC)  # when the questions are asked


def lines(path):
    with (gzip.open if Path(path).suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.readlines()


def _json(path):
    return json.loads("".join(lines(path)))


def locomo(path):
    """One corpus a conversation, one memory a turn, and the questions of categories 1 to 4."""
    categories = {1: "multi-hop", 2: "temporal", 3: "inference", 4: "single-hop"}
    for sample in _json(path):
        talk, items, labels = sample["conversation"], [], []
        for sitting in filter(re.compile(r"session_\d+$").match, talk):
            at = datetime.strptime(talk[f"{sitting}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in talk[sitting]:
                photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                said = {"text": turn["text"] + photo, "speaker": turn["speaker"]}
                items.append({**said, "conversation": sitting, "at": at})
                labels.append(turn["dia_id"])
        questions = [
            Question(qa["question"], gold, categories[qa["category"]])
            for qa in sample["qa"]
            if qa["category"] in categories
            and (gold := frozenset(re.findall(r"D\d+:\d+", str(qa["evidence"]))) & set(labels))
        ]
        now = max(item["at"] for item in items).replace(tzinfo=UTC)
        yield Corpus(sample["sample_id"], items, labels, questions, now)


def longmemeval(path):
    """One corpus a question. Chats are numbered, because their own ids give the answer away."""

    def when(text):
        return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)

    for case in _json(path):
        items, labels = [], []
        chats = zip(
            *(case[f"haystack_{part}"] for part in ("session_ids", "dates", "sessions")),
            strict=True,
        )
        for number, (label, date, turns) in enumerate(chats):
            for turn in turns:
                if turn["content"].strip():
                    said = {"text": turn["content"], "speaker": turn["role"]}
                    items.append({**said, "conversation": str(number), "at": when(date)})
                    labels.append(label)
        gold = frozenset(case["answer_session_ids"])
        question = Question(case["question"], gold, case["question_type"])
        yield Corpus(case["question_id"], items, labels, [question], when(case["question_date"]))


def scifact(folder):
    papers = [json.loads(line) for line in lines(Path(folder, "corpus.jsonl.gz"))]
    claims = [json.loads(line) for line in lines(Path(folder, "test-queries.jsonl"))]
    return Corpus(
        "scifact",
        [{"text": f"{paper['title']} {paper['text']}"} for paper in papers],
        [paper["_id"] for paper in papers],
        [Question(claim["text"], frozenset(claim["relevant"])) for claim in claims],
    )


def squad(path, most):
    """SQuAD's format: each paragraph is a memory. At most `most` questions, drawn with a seed."""
    numbers, questions = {}, []
    for article in _json(path)["data"]:
        for paragraph in article["paragraphs"]:
            gold = frozenset({numbers.setdefault(paragraph["context"], len(numbers))})
            questions += [Question(qa["question"], gold) for qa in paragraph["qas"]]
    random.Random(0).shuffle(questions)
    items = [{"text": text} for text in numbers]
    return Corpus(Path(path).stem, items, list(numbers.values()), questions[:most])


def paragraph_sets(data, most=700):
    """The paragraph-finding corpus of each language, from the folder that holds them all."""
    files = {code: f"xquad/xquad.{code}.json" for code in ("en", "de", "es", "zh", "hi", "ar")}
    files |= {"fr": "piaf/piaf-v1.0.json", "pt": "faquad/dataset.json"}
    return {code: squad(Path(data, file), most) for code, file in files.items()}


def utterances(folder, count):
    """`count` distinct lines, drawn with a seed from the folder's files and kept in their order."""
    files = sorted(Path(folder).glob("*.txt.gz"))
    found = list(dict.fromkeys(line.strip() for file in files for line in lines(file)))
    order = list(range(len(found)))
    random.Random(0).shuffle(order)
    return [found[number] for number in sorted(order[:count])]


def xnli(data):
    """The Spanish part of XNLI, whose file has no header."""
    rows = (line.rstrip("\n").split("\t") for line in lines(Path(data, "xnli", "dev-es.tsv")))
    return [dict(zip(("premise", "hypothesis", "label"), row, strict=True)) for row in rows]


def gsm8k_steps(case):
    """The lines of a reference solution, without its calculator notes and its bare answer."""
    return re.sub("<<.*?>>", "", case["answer"]).splitlines()[:-1]


def notes():
    """Stores of short notes with a question each, and prompts that none helps with.

    They are model-written and model-labelled.
    """
    written = _json(Path(__file__).parent / "data" / "notes.json")
    stores = [
        Corpus(
            store["name"],
            [{"text": note["text"]} for note in store["notes"]],
            list(range(len(store["notes"]))),
            [Question(note["question"], frozenset({n})) for n, note in enumerate(store["notes"])],
        )
        for store in written["stores"]
    ]
    return stores, written["unrelated"]


def partly_as_notes(corpus):
    """The same chat with every other sitting stored as loose notes, as in a mixed store."""
    loose = set(list(dict.fromkeys(item["conversation"] for item in corpus.items))[::2])
    items = [
        item | {"conversation": None} if item["conversation"] in loose else item
        for item in corpus.items
    ]
    return replace(corpus, items=items)


def first_few(corpus, count):
    """A new user's store: the first `count` of a shuffle, and the questions that they answer."""
    kept = random.Random(count).sample(range(len(corpus.items)), count)
    labels = [corpus.labels[n] for n in kept]
    questions = [question for question in corpus.questions if question.gold <= set(labels)]
    return replace(
        corpus, items=[corpus.items[n] for n in kept], labels=labels, questions=questions
    )
