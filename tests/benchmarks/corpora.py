"""Read the public data sets from the folder `data`, and select the part that is measured.

docs/benchmarks.md says where each comes from. A reader takes the publisher's files, or else the
cut-down copy that the figures were measured on. Import only the standard library here: the peers'
environments load this module too.
"""

import csv
import gzip
import json
import random
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

LOCOMO_IDS = ("conv-26", "conv-30", "conv-42", "conv-44", "conv-48")
LONGMEMEVAL_IDS = """
    3249768e 545bd2b5 affe2881 60036106 gpt4_0a05b494 ba358f49 gpt4_7f6b06db gpt4_7bc6cf22
    gpt4_88806d6e f8c5f88b 6c49646a 8464fc84 b6019101 8752c811 gpt4_b5700ca0 gpt4_2f91af09
    e4e14d04 58470ed2 dccbc061 51a45a95 cc539528 b6025781 352ab8bd 18dcd5a5 a96c20ee
    gpt4_7ca326fa 86f00804 726462e0 gpt4_68e94287 ed4ddc30 7161e7e2 07741c45 bcbe585f a1cc6108
    3d86fd0a gpt4_194be4b3 92a0aa75 00ca467f b29f3365 57f827a0 3f1e9474 6456829e af8d2e46
    bb7c3b45 08e075c7 73d42213 4adc0475 gpt4_7abb270c caf9ead2 gpt4_1d4ab0c9 3ba21379 5a7937c8
    6cb6f249 d6233ab6 29f2956b 28dc39ac 7405e8b1 a346bb18 4d6b87c8 gpt4_cd90e484
"""
XQUAD_LANGUAGES = ("en", "de", "es", "zh", "hi", "ar")
# Of these sets, only the start is used.
XQUAD_ARTICLES = 24
XNLI_PAIRS = 600
BIGBENCH_CHAINS = 150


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


def json_lines(path):
    return [json.loads(line) for line in lines(path)]


def _table(path, **dialect):
    return list(csv.DictReader(lines(path), **dialect))


def _parquet(path):
    from pyarrow import parquet  # No other set needs it, so it is not in the `dev` install.

    return parquet.read_table(path).to_pylist()


def _find(folder, published, *others):
    """The first of these files or folders that exists."""
    for name in (published, *others):
        if (folder / name).exists():
            return folder / name
    raise FileNotFoundError(f"{folder / published} is missing. docs/benchmarks.md has its source.")


def conversations(data):
    """LoCoMo's five. The folds of the held-out weights follow their order."""
    file = _find(data / "locomo", "locomo10.json", "locomo5.json")
    by_id = {corpus.name: corpus for corpus in locomo(file)}
    return [by_id[id] for id in LOCOMO_IDS]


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


def longmemeval(data):
    """One corpus a question. Chats are numbered, because their own ids give the answer away."""

    def when(text):
        return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)

    names = "longmemeval_s_cleaned.json", "longmemeval_s.json", "longmemeval_s60.json.gz"
    by_id = {case["question_id"]: case for case in _json(_find(data / "longmemeval", *names))}
    for id in LONGMEMEVAL_IDS.split():
        case = by_id[id]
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
        yield Corpus(id, items, labels, [question], when(case["question_date"]))


def scifact(data):
    """Every abstract is a memory, and the claims of the test split are the questions."""
    folder = data / "scifact"
    papers = json_lines(_find(folder, "corpus.jsonl", "corpus.jsonl.gz"))
    file = _find(folder, "queries.jsonl", "test-queries.jsonl")
    claims = _beir_test_split(folder) if file.name == "queries.jsonl" else json_lines(file)
    return Corpus(
        "scifact",
        [{"text": f"{paper['title']} {paper['text']}"} for paper in papers],
        [paper["_id"] for paper in papers],
        [Question(claim["text"], frozenset(claim["relevant"])) for claim in claims],
    )


def _beir_test_split(folder):
    """The queries of all splits share a file. The test split's are those that it has labels for."""
    texts = {query["_id"]: query["text"] for query in json_lines(folder / "queries.jsonl")}
    relevant = {}
    for row in _table(_find(folder, "qrels/test.tsv"), delimiter="\t"):
        if int(row["score"]) > 0:
            relevant.setdefault(row["query-id"], []).append(row["corpus-id"])
    return [{"text": texts[id], "relevant": relevant[id]} for id in sorted(relevant, key=int)]


