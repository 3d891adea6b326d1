"""Generates the stays of 2,400 made-up patients, with three pathways planted among unrelated stays."""

import csv
import gzip
import io
import random
import sys
from datetime import date, timedelta
from pathlib import Path

PATIENTS = 2400
DISTRICTS = {
    "North": ["Fells", "Lakes", "Moors"],
    "South": ["Coast", "Downs", "Marsh"],
    "West": ["Hills", "Vale"],
}
SITES = ["General", "Infirmary", "Clinic"]
REGIONS = {
    region: [f"{district} {site}" for district in districts for site in SITES]
    for region, districts in DISTRICTS.items()
}
HOSPITALS = [hospital for hospitals in REGIONS.values() for hospital in hospitals]
PROCEDURES = {
    "diagnosis": ["biopsy", "blood test", "CT", "MRI", "ultrasound"],
    "emergency": ["angiography", "blood test", "CT", "ECG", "X-ray"],
    "surgery": ["anaesthesia", "bypass", "drainage", "resection", "transfusion"],
    "chemotherapy": ["blood test", "infusion"],
    "radiotherapy": ["irradiation", "CT"],
    "rehabilitation": ["physiotherapy", "ECG"],
    "infection": ["antibiotics", "blood test", "X-ray"],
    "check-up": ["blood test", "ECG", "ultrasound"],
    "fracture": ["cast", "X-ray", "CT"],
    "observation": ["blood test", "ECG", "MRI"],
}


def stays(draw, hospital, reason, always=(), times=1):
    """A run of equal stays, with some procedures at random beside those that it always has."""
    extra = [procedure for procedure in PROCEDURES[reason] if draw.random() < 0.15]
    return [(hospital, reason, ";".join(sorted({*always, *extra})))] * times


def chemotherapy(draw):
    """A biopsy anywhere in the North, then 8 to 24 courses at Lakes Clinic."""
    return [
        *stays(draw, draw.choice(REGIONS["North"]), "diagnosis", ["biopsy"]),
        *stays(draw, "Lakes Clinic", "chemotherapy", ["infusion"], draw.randint(8, 24)),
    ]


def bypass(draw):
    """An angiography anywhere in the South, a bypass at Coast General, then rehabilitation anywhere."""
    return [
        *stays(draw, draw.choice(REGIONS["South"]), "emergency", ["angiography"]),
        *stays(draw, "Coast General", "surgery", ["anaesthesia", "bypass"]),
        *stays(draw, draw.choice(HOSPITALS), "rehabilitation", ["physiotherapy"], draw.randint(2, 7)),
    ]


def radiotherapy(draw):
    """A resection anywhere, then 25 or more sessions in the Vale district."""
    return [
        *stays(draw, draw.choice(HOSPITALS), "surgery", ["resection"]),
        *stays(draw, f"Vale {draw.choice(SITES)}", "radiotherapy", ["irradiation"], draw.randint(25, 30)),
    ]


def unrelated(draw, home, count):
    found = []
    for _ in range(count):
        hospital = draw.choice(REGIONS[home] if draw.random() < 0.7 else HOSPITALS)
        reason = draw.choice(list(PROCEDURES))
        times = draw.randint(1, 10) if reason.endswith(("therapy", "rehabilitation")) else 1
        found += stays(draw, hospital, reason, [draw.choice(PROCEDURES[reason])], times)
    return found


def patient(draw):
    """A patient's stays, and the chance of a relapse."""
    home = draw.choice(list(REGIONS))
    pathway, risk = draw.choices(
        [(chemotherapy, 0.4), (bypass, 0.05), (radiotherapy, 0.25), (None, 0.1)], [15, 12, 8, 65]
    )[0]
    planted = pathway(draw) if pathway else unrelated(draw, home, 2)
    return unrelated(draw, home, draw.randint(0, 2)) + planted + unrelated(
        draw, home, draw.randint(0, 2)
    ), risk


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def generate(folder):
    draw = random.Random(2400)
    rows = [("patient", "admitted", "hospital", "reason", "procedures", "relapsed")]
    for number in range(1, PATIENTS + 1):
        day = date(2021, 1, 1) + timedelta(days=draw.randrange(730))
        history, risk = patient(draw)
        relapsed = str(draw.random() < risk).lower()
        for stay in history:
            rows.append((f"P{number:04}", day, *stay, relapsed))
            day += timedelta(days=draw.randint(1, 21))
    (folder / "hospital_stays.csv.gz").write_bytes(gzip.compress(as_csv(rows), mtime=0))
    links = [(district, region) for region, districts in DISTRICTS.items() for district in districts]
    links += [(f"{district} {site}", district) for district, _ in links for site in SITES]
    (folder / "hospitals.csv").write_bytes(as_csv([("child", "parent"), *links]))


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "data")
