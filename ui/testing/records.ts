// Replies with every field that the window reads, for tests to vary.

export function run(id, more = {}) {
  return {
    run_id: id,
    signal: "benchmark",
    format: "go",
    source: `${id}.txt`,
    label: null,
    commit_sha: null,
    commit_time: null,
    commit: null,
    branch: null,
    started_at: "2026-05-18T09:30:00Z",
    tags: {},
    items: 3,
    missing_files: [],
    machine: {},
    ...more,
  };
}

const decidable = {
  triage: "open",
  triage_note: null,
  triage_link: null,
  evidence: [],
  at: { time: "2026-05-18T09:30:00Z" },
};

export function finding(id, more = {}) {
  return {
    ...decidable,
    id,
    title: id,
    subject: id,
    signal: "benchmark",
    metric: "time",
    change: "regression",
    confidence: "high",
    delta_text: "+20%",
    tags: {},
    commit_details: [],
    ...more,
  };
}

/** An event for each name, whose one finding has the id `NAME-finding`. */
export function inbox(...names) {
  const event = (id) => ({
    ...decidable,
    id,
    heading: `${id} got slower`,
    section: "attention",
    findings: [`${id}-finding`],
    covers: [`${id}-finding`],
    commits: [],
    owners: [],
  });
  return {
    events: names.map(event),
    findings: names.map((name) => ({ finding: finding(`${name}-finding`) })),
    notes: [],
  };
}

export function chart(caption) {
  const side = { label: "side", points: [], count: 0, level: null, interval: null, runs: [] };
  return { caption, ticks: [], before: side, after: side, changed_at: 0, trend: null };
}
