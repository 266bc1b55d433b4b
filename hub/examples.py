"""Comments written for the project, to show a model at work. None comes from a corpus."""

from collections.abc import Sequence

from ecmag.preprocessing.scripts import LANGUAGES
from ecmag.tables.labels import standard_label

# Each is filed under the label that it was written to have.
EXAMPLES = {
    "tamil": {
        "positive": "Trailer semma mass, BGM vera level thalaiva 🔥",
        "negative": "Padam romba mokka, kaasu waste aayiduchu",
        "mixed": "Paattu nalla irukku aana kathai romba slow",
        "neutral": "இந்த படம் எந்த தேதி release ஆகும்?",
        "other_language": "Bhai yeh film Hindi mein kab aayegi",
    },
    "malayalam": {
        "positive": "Trailer adipoli, BGM oru rakshayum illa 🔥",
        "negative": "Valare mosham padam, kaashu veruthe poyi",
        "mixed": "Paattu kollam pakshe katha bhayankara lag aanu",
        "neutral": "ഈ പടം ഏത് ദിവസം release ആകും?",
        "other_language": "Bhai yeh film Hindi mein kab aayegi",
    },
    "kannada": {
        "positive": "Trailer sakkath aagide guru, BGM benki 🔥",
        "negative": "Cinema thumba kettadagide, duddu waste aaytu",
        "mixed": "Haadu chennagide aadre kathe thumba slow",
        "neutral": "ಈ ಸಿನಿಮಾ ಯಾವ ದಿನ release ಆಗುತ್ತೆ?",
        "other_language": "Bhai yeh film Hindi mein kab aayegi",
    },
    "telugu": {
        "positive": "Trailer adirindi anna, BGM keka 🔥",
        "negative": "Cinema assalu baagoledu, dabbulu waste ayyayi",
        "mixed": "Paatalu baagunnayi kaani katha chaala slow",
        "neutral": "ఈ సినిమా ఏ రోజు release అవుతుంది?",
        "other_language": "Bhai yeh film Hindi mein kab aayegi",
    },
}
# For a user's own labels, which are seldom about films: thanks, a complaint and a question.
GENERAL_EXAMPLES = {
    "tamil": ["Romba nandri, service super ah irundhuchu", "Order innum varala, romba mosam", "இதோட price என்ன?"],
    "malayalam": ["Valare nanni, service adipoli aayirunnu", "Order ithuvare vannilla, mosham", "ഇതിന്റെ price എത്ര?"],
    "kannada": ["Thumba dhanyavada, service chennagittu", "Order innu bandilla, bejaar aaytu", "ಇದರ price ಎಷ್ಟು?"],
    "telugu": ["Chaala thanks, service baagundi", "Order inka raaledu, chaala daarunam", "దీని price ఎంత?"],
}


def example_comments(languages: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Comments in a model's languages: one for each of its labels if they are sentiments, else general ones."""
    meanings = [meaning for label in labels if (meaning := standard_label(label))]
    comments = [
        [EXAMPLES[language][meaning] for meaning in meanings]
        if len(meanings) == len(labels)
        else GENERAL_EXAMPLES[language]
        for language in languages or LANGUAGES
    ]
    return list(dict.fromkeys(comment for group in comments for comment in group))
