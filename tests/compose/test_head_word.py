import numpy as np

from azmat.compose.head_word import HeadWord
from tests.compose.made_up import Vectors, compose, sentence

VECTORS = Vectors({"red": [1, 2, 3], "ball": [4, 5, 6]})


def test_red_ball_has_the_vector_of_ball():
    (nodes,) = compose(HeadWord(VECTORS, 1), [sentence("red ball", [(0, "amod", "right")])])
    assert nodes.tolist() == [[1, 2, 3], [4, 5, 6], [4, 5, 6]]
    assert nodes.dtype == np.float32


def test_an_unknown_word_depends_only_on_itself_and_the_seed():
    def last_word(text, seed):
        return compose(HeadWord(VECTORS, seed), [sentence(text, [(0, "amod", "right")])])[0][1]

    vector = last_word("red zzqx", 1)
    assert ((vector >= 0) & (vector < 1)).all()
    assert (vector == last_word("qqq Zzqx", 1)).all()
    assert (vector != last_word("red zzqx", 2)).all()
    assert (vector != last_word("red qqq", 1)).all()
