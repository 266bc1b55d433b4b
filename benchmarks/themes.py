"""How often a theme, planted in 3% of a real source's comments in varied spellings, is among the first five."""

import argparse
import os
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import ecmag
from ecmag.builders.data import DataFolder

PLANTED, COMMENTS, TOP = 0.03, 1000, 5
THEMES = [
    ["battery", "Battery", "batery", "betri", "பேட்டரி", "ബാറ്ററി", "ಬ್ಯಾಟರಿ", "batteryla"],
    ["flash sale", "Flash sales", "flash sail", "பிளாஷ் சேல்", "ഫ്ലാഷ് സെയിൽ", "ಫ್ಲಾಶ್ ಸೇಲ್"],
    ["delivery", "delivary", "dilivery", "டெலிவரி", "ഡെലിവറി", "ಡೆಲಿವರಿ", "deliveryku"],
    ["ticket", "tickets", "tiket", "டிக்கெட்", "ടിക്കറ്റ്", "ಟಿಕೆಟ್", "ticketinte"],
    ["refund", "Refund", "rifund", "ரீஃபண்ட்", "റീഫണ്ട്", "ರೀಫಂಡ್", "refundu"],
    ["parking", "parkking", "பார்க்கிங்", "പാർക്കിംഗ്", "ಪಾರ್ಕಿಂಗ್", "parkingla"],
    ["sambalam", "chambalam", "sampalam", "சம்பளம்", "ശമ്പളം", "sambalamum"],
    ["subtitles", "subtitle", "subtitel", "சப்டைட்டில்", "സബ്ടൈറ്റിൽ", "ಸಬ್‌ಟೈಟಲ್"],
    ["petrol", "Petrol", "pettrol", "பெட்ரோல்", "പെട്രോൾ", "ಪೆಟ್ರೋಲ್", "petrolinu"],
    ["Swiggy", "swiggy", "swigy", "swiggi", "ஸ்விக்கி", "സ്വിഗ്ഗി", "ಸ್ವಿಗ್ಗಿ", "swiggyla"],
]


def plant(comments: pd.DataFrame, side: str, spellings: list[str], draw: random.Random) -> list[str]:
    """A sample of comments, with a spelling put at a random place in some that are labelled `side`."""
    sample = comments.sample(min(COMMENTS, len(comments)), random_state=draw.randrange(2**32))
    texts, able = list(sample.text), [row for row, label in enumerate(sample.label) if label == side]
    for row in draw.sample(able, round(PLANTED * len(texts))):
        words = texts[row].split()
        words.insert(draw.randint(0, len(words)), draw.choice(spellings))
        texts[row] = " ".join(words)
    return texts


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    dev, classifier, draw = args.data.labelled("dev"), ecmag.Classifier(), random.Random(args.seed)
    sources = [rows for name, rows in dev.groupby("source") if name.startswith(("fire-", "hope-", "youtube-"))]

    print("| Planted in | Trials | In the first five | First | Planted comments in its count |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for side in ("negative", "positive"):
            tally: Counter[str] = Counter()
            for comments in sources:
                for spellings in THEMES:
                    texts, path = plant(comments, side, spellings, draw), Path(folder, "comments.csv")
                    pd.DataFrame({"text": texts}).to_csv(path, index=False)
                    themes = ecmag.report(path, model=classifier)["themes"][side][:TOP]
                    words = {word.lower() for spelling in spellings for word in (spelling, *spelling.split())}
                    found = [theme for theme in themes if theme["theme"].lower() in words]
                    tally.update(trials=1, top=bool(found), first=themes[0] in found)
                    tally["counted"] += found[0]["comments"] / round(PLANTED * len(texts)) if found else 0
            shares = [tally["top"] / tally["trials"], tally["first"] / tally["trials"], tally["counted"] / tally["top"]]
            print(f"| {side} comments | {tally['trials']} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
