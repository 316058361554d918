"""Finding an operator's blocked words in what people type, however it is spaced, capitalised or dotted."""

import unicodedata
from collections.abc import Iterable, Iterator


class WordList:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = {letters_of(word) for word in words} - {""}
        self._lengths = sorted({len(word) for word in self._words})

    def is_in(self, text: str) -> bool:
        return any(self._spans(text))

    def masked(self, text: str) -> str:
        shown = list(text)
        for span in self._spans(text):
            shown[span.start : span.stop] = "*" * len(span)
        return "".join(shown)

    def _spans(self, text: str) -> Iterator[range]:
        if not self._words:
            return
        folded = [letters_of(character) for character in text]
        letters, places = "".join(folded), [place for place, each in enumerate(folded) for _ in each]

        def is_latin(place: int) -> bool:
            return 0 <= place < len(text) and folded[place].isascii() and folded[place].isalpha()

        for start in range(len(letters)):
            for end in (start + length for length in self._lengths if start + length <= len(letters)):
                if letters[start:end] in self._words:
                    first, last = places[start], places[end - 1]
                    # Chinese has no gaps between words, but "class" does not hold the word "ass".
                    if not (is_latin(first) and is_latin(first - 1)) and not (is_latin(last) and is_latin(last + 1)):
                        yield range(first, last + 1)


def letters_of(text: str) -> str:
    """Its letters, digits and emoji in one case and width, without accents."""
    plain = unicodedata.normalize("NFKD", text).casefold()
    # The fillers are letters by their category, but show nothing.
    return "".join(
        each for each in plain if (each.isalnum() or unicodedata.category(each) == "So") and each not in "\u115f\u1160"
    )
