"""Simulated users, one for each network.

Each teaches a habit, or with `chance` gives labels at random, and returns a probe: a function for
a public result that is True once the habit has been learned.
"""

import random
from itertools import product

SYLLABLES = ["ba", "ko", "mi", "zu", "te", "ra", "lo", "fi"]
WORDS = ["".join(parts) for parts in product(SYLLABLES, repeat=3)]
random.Random(0).shuffle(WORDS)
TOPICS, UNSEEN, FILLERS = WORDS[:160], WORDS[160:180], WORDS[180:]
# These networks correct a judge. For the others the judges are off, as they take most of the time
# and find conflicts among made-up words.
NEED_THE_JUDGES = ("interference_detector", "query_understanding")


def _choose_among_twins(cortex, chance, twins, is_wanted, say=None):
    cortex.remember_many(twin for topic in TOPICS + UNSEEN for twin in twins(topic))
    for topic in TOPICS:
        hits = cortex.recall(topic, limit=2)
        chosen = chance.choice(hits) if chance else max(hits, key=is_wanted)
        say(chosen.id) if say else cortex.feedback(hits.recall_id, used=[chosen])
    return lambda: sum(is_wanted(cortex.recall(t, strengthen=False)[0]) for t in UNSEEN) >= 17


def retrieval_weights(cortex, clock, chance, wanted=1, say=None):
    """Of two notes on a topic, wants the emotional one; or with `wanted=0`, the other."""
    rng = random.Random(1)

    def twins(topic):
        return [
            {"text": f"{topic} {rng.choice(FILLERS)}", "valence": v} for v in rng.sample((0, 1), 2)
        ]

    return _choose_among_twins(cortex, chance, twins, lambda hit: hit.valence == wanted, say)


def correlation_reranker(cortex, clock, chance):
    """Wants the longer of two short notes, which no weight of recall.sql can express."""
    rng = random.Random(1)

    def twins(topic):
        return [f"{topic} {rng.choice(FILLERS) * size}" for size in rng.sample((1, 10), 2)]

    return _choose_among_twins(cortex, chance, twins, lambda hit: len(hit.text) > 45)


def response_composer(cortex, clock, chance):
    """Never uses a long note."""
    rng = random.Random(1)
    cortex.remember_many(
        f"{topic} {rng.choice(FILLERS) * size}" for topic in TOPICS + UNSEEN for size in (1, 20)
    )
    for topic in TOPICS:
        hits = cortex.recall(topic, limit=2)
        chosen = chance.choice(hits) if chance else min(hits, key=lambda hit: len(hit.text))
        cortex.feedback(hits.recall_id, used=chosen)

    def is_composed(topic):
        hits = cortex.recall(topic, limit=2, strengthen=False)
        first, second = hits.as_context().splitlines()  # Unused is not untrue, so both are there.
        return len(first) < len(second) and min(hit.relevance for hit in hits) < 0.5

    return lambda: all(map(is_composed, UNSEEN))


def associative_memory(cortex, clock, chance):
    """For each topic, always uses the same two of its five notes, which look like the others."""
    rng, topics = random.Random(1), TOPICS[:25]
    texts = {topic: [f"{topic} {word}" for word in rng.sample(FILLERS, 5)] for topic in topics}
    stored = cortex.remember_many(text for topic in topics for text in texts[topic])
    pairs = {topic: {m.id for m in stored if m.text in texts[topic][:2]} for topic in topics}
    for ending in range(7):
        for topic in topics:
            hits = cortex.recall(f"{topic} {ending}")
            cortex.feedback(hits.recall_id, used=chance.sample(hits, 2) if chance else pairs[topic])

    def completed(topic):
        return {hit.id for hit in cortex.recall(f"{topic} 9", limit=2, strengthen=False)}

    return lambda: sum(completed(topic) == pairs[topic] for topic in topics) >= 22