def squad(path, most, articles=None):
    """SQuAD's format: each paragraph is a memory. At most `most` questions, drawn with a seed."""
    numbers, questions = {}, []
    for article in _json(path)["data"][:articles]:
        for paragraph in article["paragraphs"]:
            gold = frozenset({numbers.setdefault(paragraph["context"], len(numbers))})
            questions += [Question(qa["question"], gold) for qa in paragraph["qas"]]
    random.Random(0).shuffle(questions)
    items = [{"text": text} for text in numbers]
    return Corpus(path.stem, items, list(numbers.values()), questions[:most])


def xquad(data, language, most):
    return squad(_find(data / "xquad", f"xquad.{language}.json"), most, XQUAD_ARTICLES)


def paragraph_sets(data, most=700):
    """The paragraph-finding corpus of each language."""
    sets = {language: xquad(data, language, most) for language in XQUAD_LANGUAGES}
    sets["fr"] = squad(_find(data / "piaf", "piaf-v1.0.json"), most)
    sets["pt"] = squad(_find(data / "faquad", "dataset.json"), most)
    return sets


def utterances(data, count):
    """`count` distinct lines of dialogue, drawn with a seed and kept in their order."""
    found = _distinct(schema_guided(data) + topical_chat(data))
    order = list(range(len(found)))
    random.Random(0).shuffle(order)
    return [found[number] for number in sorted(order[:count])]


def schema_guided(data):
    """The distinct lines of Schema-Guided Dialogue."""
    source = _find(data / "utterances", "sgd", "sgd.txt.gz")
    if source.is_file():
        return _distinct(lines(source))
    files = sorted(source.glob("*/dialogues_*.json"))
    dialogues = (dialogue for file in files for dialogue in _json(file))
    return _distinct(turn["utterance"] for dialogue in dialogues for turn in dialogue["turns"])


def topical_chat(data):
    """The distinct lines of Topical-Chat's test and validation files."""
    source = _find(data / "utterances", "topical-chat", "topical-chat.txt.gz")
    if source.is_file():
        return _distinct(lines(source))
    names = "test_freq.json", "test_rare.json", "valid_freq.json", "valid_rare.json"
    chats = (chat for name in names for chat in _json(_find(source, name)).values())
    return _distinct(turn["message"] for chat in chats for turn in chat["content"])


def _distinct(texts):
    """Each on one line, without blanks or repeats."""
    tidied = (" ".join(text.split()) for text in texts)
    return list(dict.fromkeys(filter(None, tidied)))


def fact_consolidation(data, hops):
    """`facts`, oldest first, and `questions`. `hops` is "single-hop" or "multi-hop"."""
    published = "Conflict_Resolution-00000-of-00001.parquet"
    file = _find(data / "fact-consolidation", published, f"{hops}.json")
    if file.name != published:
        return _json(file)
    source = {"single-hop": "factconsolidation_sh_6k", "multi-hop": "factconsolidation_mh_6k"}[hops]
    [row] = [row for row in _parquet(file) if row["metadata"]["source"] == source]
    facts = re.findall(r"^\d+\. (.+)", row["context"], re.MULTILINE)
    asked = zip(row["questions"], row["answers"], strict=True)
    questions = [{"question": text, "answer": answers[0]} for text, answers in asked]
    return {"facts": [fact.strip() for fact in facts], "questions": questions}


def memora(data, persona):
    """A month of chats in order, each with the labels `replaces` and `stands`."""
    source = _find(data / "memora", persona, f"{persona}.json.gz")
    if source.is_file():
        chats = _json(source)["chats"]
    else:
        chats = [_json(file) for file in sorted(source.glob("conversations/session_*.json"))]
    _label_changes(chats)
    return chats


