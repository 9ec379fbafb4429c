import {
  counted,
  FLAKE_RATE,
  MESSAGE,
  minutes,
  OWNER,
  optional,
  percent,
  seconds,
  TEST,
  TREND,
  text,
  time,
} from "./columns";
import type { Listing } from "./HealthCard";

const OWNED_BY = optional(text("Owner", "owner"));
const NOT_TIMED = "No test in these runs has a time.";

export const FAILURES: Listing = {
  title: "Failures by message",
  query: "failures",
  about: "Without the ids, times and addresses in which messages differ",
  ifNone: "No test failed in these runs.",
  columns: [
    MESSAGE,
    counted("Failures", "failures"),
    optional(counted("Retried", "retried")),
    counted("Tests", "tests"),
    time("Last (UTC)", "last_seen"),
    OWNED_BY,
  ],
};

export const FLAKIEST: Listing = {
  title: "Flakiest tests",
  query: "flakiest",
  about: "They passed only on a retry, or both passed and failed on one commit",
  ifNone: "No test flaked in these runs.",
  columns: [
    TEST,
    FLAKE_RATE,
    optional(TREND),
    counted("Jobs failed", "failed_jobs"),
    minutes("Wasted", "wasted_minutes"),
    OWNED_BY,
    text("Quarantine", "quarantine"),
  ],
};

export const SLOWEST: Listing = {
  title: "Slowest tests",
  query: "slowest",
  about: "By the median of their tries",
  ifNone: NOT_TIMED,
  columns: [TEST, seconds("Median", "seconds"), counted("Tries", "tries"), OWNED_BY],
};

export const COSTLIEST: Listing = {
  title: "Costliest tests",
  query: "costliest",
  about: "By the time of all their tries together",
  ifNone: NOT_TIMED,
  columns: [
    TEST,
    minutes("In all", "minutes"),
    percent("Share", "share_percent"),
    counted("Tries", "tries"),
    OWNED_BY,
  ],
};

export const JOBS: Listing = {
  title: "Time by job",
  query: "jobs",
  about: "For every owner. Where a job's time was not fetched, that of its tests",
  ifNone: "No job or test in these runs has a time.",
  columns: [
    text("Job", "job"),
    minutes("In all", "minutes"),
    percent("Share", "share_percent"),
    counted("Runs", "runs"),
    optional(counted("Failed", "failed")),
    seconds("Median", "median_seconds"),
    seconds("Queue", "queued_seconds"),
    optional(text("Timed by", "timed_by")),
  ],
};

export const OWNERS: Listing = {
  title: "Owners",
  query: "owners",
  about: "From [owners] in driftbook.toml, a case's owner property, or CODEOWNERS",
  ifNone: "No test ran in these runs.",
  columns: [
    OWNER,
    counted("Tests", "tests"),
    counted("Failures", "failures"),
    counted("Flakes", "flakes"),
    minutes("Time", "minutes"),
  ],
};
