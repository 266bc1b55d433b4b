"""Model-labelled exceptions to the word statistics.

The candidates were wordfreq's English words that training comments use at least 2.5 times as often as English does.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Common in English word lists, but in these comments nearly always Dravidian, or a name.
ROMANISED = _words("""
    aa aaa ada ade ae ah aha ahh ala ale alle ama amitabh ana andre ane ang ange anna anne ante arjun aro arvind ase
    ashok ava ba baba babu bale bere boni cha che chi da dah dan daw de dei deva devi dey di dina diwali dod dodd
    doi du ea edo ee eh ella en endo ene eni eno ente epa esta eva evan ey ga gala ganesh ge gi govind guru ha hai
    harish hel heli hinge ho hu ide il ile ina ine inge ini inte ivan ja ji jo ka kai kara ke ker ki ko krishna ku
    kumar la lama lanka le lena ley li lo lu ma mahesh mai mama massa mee mel mele menon mera meri mol mone na nam
    nan nana ne nee nem nev ni nim nin ning niu niv nok nu oly oo oro pa para pawan pe pere peru po pon poo poole
    pradeep prasad ra raj ram ramesh reddy ri rishi roshan sa se sera seri sheri shetty simran sona su sunder sunni
    suresh swamy ta te tha trichy trisha tu tun um un und va vera vere vide vita vivek wa ya yan ye yen yow yu
""")

# Real English words too: they are taken for Dravidian only beside other Dravidian words.
AMBIGUOUS = {
    "tamil": _words("than mare pore tan vale pole ore erode par"),
    "malayalam": _words("than pole undo ore peril pore annum pillar"),
    "kannada": _words("male mane matte bare mate ore yak hale gale tara mare"),
    "telugu": _words("mare pole chase vale gale mana"),
}

# Rare in English word lists and romanised in looks, but English or its slang.
ALSO_ENGLISH = _words("""
    cgi emoji endgame haha hahaha hahahaha iam inhuman karaoke keypad kudos luv mashup midrange modal nano nebula
    sandalwood thankyou thumbnail viva vivo vlog
""")