def _label_changes(chats):
    """Work out two labels from the operation that Memora records for each chat.

    `replaces` is the id of the chat whose fact this one ends, or None. `stands` is true if the chat
    tells a fact that nothing ends. Edits of documents and of the calendar get neither.
    """
    current = {}  # For each subject, the chat that tells what holds now.
    for chat in chats:
        chat.update(replaces=None, stands=False)
        if not (subjects := _subjects(chat)):
            continue
        ended, told = subjects
        # A goal's operation is "add" even when it changes an older goal.
        is_change = chat["operation"] != "add" or chat["session_type"] == "goal"
        if is_change and (earlier := current.pop(ended, None)):
            chat["replaces"], earlier["stands"] = earlier["session_id"], False
        if chat["operation"] != "delete":
            current[told], chat["stands"] = chat, True


def _subjects(chat):
    """What a chat may end, and what it tells of. They differ if one liking replaces another."""
    details = chat["operation_details"]
    if chat["session_type"] == "preference":
        kind, item = details["subcategory"], details["item"]
        return (kind, details.get("old_item", item)), (kind, item)
    if chat["session_type"] == "goal":
        subject = "goal", details["subcategory"]
    elif details.get("category") == "todo_list":
        subject = "task", details["item"]["description"]
    elif details.get("category") in ("food_expenses", "step_tracker"):
        subject = "event", chat["session_id"]
    else:
        return None
    return subject, subject


def persona_chats(data):
    """Rows of the first user's persona, the second's, and their chat."""
    file = _find(data / "persona-chat", "Synthetic-Persona-Chat_valid.csv", "valid.csv.gz")
    return [list(row.values()) for row in _table(file)]


def fever_symmetric(data):
    return json_lines(_find(data / "fever-symmetric", "fever_symmetric_dev.jsonl"))


def emobank(data):
    rows = _table(_find(data / "emobank", "emobank.csv"))
    return [row for row in rows if row["text"].strip()]


def xnli(data):
    """Spanish pairs, each with its `premise`, `hypothesis` and `label`."""
    file = _find(data / "xnli", "xnli.dev.tsv", "dev-es.tsv")
    tabs = {"delimiter": "\t", "quoting": csv.QUOTE_NONE}  # Its quotation marks are text.
    if file.name == "dev-es.tsv":
        return _table(file, fieldnames=("premise", "hypothesis", "label"), **tabs)
    spanish = [row for row in _table(file, **tabs) if row["language"] == "es"]
    return [
        {"premise": row["sentence1"], "hypothesis": row["sentence2"], "label": row["gold_label"]}
        for row in spanish[:XNLI_PAIRS]
    ]


def bigbench_mistakes(data):
    """Each chain's steps, and the index of the first wrong one or None."""
    names = "multistep_arithmetic.jsonl", "bigbench-mistake-arithmetic.jsonl"
    cases = json_lines(_find(data / "reasoning", *names))[:BIGBENCH_CHAINS]
    return [(case["steps"], case["mistake_index"]) for case in cases]


def mr_gsm8k(data):
    """The same for MR-GSM8K, without its programs and its reversed questions."""
    cases = _json(_find(data / "reasoning", "MR-GSM8K.json", "mr-gsm8k.json"))
    if "label" in cases[0]:  # Some file systems do not tell the two names apart.
        return [(case["steps"], None if case["label"] < 0 else case["label"]) for case in cases]
    chains = []
    for case in cases:
        if case["question_type"] == "original":
            step = str(case["model_output_solution_first_error_step"])  # From 1, or "N/A".
            chains.append((case["model_output_steps"], int(step) - 1 if step.isdigit() else None))
    return chains


def gsm8k(data):
    """Each question, and its solution's lines without the calculator notes and the bare answer."""
    cases = json_lines(_find(data / "reasoning", "test.jsonl", "gsm8k-test.jsonl"))
    return [
        (case["question"], re.sub("<<.*?>>", "", case["answer"]).splitlines()[:-1])
        for case in cases
    ]


def humanevalpack(data):
    return json_lines(_find(data / "reasoning", "humanevalpack.jsonl"))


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


def among_long_notes(corpus, stores, count=8):
    """With some notes that answer nothing, each made of several from the other stores."""
    rng = random.Random(0)
    others = [item["text"] for store in stores if store is not corpus for item in store.items]
    texts = [" ".join(rng.sample(others, rng.randint(4, 12))) for _ in range(count)]
    items = [*corpus.items, *({"text": text} for text in texts)]
    return replace(corpus, items=items, labels=[*corpus.labels, *texts])
