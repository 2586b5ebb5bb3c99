"""The data sets that can be asked for by name, with their default settings."""

from dataclasses import dataclass

_UCI = "UCI Machine Learning Repository, CC BY 4.0"


@dataclass(frozen=True)
class CatalogueEntry:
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
    in_time_order: bool = False  # a recorded stream, which is not shuffled unasked
    paper_gamma: float | None = None  # the paper's, picked for a learner without a budget
    noise: float = 0.0  # for a generator, the default share of labels that are redrawn
    drifts: bool = False
    budget: int | None = None  # that the window takes on, if the set needs one to be readable
    image_shape: tuple[int, int] | None = None

    @property
    def order(self) -> str:
        """The order in which the set is streamed by default."""
        return "file" if self.generated or self.in_time_order else "shuffle"


def _generated(
    name: str,
    title: str,
    description: str,
    classes: int,
    gamma: float,
    drifts: bool = False,
    features: int = 2,
    budget: int | None = None,
) -> CatalogueEntry:
    return CatalogueEntry(
        name,
        title,
        description,
        rows=5_000,
        features=features,
        classes=classes,
        gamma=gamma,
        generated=True,
        scale="none",
        noise=0.03,
        drifts=drifts,
        budget=budget,
    )


_ENTRIES = (
    _generated(
        "spirals", "Spirals", "Three arms that wind once around each other.", classes=3, gamma=16.0
    ),
    _generated(
        "blobs", "Blobs", "Four round clouds that overlap at their edges.", classes=4, gamma=4.0
    ),
    _generated("moons", "Moons", "Two crescents hooked into each other.", classes=2, gamma=8.0),
    _generated(
        "checkerboard",
        "Checkerboard",
        "Sixteen squares of two alternating classes.",
        classes=2,
        gamma=16.0,
    ),
    _generated(
        "stripes",
        "Stripes",
        "Six slanted stripes of two alternating classes.",
        classes=2,
        gamma=16.0,
    ),
    _generated("rings", "Rings", "Three classes, each encircling the last.", classes=3, gamma=8.0),
    _generated(
        "line",
        "Line",
        "Two classes take turns along one feature.",
        classes=2,
        gamma=16.0,  # Five bumps of this width cover the line.
        features=1,
        budget=5,
    ),
    _generated(
        "rotating",
        "Rotating spirals",
        "The spirals make one slow turn in the course of the stream.",
        classes=3,
        gamma=16.0,
        drifts=True,
    ),
    _generated(
        "swap",
        "Abrupt swap",
        "The two moons exchange their labels halfway through the stream.",
        classes=2,
        gamma=8.0,
        drifts=True,
    ),
    CatalogueEntry(
        "banana",
        "Banana",
        "Two curved, overlapping classes in the plane.",
        rows=5_300,
        features=2,
        classes=2,
        gamma=2.0**6,
        credit="Rätsch, Onoda and Müller (2001); KEEL repository",
    ),
    CatalogueEntry(
        "mnist5k",
        "MNIST digits",
        "Handwritten digits, 500 of each, as 28 × 28 grey images.",
        rows=5_000,
        features=784,
        classes=10,
        gamma=2.0**-6,
        credit="LeCun, Cortes and Burges; CC BY-SA 3.0",
        scale="peak",
        paper_gamma=2.0**-4,
        image_shape=(28, 28),
    ),
    CatalogueEntry(
        "letter",
        "Letters",
        "Capital letters in distorted fonts, as 16 shape statistics.",
        rows=15_000,
        features=16,
        classes=26,
        gamma=1.0,
        credit=f"Frey and Slate (1991); {_UCI}",
        paper_gamma=2.0**4,
    ),
    CatalogueEntry(
        "vehicle",
        "Vehicles",
        "A bus, a van and two cars, described by their silhouettes.",
        rows=846,
        features=18,
        classes=4,
        gamma=1.0,
        credit=f"Siebert (1987), Turing Institute, Glasgow; {_UCI}",
        paper_gamma=1.0,
    ),
    CatalogueEntry(
        "dna",
        "DNA",
        "Whether 60 bases of DNA hold a splice junction, and of which kind.",
        rows=2_000,
        features=180,
        classes=3,
        gamma=2.0**-6,
        credit=f"Towell, Noordewier and Shavlik; {_UCI}",
        scale="none",
        paper_gamma=2.0**-4,
    ),
    CatalogueEntry(
        "segment",
        "Image segments",
        "Patches of outdoor photos: sky, grass, brick and more.",
        rows=2_310,
        features=19,
        classes=7,
        gamma=2.0**2,
        credit=f"Vision Group, University of Massachusetts; {_UCI}",
        paper_gamma=2.0**4,
    ),
    CatalogueEntry(
        "satimage",
        "Satellite images",
        "Kinds of soil and crop, from 3 × 3 Landsat pixels.",
        rows=4_435,
        features=36,
        classes=6,
        gamma=1.0,
        credit=f"Srinivasan; {_UCI}",
        paper_gamma=2.0**2,
    ),
    CatalogueEntry(
        "german",
        "German credit",
        "Loan applicants rated as good or bad risks.",
        rows=1_000,
        features=24,
        classes=2,
        gamma=2.0**-4,
        credit=f"Hofmann; {_UCI}",
    ),
    CatalogueEntry(
        "spambase",
        "Spam",
        "E-mails sorted into spam and the rest by their words and symbols.",
        rows=4_601,
        features=57,
        classes=2,
        gamma=1.0,
        credit=f"Hopkins, Reeber, Forman and Suermondt; {_UCI}",
    ),
    CatalogueEntry(
        "magic",
        "MAGIC telescope",
        "Simulated air showers set off by gamma rays or by hadrons.",
        rows=19_020,
        features=10,
        classes=2,
        gamma=1.0,
        credit=f"Bock; {_UCI}",
    ),
    # These two keep the γ that any file would get. Tuning it on a stream would look ahead.
    CatalogueEntry(
        "weather",
        "Weather",
        "Whether it rained, day by day from 1949 to 1999, at Offutt, Nebraska.",
        rows=18_159,
        features=8,
        classes=2,
        gamma=2.0**3,
        credit="NOAA's measurements, prepared by Elwell and Polikar (2011)",
        in_time_order=True,
    ),
    CatalogueEntry(
        "room",
        "Room occupancy",
        "How many people are in a room, about every 30 seconds, from its sensors.",
        rows=10_129,
        features=16,
        classes=4,
        gamma=2.0**4,
        credit=f"Singh et al. (2018); {_UCI}",
        in_time_order=True,
    ),
)

CATALOGUE: dict[str, CatalogueEntry] = {entry.name: entry for entry in _ENTRIES}
