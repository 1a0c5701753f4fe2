import pytest

from cortexdb import InputError

PLEASANT_UNPLEASANT_PLAIN = [
    ("I am so happy with it", "I was furious about it", "The file is on the desk"),
    ("Ich bin sehr glücklich mit dem Haus", "Ich bin wütend auf ihn", "Das Buch ist auf dem Tisch"),
    ("Estoy muy feliz con la casa", "Estoy furioso con el jefe", "El libro está en la mesa"),
    ("Je suis très heureux de le voir", "Je suis en colère", "Le livre est sur la table"),
    ("Estou muito feliz com a casa", "Estou com muita raiva", "O livro está em cima da mesa"),
    ("我今天很开心", "我非常生气", "文件在桌子上"),
    ("मैं बहुत खुश हूँ", "मुझे बहुत गुस्सा आया", "किताब मेज़ पर है"),
    ("أنا سعيد جدا اليوم", "أنا غاضب جدا", "الكتاب على الطاولة"),
]


@pytest.mark.parametrize("said", PLEASANT_UNPLEASANT_PLAIN)
def test_cues_give_valence_and_arousal_in_eight_languages(cortex, said):
    pleasant, angry, plain = cortex.remember_many(said)
    assert pleasant.valence > 0.5 and angry.valence < -0.5
    assert angry.arousal > pleasant.arousal > plain.arousal == plain.valence == 0


def test_a_negation_turns_a_cue_in_its_own_clause(cortex):
    said = ["I am not happy", "我不开心", "No, happy to help"]
    assert [memory.valence > 0 for memory in cortex.remember_many(said)] == [False, False, True]


def test_the_callers_values_win_and_are_checked(cortex):
    memory = cortex.remember("I am so happy", valence=-0.25)
    assert (memory.valence, memory.arousal) == (-0.25, 0.291)
    assert cortex.remember("I am so happy", valence=0.5).id != memory.id
    with pytest.raises(InputError, match="arousal must be a number from 0 to 1"):
        cortex.remember("calm", arousal=-1)
