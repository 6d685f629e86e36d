"""Small exports in Nsight Compute's layouts."""

import csv

ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
LEAD = {
    "Process ID": 7,
    "Process Name": "app",
    "Block Size": "(16, 16, 1)",
    "Grid Size": "(100, 4, 1)",
    "Device": 0,
    "CC": "8.0",
}


def launch(name="k(int, float)", ns=100_000, **metrics):
    """A metric is a value, or a value and its unit."""
    return {"Kernel Name": name, "gpu__time_duration.sum": (ns, "ns"), **metrics}


def write_rows(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="") as file:
        csv.writer(file, **{"quoting": csv.QUOTE_ALL, "lineterminator": "\n", **dialect}).writerows(
            rows
        )
    return path


def with_unit(cell):
    return cell if isinstance(cell, tuple) else (cell, "")


def raw_page(path, *launches, **dialect):
    rows = [{"ID": number, **LEAD, **row} for number, row in enumerate(launches)]
    units = [with_unit(cell)[1] for cell in rows[0].values()]
    values = [[with_unit(cell)[0] for cell in row.values()] for row in rows]
    return write_rows(path, [list(rows[0]), units, *values], **dialect)


def details_page(path, *metrics):
    """One launch, from (label, unit, value), with a row of advice."""
    rules = ["Rule Name", "Rule Description"]
    header = ["ID", *LEAD, "Kernel Name", "Metric Name", "Metric Unit", "Metric Value", *rules]
    lead = [0, *LEAD.values(), "k(int, float)"]
    return write_rows(
        path,
        [
            header,
            *[[*lead, *metric] for metric in metrics],
            [*lead, "", "", "", "SOL", 'It is "slow",\nvery.'],
        ],
    )
