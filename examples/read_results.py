# %% [markdown]
# # Results in pandas
#
# Start `makespanner serve`, and run some policies or try an example. Then run this file, whole or cell by cell
# (VS Code, Spyder and Jupytext know `# %%`). It needs only pandas.
# `MAKESPANNER_URL` names another server, and `MAKESPANNER_TOKEN` gives its token.

# %%
import json
import os
import shutil
import sqlite3
import tempfile
import urllib.request
from contextlib import closing
from http.client import HTTPResponse
from pathlib import Path

import pandas as pd

SERVER = os.environ.get("MAKESPANNER_URL", "http://127.0.0.1:8080").rstrip("/")


def get(route: str) -> HTTPResponse:
    request = urllib.request.Request(f"{SERVER}/api/v1/{route}")
    if token := os.environ.get("MAKESPANNER_TOKEN"):
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    reply: HTTPResponse = urllib.request.urlopen(request)
    return reply


# %% [markdown]
# ## A row for each run, from the API
#
# Times are seconds. An experiment's rows come in the same way from `experiments/ID/results`.

# %%
with get("runs?status=done&limit=0") as reply:
    done = json.load(reply)["runs"]
# A run of each job alone has no one schedule to read below.
whole = [run for run in done if not run.get("spec", {}).get("each_job")]
if not whole:
    raise SystemExit(f"No run is done yet. Try an example at {SERVER}.")

runs = pd.json_normalize(whole).set_index("id")
runs = runs[runs["trace"] == runs["trace"].iloc[0]]  # those of the newest run's trace
figures = runs[["policy", "summary.makespan", "summary.mean_wait", "summary.utilization.cpu"]]
print(figures.rename(columns=lambda name: name.removeprefix("summary.")).to_string())

# %% [markdown]
# ## A row for each job, from the newest run's result file
#
# `run.db` is an SQLite database, which `makespanner run --out` also writes. docs/storage.md lists its views.

# %%
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "run.db")
    with get(f"runs/{runs.index[0]}/run.db") as reply, path.open("wb") as file:
        shutil.copyfileobj(reply, file)
    with closing(sqlite3.connect(path)) as database:
        jobs = pd.read_sql("SELECT * FROM job_times", database)
        usage = pd.read_sql("SELECT * FROM usage", database)

waits = jobs.groupby("user", dropna=False)["wait"].agg(["count", "mean", "max"])
print(waits.nlargest(10, "mean").to_string())

# %% [markdown]
# ## Utilization, worked out again
#
# Steps differ in length, so their mean is weighted by time. It agrees with the table above unless nodes went down
# or the figures were trimmed.

# %%
seconds = usage["end"] - usage["start"]
print(f"CPU utilization: {(usage['cpu_percent'] * seconds).sum() / seconds.sum():.1f}%")
