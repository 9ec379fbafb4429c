"""Puts simulated OpenShift CI tables, small enough to count by hand, into the emulator at the given base."""

import json
import sys
import urllib.request

COLUMNS = {
    "junit": {
        "STRING": "prowjob_build_id prowjob_name file_path testsuite test_name test_id release failure_message"
        " failure_content branch platform arch network upgrade",
        "INTEGER": "success_val flake_count duration_ms",
        "BOOLEAN": "success skipped",
        "DATETIME": "modified_time start_time end_time",
    },
    "jobs": {
        "STRING": "prowjob_build_id prowjob_job_name prowjob_url prowjob_state prowjob_type org repo pr_number base_ref",
        "DATETIME": "prowjob_start prowjob_completion",
        "BOOLEAN": "is_release_verify",
    },
    "job_variants": {"STRING": "job_name variant_name variant_value"},
    "job_labels": {"STRING": "prowjob_build_id label symptom_id", "DATETIME": "prowjob_start"},
}

VARIANTS = {
    "aws": "Release=4.22 Platform=aws Upgrade=none Aggregation=none Network=ovn",
    "gcp": "Release=4.22 Platform=gcp Upgrade=minor FromRelease=4.21 Network=",  # no Aggregation row
    "rollup": "Release=4.22 Platform=aws Aggregation=aggregated",
    "x-aggregated": "Release=4.22 Platform=aws",
    "old": "Release=4.2 Platform=aws",
}

# Build, job, start and day of the results in May 2026, release, state, labels, and the tries of each
# test: Pass, Fail, Skip, or K for a pass that carries a flake count.
RUNS = [
    ("1", "aws", "01T01", 1, "4.22", "success", "", {"a": "P", "b": "P"}),
    ("2", "aws", "01T02", 1, "4.22", "success", "Other", {"a": "FK", "b": "S"}),
    ("3", "aws", "02T01", 2, "4.22", "failure", "", {"a": "FF", "b": "FP"}),
    ("4", "aws", "02T02", 2, "4.22", "failure", "InfraFailure InfraFailure Other", {"a": "F", "b": "F"}),
    ("5", "gcp", "01T23", 2, "4.22", "failure", "", {"a": "SF", "b": "F"}),
    ("6", "gcp", "02T03", 2, "4.22", "success", "", {"a": "P", "b": "KF"}),
    ("7", "rollup", "02T04", 2, "4.22", "failure", "", {"a": "F"}),
    ("8", "x-aggregated", "02T05", 2, "4.22", "failure", "", {"a": "F"}),
    ("9", "old", "02T06", 2, "4.2", "failure", "", {"a": "F"}),
    ("10", "unregistered", "02T07", 2, None, "failure", "", {"a": "F"}),
    ("11", "aws", "03T00", 3, "4.22", "failure", "", {"a": "F"}),
    ("12", "gcp", "02T08", 2, "4.22", "error", "InfraFailure", {}),
]

rows = {name: [] for name in COLUMNS}
for job, variants in VARIANTS.items():
    for variant in variants.split():
        rows["job_variants"].append(dict(zip(["job_name", "variant_name", "variant_value"], [job, *variant.split("=")])))
for build, job, start, day, release, state, labels, tests in RUNS:
    run = {"prowjob_build_id": build, "prowjob_start": f"2026-05-{start}:00:00"}
    rows["jobs"].append({**run, "prowjob_job_name": job, "prowjob_state": state, "prowjob_url": f"https://ci.invalid/{build}"})
    rows["jobs"][-1]["prowjob_type"] = "postsubmit" if job == "gcp" else "periodic"
    rows["job_labels"] += [{**run, "label": label} for label in labels.split()]
    rows["junit"] += [
        {
            "prowjob_build_id": build, "prowjob_name": job, "file_path": f"{build}.xml", "testsuite": "e2e",
            "test_name": test, "test_id": f"id-{test}", "release": release, "platform": "wrong",
            "success_val": int(mark in "PK"), "success": mark in "PK", "flake_count": int(mark == "K"),
            "skipped": mark == "S", "modified_time": f"2026-05-0{day}T00:00:00" if day == 3 else f"2026-05-0{day}T12:00:00",
            "failure_message": "",
            "failure_content": f"timed out after {build}0 s" if mark == "F" else None,
        }
        for test, tries in tests.items()
        for mark in tries
    ]
rows["jobs"].append(rows["jobs"][0])  # a run that was written twice


def post(path, body):
    url = f"{sys.argv[1]}/projects/openshift-gce-devel/datasets{path}"
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json"})
    assert not json.load(urllib.request.urlopen(request)).get("insertErrors")


post("", {"datasetReference": {"datasetId": "ci_analysis_us"}})
for table, kinds in COLUMNS.items():
    fields = [{"name": name, "type": kind} for kind, names in kinds.items() for name in names.split()]
    post("/ci_analysis_us/tables", {"tableReference": {"tableId": table}, "schema": {"fields": fields}})
    post(f"/ci_analysis_us/tables/{table}/insertAll", {"rows": [{"json": row} for row in rows[table]]})