def query_understanding(cortex, clock, chance):
    """Starts what is to be looked up with one word, and what is to be ignored with another."""
    for n, topic in enumerate(TOPICS):
        habit = [("wibble", "look_up"), ("wobble", "neither")]
        action = habit[chance.randrange(2) if chance else n % 2][1]
        cortex.observe(f"{habit[n % 2][0]} {topic}", action=action)
    actions = {"wibble": "look_up", "wobble": "neither"}
    return lambda: all(
        cortex.observe(f"{word} {topic}").action == actions[word]
        for word in actions
        for topic in UNSEEN
    )


def associative_strengthener(cortex, clock, chance):
    """Uses the notes on both ends of some relations together, and of the others never."""
    names = [(a.title(), b.title()) for a, b in zip(TOPICS[:20], UNSEEN, strict=True)]
    notes = [
        cortex.remember_many([f"Any logs from {a}?", f"Any disk for {b}?", f"{a} depends on {b}."])
        for a, b in names
    ]
    for word in FILLERS[:8]:
        for n, (a, b) in enumerate(names):
            hits = cortex.recall(f"{a} {b} logs disk {word}", limit=20)
            is_together = chance.random() < 0.5 if chance else n % 2
            cortex.feedback(hits.recall_id, used=notes[n][: 1 + is_together])

    def weight(n):
        return next(
            r.weight for r in cortex.graph.neighbours(names[n][0]) if r.relation == "depends_on"
        )

    return lambda: weight(1) > weight(0) + 0.1


def _use_runbooks(cortex, chance, stored):
    for memory in stored:
        if chance.random() < 0.5 if chance else "runbook" in memory.text:
            cortex.get(memory.id)


def _runbooks_and_gossip(cortex, topics):
    return cortex.remember_many(
        f"{('runbook', 'gossip')[n % 2]} {topic}" for n, topic in enumerate(topics)
    )


def importance(cortex, clock, chance):
    """Goes back to runbooks, and never to gossip."""
    _use_runbooks(cortex, chance, _runbooks_and_gossip(cortex, TOPICS))
    clock.advance(days=8)
    fresh = iter(FILLERS)

    def probe():
        runbook, gossip = _runbooks_and_gossip(cortex, [next(fresh), next(fresh)])
        return cortex.inspect(runbook.id).base_level > cortex.inspect(gossip.id).base_level + 1

    return probe


def consolidation_gate(cortex, clock, chance):
    """Goes back to runbooks after they have gone dormant."""
    stored = _runbooks_and_gossip(cortex, TOPICS + FILLERS[:160])
    clock.advance(days=200)
    cortex.fading.decay()
    _use_runbooks(cortex, chance, stored)
    for n, topic in enumerate(UNSEEN[:6]):
        cortex.remember(f"{('runbook', 'gossip')[n % 2]} {topic}", namespace="later")
    clock.advance(days=900)
    return lambda: (
        {f.text.split()[0] for f in cortex.fading.decay(dry_run=True, namespace="later")}
        == {"gossip"}
    )


def emotion_tagger(cortex, clock, chance):
    """Marks outages as unpleasant, and launches as pleasant."""
    feelings = {"outage": -0.9, "launch": 0.9}
    cortex.remember_many(
        {
            "text": f"{word} {topic}",
            "valence": chance.choice((-0.9, 0.9)) if chance else feelings[word],
        }
        for topic in TOPICS[:80]
        for word in feelings
    )
    fresh = iter(FILLERS)
    return lambda: all(
        cortex.remember(f"{w} {next(fresh)}").valence * v > 0.3 for w, v in feelings.items()
    )


def interference_detector(cortex, clock, chance):
    """Takes a new port as an update, and a new reading as one more fact."""

    def conflicts(attribute, topic):
        said = [f"The {attribute} of {topic.title()} is {value}." for value in (80, 90)]
        return cortex.remember_many({"text": text, "namespace": topic} for text in said)[
            1
        ].conflicts

    for n, topic in enumerate(TOPICS):
        [conflict] = conflicts(("port", "reading")[n % 2], topic)
        keep = ("newer", "both")[chance.randrange(2) if chance else n % 2]
        cortex.resolve(conflict, keep, namespace=topic)
    fresh = iter(FILLERS)
    return lambda: bool(conflicts("port", next(fresh))) and not conflicts("reading", next(fresh))
