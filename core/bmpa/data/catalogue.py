"""The data sets that can be asked for by name, and the settings each opens with."""

from dataclasses import dataclass

_UCI = "UCI Machine Learning Repository, CC BY 4.0"


@dataclass(frozen=True)
class Entry:
    """What is known of a named data set without loading it."""

    name: str
    title: str
    description: str
    rows: int  # for a generator, its default length
    features: int
    classes: int
    gamma: float  # good at a small budget, under `scale`
    credit: str = ""
    generated: bool = False
    scale: str = "minmax"
    order: str = "shuffle"
    paper_gamma: float | None = None  # the paper's, picked for a learner without a budget
    noise: float = 0.0  # for a generator, the default share of labels that are redrawn
    drifts: bool = False
    image_shape: tuple[int, int] | None = None


def _generated(
    name: str, title: str, description: str, classes: int, gamma: float, drifts: bool = False
) -> Entry:
    return Entry(
        name,
        title,
        description,
        rows=5_000,
        features=2,
        classes=classes,
        gamma=gamma,
        generated=True,
        scale="none",
        order="file",
        noise=0.03,
        drifts=drifts,
    )


# fmt: off
_ENTRIES = (
    _generated("spirals", "Spirals", "Three arms that wind once around each other.", 3, 16.0),
    _generated("blobs", "Blobs", "Four round clouds that overlap at their edges.", 4, 4.0),
    _generated("moons", "Moons", "Two crescents hooked into each other.", 2, 8.0),
    _generated("checkerboard", "Checkerboard", "Sixteen squares of two alternating classes.",
               2, 16.0),
    _generated("rings", "Rings", "Three classes, each encircling the last.", 3, 8.0),
    _generated("rotating", "Rotating spirals",
               "The spirals make one slow turn in the course of the stream.", 3, 16.0, drifts=True),
    _generated("swap", "Abrupt swap",
               "The two moons exchange their labels halfway through the stream.", 2, 8.0,
               drifts=True),
    Entry("banana", "Banana", "Two curved, overlapping classes in the plane.",
          5_300, 2, 2, 2.0**6, "Rätsch, Onoda and Müller (2001); KEEL repository"),
    Entry("mnist5k", "MNIST digits", "Handwritten digits, 500 of each, as 28 × 28 grey images.",
          5_000, 784, 10, 2.0**-6, "LeCun, Cortes and Burges; CC BY-SA 3.0",
          scale="peak", paper_gamma=2.0**-4, image_shape=(28, 28)),
    Entry("letter", "Letters", "Capital letters in distorted fonts, told by 16 shape statistics.",
          15_000, 16, 26, 1.0, f"Frey and Slate (1991); {_UCI}", paper_gamma=2.0**4),
    Entry("vehicle", "Vehicles", "A bus, a van and two cars, told by their silhouettes.",
          846, 18, 4, 1.0, f"Siebert (1987), Turing Institute, Glasgow; {_UCI}", paper_gamma=1.0),
    Entry("dna", "DNA", "Whether 60 bases of DNA hold a splice junction, and of which kind.",
          2_000, 180, 3, 2.0**-6, f"Towell, Noordewier and Shavlik; {_UCI}",
          scale="none", paper_gamma=2.0**-4),
    Entry("segment", "Image segments", "Patches of outdoor photos: sky, grass, brick and more.",
          2_310, 19, 7, 2.0**2, f"Vision Group, University of Massachusetts; {_UCI}",
          paper_gamma=2.0**4),
    Entry("satimage", "Satellite images", "Kinds of soil and crop, from 3 × 3 Landsat pixels.",
          4_435, 36, 6, 1.0, f"Srinivasan; {_UCI}", paper_gamma=2.0**2),
    Entry("german", "German credit", "Loan applicants rated as good or bad risks.",
          1_000, 24, 2, 2.0**-4, f"Hofmann; {_UCI}"),
    Entry("spambase", "Spam", "E-mails sorted into spam and the rest by their words and symbols.",
          4_601, 57, 2, 1.0, f"Hopkins, Reeber, Forman and Suermondt; {_UCI}"),
    Entry("magic", "MAGIC telescope", "Simulated air showers set off by gamma rays or by hadrons.",
          19_020, 10, 2, 1.0, f"Bock; {_UCI}"),
)
# fmt: on

CATALOGUE: dict[str, Entry] = {entry.name: entry for entry in _ENTRIES}
